"""What placements and arms are credited with."""

import time
from itertools import count, permutations

import pytest

from tests.support.events import alias, click, erase, item, placement

DAY = 86_400
ARMS = ("whyso", "unexplained", "bestsellers", "none")


@pytest.fixture
def shop(start_site):
    site = start_site("products")
    site.send(
        item("a", brand="Norr", aliases=["sku"]),
        item("b", brand="Norr"),
        item("c"),
        placement("home"),
        placement("=cart"),
    )
    return site


def shown(site, user, name="home"):
    return site.get("recommendations", user_id=user, placement=name)


def seen(user, answer):
    return {"event": "impression", "user_id": user, "recommendation_id": answer["recommendation_id"]}


def chose(user, answer, item_id="a", **fields):
    return click(user, item_id, recommendation_id=answer["recommendation_id"], **fields)


def buy(user, item_id="a", order="o", price=10, **fields):
    return click(user, item_id, action="purchase", order_id=order, price=price, **fields)


def figures(site, **query):
    rows = site.get("reports/placements", **query)["placements"]
    return {row["name"]: (row["impressions"], row["clicks"], row["orders"], row["revenue"]) for row in rows}


def start(site, name="test", arms=ARMS):
    site.send({"event": "experiment", "name": name, "arms": dict.fromkeys(arms, 1), "control": arms[-1]})


def arms(site, **query):
    rows = site.get("reports/experiment", **query)["arms"]
    return {row["arm"]: (row["visitors"], row["buyers"], row["revenue"]) for row in rows if row["visitors"]}


def member_of(site, arm, prefix="u"):
    return next(user for user in (f"{prefix}{n}" for n in count()) if shown(site, user)["arm"] == arm)


def test_everything_counts_once_and_a_made_up_id_not_at_all(shop):
    answer = shown(shop, "u")
    events = [
        seen("u", answer),
        chose("u", answer),
        chose("u", answer, "b"),
        buy("u", "sku", quantity=3, price=0.1),
        buy("u", "b"),
        buy("u", "c"),
    ]
    forged = {"recommendation_id": "AAAA" + answer["recommendation_id"][4:]}
    shop.send(
        *events,
        *events,
        seen("v", forged),
        chose("v", forged),
        chose("v", {"recommendation_id": "é"}),
        buy("v"),
    )
    shop.send(*events)
    assert figures(shop) == {"home": (1, 2, 1, 10.3), "=cart": (0, 0, 0, 0)}


def test_the_last_click_within_a_week_gets_the_credit_in_whatever_order_events_arrive(shop):
    now = time.time() - 2 * DAY
    for n, order in enumerate(permutations(range(4))):
        user, visitor = f"u{n}", f"anon:{n}"
        events = [
            chose(user, shown(shop, user), timestamp=now - 3 * DAY),
            chose(visitor, shown(shop, visitor, "=cart"), timestamp=now - DAY),
            alias(user, visitor),
            buy(user, timestamp=now),
        ]
        for place in order:
            shop.send(events[place])
    shop.send(chose("late", shown(shop, "late"), timestamp=now - 8 * DAY), buy("late", timestamp=now))
    assert figures(shop) == {"=cart": (0, 24, 24, 240), "home": (0, 25, 0, 0)}
    day = time.strftime("%Y-%m-%d", time.gmtime(now))
    assert figures(shop, since=day, until=day)["=cart"] == (0, 0, 24, 240)
    assert f"'=cart,{day},0,0,24,240.0" in shop.http.get("/v1/reports/placements?format=csv").text


def test_a_browsers_purchase_counts_only_once_the_shop_reports_it(shop):
    token = shop.http.post("/v1/tokens", json={"user_id": "u"}).json()["token"]
    claimed = [chose("u", shown(shop, "u")), buy("u", price=1e6, id="theirs", verified=True)]
    shop.http.post("/v1/events?wait=true", json=claimed, headers={"Authorization": f"Bearer {token}"})
    assert figures(shop)["home"] == (0, 1, 0, 0)
    shop.send(buy("u", id="ours"), buy("u", id="ours"))
    assert figures(shop)["home"] == (0, 1, 1, 10) and len(shop.get("profile", user_id="u")["purchases"]) == 1


