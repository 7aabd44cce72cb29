"""Segment's events about orders, from a pipeline and from a page."""

import pytest

from tests.services.collector.callers import WRITE_KEY, call, post
from tests.support.counts import viewers
from tests.support.events import click, item, order, placement, refund

MUGS = [{"product_id": "mug", "price": 10, "quantity": 3}]


@pytest.fixture
def open_shop(start_site):
    def start(**settings):
        site = start_site("products", write_key=WRITE_KEY, **settings)
        site.send(item("mug"), placement("home"))
        shown = site.get("recommendations", user_id="anon:5c1e", placement="home")["recommendation_id"]
        site.send(click("anon:5c1e", "mug", recommendation_id=shown))
        return site

    return start


def track(site, event, message_id=None, **properties):
    message = {"userId": "77", "anonymousId": "5c1e", "messageId": message_id, "event": event}
    return call(site, WRITE_KEY, "POST", "/v1/track?wait=true", json=message | {"properties": properties})


def earned(site):
    [home] = site.get("reports/placements")["placements"]
    return home["orders"], home["revenue"]


def test_an_order_is_followed_from_its_completion_to_its_cancellation(open_shop):
    site = open_shop()
    steps = [
        ("Order Completed", {"products": MUGS, "discount": 3, "currency": "EUR"}, (1, 27)),
        ("Order Updated", {"products": [MUGS[0] | {"quantity": 6}]}, (1, 57)),
        ("Order Refunded", {"products": [{"product_id": "mug", "quantity": 1}], "total": 9.5}, (1, 47.5)),
        ("Order Completed", {"products": [MUGS[0] | {"quantity": -1}]}, (1, 38)),
        ("Order Refunded", {"total": "8.00"}, (1, 30)),
        ("Order Canceled", {}, (0, 0)),
    ]
    for number, (event, properties, figures) in enumerate(steps):
        for _ in range(2):
            assert track(site, event, f"m{number}", order_id=7, **properties).json()["accepted"] == 1
        assert earned(site) == figures, event


@pytest.mark.parametrize("order_id", [7, None])
@pytest.mark.parametrize("faulty", [{"price": "1,299.00"}, {"price": -5}, {"quantity": "two"}])
def test_an_amount_that_cannot_be_read_rejects_the_order(open_shop, faulty, order_id):
    site = open_shop()
    answer = track(site, "Order Completed", order_id=order_id, products=[MUGS[0] | faulty])
    assert answer.status_code == 422 and f"{next(iter(faulty))} is" in answer.json()["detail"]
    assert site.get("profile", user_id="77")["purchases"] == []


def test_a_page_reports_purchases_but_states_and_refunds_nothing(open_shop):
    site = open_shop(write_key_in_pages=True)
    track(site, "Order Completed", order_id=7, products=MUGS)
    assert (earned(site), len(site.get("profile", user_id="77")["purchases"])) == ((0, 0), 1)
    site.send(order(7, "77", ("mug", 10), visitor_id="anon:5c1e"))
    assert track(site, "Order Refunded", order_id=7).json()["ignored"] == 1
    assert [
        post(site, WRITE_KEY, each).status_code for each in (order(7, "77", ("mug", 1)), refund(7, "r"))
    ] == [403, 403]
    assert (earned(site), len(site.get("profile", user_id="77")["purchases"])) == ((1, 10), 1)


def test_a_pipelines_order_teaches_within_its_buyers_quota(open_shop, redis):
    site = open_shop(teaching_clicks_per_day=2)
    track(site, "Order Completed", order_id=7, products=[{"product_id": name} for name in "abc"])
    site.settle()
    assert viewers(redis, *"abc") == [1, 1, 0]
