"""Counts orders into the reports again, each in the place of what was counted of it before."""

from collections.abc import Callable, Container, Sequence

from whyso.model.attribution import Sums, credit_lines, spent_within
from whyso.model.catalogue import Names
from whyso.model.domain import Domain, Market
from whyso.model.exposure import ListClick
from whyso.model.net_lines import NetLine, net_lines
from whyso.model.orders import Counted, OrderRecord, Spending
from whyso.model.placements import Placements
from whyso.store.orders import ORDERS, await_items, market_of, read_awaiting, stop_awaiting
from whyso.store.reports import EXPOSURES
from whyso.store.users import USERS
from whyso_clicks.attribution.totals import add_spending, find_total, totals_of
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.histories import mark_returns


class Recount:
    def __init__(
        self, book: OrderBook, names: Names, domain: Domain, placements: Callable[[], Placements], sums: Sums
    ) -> None:
        self._book = book
        self._transaction = book.transaction
        self._names = names
        self._markets = domain.markets
        self._placements = placements
        self._sums = sums

    def run(self) -> None:
        """Counts every order that has changed."""
        changed = self._book.changed
        while changed:
            names = list(changed)
            self._transaction.fetch(ORDERS, names)
            orders = {name: order for name in names if (order := self._transaction.get(ORDERS, name))}
            earners = [user_id for order in orders.values() for user_id in order.earners]
            self._transaction.fetch_all({USERS: earners, EXPOSURES: earners})
            for name in names:
                if name in orders:
                    self._count(name, self._book.open(name))
                del changed[name]

    def _count(self, name: str, order: OrderRecord) -> None:
        """Takes back what the reports held of an order, and adds what it earns now."""
        lines = net_lines(order, self._names)
        user_ids = self._book.all_ids(order.earners)
        self._transaction.fetch(EXPOSURES, user_ids)
        exposures = filter(None, (self._transaction.get(EXPOSURES, user_id) for user_id in user_ids))
        clicks = [*order.credits, *(click for exposure in exposures for click in exposure.clicks)]
        market = self._markets.get(market_of(name), Market())
        currency = order.currency.value if order.currency else market.currency
        order.credits, earnings = credit_lines(lines, clicks, self._names)
        counted = Counted(currency, earnings, self._move_spending(order, lines, currency))
        self._sums.add_order(order.counted, -1)
        self._sums.add_order(counted, +1)
        order.counted = counted
        self._await_unknown(name, order, lines, clicks)
        if order.refunds or order.is_stated:
            mark_returns(self._book, name, order, lines, self._names)
        if not lines:
            self._book.save(name, OrderRecord(refunds=order.refunds) if order.refunds else None)
        else:
            self._book.save(name, order)

    def _move_spending(self, order: OrderRecord, lines: Sequence[NetLine], currency: str) -> Spending | None:
        """Takes the order out of the total that held it, and adds it to the one that should."""
        old = order.counted.spending
        if old and old.experiment not in self._placements().experiments:
            old = None
        held = old and find_total(self._transaction, old)
        if old and not held:
            return old  # nothing can be taken from that total, so the order must not count in another
        if held and held.is_anonymous:
            candidates = [held]
        else:
            candidates = [total for each in order.earners for total in totals_of(self._transaction, each)]
        new = None
        for total in candidates:
            run = self._placements().experiments.get(total.enrolment.experiment)
            if run and (amount := spent_within(run, total.enrolment, lines, order.stamp)) is not None:
                new = Spending(run.experiment.name, total.holder, currency, amount, total.is_anonymous)
                break
        if old and old != new:
            add_spending(self._transaction, old, -1, self._sums)
        if new and new != old:
            add_spending(self._transaction, new, +1, self._sums)
        return new

    def _await_unknown(
        self, name: str, order: OrderRecord, lines: Sequence[NetLine], clicks: Sequence[ListClick]
    ) -> None:
        """Notes the unknown ids that may turn out to name the same item as a click, a line or a refund."""
        names = self._names
        time = order.time
        sold = {names.resolve(line.item_id) for line in lines}
        clicked = {names.resolve(click.item_id) for click in clicks if click.can_earn(time)}
        refunded = {names.resolve(item_id) for each in order.refunds.values() for item_id, _ in each.units}
        unmatched: set[str] = set()
        if clicked - sold and sold - clicked:
            unmatched = clicked ^ sold
        if sold and refunded - sold:
            unmatched |= refunded | sold
        await_items(self._transaction, name, sorted(each for each in unmatched if each not in names), time)


def take_awaited(book: OrderBook, known: Container[str]) -> bool:
    """Marks as changed the orders that waited for an id which is now known. Returns whether there are any."""
    due = [(item_id, name) for item_id, name in read_awaiting(book.transaction.redis) if item_id in known]
    for item_id, name in due:
        stop_awaiting(book.transaction, item_id, name)
        book.changed[name] = None
    return bool(due)
