"""Takes people out of their orders. The amounts stay, so that a later refund still reaches the reports."""

from collections.abc import Mapping

from msgspec.structs import replace

from whyso.model.attribution import Sums
from whyso.model.orders import OrderRecord
from whyso.model.users import Tombstone
from whyso.store.orders import ANONYMOUS_TOTALS, ORDERS, ORDERS_OF, is_unreachable, market_of, order_id_of
from whyso.store.reports import add_sums, read_placements
from whyso.store.transaction import Transaction
from whyso.store.users import TOMBSTONES
from whyso_clicks.attribution.totals import add_spending, find_total
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.histories import remove_purchases


def erase_from_orders(book: OrderBook, tombstones: Mapping[str, Tombstone]) -> None:
    """Takes a person's ids out of the orders from before their erasure. Call it while their rows exist."""
    transaction = book.transaction
    totals = _AnonymousTotals(transaction, set(tombstones))
    names = list(book.orders_of(list(tombstones)))
    transaction.fetch(ORDERS, names)
    for name in names:
        if transaction.get(ORDERS, name) is None:
            continue
        order = book.open(name)
        totals.follow(name, order)
        for user_id in order.earners:
            if user_id in tombstones and tombstones[user_id].covers_order(order.time, order.stamp):
                _anonymise(book, name, order, user_id, totals)
        book.save(name, None if order.is_erased and is_unreachable(name) else order)
    for user_id in tombstones:
        listed = transaction.get(ORDERS_OF, user_id) or {}
        unexpired = {name: time for name, time in listed.items() if transaction.get(ORDERS, name)}
        transaction.put(ORDERS_OF, user_id, unexpired or None)


def pass_orders_on(book: OrderBook, user_id: str, account: str) -> None:
    """Takes an id that its account is dropping out of its orders. They stay in the account's experiments."""
    for name in book.orders_of([user_id]):
        if book.transaction.get(ORDERS, name):
            order = book.open(name)
            spending = order.counted.spending
            if spending and spending.holder == user_id and not spending.is_anonymous:
                order.counted.spending = replace(spending, holder=account)
            order.forget(user_id)
            book.save(name, order)


def drop_erased_ids(book: OrderBook, name: str, order: OrderRecord) -> None:
    """Takes out of an order that was just stated the ids that have been erased since it was placed."""
    for user_id in order.earners:
        tombstone = book.transaction.get(TOMBSTONES, user_id)
        if tombstone and tombstone.covers_order(order.time, order.stamp):
            _anonymise(book, name, order, user_id, _AnonymousTotals(book.transaction, set()))


def _anonymise(
    book: OrderBook, name: str, order: OrderRecord, user_id: str, totals: "_AnonymousTotals"
) -> None:
    """Takes an id out of an order. If it is the buyer's, all others go too, since they lead to the buyer."""
    if not order.is_bought_by(user_id):
        order.forget(user_id)
        return
    order_id = order_id_of(name)
    market = market_of(name)
    earners = order.earners
    if order.is_stated:
        for each in book.all_ids(earners):
            remove_purchases(
                book.transaction,
                each,
                lambda line: line.order_id == order_id and line.market in (None, market),
            )
    if not is_unreachable(name):
        totals.split_off(name, order)
    for each in earners:
        order.forget(each)
    order.is_erased = True


class _AnonymousTotals:
    """Moves what erased people spent in experiments to rows that name nobody."""

    def __init__(self, transaction: Transaction, erased: set[str]) -> None:
        self._transaction = transaction
        self._erased = erased
        self._rows: dict[tuple[str, str], str] = {}
        """The names of those rows, by the user id and the experiment that each came from."""

    def follow(self, name: str, order: OrderRecord) -> None:
        """Points an order at the total that holds it, wherever that will be after the erasure."""
        spending = order.counted.spending
        if spending is None or spending.holder is None or spending.is_anonymous:
            return
        total = find_total(self._transaction, spending)
        if total is None:
            order.counted.spending = replace(spending, holder=None)
        elif total.holder not in self._erased:
            order.counted.spending = replace(spending, holder=total.holder)
        else:
            row = self._rows.setdefault((total.holder, spending.experiment), name)
            joined, _ = total.enrolment.joined
            self._transaction.put(ANONYMOUS_TOTALS, row, replace(total.enrolment, joined=(joined, b"")))
            order.counted.spending = replace(spending, holder=row, is_anonymous=True)

    def split_off(self, name: str, order: OrderRecord) -> None:
        """Moves an erased buyer's order out of the total of a browser that was not erased with them.

        The order must no longer lead to that browser, yet a refund must still reach its arm. So the order
        gets a total of its own in the arm, which counts as a buyer but not as another visitor.
        """
        transaction = self._transaction
        spending = order.counted.spending
        total = find_total(transaction, spending) if spending else None
        if spending is None or total is None or total.is_anonymous:
            return
        row = self._rows.setdefault((total.holder, spending.experiment), name)
        if row == name:
            # Without the time of joining, by which the row could be matched with the browser's.
            transaction.put(ANONYMOUS_TOTALS, row, replace(total.enrolment, joined=(0, b""), spent={}))
        order.counted.spending = replace(spending, holder=row, is_anonymous=True)
        if spending.experiment in read_placements(transaction.redis).experiments:
            sums = Sums()
            add_spending(transaction, spending, -1, sums)
            add_spending(transaction, order.counted.spending, +1, sums)
            add_sums(transaction, sums)
