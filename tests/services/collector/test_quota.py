"""Which clicks count towards learned links and popularity."""

from itertools import count
from unittest.mock import Mock

import pytest

from tests.services.collector.callers import WRITE_KEY, call, new_visitor, post, token_for
from tests.support import counts
from tests.support.events import click, item
from whyso.errors import UnavailableError
from whyso.events import Click
from whyso.store.connection import connect
from whyso.store.outages import CircuitBreaker
from whyso.stream.redis_streams import StreamsLog
from whyso_collector.crawlers import is_crawler
from whyso_collector.names import SharedNames
from whyso_collector.quota import Quota
from whyso_collector.sent import Sent

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
CRAWLER = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
hosts = count(1)


def browser(agent=BROWSER, address=None):
    return {"User-Agent": agent, "X-Forwarded-For": address or f"203.0.113.{next(hosts)}"}


def viewers(site, item_ids):
    site.settle()
    return sum(counts.viewers(site.redis, *item_ids))


@pytest.mark.parametrize(
    ("name", "headers", "is_linked"),
    [
        ("people", [browser() for _ in range(3)], True),
        ("crawlers", [browser(CRAWLER) for _ in range(3)], False),
        ("one address", [browser()] * 3, False),
        ("one subscriber", [browser(address=f"2001:db8::{n}") for n in range(3)], False),
        ("forged hops", [browser(address=f"192.0.2.{n}, 198.51.100.1") for n in range(3)], False),
    ],
)
def test_it_takes_three_people_to_make_a_link(shop, name, headers, is_linked):
    first, second = f"{name} 1", f"{name} 2"
    shop.send(item(first), item(second))
    for each in headers:
        user_id, token = new_visitor(shop)
        post(shop, token, click(user_id, first), click(user_id, second), headers=each)
        assert shop.clicked(user_id) == [second, first]
    shop.send(click(name, first))
    shop.settle()
    assert (second in shop.activated(name)) is is_linked


@pytest.mark.parametrize("sender", ["account", "pipeline", "fresh tokens"])
def test_a_visitor_teaches_twenty_items_a_day_whatever_they_claim(shop, sender):
    item_ids, address = [f"{sender} {n}" for n in range(50)], browser()
    shop.send(*map(item, item_ids))
    for start in range(0, 50, 10):
        user_id, credential, headers = {
            "account": (sender, token_for(shop, sender), browser()),
            "pipeline": (sender, WRITE_KEY, {}),
            "fresh tokens": (*new_visitor(shop), address),
        }[sender]
        claims = {
            "action": "purchase",
            "teaches": True,
            "timestamp": 1e9 + start * (1 if sender == "pipeline" else 86_400),
        }
        clicks = [click(user_id, item_id, **claims) for item_id in item_ids[start : start + 10]]
        assert post(shop, credential, *clicks, headers=headers).json()["accepted"] == 10
    assert viewers(shop, item_ids) == 20


def test_a_pipelines_backfill_teaches_by_its_own_days(shop):
    item_ids = [f"backfill {n}" for n in range(50)]
    post(
        shop,
        WRITE_KEY,
        *(click("loyal", name, timestamp=1e9 + n * 86_400) for n, name in enumerate(item_ids)),
    )
    assert viewers(shop, item_ids) == 50


def test_a_retry_after_a_refusal_teaches(shop, monkeypatch):
    (user_id, token), headers = new_visitor(shop), browser()
    with monkeypatch.context() as patched:
        patched.setattr(StreamsLog, "append", Mock(side_effect=UnavailableError("full")))
        assert post(shop, token, click(user_id, "retried"), headers=headers).status_code == 503
    post(shop, token, click(user_id, "retried"), headers=headers)
    assert viewers(shop, ["retried"]) == 1


def test_an_items_aliases_give_an_address_no_more_visitors(shop):
    shop.send(item("boot", aliases=["boot-1", "boot-2"]))
    headers = browser()
    for name in ("boot", "boot-1", "boot-2"):
        user_id, token = new_visitor(shop)
        post(shop, token, click(user_id, name), headers=headers)
    assert viewers(shop, ["boot"]) == 1


def test_the_secret_key_teaches_without_limit(shop):
    item_ids = [f"history {n}" for n in range(30)]
    shop.send(*map(item, item_ids), *(click("historic", item_id) for item_id in item_ids))
    assert viewers(shop, item_ids) == 30


@pytest.mark.parametrize(
    ("context", "taught"),
    [
        ({"userAgent": BROWSER}, 3),
        ({"userAgent": CRAWLER}, 0),
        ({"ip": "0.0.0.0"}, 3),
        ({"ip": "192.88.99.1"}, 1),
    ],
)
def test_a_pipeline_is_believed_about_the_browser_behind_a_message(shop, context, taught):
    name = str(context)
    viewed = {"type": "track", "event": "Product Viewed", "properties": {"product_id": name}}
    batch = [{**viewed, "anonymousId": f"{name} {n}", "context": context} for n in range(3)]
    shop.send(item(name))
    assert call(shop, WRITE_KEY, "POST", "/v1/batch", json={"batch": batch}).json()["accepted"] == 3
    assert viewers(shop, [name]) == taught


def test_a_sites_own_app_is_no_crawler():
    assert not is_crawler("okhttp/4.12.0")


def test_without_redis_a_click_is_kept_but_teaches_nothing(tmp_path):
    absent = connect(f"unix://{tmp_path}/absent")
    allowance = Quota(absent, SharedNames(absent), CircuitBreaker(), 20, str.encode)
    assert allowance.applied([Sent(Click("u", "a"))], True, False) == [Click("u", "a", teaches=False)]
