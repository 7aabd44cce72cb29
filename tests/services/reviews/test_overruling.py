"""The owner's corrected votes and hidden quotes."""

import pytest

from tests.support.events import item, review
from tests.support.site import eventually

TEXT = "The pool was lovely. The breakfast was awful."
MINED = {"pool": (1, 0), "breakfast": (0, 1)}


def correct(aspect, polarity):
    return {"event": "correct_vote", "review_id": "r", "aspect": aspect, "polarity": polarity}


def quotes_event(verb, **fields):
    return {"event": f"{verb}_quotes", "review_id": "r", **fields}


def quoted(site):
    aspects = site.get("cases", item_id="a", detail="full")["aspects"]
    return {aspect["aspect"] for aspect in aspects if aspect["quotes"]}


def overruled(site):
    return [each["review_id"] for each in site.get("reviews", overruled=True)["reviews"]]


@pytest.fixture
def shop(site):
    site.send(item("a"), review("r", "a", text=TEXT, user_id="ann"))
    return site


@pytest.mark.parametrize(
    ("aspect", "polarity", "votes", "aspects_quoted"),
    [
        ("pool", "negative", MINED | {"pool": (0, 1)}, {"breakfast"}),
        ("pool", "positive", MINED, {"pool", "breakfast"}),
        ("pool", "none", {"breakfast": (0, 1)}, {"breakfast"}),
        ("bar", "positive", MINED | {"bar": (1, 0)}, {"pool", "breakfast"}),
    ],
)
def test_a_correction_overrules_the_miner_until_it_is_undone(shop, aspect, polarity, votes, aspects_quoted):
    shop.send(correct(aspect, polarity), correct(aspect, polarity))
    assert (shop.votes("a"), quoted(shop), overruled(shop)) == (votes, aspects_quoted, ["r"])
    assert shop.get("reviews", item_id="a")["reviews"][0]["corrections"] == {aspect: polarity}
    shop.send(correct(aspect, "mined"))
    assert (shop.votes("a"), quoted(shop), overruled(shop)) == (MINED, {"pool", "breakfast"}, [])


def test_a_correction_holds_for_the_same_text_and_no_other(shop):
    shop.send(correct("pool", "none"), {"event": "delete_review", "review_id": "r"})
    assert (shop.votes("a"), overruled(shop)) == ({}, [])
    shop.send(review("r", "a", text=TEXT.replace(". ", ".\r\n"), rating=3))
    assert shop.votes("a") == {"breakfast": (0, 1)}
    shop.send(review("r", "a", text="The pool was wonderful."))
    assert (shop.votes("a"), overruled(shop)) == ({"pool": (1, 0)}, [])


def test_a_correction_outlasts_mining_again(start_site):
    site = start_site()
    site.send(item("a"), review("r", "a", aspect_ratings={"pool": 5, "sauna": 1}))
    site.send(correct("pool", "negative"))
    site = start_site("[aspects.pool]\n[aspects.sauna]")
    eventually(lambda: "sauna" in site.votes("a"))
    assert site.votes("a") == {"pool": (0, 1), "sauna": (0, 1)}


def test_one_quote_or_all_are_hidden_and_shown_again(shop):
    for event, left in (
        (quotes_event("hide", aspect="pool"), {"breakfast"}),
        (review("r", "a", text=f"{TEXT} Thanks."), {"breakfast"}),
        (quotes_event("show", aspect="pool"), {"pool", "breakfast"}),
        (quotes_event("hide", aspect="pool"), {"breakfast"}),
        (quotes_event("hide"), set()),
        (quotes_event("show", aspect="breakfast"), set()),
        (quotes_event("show"), {"pool", "breakfast"}),
    ):
        shop.send(event)
        assert (quoted(shop), shop.votes("a"), overruled(shop)) == (left, MINED, ["r"] * (len(left) < 2))


def test_a_hidden_sentence_shows_under_no_other_aspect(site):
    site.send(item("a"), review("r", "a", text="The pool and the bar were wonderful."))
    assert quoted(site) == {"pool", "bar"}
    site.send(quotes_event("hide", aspect="bar"))
    assert quoted(site) == set()


def test_an_unknown_aspect_is_refused_and_so_is_a_browser(shop):
    for event in (correct("pol", "none"), quotes_event("hide", aspect="pol")):
        assert "did you mean pool" in shop.http.post("/v1/events", json=event).text
    token = shop.http.post("/v1/tokens", json={"user_id": "ann"}).json()["token"]
    for event in (correct("pool", "none"), quotes_event("show")):
        answer = shop.http.post("/v1/events", json=event, headers={"Authorization": f"Bearer {token}"})
        assert answer.status_code == 403
