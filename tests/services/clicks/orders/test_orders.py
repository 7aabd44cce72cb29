"""What statements, refunds and purchase clicks leave of an order."""

import zlib
from itertools import permutations

import pytest

from tests.services.clicks.orders.till import EXPERIMENT, MIDNIGHT, MINUTE, Till
from tests.support.events import alias, click, erase, item, order, refund
from whyso import limits
from whyso.errors import InvalidError
from whyso.events.codec import read
from whyso.events.stamps import DAY_MS, Stamped, stamp_of
from whyso.store.orders import ORDERS_KEPT, ORDERS_OF, read_changed_buyers


def stocked(redis, **options):
    till = Till(redis, **options)
    till.send(item("mug", aliases=["mug-s", "mug-l"]), item("jug"), item("pot"), EXPERIMENT)
    till.send(till.joined("ann"), till.chose("ann", "mug"))
    return till


@pytest.fixture
def till(redis):
    """Ann is in an experiment, and has clicked the mug in the placement `home`."""
    return stocked(redis)


def bought(user_id, item_id, order_id="7", price=10, **fields):
    return click(user_id, item_id, action="purchase", order_id=order_id, price=price, **fields)


def test_a_statement_replaces_the_last_and_teaches_each_item_once(till):
    till.send(order("7", "ann", ("mug", 10), ("mug", 12, 2), ("jug", 5)))
    assert (till.earned(), till.trail("ann")) == ((1, 34), ["mug", "jug"])
    restated = order("7", "ann", ("mug-l", 10), ("pot", 30), discount=8)
    till.send(restated)
    till.send(restated)
    assert not till.applied
    assert (till.earned(), till.arms()) == ((1, 8), {"whyso": (1, 1, 32)})
    assert till.bought("ann") == till.trail("ann") == ["mug-l", "pot"]
    assert till.taught() == [("mug", []), ("jug", ["mug"]), ("pot", ["mug", "jug"])]


def test_an_absurd_amount_is_corrected_exactly_or_refused(till):
    till.send(order("6", "ann", ("mug", 0.01)), order("7", "ann", ("mug", limits.AMOUNT)))
    till.send(order("7", "ann", ("mug", 19.99)))
    assert (till.earned(), till.arms()) == ((2, 20), {"whyso": (1, 1, 20)})
    for event in (
        order("8", "ann", ("mug", limits.AMOUNT, 2)),
        bought("ann", "mug", price=1e12, quantity=1e12),
    ):
        with pytest.raises(InvalidError, match="the limit is"):
            read(event)


def test_an_order_that_first_comes_cancelled_never_teaches(till):
    till.send(order("7", "ann", ("mug", 10), ("jug", 5), cancelled=True))
    assert (till.earned(), till.bought("ann"), till.trail("ann")) == ((0, 0), [], [])
    till.send(order("7", "ann", ("mug", 10), ("jug", 5)))
    assert (till.earned(), till.bought("ann"), till.taught()) == ((1, 10), ["mug", "jug"], [])


def test_a_poorer_statement_takes_nothing_from_a_richer_one(redis):
    for turns in permutations(range(3)):
        till = stocked(redis)
        till.send(till.chose("anon:1", "jug"))
        placed = till.now
        events = [
            order(
                "7", "77", ("jug", 10, 2), visitor_id="anon:1", discount=4, currency="EUR", timestamp=placed
            ),
            order("7", "email:5c1e", ("jug", 10, 2), timestamp=MIDNIGHT, partial=True),
            order("7", "order:7", ("jug",), partial=True),
        ]
        for turn in turns:
            till.send(events[turn])
        [line] = till.visitor("77").purchases
        assert (till.earned(), line.time, line.price) == ((1, 8), placed, 10), turns
        assert till.bought("email:5c1e") == till.bought("order:7") == till.bought("anon:1") == []
        assert till.taught() == [("jug", [])]


