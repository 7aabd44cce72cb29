"""Applies statements, refunds and purchase clicks to the records of their orders."""

from enum import Enum, auto

from msgspec.structs import replace

from whyso.events import Click, Order, Refund
from whyso.events.stamps import Stamp, append_time
from whyso.model.exposure import ListClick
from whyso.model.orders import OrderRecord, SoldLine
from whyso.model.purchases import Purchase
from whyso.store.orders import (
    ORDER_ALIASES,
    ORDERS,
    ORDERS_OF,
    is_unreachable,
    note_changed_buyer,
    order_id_of,
    order_name,
    unreachable_name,
)
from whyso.store.users import PURCHASES
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.erasure import drop_erased_ids
from whyso_clicks.orders.histories import Histories


class Precedence(Enum):
    """What becomes of a purchase click, depending on whether its order has been stated already."""

    UNSTATED = auto()
    REPLACED = auto()
    """The click is dropped, since the statement has taken its place."""
    FROM_VISITOR = auto()
    """The click joins the history of the browser that placed the order, but neither teaches nor counts."""


class Recorder:
    def __init__(self, book: OrderBook, histories: Histories) -> None:
        self._book = book
        self._transaction = book.transaction
        self._histories = histories

    def state(self, statement: Order, stamp: Stamp, credits: list[ListClick]) -> bool:
        """Applies an `order` event, and returns whether it changed the record.

        `credits` are the clicks on lists that its lines name.
        """
        name = order_name(statement.market, statement.order_id)
        held = self._transaction.get(ORDERS, name)
        if held is None and name in (self._transaction.get(ORDERS_OF, statement.user_id) or ()):
            return False  # its record has expired, so what the reports hold of it cannot be taken back
        if held and held.clicked and not held.is_erased:
            self._set_clicks_aside(name)
        order = self._book.open(name)
        before = _facts(order)
        former_ids = order.earners
        former_buyer = order.buyer
        order.state(statement, stamp)
        if statement.order_alias not in (None, statement.order_id):
            self._take_alias(order_name(statement.market, statement.order_alias or ""), name, order)
        if order.clicked:
            order.take_over(OrderRecord(order.stamp, order.clicked))
            order.clicked = []
        self._take_over_clicks(name, order)
        time = order.time
        order.credits += [replace(click, time=min(click.time, time)) for click in credits]
        drop_erased_ids(self._book, name, order)
        if former_buyer and order.buyer not in (None, former_buyer):
            note_changed_buyer(self._transaction, statement.order_id, append_time(stamp))
        self._book.save(name, order)
        self._histories.show(name, order, former_ids, stamp)
        return _facts(order) != before

    def refund(self, refund: Refund, stamp: Stamp) -> bool:
        """Applies a refund. One for an order that is not known waits in a record of its own."""
        name = order_name(refund.market, refund.order_id)
        name = self._transaction.get(ORDER_ALIASES, name) or name
        order = self._book.open(name)
        has_changed = order.refund(refund, stamp)
        self._book.save(name, order)
        return has_changed

    def precedence(self, click: Click) -> Precedence:
        if click.order_id is None:
            return Precedence.UNSTATED
        own_ids = self._book.all_ids([click.user_id])
        stated = [
            order for order in self._book.with_order_id(own_ids, click.order_id).values() if order.is_stated
        ]
        if stated:
            is_buyer = any(order.buyer in own_ids for order in stated)
            return Precedence.REPLACED if is_buyer else Precedence.FROM_VISITOR
        named = self._transaction.get(ORDERS, order_name(None, click.order_id))
        if named and named.is_stated and named.is_erased:
            return Precedence.REPLACED
        return Precedence.UNSTATED

    def add_click(self, user_id: str, line: Purchase) -> None:
        """Adds a purchase click with an order's id, which has just joined a history, to that order."""
        order_id = line.order_id or ""
        orders = self._book.with_order_id(self._book.all_ids([user_id]), order_id)
        for name, order in orders.items():
            if order.is_stated or not line.is_verified:
                self._book.changed[name] = None  # the line may have been refunded already
        if not line.is_verified or any(order.is_stated for order in orders.values()):
            return
        own = [name for name, order in orders.items() if order.clicked]
        name = own[0] if own else order_name(None, order_id)
        if not own and (taken := self._transaction.get(ORDERS, name)) and taken.stamp:
            name = unreachable_name(line.stamp, order_id)
        enter_line(self._book, name, user_id, line)

    def log_in(self, user_id: str, stamp: Stamp) -> None:
        """Makes one order of those that a person's ids had reported apart."""
        own_ids = self._book.all_ids([user_id])
        names = list(self._book.orders_of(own_ids))
        if not names:
            return
        self._transaction.fetch(PURCHASES, own_ids)
        histories = (self._transaction.get(PURCHASES, each) or () for each in own_ids)
        clicked = {line.order_id for history in histories for line in history if line.market is None}
        by_order_id: dict[str, list[str]] = {}
        for name in names:
            if order_id_of(name) in clicked:
                by_order_id.setdefault(order_id_of(name), []).append(name)
        self._transaction.fetch(ORDERS, (name for alike in by_order_id.values() for name in alike))
        for alike in by_order_id.values():
            orders = {name: order for name in alike if (order := self._transaction.get(ORDERS, name))}
            stated = [name for name, order in orders.items() if order.is_stated]
            if stated or len(orders) > 1:
                name = min(stated or orders, key=is_unreachable)
                order = self._book.open(name)
                self._take_over_clicks(name, order)
                self._book.save(name, order)
                if stated:
                    self._histories.show(name, order, [], stamp)

    def _take_alias(self, alias: str, name: str, order: OrderRecord) -> None:
        """Points an `order_alias` at its order, and takes over the refunds that waited under it."""
        waiting = self._transaction.get(ORDERS, alias)
        if waiting and waiting.stamp:
            return  # another order has this as its own id
        self._transaction.put(ORDER_ALIASES, alias, name)
        if waiting:
            order.refunds = waiting.refunds | order.refunds
            self._book.open(alias)
            self._book.save(alias, None)

    def _set_clicks_aside(self, name: str) -> None:
        """Frees a name that purchase clicks hold, since they may be another person's than the statement's."""
        held = self._book.open(name)
        aside = unreachable_name(held.stamp, order_id_of(name))
        self._book.open(aside)
        self._book.save(aside, replace(held, refunds={}))
        self._book.save(name, OrderRecord(refunds=held.refunds))

    def _take_over_clicks(self, name: str, order: OrderRecord) -> None:
        """Lets an order take the place of the other records that its people's purchase clicks have made."""
        user_ids = self._book.all_ids(order.earners)
        for other_name, other in self._book.with_order_id(user_ids, order_id_of(name)).items():
            if other_name != name and other.clicked:
                self._book.open(other_name)
                order.take_over(other)
                self._book.save(other_name, other)


def enter_line(book: OrderBook, name: str, user_id: str, line: Purchase) -> None:
    order = book.open(name)
    order.add_clicked(user_id, [SoldLine(line.start, line.price, line.quantity, time=line.time)], line.stamp)
    book.save(name, order)


def enter_lines_without_order_id(book: OrderBook, user_id: str) -> None:
    """Makes an order of each of a user's purchases at one time.

    Nothing can refund these, so they need a record only once their buyer has met a placement.
    """
    history = book.transaction.get(PURCHASES, user_id) or []
    for place, line in enumerate(history):
        if line.is_verified and not line.is_in_order:
            listed = book.orders_of([user_id])
            same = (name for name, time in listed.items() if time == line.time and not order_id_of(name))
            enter_line(book, next(same, None) or unreachable_name(line.stamp, None), user_id, line)
            history[place] = replace(line, is_in_order=True)
            book.transaction.put(PURCHASES, user_id, history)


def _facts(order: OrderRecord) -> tuple[object, ...]:
    """An order's lines, amounts, status, buyer and credit, without the versions of their statements."""
    points = (order.lines, order.currency, order.discount, order.refunded, order.cancelled, order.unpaid)
    return *(point and point.value for point in points), order.buyer, set(order.earners), order.time
