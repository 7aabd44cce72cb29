"""Which items an answer holds, and in what order."""

import pytest

from tests.support.events import click, feedback, item, rated, review

CORK = [
    item(name, city="Cork", price=price) for name, price in {"a": 60, "b": 70, "c": 120, "d": 400}.items()
]
OSLO = [item(name, city="Oslo") for name in "xy"]


def test_activation_chooses_and_the_fallback_fills_what_is_missing(site):
    site.send(*CORK, *OSLO, click("u", "a"), *(review(f"r{n}", "y", rating=5) for n in range(9)))
    items = site.get("recommendations", user_id="u", limit=4)["items"]
    assert [i["item_id"] for i in items[:1] + items[3:]] == ["b", "y"]
    assert [i["source"] for i in items] == ["activation"] * 3 + ["fallback"]
    assert items[3]["summary"] == "A general suggestion, rated 5.0 out of 5 in 9 reviews."
    assert items[3]["reasons"] == []


def test_without_a_user_the_fallback_is_popular_items(site):
    site.send(*CORK, *(click(f"u{n}", "c") for n in range(5)), click("u0", "d"))
    site.settle()
    assert [i["item_id"] for i in site.get("recommendations", limit=2)["items"]] == ["c", "d"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"filter": "city:oslo"}, "xy"),
        ({"filter": ["city:Oslo", "city:Cork"]}, "bcdxy"),
        ({"filter": ["city:Cork", "price:70..120"]}, "bc"),
        ({"filter": ["price:..70", "price:400.."]}, "bd"),
        ({"filter": "city:Bern"}, ""),
        ({"exclude": ["b", "x", "unknown"]}, "cdy"),
        ({"candidate": ["a", "d", "x", "unknown"]}, "dx"),
        ({"include_seen": True}, "abcdxy"),
        ({"like": "x", "limit": 1}, "y"),
        ({"like": ["x", "b"]}, "cdy"),
    ],
)
def test_options_decide_what_may_be_recommended(site, query, expected):
    site.send(*CORK, *OSLO, click("u", "a"))
    assert sorted(site.recommended("u", **query)) == list(expected)
    posted = site.http.post("/v1/recommendations", json={"user_id": "u", **query}).json()
    assert sorted(i["item_id"] for i in posted["items"]) == list(expected)


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ({"limit": 101}, "limit"),
        ({"filter": "Paris"}, "filter"),
        ({"limt": 3}, "limt"),
        ({"filter": "price:9..cheap"}, "9..cheap"),
    ],
)
def test_a_bad_option_is_refused_by_name(site, query, named):
    site.send(*CORK)
    answer = site.http.get("/v1/recommendations", params=query)
    assert answer.status_code == 422 and named in answer.json()["detail"]


def test_filters_follow_catalogue_edits(site):
    site.send(*CORK)
    assert sorted(site.recommended("u", filter="price:..100")) == ["a", "b"]
    site.send({"event": "update_item", "id": "a", "price": 300}, item("e", price="15"))
    assert sorted(site.recommended("u", filter="price:..100")) == ["b", "e"]


def test_a_range_matches_any_number_of_a_list(site):
    site.send(item("a", beds=[1, 4]), item("b", beds=["2", "3"]), item("c", beds=3))
    assert sorted(site.recommended("u", filter="beds:2..3")) == ["b", "c"]
    site.send(item("a", beds=[2.5]), item("b", beds=[5]))
    assert sorted(site.recommended("u", filter="beds:2..3")) == ["a", "c"]


def test_a_filter_reaches_items_that_the_shared_run_cut(start_site):
    site = start_site()
    near = [item(f"near{n}", city="Cork", neighbourhood="Quays") for n in range(300)]
    site.send(*near, *(item(f"far{n}", city="Cork", pets=True) for n in range(3)), click("u", "near0"))
    assert set(site.activated("u", filter="pets:true")) == {"far0", "far1", "far2"}