@pytest.mark.parametrize("days", [(0, 9), (9, 0)])
def test_a_receipt_that_is_reloaded_later_does_not_move_its_order(till, days):
    placed = till.now
    till.now += 10 * DAY_MS
    for time in (placed + each * DAY_MS for each in days):
        till.send(order("7", "ann", ("mug", 10), timestamp=time, updated=time, partial=True))
    assert (till.earned(), till.visitor("ann").purchases[0].time) == ((1, 10), placed)
    till.send(order("7", "ann", ("mug", 10), timestamp=placed + MINUTE, partial=True))
    assert till.visitor("ann").purchases[0].time == placed + MINUTE


def test_an_order_that_moves_to_another_buyer_keeps_its_credit_and_is_reported(till):
    till.send(order("7", "ann", ("mug", 10)), order("7", "bob", ("mug", 11)))
    assert (till.earned(), till.trail("ann"), till.bought("bob")) == ((1, 11), [], ["mug"])
    assert read_changed_buyers(till.redis) == (1, ["7"])
    till.send(erase("ann"))
    assert till.bought("bob") == ["mug"]


def test_two_markets_may_share_an_order_id(till):
    till.send(order("7", "ann", ("mug", 10)), order("7", "ann", ("mug", 8), market="de"))
    assert till.earned() == (2, 14)
    till.send(refund("7", "r", market="de"))
    assert (till.earned(), till.bought("ann")) == ((1, 10), ["mug"])


def test_a_statement_takes_the_place_of_only_the_same_persons_purchase_clicks(redis):
    for turns in permutations(range(4)):
        till = stocked(redis)
        till.send(till.chose("bob", "mug"))
        events = [
            bought("anon:1", "mug", price=99),
            alias("ann", "anon:1"),
            order("7", "ann", ("mug", 10)),
            bought("bob", "mug", price=1),
        ]
        for turn in turns:
            till.send(events[turn])
        assert (till.earned(), till.arms()) == ((2, 11), {"whyso": (1, 1, 10)}), turns
        assert till.bought("ann") == till.trail("ann") == till.bought("bob") == ["mug"]


@pytest.mark.parametrize("turns", [(0, 1), (1, 0)])
def test_a_browser_keeps_the_purchase_that_it_reported_until_it_is_refunded(till, turns):
    events = [
        bought("anon:1", "jug", verified=False),
        order("7", "guest-9", ("jug", 10), visitor_id="anon:1"),
    ]
    for turn in turns:
        till.send(events[turn])
    assert till.bought("anon:1") == till.bought("guest-9") == ["jug"] and till.taught() == [("jug", [])]
    till.send(refund("7", "r"))
    assert till.bought("anon:1") == till.bought("guest-9") == []


def test_a_refund_reaches_purchase_clicks_and_their_copies_stay_out(till):
    lines = [bought("ann", "mug", quantity=2), bought("ann", "jug")]
    till.send(refund("7", "r1", ("jug", 1)), *lines, refund("7", "r2", amount=5))
    till.send(*lines)
    assert (till.earned(), till.arms(), till.bought("ann")) == ((1, 15), {"whyso": (1, 1, 15)}, ["mug"])


def test_a_refund_takes_its_own_variant_at_what_was_paid(till):
    till.send(order("7", "ann", ("mug-s", 10), ("mug-l", 30), discount=4), refund("7", "r1", ("mug-l", 1)))
    assert (till.earned(), till.bought("ann")) == ((1, 9), ["mug-s"])
    till.send(refund("7", "r2", ("mug", 5)))
    assert (till.earned(), till.bought("ann")) == ((0, 0), [])


def test_a_statements_refunded_sum_is_a_total(till):
    till.send(refund("7", "r1", ("mug", 1)), order("7", "ann", ("mug", 10, 4), refunded=10))
    assert till.earned() == (1, 30)
    till.send(order("7", "ann", ("mug", 10, 4), refunded=15))
    assert till.earned() == (1, 25)
    till.send(refund("7", "r2", amount=5), refund("7", "r3", amount=1))
    assert till.earned() == (1, 24)


