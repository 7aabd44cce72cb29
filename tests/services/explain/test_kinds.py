"""The kinds of list, the purchase history behind one of them, and the filters that work with all."""

import time
from typing import get_args

import pytest

from tests.support.events import alias, click, erase, feedback, item, review
from whyso.events.options import Kind

DAY = 86_400


def buy(user, item_id, order, **fields):
    return click(user, item_id, action="purchase", order_id=order, **fields)


def listed(site, **query):
    site.settle()
    return {each["item_id"]: each for each in site.get("recommendations", **query)["items"]}


@pytest.fixture
def shop(start_site):
    return start_site("products")


def test_a_cart_gets_what_is_ordered_with_it_and_views_only_fill_in(shop):
    shop.send(item("tent", category="Tents"), item("dome", category="Tents"), item("pegs"), item("stove"))
    shop.send(
        *(
            c
            for u in "1234"
            for c in (click(u, "dome"), click(u, "tent"), buy(u, "tent", u), buy(u, "pegs", u))
        )
    )
    shop.send(*(buy(u, "stove", f"later {u}") for u in "1234"))
    texts = {
        name: each["reasons"][0]["text"]
        for name, each in listed(shop, kind="bought_together", like="tent").items()
    }
    assert next(iter(texts.items())) == ("pegs", "Often bought with tent.")
    assert texts["stove"] == "People who bought tent also bought stove."
    assert texts["dome"].startswith("People who viewed tent also viewed dome.")


def test_alternatives_are_alike_or_viewed_together_and_never_only_bought_together(shop):
    shop.send(item("tent", label="Dome Tent", price=99), item("tunnel", label="Tunnel Tent"), item("tarp"))
    shop.send(item("pegs", label="Steel Pegs"), item("stove", label="Gas Stove", price=98), item("sold"))
    shop.send(*(c for u in "123" for c in (click(u, "tarp"), click(u, "tent"))))
    shop.send(*(buy(u, name, u) for u in "456" for name in ("tent", "pegs", "tunnel")))
    found = listed(shop, kind="similar", like="tent")
    assert set(found) == {"tunnel", "tarp"} and "bought" not in str(found)
    shop.send(feedback("u", stop={"node": "item:tarp"}))
    assert list(listed(shop, kind="similar", like="tent", user_id="u")) == ["tunnel"]
    assert list(listed(shop, kind="similar", like="tent", without="label:Tunnel Tent")) == ["tarp"]


def test_bestsellers_go_by_recent_orders_and_give_away_no_figure(shop):
    end = 1_700_000_000
    sales = {"last season": (40, 120), "best": (9, 1), "next": (12, 20), "one buyer": (1, 0)}
    shop.send(*map(item, sales))
    for name, (orders, days_ago) in sales.items():
        shop.send(
            *(buy(f"{name}{n}", name, f"{name}{n}", timestamp=end - days_ago * DAY) for n in range(orders))
        )
    found = listed(shop, kind="bestsellers")
    sellers = [(name, each["activation"]) for name, each in found.items() if each["source"] == "bestsellers"]
    assert sellers == [("best", 1), ("next", 1 / 2)]
    assert found["best"]["summary"] == "Among the most ordered lately."


def test_one_customers_orders_are_no_link_however_many(shop):
    shop.send(item("a"), item("b"), *(buy("u", name, n) for n in range(9) for name in "ab"))
    assert listed(shop, kind="bought_together", like="a")["b"]["source"] == "fallback"


def test_purchases_at_one_time_are_one_order(shop):
    shop.send(
        item("a"), item("b"), *(buy(u, name, None, timestamp="2024-05-01") for u in "123" for name in "ab")
    )
    assert listed(shop, kind="bought_together", like="b")["a"]["reasons"][0]["text"] == "Often bought with b."


def test_trending_is_what_has_risen_and_says_by_how_much(shop):
    end = 1_700_000_000
    shop.send(*map(item, ("steady", "rising", "two")))
    shop.send(*(click(f"s{n}", "steady", timestamp=end - n % 35 * DAY) for n in range(140)))
    shop.send(*(click(f"r{n}", "rising", timestamp=end - (10 if n < 8 else n % 7) * DAY) for n in range(20)))
    shop.send(*(click(n, "two", timestamp=end) for n in range(2)))
    first, *others = listed(shop, kind="trending").values()
    assert first["summary"] == (
        "12 visitors looked at it or bought it for the first time in the 7 days to 14 November 2023, "
        "against about 2 in an average week of the month before."
    )
    assert (first["item_id"], [each["source"] for each in others]) == ("rising", ["fallback"] * 2)


def test_new_goes_by_created_or_else_by_first_arrival(shop):
    shop.send(item("first"), item("old", created="1965-03-01"), item("dated", created=1_700_000_000))
    time.sleep(0.01)
    shop.send(item("second"))
    shop.send(item("first", label="Sent again"))
    found = listed(shop, kind="new")
    assert list(found) == ["second", "first", "dated", "old"]
    assert found["old"]["summary"] == "Listed since 1 March 1965."


def test_an_item_that_is_dated_in_the_future_is_not_new(shop):
    in_another_time_zone = int(time.time()) + 12 * 3600
    shop.send(item("old", created="2020-01-01"), item("today", created=in_another_time_zone))
    shop.send(item("placeholder", created="9999-12-31"))
    sources = [(item_id, each["source"]) for item_id, each in listed(shop, kind="new").items()]
    assert sources == [("today", "new"), ("old", "new"), ("placeholder", "fallback")]


