"""Events as sites really send them: twice, late, edited, misspelt."""

from tests.support.events import click, item, review
from tests.support.site import eventually
from whyso.store import keys


def test_copies_count_once_but_clicks_that_cannot_be_told_apart_all_count(site):
    by_id, by_time = click("u", "a", id="e1"), click("u", "b", timestamp="2024-03-01")
    said = review("r", "a", text="The breakfast was wonderful.")
    for _ in range(2):
        site.send(item("a"), by_id, by_id, by_time, click("u", "c"), click("u", "d", id="e1"), said, said)
    assert sorted(site.clicked("u")) == ["a", "b", "c", "c", "d"]
    assert site.votes("a") == {"breakfast": (1, 0)}
    assert site.get("status")["events"] == {"applied": 7, "duplicate": 9, "dead": 0}


def test_one_bad_event_spares_the_rest_and_its_error_names_the_field(site):
    body = (
        b'{"event":"click","user_id":"u","item_id":7}\n{broken\n\n'
        b'{"event":"click","user_id":"u","item_id":"b","timestamp":"soon"}'
    )
    answer = site.http.post("/v1/events", content=body, params={"wait": True})
    assert (answer.status_code, answer.json()["accepted"]) == (202, 1)
    assert [rejection["index"] for rejection in answer.json()["rejected"]] == [1, 2]
    assert "timestamp is 'soon'" in answer.json()["rejected"][1]["detail"]
    assert site.clicked("u") == ["7"]


def test_any_id_works(site):
    ids = ["AC/DC", "item:x", "{a}*[b]", "100% &?=", "京都 🏯", "0012", " padded ", "line\nbreak"]
    site.send(*(item(i, city="Cork") for i in ["start", *ids]), click("me/1 ü", "start"))
    site.send(*(review(i, i, text="Lovely pool.") for i in ids))
    assert set(site.activated("me/1 ü")) == set(ids)
    assert all(site.votes(i) == {"pool": (1, 0)} for i in ids)


def test_the_trail_is_in_event_time_and_the_future_is_capped(site):
    site.send(click("u", "future", timestamp="2999-01-01"), click("u", "old", timestamp=1_600_000_000))
    site.send(click("u", "now"))
    assert site.clicked("u") == ["now", "future", "old"]


def test_answers_follow_catalogue_edits_at_once_although_runs_are_stored(site, redis):
    site.send(*(item(name, city="Cork") for name in "abcde"), click("u", "a"))
    site.settle()
    assert redis.hlen(keys.RUNS) == 5
    site.send({"event": "delete_item", "id": "b"}, item("c", city="Oslo"), item("f", city="Cork"))
    site.send(
        {"event": "update_item", "id": "d", "hidden": True},
        {"event": "update_item", "id": "a", "label": "Quay"},
    )
    found = site.activated("u")
    assert set(found) == {"e", "f"}
    assert found["f"]["summary"] == "Because you viewed Quay."


def test_hidden_outlasts_a_replacement_until_it_is_given(site):
    site.send(item("a", hidden=True), item("a", label="New"))
    assert site.recommended("u") == []
    site.send(item("a", hidden="false"))
    assert site.recommended("u") == ["a"]


def test_edits_replace_and_deletions_subtract(site):
    site.send(item("a"), item("b"), review("r", "a", user_id="u", text="The pool was dreadful."))
    site.send(review("r", "b", user_id="u", text="The pool was lovely.", aspect_ratings={"bar": 1}))
    assert (site.votes("a"), site.votes("b")) == ({}, {"pool": (1, 0), "bar": (0, 1)})
    site.send({"event": "delete_review", "review_id": "r"})
    assert site.get("cases", item_id="b") == {
        "item_id": "b",
        "label": "b",
        "reviews": 0,
        "rating": None,
        "aspects": [],
        "language": "en",
    }
    assert site.get("profile", user_id="u")["importance"] == {}


def test_events_may_name_an_item_or_an_alias_that_arrives_later(site):
    site.send(
        click("u", "sku-1"), review("r1", "sku-1", text="Great pool."), review("r2", "a", text="Awful pool.")
    )
    assert site.get("status")["unknown_items"] == {"events": 3, "examples": ["sku-1", "a"]}
    site.send(item("a", city="Cork", aliases=["sku-1"]), item("b", city="Cork"))
    assert site.get("status")["unknown_items"]["events"] == 0
    assert site.recommended("u") == list(site.activated("u")) == ["b"]
    assert site.votes("a") == site.votes("sku-1") == {"pool": (1, 1)}
    site.send(item("sku-1"))
    assert (site.votes("a"), site.votes("sku-1")) == ({"pool": (0, 1)}, {"pool": (1, 0)})


def test_a_new_domain_mines_the_stored_reviews_again_and_counts_none_twice(start_site):
    said = [review(f"r{n}", "a", text="Great pool. Awful sauna.") for n in range(250)]
    start_site("[aspects.pool]").send(item("a"), *said)
    site = start_site("[aspects.pool]\n[aspects.spa]\nwords = ['sauna']")
    eventually(lambda: site.votes("a").get("spa") == (0, 250))
    site.settle()
    assert site.votes("a") == {"pool": (250, 0), "spa": (0, 250)}
    assert site.get("status")["reviews"] == 250
