"""What a browser and a pipeline may send and see."""

import pytest

from tests.services.collector.callers import WRITE_KEY, call, new_visitor, post, token_for
from tests.support.events import alias, click, erase, feedback, item, placement, review
from whyso.events.codec import KINDS

STOP = {"node": "city:Oslo"}


def every_kind(user_id):
    fields = {"id": "x", "item_id": "x", "review_id": "x", "node": "city:Oslo", "previous_id": "anon:x"}
    fields |= {"recommendation_id": "x", "name": "x", "arms": {"whyso": 1, "none": 1}, "control": "none"}
    fields |= {"market": "de", "order_id": "x", "refund_id": "x", "lines": [{"item_id": "x", "price": 1}]}
    fields |= {"platform": "shopify", "state": "deleted", "aspect": "breakfast", "polarity": "none"}
    events = {kind: {"event": kind, "user_id": user_id, "stop": STOP, **fields} for kind in KINDS}
    return events | {"placement": placement("x")}  # it alone refuses fields that it does not know


def sendable(site, credential, user_id):
    statuses = {
        kind: post(site, credential, event).status_code for kind, event in every_kind(user_id).items()
    }
    assert set(statuses.values()) <= {202, 403}
    return {kind for kind, status in statuses.items() if status == 202}


def test_each_credential_sends_its_own_kinds_of_event(shop):
    token = token_for(shop, "own")
    assert sendable(shop, token, "own") == {
        "click",
        "impression",
        "context",
        "review_read",
        "feedback",
        "erase_user",
    }
    assert sendable(shop, token, "other") == set()
    assert sendable(shop, WRITE_KEY, "any") == {
        "click",
        "impression",
        "context",
        "review",
        "alias",
        "order",
        "refund",
    }


def test_one_forbidden_event_refuses_the_whole_request(shop):
    assert post(shop, token_for(shop, "whole"), click("whole", "a"), erase("other")).status_code == 403
    shop.settle()
    assert shop.clicked("whole") == []


def test_a_write_key_joins_a_visitor_to_an_account_and_nothing_else(shop):
    (visitor, token), (stranger, _) = new_visitor(shop), new_visitor(shop)
    shop.send(click(visitor, "a"), click("member", "b"))
    for joining in (alias("stranger", "member"), alias(stranger, "member"), alias(stranger, visitor)):
        assert post(shop, WRITE_KEY, joining).status_code == 403
    assert post(shop, WRITE_KEY, alias("member", visitor)).status_code == 202
    assert set(shop.clicked("member")) == {"a", "b"}

    own = call(shop, token, "GET", "/v1/profile", params={"user_id": visitor})
    assert [c["item_id"] for c in own.json()["clicks"]] == ["a"] and "member" not in own.text
    post(shop, token, erase(visitor))
    assert shop.clicked("member") == ["b"]


@pytest.mark.parametrize("author", ["author", "stranger", None])
def test_a_write_key_adds_reviews_but_never_replaces_or_revives_one(shop, author):
    hotel, ids = f"hotel of {author}", [f"{name} by {author}" for name in ("imported", "deleted", "new")]
    shop.send(item(hotel), *(review(r, hotel, user_id="author", aspect_ratings={"pool": 5}) for r in ids[:2]))
    shop.send({"event": "delete_review", "review_id": ids[1]})
    for aspect in ("wifi", "gym"):
        edits = [review(r, hotel, user_id=author, aspect_ratings={aspect: 1}, replaces=True) for r in ids]
        assert post(shop, WRITE_KEY, *edits).status_code == 202
    assert shop.votes(hotel) == {"pool": (1, 0), "wifi": (0, 1)}
    shop.send(review(ids[2], hotel, aspect_ratings={"pool": 5}))
    assert shop.votes(hotel) == {"pool": (2, 0)}


def test_a_browser_neither_sees_nor_filters_on_a_private_attribute(shop):
    shop.send(item("priced", city="Bern", cost="61.50", type="inn", aliases=["sku-77"]))
    token = new_visitor(shop)[1]
    for method, place in (("GET", "params"), ("POST", "json")):
        answer = call(
            shop, token, method, "/v1/recommendations", **{place: {"filter": ["city:Bern", "type:inn"]}}
        )
        assert answer.json()["items"][0]["attributes"] == {"city": "Bern"}
        for private in ("cost:60..70", "aliases:sku-77", "hidden:true", "Cost:61.50", "nonesuch:1"):
            answer = call(shop, token, method, "/v1/recommendations", **{place: {"filter": [private]}})
            assert answer.status_code == 403
    assert "61.5" not in call(shop, token, "GET", "/v1/explanations", params={"item_id": "priced"}).text
    assert shop.recommended("anyone", filter="cost:60..70") == ["priced"]


def test_to_a_browser_a_hidden_item_is_like_one_that_never_was(shop):
    shop.send(item("open", city="Riga"), item("item-h", label="Launch", city="Riga", hidden=True))
    shop.send(review("on hidden", "item-h", text="The pool was lovely."))

    def all_that_shows(item_id):
        user_id, token = new_visitor(shop)
        context = {"event": "context", "user_id": user_id, "node": f"item:{item_id}", "timestamp": 1e9}
        link = {"link": [f"item:{item_id}", "city:Riga"]}
        post(shop, token, click(user_id, item_id, timestamp=1e9), context, feedback(user_id, stop=link))
        reads = [
            ("profile", {}),
            ("cases", {"item_id": item_id}),
            ("explanations", {"item_id": [item_id, "open"], "detail": "full"}),
            ("recommendations", {"filter": "label:Launch"}),
            *(("recommendations", {option: item_id}) for option in ("like", "exclude", "candidate")),
        ]
        answers = [
            call(shop, token, "GET", f"/v1/{path}", params={"user_id": user_id, **query}).json()
            for path, query in reads
        ]
        return str([answer | {"recommendation_id": ""} for answer in answers]).replace(item_id, "ID")

    assert all_that_shows("item-h") == all_that_shows("item-u")
