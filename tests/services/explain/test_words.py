"""Links by a catalogue's own words, the reasons that quote them, and searches."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import click, erase, feedback, item
from whyso.graph.words import opening_of, tokens_of
from whyso.model.domain import parse_domain
from whyso.settings import load_settings
from whyso_explain.answers.lists import recommend
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

SETTINGS = load_settings()
SHELF = {
    "teapot": "Cast Iron Teapot",
    "pan": "Cast Iron Pan",
    "mug": "Enamel Mug",
    "mugs": "Set of Two Mugs",
    "lamp": "Reading Lamp",
    "berry": "Strawberry Jam",
}


def shop(labels, domain="[relations.brand]", **more):
    snapshot = Snapshot(parse_domain(domain), SETTINGS)
    items = {item_id: {"label": label} for item_id, label in labels.items()}
    snapshot.patch_items({item_id: each | more.get(item_id, {}) for item_id, each in items.items()}, {})
    return snapshot


def ask(snapshot, is_owner=False, **options):
    items = recommend(RecommendationQuery(**options), Visitor(), snapshot, is_owner).items
    return {each.item_id: each for each in items if each.source == "activation"}


@pytest.mark.parametrize(
    ("one", "other", "quoted"),
    [
        ("Cast Iron Kettle", "Small CAST IRON Wok", "CAST IRON"),
        ("Crème Brûlée Dish", "Creme Brulee Torch", "Creme Brulee"),
        ("Salad Bowl 2 Litre", "Salad Bowl 3 Litre", "Salad Bowl"),
        ("L'Aube Hand Cream", "L'Aube Hand Soap", "L'Aube Hand"),
        ("Men's Rain Jacket", "Women's Rain Jacket", "Rain Jacket"),
        ("Flask 1.7 Litre Steel", "Jug 7 Litre Steel", "Litre Steel"),
        ("Rose Toner 1.5 oz", "Rose Toner 1.5oz", "Rose Toner"),
        ("Very Long Wool Winter Scarf Red", "Very Long Wool Winter Scarf Blue", "Very Long Wool Winter"),
        ("Чугунная сковорода гриль", "чугунная сковорода вок", "чугунная сковорода"),
        ("不锈钢保温杯", "儿童保温杯", "保温杯"),
        ("सूती साड़ी लाल", "सूती साड़ी नीली", "सूती साड़ी"),
        ("스테인리스 텀블러 대형", "스테인리스 텀블러 소형", "스테인리스 텀블러"),
    ],
)
def test_a_reason_quotes_what_both_names_have_as_it_is_spelt(one, other, quoted):
    found = ask(shop({"a": one, "b": other, "c": "Zebra", "d": "Quince"}), like=["a"])
    [path] = found["b"].reasons[0].paths
    assert (list(found), path.relations, path.words) == (["b"], ["shared_words"], [quoted])
    assert found["b"].summary == f"Like {one}, it has “{quoted}” in its name."


@given(st.text(st.characters(max_codepoint=127)))
def test_a_text_has_the_same_tokens_whether_or_not_it_is_all_ascii(text):
    assert tokens_of(f"{text} é")[:-1] == tokens_of(text)


@given(st.text(max_size=30), st.text(max_size=30), st.text(max_size=30))
def test_whatever_two_names_share_is_quoted_from_the_item_and_is_in_both(before, shared, after):
    labels = {"a": f"{before} {shared}", "b": f"{shared} {after}", "c": "Zebra"}
    for each in ask(shop(labels), like=["a"]).values():
        [quoted] = each.reasons[0].paths[0].words
        assert quoted in opening_of(labels[each.item_id])
        assert {token for token in tokens_of(quoted) if len(token) > 1} <= set(
            tokens_of(opening_of(labels["a"]))
        )


def test_one_common_word_links_nothing_and_a_shared_brand_still_does():
    labels = {str(n): f"Product {n + 100}" for n in range(40)}
    found = ask(shop(labels, **{name: {"brand": "Norr"} for name in "01"}), like=["0"])
    assert list(found) == ["1"] and [path.relations for path in found["1"].reasons[0].paths] == [
        ["brand"] * 2
    ]


def test_no_second_step_leads_from_words_to_words():
    labels = {"a": "Cake Stand", "b": "Cake Fork", "c": "Garden Fork", "d": "Zebra"}
    assert list(ask(shop(labels), like=["a"])) == ["b"]


@pytest.mark.parametrize("others", [0, 700])
def test_an_edit_relinks_its_item_at_once_and_so_does_undoing_it(others):
    snapshot = shop(SHELF | {str(n): f"Thing{n}" for n in range(others)})
    assert list(ask(snapshot, like=["lamp"])) == []
    assert list(ask(snapshot, query="floor")) == []
    snapshot.patch_items({"pan": {"label": "Floor Lamp"}}, {})
    assert list(ask(snapshot, query="floor")) == ["pan", "lamp"]
    assert (list(ask(snapshot, like=["lamp"])), list(ask(snapshot, like=["teapot"]))) == (["pan"], [])
    assert list(ask(snapshot, query="cast")) == ["teapot"]
    snapshot.patch_items({"pan": {"label": SHELF["pan"]}}, {})
    assert (list(ask(snapshot, like=["lamp"])), list(ask(snapshot, like=["teapot"]))) == ([], ["pan"])
    snapshot.patch_items({"pan": {"label": SHELF["pan"], "hidden": True}}, {})
    assert list(ask(snapshot, query="pan")) == list(ask(snapshot, like=["teapot"])) == []


def test_a_description_is_quoted_and_searched_by_browsers_only_if_it_is_shown():
    notes = {
        "description": "<p>Supplier Quillon, margin tier alpha, " + " ".join(map(str, range(10, 60))) + "</p>"
    }
    private = shop(SHELF, lamp=notes, berry=notes)
    found = ask(private, like=["lamp"])["berry"]
    assert found.reasons[0].text == "Strawberry Jam is described much like Reading Lamp."
    assert (found.reasons[0].paths[0].words, found.summary) == ([], "Described much like Reading Lamp.")
    assert ask(private, query="quillon") == ask(private, query="quilon") == {}
    for_owner = ask(private, is_owner=True, query="quillon")
    assert for_owner["lamp"].reasons[0].text == "Reading Lamp matches the search."

    shown = shop(SHELF, 'shown = ["description"]', lamp=notes, berry=notes)
    assert ask(shown, like=["lamp"])["berry"].reasons[0].paths[0].words == ["Supplier Quillon, margin tier"]
    assert set(ask(shown, query="quillon")) == {"lamp", "berry"}


def test_a_domain_without_text_links_no_words_but_is_still_searched():
    snapshot = shop(SHELF, "text = []")
    assert (list(ask(snapshot, like=["teapot"])), list(ask(snapshot, query="teapot"))) == ([], ["teapot"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("mug", ["mug", "mugs"]),
        ("MUGS", ["mugs", "mug"]),
        ("lamps", ["lamp"]),
        ("berry", ["berry"]),
        ("strawbery", ["berry"]),
        ("iron teapot", ["teapot", "pan"]),
        ("a lamp for my desk", ["lamp"]),
        ("norr", ["lamp"]),
        ("lawnmower", []),
        ("?!", []),
    ],
)
def test_a_query_finds_its_matches_and_then_what_they_lead_to(query, expected):
    answer = recommend(
        RecommendationQuery(query=query), Visitor(), shop(SHELF, lamp={"brand": "Norr"}), False
    )
    assert [each.item_id for each in answer.items] == expected


@pytest.mark.parametrize(
    ("query", "label"), [("fork", "Food for Cats"), ("theme", "The Mug"), ("儿童自行车头盔", "儿童保温杯")]
)
def test_a_query_matches_no_item_by_a_scrap_of_it(query, label):
    assert ask(shop(SHELF | {"other": label}), query=query) == {}


def test_a_search_says_what_matched_and_what_led_on():
    teapot, pan = ask(shop(SHELF), query="teapots").values()
    assert teapot.summary == "Because you searched for “teapots”."
    assert teapot.reasons[0].text == "Cast Iron Teapot matches the search with “Teapot”."
    assert pan.summary == "Related to Cast Iron Teapot, which matches “teapots”."


def test_a_query_only_filters_a_list_that_starts_elsewhere():
    snapshot = shop(SHELF)
    newest = recommend(RecommendationQuery(query="iron", kind="new"), Visitor(), snapshot).items
    assert {each.item_id for each in newest} == {"teapot", "pan"}


def test_a_search_is_a_context_that_fades_shows_in_the_profile_and_is_erased(start_site):
    site = start_site("products")
    site.send(*(item(item_id, label=label) for item_id, label in SHELF.items()))
    site.send({"event": "context", "user_id": "u", "query": "reading lamps"})
    [found] = site.activated("u").values()
    assert (found["item_id"], found["summary"]) == ("lamp", "Because you searched for “reading lamps”.")
    assert (found["reasons"][0]["action"], found["reasons"][0]["exogenous"]) == ("search", True)
    site.send(click("u", "teapot"))
    assert site.activated("u")["lamp"]["activation"] == pytest.approx(0.9 * 2**-0.9 * found["activation"])
    [context] = site.get("profile", user_id="u")["contexts"]
    assert (context["node"], context["query"]) == (None, "reading lamps")
    site.send(feedback("u", stop={"relation": "shared_words"}))
    assert list(site.activated("u")) == ["lamp"]
    site.send(erase("u"))
    assert site.activated("u") == {}


@pytest.mark.parametrize("fields", [{}, {"query": " "}, {"query": "a" * 201}, {"query": "a", "node": "b:c"}])
def test_a_context_needs_one_node_or_one_short_query(site, fields):
    answer = site.http.post("/v1/events", json={"event": "context", "user_id": "u", **fields})
    assert answer.status_code == 422 and "query" in answer.json()["detail"]