def test_near_copies_do_not_fill_a_list(start_site):
    site = start_site("products")
    shirts = [item(f"shirt{n}", category="Tops", brand="Loom", tags=["cotton", "blue"]) for n in range(15)]
    others = [item(f"other{n}", category="Tops", brand=f"brand{n}") for n in range(10)]
    site.send(*shirts, *others, click("u", "shirt0"))
    chosen = site.recommended("u")
    assert chosen[0].startswith("shirt") and 2 <= sum(name.startswith("shirt") for name in chosen) <= 7


def test_a_near_tie_goes_to_the_better_reviewed(site):
    site.send(
        *(item(name, city="Cork") for name in "abcdef"),
        click("u", "a"),
        *rated("e", "bar", 9),
        *rated("b", "bar", 0, 9),
    )
    assert site.recommended("u", limit=1) == ["e"]
    assert "b" not in site.recommended("u", limit=4)


def test_the_blend_lets_a_much_stronger_explanation_overtake_slightly_more_activation(site):
    site.send(
        *CORK, click("u", "a"), *rated("b", "bar", 3, 6), *rated("c", "bar", 9), *rated("d", "bar", 6, 3)
    )
    assert site.recommended("u", rank_by="activation")[0] == "b"
    assert site.recommended("u", rank_by="strength") == ["c", "d", "b"]
    items = site.get("recommendations", user_id="u")["items"]
    assert items[0]["item_id"] == "c"
    greatest = max(i["activation"] for i in items)
    assert [i["score"] for i in items] == pytest.approx(
        [0.6 * i["activation"] / greatest + 0.2 * (i["strength"] + 1) for i in items]
    )


def test_an_unavailable_item_spreads_but_is_not_recommended_and_a_hidden_one_does_neither(site):
    site.send(
        item("a", city="Cork", available=False), item("b", city="Cork"), item("c", city="Cork", hidden=True)
    )
    site.send(click("one", "a"), click("two", "b"), click("three", "c"))
    assert set(site.activated("one")) == {"b"}
    assert site.recommended("two") == []
    assert site.activated("three") == {}
    assert site.get("explanations", item_id=["a", "c", "z"])["missing"] == ["c", "z"]
    assert site.http.get("/v1/cases", params={"item_id": "c"}).status_code == 404


def test_the_sites_own_stops_hold_for_everyone_and_no_user_can_undo_them(site):
    stop = {"node": "item:b"}
    site.send(*CORK, click("u", "a"), {"event": "site_feedback", "stop": stop}, feedback("u", unstop=stop))
    assert "b" not in site.recommended("u") + site.recommended("stranger")
    site.send({"event": "site_feedback", "unstop": stop})
    assert "b" in site.activated("u")


def test_why_not_names_the_rule_that_kept_an_item_out(site):
    extra = [
        item("gone", available=False),
        item("secret", hidden=True),
        item("banned"),
        item("cut", amenities="spa"),
    ]
    site.send(item("a", city="Cork", price=60, amenities="spa"), *CORK[1:], *OSLO, *extra, click("u", "a"))
    site.send(feedback("u", stop={"node": "item:banned"}), feedback("u", stop={"relation": "amenities"}))
    verdicts = {
        "b": "recommended", "c": "outscored", "d": "filtered", "a": "seen", "x": "unreached",
        "banned": "stopped", "cut": "stopped", "gone": "unavailable", "secret": "hidden",
        "nothing": "unknown",
    }  # fmt: skip
    asked = {name: site.get("why-not", user_id="u", item_id=name, limit=1, exclude="d") for name in verdicts}
    assert {name: answer["verdict"] for name, answer in asked.items()} == verdicts
    assert 0 < asked["c"]["activation"] < asked["b"]["activation"]


