"""Converts format 2's purchase histories and exposures, and makes a record for each order in them.

Format 2 noted on each line what it was credited to. The records take that over, so no sum changes.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from more_itertools import chunked
from msgspec import Struct
from msgspec.structs import astuple, replace
from redis import Redis

from whyso.events import Arm
from whyso.events.stamps import DAY_MS, Stamp
from whyso.model.exposure import Enrolment, Exposure, ListClick
from whyso.model.money import thousandths
from whyso.model.orders import Earning, OrderRecord, SoldLine, Spending
from whyso.model.purchases import Purchase
from whyso.model.trail import Visit
from whyso.store.migration.old_rows import unconverted
from whyso.store.orders import ORDERS, ORDERS_OF, order_name, unreachable_name
from whyso.store.reports import EXPOSURES
from whyso.store.table import Table
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES

_USERS_AT_ONCE = 50


class _Purchase(Visit, frozen=True, array_like=True, gc=False):
    order_id: str | None = None
    price: float | None = None
    quantity: float = 1
    is_verified: bool = False
    credit: tuple[int, str] | None = None
    experiment: str = ""

    def converted(self, is_in_order: bool) -> Purchase:
        return replace(Purchase(*astuple(self)[:-2]), is_in_order=is_in_order)

    @property
    def amount(self) -> int:
        return thousandths((self.price or 0) * self.quantity)


class _Exposure(Struct, array_like=True):
    impressions: list[tuple[int, int]]
    clicks: list[ListClick]
    enrolment: tuple[str, tuple[int, Stamp], Arm, int | None] | None


FORMAT_2_PURCHASES = Table("bought", list[_Purchase])
FORMAT_2_EXPOSURES = Table("exposure", _Exposure)


def convert_purchases(
    redis: Redis, begin: Callable[[], Transaction], commit: Callable[[Transaction], None]
) -> None:
    for table, convert in ((EXPOSURES, _convert_exposures), (PURCHASES, _convert_histories)):
        for page in table.pages(redis):
            for user_ids in chunked(set(page), _USERS_AT_ONCE):
                transaction = begin()
                convert(transaction, user_ids)
                commit(transaction)


def _write(transaction: Transaction, table: Table[Any], name: str, row: object, expiry: int) -> None:
    transaction.write("SET", table.key(name), table.encode(row), *(("PXAT", expiry) if expiry > 0 else ()))


def _convert_exposures(transaction: Transaction, user_ids: Sequence[str]) -> None:
    for user_id, old, expiry in unconverted(transaction, FORMAT_2_EXPOSURES, user_ids):
        exposure = Exposure(old.impressions, old.clicks)
        if old.enrolment:
            experiment, joined, arm, revenue = old.enrolment
            spent = None if revenue is None else {"": revenue} if revenue > 0 else {}
            exposure.enrolments.append(Enrolment(experiment, joined, arm, spent))
        _write(transaction, EXPOSURES, user_id, exposure, expiry)


def _convert_histories(transaction: Transaction, user_ids: Sequence[str]) -> None:
    histories = list(unconverted(transaction, FORMAT_2_PURCHASES, user_ids))
    wanted = {order_name(None, line.order_id) for _, old, _ in histories for line in old if line.order_id}
    transaction.fetch(ORDERS, wanted)
    free = {name for name in wanted if transaction.get(ORDERS, name) is None}
    for user_id, old, expiry in histories:
        orders: dict[Hashable, list[_Purchase]] = {}
        for line in old:
            if line.is_verified:
                orders.setdefault(line.order_id or line.time, []).append(line)
        listed = {}
        in_orders: set[_Purchase] = set()
        exposure = transaction.get(EXPOSURES, user_id) or Exposure()
        for lines in orders.values():
            order_id = lines[0].order_id
            if not (order_id or any(line.credit or line.experiment for line in lines)):
                continue
            name = order_name(None, order_id or "")
            if name not in free:
                name = unreachable_name(lines[0].stamp, order_id)
            free.discard(name)
            order = _record(user_id, lines, exposure)
            _write(transaction, ORDERS, name, order, expiry)
            listed[name] = order.time
            in_orders.update(lines)
        if listed:
            _write(transaction, ORDERS_OF, user_id, listed, expiry)
        history = [line.converted(is_in_order=bool(line.order_id) or line in in_orders) for line in old]
        _write(transaction, PURCHASES, user_id, history, expiry)


def _record(user_id: str, lines: list[_Purchase], exposure: Exposure) -> OrderRecord:
    order = OrderRecord()
    sold = [SoldLine(line.start, line.price, line.quantity, time=line.time) for line in lines]
    order.add_clicked(user_id, sold, min(line.stamp for line in lines))
    for line in lines:
        if line.credit:
            time, placement = line.credit
            order.counted.earnings.append(Earning(line.time // DAY_MS, placement, "", line.amount))
            order.credits.append(ListClick(0, 0, line.start, placement, time))
            order.credits += [
                click for click in exposure.clicks if (click.time, click.placement) == line.credit
            ]
    if experiment := next((line.experiment for line in reversed(lines) if line.experiment), None):
        amount = sum(line.amount for line in lines if line.experiment == experiment)
        order.counted.spending = Spending(experiment, user_id, "", amount)
    return order
