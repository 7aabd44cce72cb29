"""Brings the rows of each order together, and makes one statement of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from whyso import limits
from whyso.events import DERIVED_ID, Click, Line, Order, Refund, ReturnedLine
from whyso_import.on_disk import RowGroups
from whyso_import.outcomes import OrderPart, Row

_PARTS = "parts"
_parts = msgspec.msgpack.Decoder(list[OrderPart])


class Statement(NamedTuple):
    """What the rows of one order come to."""

    line: int
    """The first of its rows."""
    order_id: str
    events: list[Order | Refund | Click]
    sold_rows: int
    fault: str | None = None
    """Why nothing is sent for it."""


class OrderRows:
    """Holds the rows on disk, since an order's may be anywhere in the file."""

    def __init__(self, market: str | None) -> None:
        self._market = market
        self._groups = RowGroups()
        self._latest: list[OrderPart] = []
        """The latest rows, which are of one order and are stored together."""

    def add(self, part: OrderPart) -> None:
        if self._latest and self._latest[0].order_id != part.order_id:
            self._store_latest()
        self._latest.append(part)

    def __iter__(self) -> Iterator[Statement]:
        self._store_latest()
        for order_id, runs in self._groups:
            parts = [part for run in runs for part in _parts.decode(run.cells[_PARTS])]
            sold_rows = sum(part.state == "sold" and part.item_id is not None for part in parts)
            line = parts[0].line
            if any(part.state == "rejected" for part in parts):
                yield Statement(line, order_id, [], sold_rows, "another line of its order was rejected")
            elif len({part.user_id for part in parts if part.user_id}) > 1:
                yield Statement(line, order_id, [*_purchase_clicks(parts)], sold_rows)
            else:
                yield Statement(line, order_id, _events(_without_copies(parts), self._market), sold_rows)

    def _store_latest(self) -> None:
        if self._latest:
            first = self._latest[0]
            self._groups.add(first.order_id, Row(first.line, {_PARTS: msgspec.msgpack.encode(self._latest)}))
            self._latest = []


def _without_copies(parts: list[OrderPart]) -> list[OrderPart]:
    """Drops the events that a log holds twice. Of rows that each list the whole order, the last stands."""
    last_list = max((part.line for part in parts if part.is_listed), default=0)
    first_lines: dict[tuple[str, str | None], int] = {}
    return [
        part
        for part in parts
        if not (part.is_listed and part.line != last_list)
        if part.is_listed
        or not part.event_id
        or first_lines.setdefault((part.event_id, part.item_id), part.line) == part.line
    ]


def _events(parts: list[OrderPart], market: str | None) -> list[Order | Refund | Click]:
    """The statement that an order's rows make, or a refund if they are only returns."""
    ordered = [part for part in parts if part.state in ("sold", "not sold")]
    with_items = [part for part in ordered if part.item_id]
    negative = [part for part in parts if part.state in ("returned", "credited")]
    if not with_items:
        return [_refund(negative, market)] if any(part.item_id for part in negative) else []

    is_cancelled = all(part.state == "not sold" for part in with_items)
    item_ids = {part.item_id for part in with_items}
    returns = [part for part in negative if part.item_id in item_ids]
    coupons = sum(
        part.value for part in negative if part.state == "credited" and part.item_id not in item_ids
    )

    # Lines without an item are left out, and so is their share of what concerns the whole order.
    whole = sum(part.value for part in ordered)
    share = sum(part.value for part in with_items) / whole if whole else 1
    discount = _discount_beyond_lines(ordered, coupons)
    revenue = whole - (discount or 0) - sum(part.line_discount or 0 for part in ordered)
    refunded = _refunded_revenue(ordered, revenue)
    first = with_items[0]
    times: list[datetime] = [part.timestamp for part in with_items if part.timestamp]
    return [
        Order(
            first.order_id,
            first.user_id or "",
            _lines(with_items, returns, is_cancelled),
            timestamp=min(times, default=None),
            discount=discount and round(discount * share, 3),
            refunded=refunded and round(refunded * share, 3),
            currency=next((part.currency for part in parts if part.currency), None),
            market=market,
            cancelled=is_cancelled or (False if first.has_status else None),
            partial=True,
            unpaid=False if any(part.is_paid for part in with_items) else None,
            order_alias=next((part.order_alias for part in parts if part.order_alias), None),
        )
    ]