def test_buy_again_counts_orders_once_under_all_ids_and_outlasts_the_trail(shop):
    orders = [
        buy("anon:1", "tea", "o1", timestamp="2024-01-05"),
        buy("u", "tea", "o2", timestamp="2024-02-05"),
    ]
    shop.send(
        *map(item, ("tea", "mug", "jam")), *orders, buy("u", "mug", "o2", timestamp="2024-02-05", price="7.5")
    )
    shop.send(alias("u", "anon:1"), *(click("u", f"gone{n}") for n in range(120)))
    shop.send(*orders, buy("u", "mug", "o2"))
    found = listed(shop, kind="buy_again", user_id="u")
    assert [each["summary"] for each in found.values()] == [
        "You bought it twice, last on 5 February 2024.",
        "You bought it on 5 February 2024.",
    ]
    assert shop.recommended("u") == ["jam"]
    lines = [(p["item_id"], p["order_id"], p["price"]) for p in shop.get("profile", user_id="u")["purchases"]]
    assert lines == [("mug", "o2", 7.5), ("tea", "o2", None), ("tea", "o1", None)]
    shop.send(erase("u"))
    shop.send(*orders)
    assert (
        shop.get("profile", user_id="u")["purchases"]
        == shop.get("profile", user_id="anon:1")["purchases"]
        == []
    )


def test_recently_viewed_is_the_trail_newest_first_with_each_item_once(shop):
    shop.send(
        *map(item, "abcd"),
        *(click("u", name, timestamp=f"2024-03-0{n + 1}") for n, name in enumerate("abca")),
    )
    found = listed(shop, kind="recently_viewed", user_id="u")
    assert (list(found), found["a"]["summary"]) == (["a", "c", "b"], "You viewed it on 4 March 2024.")
    assert shop.get("why-not", kind="recently_viewed", user_id="u", item_id="d")["verdict"] == "unreached"
    assert (
        shop.get("why-not", kind="recently_viewed", user_id="u", item_id="b", limit=1)["verdict"]
        == "outscored"
    )


@pytest.mark.parametrize("kind", [kind for kind in get_args(Kind) if kind != "similar"])
def test_filters_and_stops_work_with_every_kind(shop, kind):
    shop.send(item("kept", brand="Norr"), item("other", brand="Acme"), item("stopped", brand="Norr"))
    shop.send(*(buy(u, name, u) for u in "uvw" for name in ("kept", "other", "stopped")))
    shop.send(feedback("u", stop={"node": "item:stopped"}))
    assert list(listed(shop, kind=kind, user_id="u", include_seen=True, without="brand:ACME")) == ["kept"]


def test_ratings_and_dates_filter(shop):
    shop.send(*(item(name, created=f"2024-0{n + 1}-15T12:00:00Z") for n, name in enumerate("abc")))
    shop.send(review("1", "a", rating=4), review("2", "b", rating=5), review("3", "b", rating=2))
    assert list(listed(shop, min_rating=4)) == ["a"]
    assert set(listed(shop, filter="created:2024-02-01..")) == {"b", "c"}
    assert set(listed(shop, filter="created:..2024-02-15")) == {"a", "b"}


@pytest.mark.parametrize(
    ("path", "query", "named"),
    [
        ("recommendations", {"filter": "Brnd:Acme"}, "did you mean brand?"),
        ("recommendations", {"without": "color:red"}, "did you mean colour?"),
        ("recommendations", {"min_ratings": 4}, "did you mean min_rating?"),
        ("recommendations", {"kind": "buy_again"}, "give user_id"),
        ("cases", {"item": "a"}, "did you mean item_id?"),
        ("profile", {"userId": "u"}, "did you mean user_id?"),
    ],
)
def test_a_mistake_is_refused_with_the_nearest_name(shop, path, query, named):
    shop.send(item("a", colour="red"))
    answer = shop.http.get(f"/v1/{path}", params=query)
    assert answer.status_code == 422 and named in answer.json()["detail"]


def test_a_browser_learns_no_private_name_from_a_refusal(shop):
    shop.send(item("a", margin=1))
    token = {"Authorization": f"Bearer {shop.http.post('/v1/tokens', json={'user_id': 'u'}).json()['token']}"}
    answers = [
        shop.http.get("/v1/recommendations", params={"without": f"{name}:1"}, headers=token)
        for name in ("margin", "marginn")
    ]
    assert [answer.status_code for answer in answers] == [403, 403] and "margin," not in answers[1].text


@pytest.mark.parametrize("name", ["tags:wool", "tag:WOOL"])
def test_a_value_means_the_same_in_links_filters_and_stops(shop, name):
    shop.send(item("a", tags=["Wool"]), item("b", tags=["wool"]), item("c", tags=["silk"]), click("u", "a"))
    assert shop.activated("u")["b"]["reasons"][0]["text"] == "b is tagged Wool, just like a."
    assert shop.recommended("u", filter=name) == ["b"]
    shop.send(feedback("u", stop={"node": name}))
    assert shop.activated("u") == {}
    shop.send(feedback("u", unstop={"node": name.title()}))
    assert set(shop.activated("u")) == {"b"}
    shop.send(feedback("u", stop={"all": [name]}))
    assert shop.recommended("u") == ["c"]


def test_the_greatest_weights_leave_scores_finite(shop):
    shop.send(
        *(item(f"h{n}", brand=f"b{n // 2}", category=f"c{(n + 1) // 2}") for n in range(40)), click("u", "h0")
    )
    weights = [{"weight": {"relation": name, "factor": 100}} for name in ("brand", "category")]
    shop.send(*(feedback("u", **w) for w in weights), *({"event": "site_feedback", **w} for w in weights))
    found = shop.activated("u")
    assert "h1" in found and all(0 <= each["score"] <= 1 for each in found.values())