def test_spreading_a_discount_loses_nothing(till):
    till.send(till.chose("ann", "jug"), till.chose("ann", "pot"))
    till.send(order("7", "ann", ("mug", 1), ("jug", 1), ("pot", 1), discount=1))
    assert till.earned() == (1, 2) and {name: each.orders for name, each in till.items().items()} == {
        "mug": 1,
        "jug": 1,
        "pot": 1,
    }


@pytest.mark.parametrize(
    ("minutes", "is_dated", "earns"), [(5, False, True), (45, False, False), (5, True, False)]
)
def test_a_click_may_arrive_minutes_after_its_order(till, minutes, is_dated, earns):
    chosen = till.chose("bob", "jug")
    till.send(order("7", "bob", ("jug", 10)))
    till.now += minutes * MINUTE
    till.send(chosen | {"timestamp": till.now if is_dated else None})
    assert till.earned() == (earns, 10 * earns)


def test_a_list_that_was_given_after_an_order_earns_it_only_if_that_is_dated_by_its_day(till):
    till.send(order("7", "bob", ("jug", 10)), order("8", "bob", ("jug", 1), timestamp=MIDNIGHT))
    till.send(order("9", "bob", ("jug", 100), timestamp=MIDNIGHT - DAY_MS))
    till.now += 1000
    till.send(till.chose("bob", "jug"))
    assert till.earned() == (1, 1)


def test_an_order_for_an_unknown_sku_is_credited_once_the_catalogue_learns_it(till):
    till.send(order("7", "ann", ("mug-xl", 10)), bought("ann", "mug-xl", order_id=None, price=1))
    assert till.earned() == (0, 0)
    till.send({"event": "update_item", "id": "mug", "aliases": ["mug-xl"]})
    assert till.earned() == (2, 11) and not till.redis.exists("whyso:awaiting")


def test_an_order_is_credited_if_another_worker_added_its_sku_meanwhile(till):
    till.send(order("7", "ann", ("mug-xl", 10)))
    waiting = till.redis.dump("whyso:awaiting")
    till.redis.delete("whyso:awaiting")
    till.send(item("mug", aliases=["mug-xl"]))
    till.redis.restore("whyso:awaiting", 0, waiting)
    till.send(click("bob", "jug"))
    assert till.earned() == (1, 10)


def test_a_refund_reaches_an_experiment_that_has_ended(till):
    till.send(order("7", "ann", ("mug", 10)))
    till.send(EXPERIMENT | {"name": "next"})
    till.send(till.joined("ann", "none", "next"), order("8", "ann", ("jug", 3)), refund("7", "r", amount=4))
    assert (till.arms("test"), till.arms("next")) == ({"whyso": (1, 1, 6)}, {"none": (1, 1, 3)})


def test_without_a_currency_reports_are_in_the_one_that_most_orders_name(redis):
    till = stocked(redis, domain="")
    till.send(
        order("1", "ann", ("mug", 1700), currency="JPY"), order("2", "ann", ("mug", 10), currency="eur")
    )
    till.send(order("3", "bob", ("mug", 5), currency="EUR"))
    [arm, _] = till.arm_results()
    assert (till.exchange.currency, till.placements()["home"][2:]) == ("EUR", (2, 10, {"JPY": 1700}))
    assert (arm.buyers, arm.revenue, arm.unconverted) == (1, 10, {"JPY": 1700})


def test_a_statement_under_a_clock_that_was_ahead_can_be_replaced(till):
    ahead = stamp_of(till.now + 365 * DAY_MS, 0, 0, 0)
    placed = till.now + 1
    till.apply([Stamped(read(order("7", "ann", ("mug", 99), timestamp=placed)), ahead)])
    till.apply([Stamped(read(order("7", "ann", ("mug", 10))), stamp_of(till.now + 9, 0, 1, 0, era=1))])
    assert till.earned() == (1, 10)