def _lines(parts: list[OrderPart], returns: list[OrderPart], is_cancelled: bool) -> list[Line]:
    """An order's lines, each with the units that its own row, or the rows of returns, say came back."""
    returned: defaultdict[str | None, float] = defaultdict(float)
    for part in returns:
        returned[part.item_id] += part.quantity
    lines = []
    for part in parts:
        back = part.quantity
        if part.state == "sold":
            back = min(returned[part.item_id], part.quantity)
            returned[part.item_id] -= back
        back = max(back, min(part.came_back, part.quantity))
        lines.append(
            Line(
                part.item_id or "",
                part.price,
                part.quantity,
                discount=part.line_discount or 0,
                refunded=back if back and not is_cancelled else 0,
                recommendation_id=part.recommendation_id,
                teaches=part.teaches and (part.state == "sold" or is_cancelled),
            )
        )
    return lines


def _discount_beyond_lines(parts: list[OrderPart], coupons: float) -> float | None:
    """An export's order discount includes those of the lines, and a statement's does not."""
    discount = _of_whole_order([part.discount for part in parts])
    if discount is None and not coupons and all(part.line_discount is None for part in parts):
        return None
    return max(0, (discount or 0) - sum(part.line_discount or 0 for part in parts)) + coupons


def _refunded_revenue(parts: list[OrderPart], revenue: float) -> float | None:
    """The order's refunded sum, without the shipping and the added tax that its `revenue` leaves out too.

    An export does not say what was refunded. A sum that equals the shipping is taken to be that, and any
    other to be for goods. The order's total shows how much tax was added to the goods' prices.
    """
    refunded = _of_whole_order([part.refunded for part in parts])
    if not refunded:
        return refunded
    shipping = max(part.shipping or 0 for part in parts)
    if refunded == shipping:
        return 0
    paid_for_goods = max(part.order_total or 0 for part in parts) - shipping
    return refunded * revenue / paid_for_goods if paid_for_goods > revenue > 0 else refunded


def _of_whole_order(cells: list[tuple[float, bool] | None]) -> float | None:
    """The order's figure in a column, which gives either each line's part or, on any line, the whole."""
    given = [cell for cell in cells if cell is not None]
    if not given:
        return None
    amounts = [amount for amount, _ in given]
    is_by_line = any(by_line for _, by_line in given) or len(set(amounts) - {0}) > 1
    return min(sum(amounts) if is_by_line else max(amounts), limits.AMOUNT)


def _refund(parts: list[OrderPart], market: str | None) -> Refund:
    """A refund for returned lines whose order is not in the file. The same rows give the same id."""
    returned = [ReturnedLine(part.item_id, part.quantity) for part in parts if part.item_id]
    content = sorted((part.item_id or "", part.quantity, str(part.timestamp)) for part in parts)
    digest = blake2b(msgspec.json.encode(content), digest_size=12).hexdigest()
    return Refund(parts[0].order_id, DERIVED_ID + digest, market, returned)


def _purchase_clicks(parts: list[OrderPart]) -> Iterator[Click]:
    """The sold lines as purchase clicks, for an order id that several buyers share."""
    repeats: Counter[tuple[str, str]] = Counter()
    for part in parts:
        if part.state == "sold" and part.user_id and part.item_id:
            earlier = repeats[part.user_id, part.item_id]
            repeats[part.user_id, part.item_id] += 1
            line_id = f"line {earlier} of {part.order_id}"[: limits.ID_CHARACTERS] if earlier else None
            yield Click(
                part.user_id,
                part.item_id,
                id=part.event_id or line_id,
                action="purchase",
                timestamp=part.timestamp,
                recommendation_id=part.recommendation_id,
                teaches=part.teaches,
                order_id=part.order_id,
                price=part.price,
                quantity=part.quantity,
            )