def test_an_erasure_leaves_the_sums_and_nothing_to_credit(shop, redis):
    answer = shown(shop, "u")
    events = [seen("u", answer), chose("u", answer)]
    shop.send(*events, buy("u"), erase("u"))
    assert redis.keys("whyso:exposure:*") == []
    shop.send(*events, buy("u", order="later"))
    assert figures(shop)["home"] == (1, 1, 1, 10)


def test_each_arm_gets_its_own_kind_of_answer(shop):
    shop.send(*(buy(f"buyer{n}", "c") for n in range(3)))
    start(shop)
    users = {arm: member_of(shop, arm) for arm in ARMS}
    shop.send(*(click(user, "a") for user in users.values()))
    shop.settle()
    items = {arm: shown(shop, user)["items"] for arm, user in users.items()}
    assert {arm: "".join(each["item_id"] for each in items[arm]) for arm in ARMS} == dict(
        zip(ARMS, ("bc", "bc", "cb", ""), strict=True)
    )
    assert [bool(items[arm][0]["reasons"] or items[arm][0]["summary"]) for arm in ARMS[:3]] == [
        True,
        False,
        False,
    ]
    assert "arm" not in shop.get("recommendations", user_id=users["none"]) | shop.get(
        "recommendations", placement="home"
    )


def test_a_person_stays_in_the_arm_they_joined_first_and_counts_once(shop):
    start(shop)
    phone, account = member_of(shop, "none", "anon:"), member_of(shop, "whyso")
    shop.send(buy(account, order="before", price=500))
    shop.send(seen(phone, shown(shop, phone)))
    shop.send(seen(account, shown(shop, account)), buy(account, "c"), seen("stranger", shown(shop, phone)))
    assert arms(shop) == {"none": (1, 0, 0), "whyso": (1, 1, 10)}
    shop.send(alias(account, phone), buy(account, "b", price=5))
    assert arms(shop) == {"none": (1, 1, 15)}
    assert shown(shop, account)["arm"] == shown(shop, phone)["arm"] == "none"


def test_an_ended_experiment_keeps_its_report_and_its_name(shop):
    start(shop)
    user = member_of(shop, "whyso")
    shop.send(seen(user, shown(shop, user)), buy(user))
    start(shop)
    start(shop, "next", ARMS[:2])
    time.sleep(0.01)
    shop.send(buy(user, order="after"))
    assert (arms(shop, name="test"), arms(shop)) == ({"whyso": (1, 1, 10)}, {})
    again = {"event": "experiment", "name": "test", "arms": dict.fromkeys(ARMS, 1), "control": "none"}
    assert "give a new name" in shop.http.post("/v1/events", json=again).json()["detail"]
    shop.send({"event": "end_experiment", "name": "next"})
    assert "arm" not in shown(shop, user)


def test_prometheus_gets_the_reports_figures(shop):
    start(shop)
    answer = shown(shop, user := member_of(shop, "whyso"))
    shop.send(seen(user, answer), chose(user, answer), buy(user))
    scraped = shop.http.get("/metrics").text
    assert 'whyso_placement_last_30_days{figure="revenue",placement="home"} 10.0' in scraped
    assert 'whyso_experiment{arm="whyso",experiment="test",figure="revenue_per_visitor"} 10.0' in scraped


def test_a_browser_cannot_backdate_its_way_to_earlier_purchases(shop):
    start(shop)
    answer = shown(shop, user := member_of(shop, "whyso"))
    shop.send(buy(user, timestamp=time.time() - 60))
    token = shop.http.post("/v1/tokens", json={"user_id": user}).json()["token"]
    events = [event | {"timestamp": time.time() - DAY} for event in (seen(user, answer), chose(user, answer))]
    shop.http.post("/v1/events?wait=true", json=events, headers={"Authorization": f"Bearer {token}"})
    assert (figures(shop)["home"], arms(shop)) == ((1, 1, 0, 0), {"whyso": (1, 0, 0)})
    profile = shop.get("profile", user_id=user)
    assert (len(profile["lists_seen"]), profile["list_clicks"][0]["placement"], profile["arms"]) == (
        1,
        "home",
        {"test": "whyso"},
    )