def everything_stored(redis):
    for key in redis.scan_iter():
        value = redis.get(key) if redis.type(key) == b"string" else redis.dump(key)
        yield key, zlib.decompress(value) if key.startswith(b"whyso:order:") else value


@pytest.mark.parametrize("erased", ["buyer-5c1e", "email:5c1e"])
def test_an_erasure_leaves_nothing_that_ties_an_order_to_its_buyer(till, erased):
    till.send(till.joined("buyer-5c1e", "none"), till.chose("buyer-5c1e", "jug"))
    placed = order("order-77", "buyer-5c1e", ("jug", 10), visitor_id="anon:5c1e")
    till.send(placed, order("order-77", "email:5c1e", ("jug", 10)), erase(erased))
    till.send(placed, bought("buyer-5c1e", "jug", "order-77"), refund("order-77", "r", amount=4))
    for key, value in everything_stored(till.redis):
        assert not (b"5c1e" in key + value and b"order-77" in key + value), key
    assert till.bought("buyer-5c1e") == till.trail("buyer-5c1e") == []
    assert till.earned() == (1, 6)
    assert till.arms()["none"] == (1, 1, 6)


@pytest.mark.parametrize("is_named_late", [False, True])
def test_a_refund_after_the_buyers_erasure_reaches_the_arm_of_their_browser(till, is_named_late):
    till.send(till.joined("anon:5c1e", "none"))
    placed = {"visitor_id": "anon:5c1e", "timestamp": till.now + 1}
    first_named = "email:b" if is_named_late else "bob"
    till.send(
        order("order-77", first_named, ("jug", 10), **placed), order("8", first_named, ("pot", 5), **placed)
    )
    till.send(erase("bob"), order("order-77", "bob", ("jug", 10), **placed))
    assert till.arms()["none"] == (1, 2 if is_named_late else 1, 15)
    till.send(refund("order-77", "r", amount=4), refund("8", "r"))
    assert till.arms()["none"] == (1, 1, 6)
    for key, value in everything_stored(till.redis):
        assert not (b"5c1e" in key + value and b"order-77" in key + value), key


def test_an_order_from_before_an_erasure_takes_no_buyer_and_a_later_one_does(till):
    placed = till.now
    till.send(erase("ann"), order("7", "ann", ("mug", 10), timestamp=placed), order("8", "ann", ("jug", 1)))
    assert (till.bought("ann"), till.taught()) == (["jug"], [("jug", [])])


def test_erasing_the_browser_leaves_the_order_with_its_buyer(till):
    till.send(
        till.chose("anon:1", "jug"), order("7", "bob", ("jug", 10), visitor_id="anon:1"), erase("anon:1")
    )
    till.send(order("7", "bob", ("jug", 12), visitor_id="anon:1"))
    assert (till.bought("bob"), till.earned()) == (["jug"], (1, 12))
    assert [key for key, value in everything_stored(till.redis) if b"anon:1" in key + value] == [
        b"whyso:erased:anon:1"
    ]


def test_a_buyers_oldest_order_is_let_go_but_still_counts_once(till):
    first = order("first", "ann", ("mug", 10), timestamp=till.now)
    till.send(first)
    till.send(*(order(n, "ann", ("jug", 1), teaches=False) for n in range(ORDERS_KEPT)))
    till.send(first, refund("first", "r", amount=1))
    assert len(ORDERS_OF.read(till.redis, ["ann"])[0]) == len(till.bought("ann")) == ORDERS_KEPT
    assert (till.earned(), till.arms()) == ((1, 9), {"whyso": (1, 1, 10 + ORDERS_KEPT)})
    assert all(till.redis.ttl(key) > 0 for key in till.redis.scan_iter("whyso:order*"))


def test_a_refund_past_the_limit_is_a_dead_letter(till):
    till.send(
        order("7", "ann", ("mug", 500)), *(refund("7", n, amount=1) for n in range(limits.ORDER_REFUNDS + 1))
    )
    assert (len(till.refused), till.earned()) == (1, (1, 500 - limits.ORDER_REFUNDS))