@pytest.mark.parametrize("stop", [{"all": ["city:Cork", "neighbourhood:Quays"]}, {"type": "hostel"}])
@pytest.mark.parametrize("event", [{"event": "feedback", "user_id": "u"}, {"event": "site_feedback"}])
def test_turning_down_a_value_filters_the_list_and_keeps_what_was_viewed(site, stop, event):
    site.send(*(item(name, city="Cork", neighbourhood="Quays", type="hostel") for name in "ab"))
    site.send(item("c", city="Cork"), *OSLO, click("u", "a"), event | {"stop": stop})
    assert set(site.activated("u")) == set(site.activated("u", like="a")) == {"c"}
    assert "b" not in site.recommended("u")


def test_the_page_of_an_item_that_was_turned_down_still_has_its_alternatives(site):
    site.send(*CORK, *OSLO, click("u", "a"), *rated("a", "bar", 0, 9), *rated("b", "bar", 9))
    site.send(feedback("u", stop={"node": "item:a"}))
    assert site.activated("u") == {}
    assert site.recommended("u", like="a", better_at="bar") == ["b"]


def test_a_form_offers_to_stop_going_by_other_peoples_views_and_that_stop_holds(site):
    site.send(*CORK, item("x", city="Oslo"), *(click(user, name) for user in "123456" for name in "abx"))
    site.send(*(review(f"r{n}", "y", rating=4) for n in range(2)), item("y"), click("u", "a"))
    site.settle()
    [stop] = [o for o in site.activated("u")["b"]["feedback"] if o["stop"] == {"relation": "viewed_together"}]
    assert (stop["text"], stop["mild"]) == ("Never go by what other people viewed", False)
    site.send(feedback("u", stop=stop["stop"]))
    assert set(site.activated("u")) == set("bcd") and "People" not in str(site.activated("u"))
    assert site.recommended("u")[3:] == ["y", "x"]


@pytest.mark.parametrize("stop", [{"node": "amenities:spa"}, {"relation": "amenities"}, {"node": "item:a"}])
def test_why_not_names_the_sites_stop_that_cut_an_item_off(site, stop):
    site.send(item("a", amenities="spa"), item("b", amenities="spa"), *OSLO, click("u", "a"), click("u", "x"))
    site.send({"event": "site_feedback", "stop": stop}, feedback("u", stop={"node": "city:Bern"}))
    answer = site.get("why-not", user_id="u", item_id="b", limit=1)
    assert answer["verdict"] == "stopped" and "The site chose" in answer["text"]


def test_why_not_does_not_blame_the_user_for_the_sites_weight(site):
    site.send(item("a", city="Cork"), item("b", city="Cork"), *OSLO, click("u", "a"), click("u", "x"))
    site.send({"event": "site_feedback", "weight": {"relation": "city", "factor": 0}})
    site.send(feedback("u", stop={"node": "amenities:spa"}), *rated("y", "bar", 9))
    answer = site.get("why-not", user_id="u", item_id="b", limit=1)
    assert answer["verdict"] == "stopped" and "user" not in answer["text"]


def test_why_not_gives_the_true_cause_when_an_equal_item_took_the_place(site):
    site.send(*(item(name, city="Cork") for name in "abc"), click("u", "a"))
    (loser,) = set("bc") - set(site.recommended("u", limit=1))
    answer = site.get("why-not", user_id="u", item_id=loser, limit=1)
    assert answer["verdict"] == "outscored" and "won a tie" in answer["text"]


def test_a_browser_does_not_see_a_hidden_items_id_in_anothers_attributes(start_site):
    site = start_site('[relations.goes_with]\ntype = "item"')
    site.send(item("a", goes_with=["b", "secret"]), item("b"), item("secret", hidden=True))
    token = site.http.post("/v1/tokens", json={"user_id": "u"}).json()["token"]
    answer = site.http.get("/v1/explanations?item_id=a", headers={"Authorization": f"Bearer {token}"})
    assert answer.json()["items"][0]["attributes"] == {"goes_with": ["b"]}
