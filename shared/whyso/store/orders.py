"""Orders in Redis: their records, each user's list of them, and those that wait for the catalogue."""

from collections.abc import Iterable

import msgspec
from redis import Redis

from whyso.events.stamps import Stamp
from whyso.model.exposure import Enrolment
from whyso.model.orders import OrderRecord
from whyso.store import keys
from whyso.store.table import Table
from whyso.store.transaction import Transaction

ORDERS = Table("order", OrderRecord, compressed=True)
ORDERS_OF = Table("ordered", dict[str, int])
"""The name and the time of every order whose record holds a user's id. An erasure finds them by it."""
ORDER_ALIASES = Table("order_alias", str)
"""The name of an order's record, by the name that its `order_alias` would have."""
ANONYMOUS_TOTALS = Table("spent", Enrolment)
"""What erased people spent in an experiment, each under the name of one of their orders."""
ORDERS_KEPT = 1_000
"""The most orders in one user's list. An older one stays in the reports, but no longer names that user."""
AWAITING_KEPT = 5_000
_EXAMPLES = 5
_UNNAMED = "/"


def order_name(market: str | None, order_id: str) -> str:
    """The name of the record that statements and refunds reach."""
    return f"{market or ''}:{order_id}"


def unreachable_name(stamp: Stamp, order_id: str | None) -> str:
    """A name for purchase clicks without an order's id, or with one that another person's order has."""
    return f"{_UNNAMED}{stamp.hex()}:{order_id or ''}"


def is_unreachable(name: str) -> bool:
    return name.startswith(_UNNAMED)


def market_of(name: str) -> str:
    return "" if is_unreachable(name) else name.partition(":")[0]


def order_id_of(name: str) -> str:
    return name.partition(":")[2]


def await_items(transaction: Transaction, name: str, item_ids: Iterable[str], time: int) -> None:
    """Notes that an order may earn something once the catalogue knows one of these ids."""
    for item_id in item_ids:
        transaction.write("ZADD", keys.AWAITING, time, msgspec.json.encode([item_id, name]))
        transaction.write("ZREMRANGEBYRANK", keys.AWAITING, 0, -AWAITING_KEPT - 1)


def read_awaiting(redis: Redis) -> list[tuple[str, str]]:
    """Each unknown id with the name of an order that waits for it."""
    members = redis.zrange(keys.AWAITING, 0, -1)
    return msgspec.json.decode(b"[%b]" % b",".join(members), type=list[tuple[str, str]])


def stop_awaiting(transaction: Transaction, item_id: str, name: str) -> None:
    transaction.write("ZREM", keys.AWAITING, msgspec.json.encode([item_id, name]))


def note_changed_buyer(transaction: Transaction, order_id: str, time: int) -> None:
    transaction.add(keys.OUTCOMES, "changed_buyer", 1)
    transaction.write("ZADD", keys.CHANGED_BUYERS, time, order_id)
    transaction.write("ZREMRANGEBYRANK", keys.CHANGED_BUYERS, 0, -_EXAMPLES - 1)


def read_changed_buyers(redis: Redis) -> tuple[int, list[str]]:
    """How often a statement has given an order another buyer, and the latest such orders' ids."""
    count, latest = (
        redis.pipeline().hget(keys.OUTCOMES, "changed_buyer").zrevrange(keys.CHANGED_BUYERS, 0, -1).execute()
    )
    return int(count or 0), [order_id.decode() for order_id in latest]
