"""What is left of each line of an order after its discounts and refunds."""

from collections.abc import Iterable
from typing import NamedTuple

from whyso.model.catalogue import Names
from whyso.model.money import thousandths
from whyso.model.orders import OrderRecord, SoldLine

_NO_UNITS = 1e-9
"""Less than this is what adding fractions leaves of nothing."""


class NetLine(NamedTuple):
    item_id: str
    time: int
    amount: int
    """In thousandths of the order's currency."""
    is_returned: bool
    """Whether it was refunded whole, or the order cancelled."""


def net_lines(order: OrderRecord, names: Names) -> list[NetLine]:
    """One for each of the order's `sold_lines`."""
    lines = order.sold_lines(names)
    values = [max(0, thousandths((line.price or 0) * line.quantity - line.discount)) for line in lines]
    paid = _less(values, thousandths(order.discount_beyond_lines))
    refunds = order.refunds.values()

    # The statement's figures are totals so far, so they overlap with the refunds rather than add to them.
    units_by_refunds = _units_by_line(lines, (units for each in refunds for units in each.units), names)
    units_by_statement = [min(line.refunded, line.quantity) for line in lines]
    units = list(map(max, units_by_refunds, units_by_statement))
    by_refunds = sum(_worth(lines, paid, units_by_refunds)) + sum(
        thousandths(each.amount or 0) for each in refunds
    )
    by_statement = thousandths(order.refunded.value) if order.refunded else 0

    returned = _worth(lines, paid, units)
    kept = [amount - back for amount, back in zip(paid, returned, strict=True)]
    other_refunds = max(by_refunds, by_statement) - sum(returned)
    is_void = (
        order.is_cancelled
        or any(not each.units and each.amount is None for each in refunds)
        or 0 < sum(kept) <= other_refunds
    )
    time = order.time
    return [
        NetLine(
            line.item_id,
            time if line.time is None else line.time,
            0 if is_void else amount,
            is_void or (back > 0 and line.quantity - back < _NO_UNITS),
        )
        for line, amount, back in zip(lines, _less(kept, other_refunds), units, strict=True)
    ]


def _worth(lines: list[SoldLine], paid: list[int], units: list[float]) -> list[int]:
    """What was paid for so many units of each line."""
    return [
        min(amount, round(amount * count / line.quantity))
        for line, amount, count in zip(lines, paid, units, strict=True)
    ]


def _less(values: list[int], reduction: int) -> list[int]:
    """Spreads a reduction over the values by their size, so that not a thousandth is lost to rounding."""
    total = sum(values)
    if reduction <= 0 or not total:
        return values
    left = max(0, total - reduction)
    shares = []
    running = 0
    given = 0
    for value in values:
        running += value
        shares.append(running * left // total - given)
        given += shares[-1]
    return shares


def _units_by_line(lines: list[SoldLine], returned: Iterable[tuple[str, float]], names: Names) -> list[float]:
    """Takes returned units from the lines with that very id first, and then from their item's others."""
    units = [0.0] * len(lines)
    wanted: dict[str, float] = {}
    for item_id, quantity in returned:
        wanted[item_id] = wanted.get(item_id, 0) + quantity
    if not wanted:
        return units
    for name_of in (str, names.resolve):
        left: dict[str, float] = {}
        for item_id, quantity in wanted.items():
            left[name_of(item_id)] = left.get(name_of(item_id), 0) + quantity
        for place, line in enumerate(lines):
            if taken := min(left.get(name_of(line.item_id), 0), line.quantity - units[place]):
                units[place] += taken
                left[name_of(line.item_id)] -= taken
        wanted = left
    return units
