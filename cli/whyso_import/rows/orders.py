"""The lines of orders: what was paid for each, who bought it, and whether it was sold at all."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from whyso.errors import shown
from whyso.events import Click
from whyso.events.anonymous import BY_ORDER, id_of_email, is_nobody
from whyso.events.fields import read_currency, read_price, read_quantity
from whyso_import.cells import checked, is_null, read_cell
from whyso_import.cells.numbers import Numbers
from whyso_import.cells.words import SOLD, answer, is_ticked
from whyso_import.columns import Columns, first
from whyso_import.headers import squashed
from whyso_import.on_disk import DiskMap
from whyso_import.options import Options
from whyso_import.outcomes import OrderPart, Row
from whyso_import.rows.reductions import Reductions, unsigned
from whyso_import.stops import StopError, doubt
from whyso_import.vocabulary import VOCABULARY, pattern, words

Cells = Mapping[str, Any]

_LISTED = "\nlisted amounts"
_NAMED_WORDS = 10
_AWAITING_PAYMENT = words("awaiting_payment")
_ANY_NUMBER = Numbers("", amounts=True)


class _StoredHead(NamedTuple):
    """A row whose shared cells were stored for its order."""

    order_id: str
    columns: set[str]


class Orders:
    """The columns of order lines. `shared` are those that may be filled on an order's first line only."""

    def __init__(self, columns: Columns, options: Options, shared: list[str]) -> None:
        self._decimal = options.decimal
        self._unreadable = columns.unreadable
        self._total = columns.one("line_total")
        self.price = self._total or columns.one("price")
        self._quantity = columns.one("quantity")
        self._came_back = columns.one("returned_quantity")
        self._kept = columns.one("kept_quantity")
        self.has_quantities = bool(self._quantity or self._kept)
        self.are_in_file = False
        self.id = columns.one("order_id")
        has_orders = bool(self.id or self._quantity)
        self._statuses = columns.every("status") if has_orders else []
        self._cancelled = columns.every("cancelled") if has_orders else []
        self._returned = columns.every("returned") if has_orders else []
        emails = [name for name in columns.candidates("buyer") if has_orders and name not in columns.roles]
        self.buyer = columns.use("user_id, as a hash", emails)
        amounts = [*self.price, *self._quantity, *self._came_back, *self._kept]
        self.scanners = {name: Numbers(name, amounts=True) for name in amounts}
        if self._kept and not self._quantity:  # what was refunded is already missing from the lines
            columns.chosen["refunded"] = []
        self._reductions = {
            field: Reductions(columns, field)
            for field in ("discount", "refunded", "line_discount")
            if self.id
        }
        self.scanners |= {each.column[0]: each.numbers for each in self._reductions.values() if each.column}
        self._order_total: list[str] = []
        self._shipping: list[str] = []
        if self.id and self.price and self._reductions["refunded"].column:
            self._order_total = _spare_column(columns, "order_total")
            self._shipping = _spare_column(columns, "shipping")
        self._currency = columns.one("currency") if self.id else []
        self._alias = columns.one("order_alias") if self.id else []
        self._has_columns = has_orders or bool(self.price)
        self._is_declared = bool(options.sold)
        self._sold = SOLD | {_word(word): True for word in options.sold}
        self._unknown: dict[tuple[str, str], int] = {}
        self._shared = [*shared, *self.buyer, *self._statuses, *self._cancelled]
        self._heads = DiskMap()
        """Each order's shared cells."""
        self._last_stored = _StoredHead(order_id="", columns=set())
        self._above: tuple[Any, Cells] = None, {}
        """The id and the shared cells of the order in the row above."""

    def is_line(self, cells: Cells) -> bool:
        return self._has_columns and any(not is_null(cells.get(name)) for name in (*self.id, *self._quantity))

    def observe(self, row: Row, has_actions: bool) -> None:
        if not self._has_columns:
            return
        order = first(row.cells, self.id)
        if is_null(order) and (has_actions or not self.is_line(row.cells)):
            return
        self.are_in_file = True
        for reductions in self._reductions.values():
            reductions.observe(row.line, order, row.cells)
        if len(self._unknown) < _NAMED_WORDS:
            for name in self._statuses:
                if not is_null(value := row.cells.get(name)) and _word(value) not in self._sold:
                    self._unknown.setdefault((name, str(value)[:50]), row.line)
        shared = {name: row.cells[name] for name in self._shared if not is_null(row.cells.get(name))}
        # An order's next lines seldom add a shared cell, and writing each to disk would be slow.
        is_stored = str(order) == self._last_stored.order_id and shared.keys() <= self._last_stored.columns
        if not (is_stored or is_null(order)):
            self._last_stored = _StoredHead(str(order), set(shared))
            self._heads.put(str(order), shared | (self._heads.get(str(order)) or {}), replacing=True)

    def decide(self, unit: str) -> None:
        marks = {mark for amounts in self.scanners.values() for mark in amounts.marks}
        for amounts in self.scanners.values():
            amounts.decide(self._decimal, marks, unit)
        for reductions in self._reductions.values():
            reductions.decide(unit)
        if self._unknown and not self._is_declared:
            (name, _), line = next(iter(self._unknown.items()))
            unknown = [word for column, word in self._unknown if column == name]
            text = f"{unit} {line}: {name} holds {', '.join(map(shown, unknown))}, "
            text += "which may or may not mean sold"
            sold = [word for word in unknown if not pattern("not_sold").search(word.lower())]
            text += ". Only the words that you give count as sold"
            raise StopError(doubt(text, {"sold": sold or ["sold"]}, {"ignore": [name]}))

    def completed(self, row: Row) -> Row:
        """The row with what only another line of its order says. Rows must come in the file's order."""
        cells = row.cells
        if not self.id:
            return row
        order = first(cells, self.id)
        if order != self._above[0] and (order is not None or first(cells, self._shared) is not None):
            self._above = order, self._heads.get(str(order)) or {}
        order, shared = self._above
        missing = {name: cell for name, cell in shared.items() if is_null(cells.get(name))}
        return Row(row.line, cells | missing | {self.id[0]: order}) if missing else row

    def why_not_sold(self, cells: Cells) -> str | None:
        if not (self._has_columns or _LISTED in cells):
            return None
        if self._sign(cells):
            return "a return or a cancellation (its quantity or price is not above 0)"
        for name in (*self._cancelled, *self._returned):
            if is_ticked(cells.get(name)):
                return f"not sold ({name} is filled)"
        for name in self._statuses:
            if not is_null(value := cells.get(name)) and not self._sold.get(
                _word(value), not self._is_declared
            ):
                return f"not sold ({name} is {shown(value)})"
        return None

    def guest(self, cells: Cells, read_id: Callable[[Any], str]) -> str | None:
        """An id for a buyer who has none: the hash of their email address, or else their order's own."""
        if email := read_cell(cells, self.buyer, str):
            return id_of_email(email)
        return read_cell(cells, self.id, lambda order: read_id(f"{BY_ORDER}{read_id(order)}"))

    def added_to(self, purchase: Click, cells: Cells, read_id: Callable[[Any], str]) -> Click:
        if not (self._has_columns or _LISTED in cells):
            return purchase
        price, quantity = self._amounts(cells)
        return replace(purchase, order_id=read_cell(cells, self.id, read_id), price=price, quantity=quantity)

    def part_of(self, line: int, purchase: Click, cells: Cells, is_sold: bool) -> OrderPart | None:
        """What a row says of its order. `purchase` has no item's id if the row has none."""
        sign = None if is_sold else self._sign(cells)
        if purchase.order_id is None or is_nobody(purchase.order_id):
            return None
        if sign == "none" or not purchase.verified:
            return None
        line_discount = self._reductions["line_discount"].read(cells)
        refunds = self._reductions["refunded"]
        return OrderPart(
            line,
            purchase.order_id,
            sign or ("sold" if is_sold else "not sold"),
            purchase.user_id,
            purchase.item_id or None,
            purchase.timestamp,
            purchase.price,
            purchase.quantity,
            purchase.teaches,
            has_status=bool(self._statuses or self._cancelled),
            currency=read_cell(cells, self._currency, _read_currency),
            discount=self._reductions["discount"].read(cells),
            refunded=refunds.read(cells),
            order_total=refunds.read_beside(cells, self._order_total),
            shipping=refunds.read_beside(cells, self._shipping),
            came_back=self._units_back(cells, purchase.quantity),
            line_discount=line_discount[0] if line_discount else None,
            recommendation_id=purchase.recommendation_id,
            event_id=purchase.id,
            is_listed=_LISTED in cells,
            order_alias=read_cell(cells, self._alias, _read_alias),
            is_paid=is_sold and self._is_paid(cells),
        )

    def _is_paid(self, cells: Cells) -> bool:
        """Whether a row has a status, and none that leaves the payment open."""
        said = [_word(cell) for name in self._statuses if not is_null(cell := cells.get(name))]
        return bool(said) and not any(word in _AWAITING_PAYMENT for word in said)

    def _units_back(self, cells: Cells, quantity: float) -> float:
        for name in (*self._came_back, *self._kept):
            if not is_null(cell := cells.get(name)):
                units = checked(name, self.scanners[name].read(unsigned(cell)), float)
                return max(0, quantity - units) if name in self._kept else units
        return 0

    def amounts_of_each(self, cells: Cells, count: int) -> list[dict[str, Any]]:
        """The price and quantity of each item in a cell. One figure for all tells none of theirs."""
        found: list[dict[str, Any]] = [{} for _ in range(count)]
        for name in cells.keys() & {*self.price, *self._quantity}:
            # A lone comma in a price is its decimal mark.
            is_decimal = name in self.price and re.fullmatch(r"\d+,\d\d", str(cells[name]))
            parts: Sequence[str | None] = [] if is_decimal else re.split("[,;|]", str(cells[name]))
            if len(parts) != count:
                self._unreadable[name].add(str(cells[name]))
                parts = [None] * count
            for each, part in zip(found, parts, strict=True):
                each[name] = part
        return found

    @staticmethod
    def listed_amounts(product: Cells) -> dict[str, Any]:
        """The price and quantity of a product that an event lists, as a cell for `added_to`."""
        return {_LISTED: (product.get("price"), product.get("quantity"))}

    def _cells(self, cells: Cells) -> tuple[Any, Any]:
        """The price and the quantity as they are written."""
        # A line of which nothing was kept counts as one unit that came back.
        kept = first(cells, self._kept) if self._kept and answer(first(cells, self._kept), {}) else None
        quantity = first(cells, self._quantity) if self._quantity else kept
        return cells.get(_LISTED) or (first(cells, self.price), quantity)

    def _sign(self, cells: Cells) -> Literal["returned", "credited", "none"] | None:
        """`returned` for a quantity below 0, `none` for one of 0, and `credited` for a price below 0."""
        price, quantity = self._cells(cells)
        if answer(quantity, {}) is False:
            return "returned" if answer(unsigned(quantity), {}) else "none"
        return "credited" if str(price).startswith("-") else None

    def _amounts(self, cells: Cells) -> tuple[float | None, float]:
        """The price and the quantity, without their signs."""

        def amount(
            cell: Any, field: str, columns: list[str], read: Callable[[object], float]
        ) -> float | None:
            if is_null(cell):
                return None
            name = field if _LISTED in cells else columns[0]
            numbers = _ANY_NUMBER if _LISTED in cells else self.scanners[name]
            return checked(name, cell, lambda given: read(numbers.read(given)))

        price, quantity = self._cells(cells)
        if sign := self._sign(cells):
            price = unsigned(price)
            quantity = None if sign == "none" else unsigned(quantity)
        paid = amount(price, "price", self.price, read_price)
        units = amount(quantity, "quantity", self._quantity or self._kept, read_quantity) or 1
        return (paid / units if paid and self._total and _LISTED not in cells else paid), units


def _spare_column(columns: Columns, field: str) -> list[str]:
    """The field's best column among those that fill no other field, if there is one."""
    return columns.use(field, [name for name in columns.candidates(field) if name not in columns.roles][:1])


def _read_currency(cell: object) -> str:
    try:
        return read_currency(VOCABULARY["currencies"].get(str(cell), cell))
    except ValueError:
        raise ValueError("write a code such as EUR, or leave the column out with --ignore") from None


def _read_alias(cell: object) -> str | None:
    """The order's number in its store. None for one that a spreadsheet has rounded, such as 5.5E+12."""
    return str(cell) if re.fullmatch(r"[0-9]{1,20}", str(cell)) else None


def _word(status: object) -> str:
    return squashed(str(status)[:50].removeprefix("wc-"))
