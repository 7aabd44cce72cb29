"""Purchases that format 2 had credited keep their figures, and can be refunded and stated afterwards."""

import msgspec
import pytest

from tests.services.clicks.orders.till import EXPERIMENT, START, Till
from tests.support.events import click, erase, item, order, refund
from whyso.events.stamps import DAY_MS, stamp_of
from whyso.model.attribution import bucket_of
from whyso.store import keys
from whyso.store.connection import open_store

CLICKED = START + 5_000
BOUGHT = START + 6_000


def line(item_id, order_id, price, number):
    """Verified, credited to `home` if it is the mug, and counted in the experiment."""
    visit = [item_id, BOUGHT, stamp_of(BOUGHT, 0, number, 0), 2, number + 1, True, False]
    return [*visit, order_id, price, 2, True, [CLICKED, "home"] if item_id == "mug" else None, "test"]


@pytest.fixture
def till(redis):
    """Ann and Bob have each bought an order 7, and Bob also a mug without an order's id."""
    till = Till(redis)
    till.send(item("mug"), item("jug"), EXPERIMENT)
    histories = {
        "ann": [line("mug", "7", 10, 0), line("jug", "7", 5, 1)],
        "bob": [line("mug", "7", 1, 2), line("mug", None, 14, 3)],
    }
    for user_id, history in histories.items():
        enrolment = ["test", [CLICKED, b""], "whyso", 30_000]
        exposure = [[], [[CLICKED - 9, 1, "mug", "home", CLICKED]], enrolment]
        redis.set(f"whyso:bought:{user_id}", msgspec.msgpack.encode(history), ex=1000)
        redis.set(f"whyso:exposure:{user_id}", msgspec.msgpack.encode(exposure), ex=1000)
    bucket = bucket_of(30_000)
    redis.hset(keys.report(BOUGHT // DAY_MS), mapping={"orders home": 3, "revenue home": 50_000})
    redis.hset(
        keys.experiment("test"),
        mapping={"whyso visitors": 2, f"whyso buyers {bucket}": 2, f"whyso revenue {bucket}": 60_000},
    )
    for _ in range(2):
        redis.set(keys.FORMAT, 2)
        open_store(redis)
    till.now = BOUGHT
    return till


def test_the_conversion_and_a_recount_change_no_figure(till):
    assert all(0 < till.redis.ttl(key) <= 1000 for key in till.redis.scan_iter("whyso:order*"))
    till.send(
        *(
            click(user_id, "jug", action="purchase", order_id="7", verified=False)
            for user_id in ("ann", "bob")
        )
    )
    till.send(
        *(
            {"event": "alias", "user_id": user_id, "previous_id": f"anon:{user_id}"}
            for user_id in ("ann", "bob")
        )
    )
    assert (till.earned(), till.arms()) == ((3, 50), {"whyso": (2, 2, 60)})


def test_an_old_order_can_be_stated_and_refunded_even_after_an_erasure(till):
    till.send(order("7", "ann", ("mug", 8, 2), ("jug", 5, 2)))
    assert (till.earned(), till.arms(), till.bought("ann")) == (
        (3, 46),
        {"whyso": (2, 2, 56)},
        ["mug", "jug"],
    )
    till.send(erase("ann"), refund("7", "r"))
    assert (till.earned(), till.arms(), till.bought("bob")) == (
        (2, 30),
        {"whyso": (2, 1, 30)},
        ["mug", "mug"],
    )
