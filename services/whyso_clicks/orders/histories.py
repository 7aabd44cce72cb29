"""Shows an order's lines in its buyer's purchase history and trail, and says what they teach."""

from bisect import insort
from collections.abc import Callable

from msgspec.structs import replace

from whyso.events.stamps import Stamp
from whyso.model.catalogue import Names
from whyso.model.net_lines import NetLine, net_lines
from whyso.model.orders import OrderRecord
from whyso.model.purchases import PURCHASES_KEPT, Purchase
from whyso.model.sightings import ORDER_WINDOW, Evidence, OrderLine
from whyso.model.trail import PURCHASE, by_time
from whyso.model.users import User
from whyso.settings import Spreading
from whyso.store.orders import market_of, order_id_of
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES, USERS
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.users.clicks import add_to_trail, person_of, window_of


class Histories:
    def __init__(self, book: OrderBook, names: Names, settings: Spreading, evidence: list[Evidence]) -> None:
        """What the lines teach is appended to `evidence`."""
        self._book = book
        self._transaction = book.transaction
        self._names = names
        self._window = window_of(settings)
        self._evidence = evidence

    def show(self, name: str, order: OrderRecord, former_ids: list[str], stamp: Stamp) -> None:
        """Puts a stated order's lines in the place of its earlier ones, and of the buyer's purchase clicks.

        `former_ids` are those that the record held before it changed.
        """
        order_id = order_id_of(name)
        market = market_of(name)
        buyers_ids = self._book.all_ids(filter(order.is_bought_by, order.earners))
        lines = _purchases(order, market, order_id, stamp)
        for user_id in self._book.all_ids([*order.earners, *former_ids]):
            held = [
                line for line in self._transaction.get(PURCHASES, user_id) or () if line.order_id == order_id
            ]
            clicked = [line for line in held if line.market is None]
            if order.taught is not None:
                order.taught += [
                    line.start for line in clicked if line.teaches and line.start not in order.taught
                ]
            outdated = [line for line in held if line.market == market]
            if user_id in buyers_ids:
                outdated += clicked
            is_unchanged = user_id == order.buyer and _facts(outdated) == _facts(lines)
            if is_unchanged and not self._untaught(order, lines):
                lines = []
            elif outdated:
                remove_purchases(self._transaction, user_id, outdated.__contains__)
        if order.buyer and lines:
            self._add(order.buyer, order, lines)

    def _untaught(self, order: OrderRecord, lines: list[Purchase]) -> set[str]:
        """The items that the order has yet to teach of."""
        if order.taught is None or order.is_cancelled:
            return set()
        teaching = self._names.resolve_all([line.start for line in lines if line.teaches])
        return set(teaching).difference(self._names.resolve_all(order.taught))

    def _add(self, buyer: str, order: OrderRecord, lines: list[Purchase]) -> None:
        history = self._transaction.edit(PURCHASES, buyer, list)
        for line in lines:
            insort(history, line, key=by_time)
        del history[:-PURCHASES_KEPT]
        if order.is_cancelled:
            return
        user = self._transaction.edit(USERS, buyer, User)
        person = person_of(buyer, user)
        untaught = self._untaught(order, lines)
        taught = self._names.resolve_all(order.taught or []).copy()
        in_trail: set[str] = set()
        for line, net in zip(lines, net_lines(order, self._names), strict=True):
            item_id = self._names.resolve(line.start)
            is_new = line.teaches and item_id in untaught
            if is_new and order.taught is not None:
                if self._window:
                    others = taught[-ORDER_WINDOW:]
                    self._evidence.append(OrderLine(person, item_id, line.time, others, len(taught)))
                untaught.remove(item_id)
                taught.append(item_id)
                order.taught.append(line.start)
            if is_new or not (line.start in in_trail or net.is_returned):
                in_trail.add(line.start)
                self._evidence += (
                    add_to_trail(user, line, person, self._window, self._names, teaches=is_new) or ()
                )


def _purchases(order: OrderRecord, market: str, order_id: str, stamp: Stamp) -> list[Purchase]:
    """A stated order's lines as entries of a purchase history.

    They have no fingerprint: the record knows copies, and a tombstone must keep no trace of the order.
    """
    time = order.time
    may_teach = order.taught is not None
    return [
        Purchase(
            line.item_id,
            time,
            stamp,
            PURCHASE,
            fingerprint=0,
            teaches=may_teach and line.teaches,
            order_id=order_id,
            price=line.price,
            quantity=line.quantity,
            is_verified=True,
            is_in_order=True,
            market=market,
        )
        for line in (order.lines.value if order.lines else ())
    ]


def _facts(lines: list[Purchase]) -> list[tuple[object, ...]]:
    return [(line.market, line.start, line.time, line.price, line.quantity) for line in lines]


def remove_purchases(transaction: Transaction, user_id: str, is_removed: Callable[[Purchase], bool]) -> None:
    """Takes lines out of an id's purchase history, and out of its trail."""
    history = transaction.get(PURCHASES, user_id) or []
    removed = {(line.start, line.stamp) for line in history if is_removed(line)}
    if not removed:
        return
    transaction.put(PURCHASES, user_id, [line for line in history if not is_removed(line)] or None)
    if user := transaction.get(USERS, user_id):
        user.trail.discard(removed)
        transaction.put(USERS, user_id, None if user == User() else user)


def mark_returns(book: OrderBook, name: str, order: OrderRecord, lines: list[NetLine], names: Names) -> None:
    """Marks the lines that were refunded whole or cancelled. They stay, so that their copies are known."""
    order_id = order_id_of(name)
    if not order_id:
        return
    returned = {line.item_id for line in lines if line.is_returned}
    returned -= {line.item_id for line in lines if not line.is_returned}
    # A browser may have reported the item by another of its ids.
    kept = {names.resolve(line.item_id) for line in lines if not line.is_returned}
    gone = set(names.resolve_all(list(returned))) - kept
    for user_id in book.all_ids(order.earners):
        history = book.transaction.get(PURCHASES, user_id) or []
        for place, line in enumerate(history):
            if line.order_id == order_id and line.market in (None, market_of(name)):
                is_returned = line.start in returned or names.resolve(line.start) in gone
                if line.is_returned != is_returned:
                    history[place] = replace(line, is_returned=is_returned)
                    book.transaction.put(PURCHASES, user_id, history)