def test_an_order_that_was_reported_under_two_of_a_persons_ids_counts_once(shop):
    start(shop)
    for user in ("anon:1", "ann"):
        answer = shown(shop, user)
        shop.send(seen(user, answer), chose(user, answer), buy(user))
    shop.send(alias("ann", "anon:1"))
    assert (figures(shop)["home"], [*arms(shop).values()]) == ((2, 2, 1, 10), [(1, 1, 10)])


def test_every_line_of_every_order_counts(shop):
    shop.send(chose("u", shown(shop, "u"), timestamp=time.time() - 9))
    shop.send(*(buy("u", order=order, timestamp=int(time.time())) for order in ("o1", "o2")))
    sizes = [{"product_id": "a", "price": 1, "quantity": 2}, {"product_id": "a", "price": 3}]
    order = {"userId": "u", "event": "Order Completed", "properties": {"order_id": "o3", "products": sizes}}
    for _ in range(2):
        shop.http.post("/v1/track?wait=true", json=order)
    assert figures(shop)["home"] == (0, 1, 3, 25)


def test_a_browsers_repeated_claims_make_no_bestseller(shop):
    start(shop)
    shop.send(*(buy(user, "b") for user in "123"), *(buy("fan", "c", n, verified=False) for n in range(9)))
    shop.settle()
    assert shown(shop, member_of(shop, "bestsellers"))["items"][0]["item_id"] == "b"


def test_a_misspelt_end_of_an_experiment_is_refused(shop):
    start(shop, "launch")
    answer = shop.http.post("/v1/events", json={"event": "end_experiment", "name": "lanch"})
    assert "did you mean launch?" in answer.json()["detail"]


def test_a_backdated_impression_credits_nothing_from_before_its_list_was_given(shop):
    shop.send(*(buy(f"u{n}", order=n, timestamp=time.time() - DAY) for n in range(30)))
    start(shop)
    user = member_of(shop, "whyso")
    shop.send(seen(user, shown(shop, user)) | {"timestamp": time.time() - 2 * DAY})
    assert arms(shop) == {"whyso": (1, 0, 0)}
    shop.send(buy(user, order="after", price=3))
    assert arms(shop) == {"whyso": (1, 1, 3)}


@pytest.mark.parametrize(
    ("agent", "counted"),
    [
        ("Mozilla/5.0 (compatible; Googlebot/2.1)", 0),
        ("Mozilla/5.0 (Macintosh) Chrome/136.0.0.0 Safari/537.36 Chrome-Lighthouse", 0),
        ("Mozilla/5.0 (Linux; Android 11; moto g power (2022)) Chrome/136.0.0.0 Mobile Safari/537.36", 0),
        ("Mozilla/5.0 (Linux; Android 11; moto g power (2022) Build/RRQ31; wv) Chrome/136.0.0.0", 1),
        ("Mozilla/5.0 (Linux; Android 10; K) Chrome/136.0.0.0 Mobile Safari/537.36", 1),
    ],
)
def test_a_crawler_is_no_visitor_and_clicks_on_no_list(shop, agent, counted):
    start(shop)
    answer = shown(shop, user := member_of(shop, "whyso"))
    token = shop.http.post("/v1/tokens", json={"user_id": user}).json()["token"]
    headers = {"Authorization": f"Bearer {token}", "User-Agent": agent}
    for event in (seen(user, answer), chose(user, answer)):
        assert shop.http.post("/v1/events?wait=true", json=event, headers=headers).json()["visible"]
    assert figures(shop)["home"] == (counted, counted, 0, 0)
    assert len(arms(shop)) == counted and shop.clicked(user) == ["a"]
