"""Pages, variety, ratings and new items in the choice of a list, and the sentence that opens a summary."""

import time
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.runs import counts_of
from whyso.model.domain import load_domain, parse_domain
from whyso.settings import load_settings
from whyso_explain.answers.lists import recommend
from whyso_explain.answers.why_not import why_not
from whyso_explain.schema.queries import RecommendationQuery, WhyNotQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

DAY = 86_400_000
NOW = int(time.time() * 1000)
SETTINGS = load_settings()
PRODUCTS = load_domain("products")


def shop(items, sessions=(), stars=None, arrivals=None, domain=PRODUCTS):
    snapshot = Snapshot(domain, SETTINGS)
    snapshot.patch_items(items, arrivals or {})
    snapshot.patch_counts(counts_of(sessions))
    snapshot.patch_cases(
        {
            item_id: {"2024-01:reviews": 40, "2024-01:ratings": 40, "2024-01:stars": round(400 * rating)}
            for item_id, rating in (stars or {}).items()
        }
    )
    return snapshot


def ids(snapshot, **options):
    return [each.item_id for each in recommend(RecommendationQuery(**options), Visitor(), snapshot).items]


def flavours(count):
    chance = Random(1)
    words = [f"word{n}" for n in range(count // 4)]
    return {
        str(n): {"label": " ".join(chance.sample(words, 3)), "category": f"c{n % 3}", "brand": f"b{n % 7}"}
        for n in range(count)
    }


@pytest.fixture(scope="module")
def large_shop():
    chance = Random(0)
    items = flavours(700)
    for item_id in chance.sample(sorted(items), 20):
        items[item_id]["created"] = NOW - DAY
    sessions = [chance.sample(sorted(items)[:200], 6) for _ in range(300)]
    return shop(items, sessions, {item_id: chance.uniform(3, 5) for item_id in items})


@settings(max_examples=25)
@given(
    st.sampled_from(["related", "similar", "bought_together", "trending", "new"]),
    st.sampled_from([{}, {"like": ["1"]}, {"like": ["2", "650"], "filter": ["brand:b1"]}, {"query": "c1"}]),
    st.sampled_from([7, 30, 100]),
)
def test_pages_are_the_list_cut_up(large_shop, kind, options, size):
    def pages(size):
        found = (ids(large_shop, kind=kind, limit=size, offset=at, **options) for at in range(0, 210, size))
        return [item_id for page in found for item_id in page]

    paged = pages(size)
    assert len(paged) == len(set(paged))
    assert set(pages(70)) <= set(paged) and (size == 100 or set(paged) == set(pages(70)))


def test_no_list_is_ten_colours_of_one_product():
    colours = [
        "red",
        "blue",
        "green",
        "black",
        "white",
        "pink",
        "grey",
        "navy",
        "teal",
        "plum",
        "sand",
        "mint",
    ]
    items = {colour: {"label": f"Fjord Merino Crew Neck Jumper {colour}"} for colour in colours}
    items |= {f"other{n}": {"label": f"Style{n} Merino Crew Neck Top"} for n in range(10)}
    items |= {f"far{n}": {"label": f"Thing{n} {colour}"} for n, colour in enumerate(colours * 3)}
    chosen = ids(shop(items), like=["red"])
    assert chosen[0] in colours and sum(name in colours for name in chosen) <= 7


@pytest.mark.parametrize(("shades", "brand"), [(60, {"brand": "Norr"}), (12, {})])
def test_other_items_come_before_an_eighth_colour_even_if_the_colours_fill_every_run(shades, brand):
    items = {f"tee{n}": {"label": f"Classic Cotton Crew Tee shade{n}", **brand} for n in range(shades)}
    items |= {name: {"label": name, **brand} for name in ("Parka", "Chinos", "Loafers", "Beanie")}
    snapshot = shop(items)
    assert sum(name.startswith("tee") for name in ids(snapshot, like=["tee0"])) <= 7
    assert len(ids(snapshot, like=["tee0"], limit=100)) == len(items) - 1


def test_every_match_of_a_search_comes_before_what_the_matches_lead_to():
    items = {f"tee{n}": {"label": f"Classic Cotton Crew Tee shade{n}"} for n in range(12)}
    items |= {"box": {"label": "Tee Box With Lid"}, "bag": {"label": "Golf Bag With Lid"}}
    assert "bag" not in ids(shop(items), query="tee", limit=13)


def test_every_item_of_a_cart_gets_its_alternatives_and_an_accessory_is_none():
    items = {f"{side}{n}": {"label": f"Model{n} Kind{n} {side}{n}"} for n in range(12) for side in "ab"}
    items |= {"a0": items["a0"] | {"fits": "lid"}, "lid": {}}
    snapshot = shop(items, domain=parse_domain('[relations.fits]\ntype = "item"'))
    found = ids(snapshot, kind="similar", like=[f"a{n}" for n in range(12)], limit=20)
    assert set(found) == {f"b{n}" for n in range(12)}


def test_a_summary_names_nothing_that_nearly_every_visible_item_has():
    items = {name: {"label": f"Acme Store {name}", "brand": "Own"} for name in "abcd"}
    items |= {f"draft{n}": {"hidden": True} for n in range(5)}
    found = recommend(RecommendationQuery(like=["a"]), Visitor(), shop(items)).items
    assert {each.summary for each in found} == {"Related to Acme Store a."}


def test_ratings_leave_most_products_in_some_list_and_favour_the_better():
    chance = Random(2)
    items = flavours(240)
    stars = {item_id: chance.uniform(3, 5) for item_id in items}

    def shown(snapshot):
        return Counter(found for item_id in items for found in ids(snapshot, like=[item_id], limit=4))

    def mean_stars(counts):
        return sum(stars[item_id] * count for item_id, count in counts.items()) / counts.total()

    plain = shown(shop(items))
    rated = shown(shop(items, stars=stars))
    assert len(rated) >= 0.8 * len(plain) and mean_stars(rated) > mean_stars(plain) + 0.03


@pytest.mark.parametrize(
    ("created", "arrived", "is_lifted"),
    [
        (NOW - 2 * DAY, NOW - 400 * DAY, True),
        (NOW - 40 * DAY, NOW, False),
        (NOW + 40 * DAY, NOW, False),
        (None, NOW - 2 * DAY, True),
        (None, NOW - 10 * DAY, False),
    ],
    ids=["made lately", "made long ago", "dated ahead", "arrived lately", "arrived with the first import"],
)
def test_only_a_new_item_is_lifted_and_only_into_one_place_of_ten(created, arrived, is_lifted):
    sellers = [f"seller{n}" for n in range(24)]
    unsold = [f"unsold{n}" for n in range(4)]
    items = {name: {"category": "Mugs"} for name in sellers}
    items |= {name: {"category": "Mugs"} | ({"created": created} if created else {}) for name in unsold}
    arrivals = dict.fromkeys(sellers, NOW - 10 * DAY) | dict.fromkeys(unsold, arrived)
    sessions = [[sellers[(n + step) % 24] for step in range(11)] for n in range(240)]
    snapshot = shop(items, sessions, arrivals=arrivals)
    lifted = [sum(name in unsold for name in ids(snapshot, like=["seller0"], limit=n)) for n in (9, 10, 20)]
    assert lifted == ([0, 1, 2] if is_lifted else [0, 0, 0])


@pytest.mark.parametrize(
    ("shared", "currency", "summary"),
    [
        ({"brand": "Norr"}, "", "Like a, it is made by Norr."),
        ({"price": 12}, "", "In the same price range as a."),
        ({"price": 12}, "GBP", "Like a, it is priced between £10 and £25."),
        ({}, "", "Related to a."),
    ],
)
def test_a_summary_names_a_value_only_if_it_tells_a_shopper_something(shared, currency, summary):
    domain = load_domain("products")
    domain.currency = currency
    items = {name: {"category": "Gifts"} for name in "abcdefgh"}
    items |= {name: {"category": "Gifts", **shared} for name in "ab"}
    query = RecommendationQuery(like=["a"], candidate=["b"])
    [found] = recommend(query, Visitor(), shop(items, domain=domain)).items
    assert found.summary == summary


def test_a_summary_says_the_learned_link_where_that_is_the_strongest():
    snapshot = shop({name: {"brand": "Norr" if name in "ab" else name} for name in "abcd"}, ["ab"] * 30)
    [found] = recommend(RecommendationQuery(like=["a"], limit=1), Visitor(), snapshot).items
    assert found.summary == "People who viewed a also viewed this."


def test_a_summary_names_no_start_that_gave_under_a_tenth():
    snapshot = shop({str(n): {"brand": "Norr"} for n in range(13)})
    [found] = recommend(RecommendationQuery(like=[*map(str, range(12))]), Visitor(), snapshot).items
    assert found.summary == "Related to several of these items."


def test_a_reason_names_no_category_twice():
    shelved = {"category": ["Kitchen", "Kitchen > Baking"], "brand": "Norr"}
    snapshot = shop({"a": shelved, "b": shelved, "c": {}})
    found = recommend(RecommendationQuery(like=["a"]), Visitor(), snapshot).items[0]
    assert found.reasons[0].text == "Both b and a are listed under Kitchen > Baking and are made by Norr."


def cause(snapshot, item_id, **options):
    answer = why_not(WhyNotQuery(item_id=item_id, like=["a"], **options), Visitor(), snapshot)
    return answer.verdict, answer.text


def test_why_not_names_the_one_thing_that_cost_an_item_its_place():
    tags = parse_domain("[relations.tags]")
    close = {"tags": ["x", "y", "z"]}
    items = {"a": close, "b": close, "c": {"tags": ["x", "y", "z", "common"]}, "far": {"tags": ["x"]}}
    items |= {f"other{n}": {"tags": ["common"]} for n in range(200)}
    snapshot = shop(items, stars={"b": 3, "c": 5}, domain=tags)
    assert "better reviewed" in cause(snapshot, "b", limit=1)[1]
    assert cause(snapshot, "far", limit=1)[1].startswith("Other items match better. Its match is ")
    assert cause(snapshot, "c", limit=1, offset=1) == ("recommended", "It is on an earlier page.")

    copies = dict.fromkeys("abcdefghij", close) | {f"x{n}": {"tags": ["x", "y", f"t{n}"]} for n in range(3)}
    snapshot = shop(copies, domain=tags)
    [left_out, *_] = set("bcdefghij") - set(ids(snapshot, like=["a"], limit=9))
    assert "nearly the same" in cause(snapshot, left_out, limit=9)[1]


def test_why_not_compares_a_weak_item_with_the_items_that_beat_it_and_not_with_a_new_one():
    sellers = [f"seller{n}" for n in range(12)]
    items = {name: {"category": "Mugs"} for name in ("a", *sellers)}
    items["new"] = {"category": "Mugs", "created": NOW}
    snapshot = shop(items, [["a", name] for n, name in enumerate(sellers) for _ in range(40 - 3 * n)])
    assert ids(snapshot, like=["a"])[-1] == "new"
    assert "kept for a new item" in cause(snapshot, "seller9")[1]
    assert "Other items match better" in cause(snapshot, "seller11")[1]
