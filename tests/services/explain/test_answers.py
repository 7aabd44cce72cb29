"""Answers say what is true now, keep everyone's text as text, and agree at every level of detail."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import click, item, rated, review
from whyso.model.domain import load_domain
from whyso.settings import load_settings
from whyso_explain.answers.lists import explain, recommend
from whyso_explain.answers.preparing import read_popular_quotes
from whyso_explain.schema.queries import ExplanationQuery, RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot, Sources
from whyso_explain.snapshot.visitor import Visitor

DOMAIN, SETTINGS = load_domain("hotels"), load_settings()
awkward = st.lists(
    st.sampled_from(['"', "\\", "\x011\x02", "\\u00010\\u0002", "{0}", "%s", "é😀", "\n", "A"])
)
labels = awkward.map(lambda parts: f"<{''.join(parts)}>")


def snapshot_of(items):
    snapshot = Snapshot(DOMAIN, SETTINGS)
    snapshot.patch_items(items, {})
    return snapshot


def like(snapshot, start="a", **options):
    return recommend(RecommendationQuery(like=[start], **options), Visitor(), snapshot).items


@given(labels, labels, labels, labels)
def test_any_label_id_or_value_comes_out_as_it_went_in(one, other, city, item_id):
    snapshot = snapshot_of({"a": {"label": one, "city": city}, item_id: {"label": other, "city": city}})
    [found] = like(snapshot)
    assert (found.item_id, found.label, found.attributes) == (item_id, other, {"city": city})
    assert found.summary == f"Related to {one}."
    [path] = found.reasons[0].paths
    assert (path.nodes, path.labels) == (["item:a", f"city:{city}", f"item:{item_id}"], [one, city, other])
    assert path.text == f"{other} is in {city}, just like {one}."
    assert found.feedback[0].text == f"Not interested in {other}"


def test_labels_that_change_the_words_around_them_get_their_own():
    items = {"a": {"label": "Plain"}, "b": {"label": "Wow!"}, "c": {"label": "Bed and Board"}, "d": {}}
    snapshot = snapshot_of({name: each | {"city": "Cork"} for name, each in items.items()})

    def summary(*starts):
        query = RecommendationQuery(like=[*starts], candidate=["d"])
        return recommend(query, Visitor(), snapshot).items[0].summary

    assert [summary("a"), summary("b")] == ["Related to Plain.", "Related to Wow!"]
    assert snapshot.languages.default.listed(["Bed and Board", "Plain"]) == "Bed and Board, and Plain"


def test_the_largest_answer_is_whole():
    snapshot = snapshot_of({str(n): {"label": f"{n} " * 500, "city": "Cork"} for n in range(200)})
    snapshot.patch_cases(
        {str(n): {"2024-01:pool:positive": n, "2024-01:pool:negative": 9} for n in range(200)}
    )
    query = ExplanationQuery(item_id=[*map(str, range(200))], detail="full", rank_by="given")
    first, again = (explain(query, Visitor(), snapshot).items for _ in range(2))
    assert first == again and [each.label for each in first] == [f"{n} " * 500 for n in range(200)]
    assert len(first[-1].pros[0].alternatives) > 50


def test_quotes_that_were_read_ahead_are_not_read_again_for_a_request():
    asked = []
    snapshot = Snapshot(
        DOMAIN, SETTINGS, Sources(lambda subjects, _: [asked.append(each) or [] for each in subjects])
    )
    snapshot.patch_items({"a": {}, "b": {}}, {})
    votes = {"a": "positive", "b": "negative"}
    snapshot.patch_cases({i: {"2024-01:reviews": 9, f"2024-01:pool:{side}": 9} for i, side in votes.items()})
    while read_popular_quotes(snapshot):
        pass
    assert {each.item_id: each.polarity for each in asked} == votes
    one, other = explain(ExplanationQuery(item_id=["a", "b"]), Visitor(), snapshot, False).items
    assert (len(one.pros), len(other.cons), len(asked)) == (1, 1, 2)


@pytest.mark.parametrize("browser_cons", ["quotes", "counts", "hidden"])
def test_a_brief_answer_is_the_start_of_the_whole_one(start_site, browser_cons):
    site = start_site(browser_cons=browser_cons)
    aspects = "pool", "bar", "breakfast", "parking", "view"
    site.send(*(item(name, city="Cork", price=60) for name in ("a", "b", "good", "mixed", "poor")))
    for aspect in aspects:
        site.send(*rated("good", aspect, 12), *rated("mixed", aspect, 8, 4), *rated("poor", aspect, 5, 12))
    site.send(review("praise", "good", text="The parking was wonderful."))
    site.send(review("complaint", "poor", text="The pool was filthy."), click("u", "a"), click("u", "b"))
    site.settle()
    token = site.http.post("/v1/tokens", json={"user_id": "u"}).json()["token"]

    def items(**options):
        body = {"user_id": "u", "candidate": ["good", "mixed", "poor"], **options}
        answer = site.http.post(
            "/v1/recommendations", json=body, headers={"Authorization": f"Bearer {token}"}
        )
        return answer.json()["items"]

    def without(fields, *names):
        return {name: value for name, value in fields.items() if name not in names}

    quotes = {}
    for whole, brief in zip(items(), items(detail="brief"), strict=True):
        quotes[brief["item_id"]] = brief.pop("quote", {}).get("text")
        assert brief == without(whole, "feedback") | {
            "reasons": [
                without(whole["reasons"][0], "paths") | {"text": whole["reasons"][0]["paths"][0]["text"]}
            ],
            "other_energy": pytest.approx(whole["activation"] - whole["reasons"][0]["energy"]),
            "pros": [without(pro, "quotes", "alternatives") for pro in whole["pros"][:3]],
            "cons": [without(con, "quotes", "alternatives") for con in whole["cons"][:2]],
            "counts": [without(count, "quotes") for count in whole["counts"]],
        }
    complaint = "The pool was filthy." if browser_cons == "quotes" else None
    assert quotes == {"good": "The parking was wonderful.", "mixed": None, "poor": complaint}


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (item("b", label="Renamed", city="Cork"), "Bee", "Renamed"),
        (item("a", label="Restyled", city="Cork"), "Ay", "Restyled"),
        (item("c", city="CORK"), "city:Cork", "city:CORK"),
        (review("quoted", "b", text="The pool was splendid."), "was wonderful", "was splendid"),
        ({"event": "delete_review", "review_id": "b-pool-0"}, '"positive":10', '"positive":9'),
    ],
)
def test_an_answer_shows_a_change_to_anything_that_it_said(site, change, old, new):
    def answer():
        return msgspec.json.encode(site.get("recommendations", user_id="u")["items"]).decode()

    site.send(item("a", label="Ay", city="Cork"), item("b", label="Bee", city="Cork"), item("c", city="Cork"))
    site.send(*rated("b", "pool", 9), *rated("c", "pool", 1, 9), click("u", "a"))
    site.send(review("quoted", "b", text="The pool was wonderful."))
    assert old in answer() and new not in answer()
    site.send(change)
    assert new in answer() and old not in answer()


def test_reads_go_on_after_redis_drops_every_connection_or_stalls(site, redis):
    site.send(item("a", city="Cork"), item("b", city="Cork"), click("u", "a"))
    assert site.recommended("u") == ["b"]
    redis.client_pause(400)
    assert site.recommended("u") == ["b"]
    redis.client_kill_filter(_type="normal", skipme=True)
    assert site.recommended("u") == ["b"]
