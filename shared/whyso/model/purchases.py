"""A user's purchase history, which outlasts their trail."""

from bisect import insort
from collections.abc import Hashable

from msgspec.structs import astuple, replace

from whyso.events import Click
from whyso.model.trail import Visit, by_time

PURCHASES_KEPT = 1_000


class Purchase(Visit, frozen=True, array_like=True, gc=False):
    """One line of an order."""

    order_id: str | None = None
    price: float | None = None
    quantity: float = 1
    is_verified: bool = False
    """Whether the site's own servers reported it. Only then do reports count it."""
    is_in_order: bool = False
    """Whether the order's record has had the chance to count it."""
    market: str | None = None
    """The market of a stated order, which is empty for the home market. None for a purchase click."""
    is_returned: bool = False
    """Whether it was refunded whole or cancelled. It then shows nowhere, and only keeps its copies out."""

    @property
    def order(self) -> Hashable:
        """What the lines of one order share: its id or, if they have none, their time."""
        return self.order_id or self.time


def purchase_of(click: Click, visit: Visit) -> Purchase:
    amounts = click.order_id, click.price, click.quantity
    return Purchase(*astuple(visit), *amounts, click.verified, click.order_id is not None)  # type: ignore[call-arg]


def add_purchase(history: list[Purchase], purchase: Purchase, has_id: bool = True) -> bool:
    """Puts a line in its place by time. False for a copy, or one too old for a full history."""
    start = purchase.start
    for line in history:
        if line.start == start and _is_copy(purchase, line, has_id):
            return False
    if len(history) >= PURCHASES_KEPT:
        if purchase.time <= history[0].time:
            return False
        del history[0]
    insort(history, purchase, key=by_time)
    return True


def _is_copy(new: Purchase, old: Purchase, has_id: bool) -> bool:
    """Whether a line repeats another for the same item.

    A browser's line, or one without an id of its own, counts once in an order.
    """
    is_one_order = bool(new.order_id) and new.order_id == old.order_id
    if (new.fingerprint or new.stamp) == (old.fingerprint or old.stamp):
        # The same event in another order is another purchase.
        return is_one_order or not (new.order_id and old.order_id)
    return is_one_order and not (has_id and new.is_verified)


def verify_purchase(history: list[Purchase], copy: Purchase) -> bool:
    """Lets the site's own report of a purchase replace a browser's. False if there was none."""
    if not copy.is_verified:
        return False
    for line in history:
        if line.is_verified or line.start != copy.start:
            continue
        is_same_event = line.fingerprint and line.fingerprint == copy.fingerprint
        if is_same_event or (line.order_id and line.order_id == copy.order_id):
            history.remove(line)
            insort(history, replace(copy, teaches=line.teaches, stamp=line.stamp), key=by_time)
            return True
    return False


def rest_of_order(history: list[Purchase], purchase: Purchase) -> list[Purchase]:
    order = purchase.order
    return [line for line in history if (line.order_id or line.time) == order and line is not purchase]
