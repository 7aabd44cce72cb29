"""A column of discounts or of refunded sums, which may give each line's part or the whole order's."""

from collections.abc import Mapping
from typing import Any

from whyso.errors import shown
from whyso.events.fields import read_price
from whyso_import.cells import is_null, read_cell
from whyso_import.cells.numbers import Numbers, readings
from whyso_import.columns import Columns, first
from whyso_import.headers import squashed
from whyso_import.stops import StopError, doubt


class Reductions:
    def __init__(self, columns: Columns, field: str) -> None:
        self._field = field
        self.column = columns.one(field)
        self.numbers = Numbers(self.column[0] if self.column else "", amounts=True)
        header = squashed(self.column[0]) if self.column else ""
        self._is_by_line = "line" in header or "item" in header
        self._may_be_shares = field not in columns.mapped and header.endswith("discount")
        """Whether the column may hold fractions of the price: true until a cell holds 1 or more."""
        self._fraction: tuple[int, Any] | None = None
        self._percentage: tuple[int, Any] | None = None
        self._above: tuple[Any, Any] = None, None

    def observe(self, line: int, order: Any, cells: Mapping[str, Any]) -> None:
        if not self.column or is_null(cell := first(cells, self.column)):
            return
        self._is_by_line |= order == self._above[0] and cell != self._above[1]
        self._above = order, cell
        if "%" in str(cell):
            self._percentage = self._percentage or (line, cell)
        elif self._may_be_shares:
            size = min(map(abs, readings(str(cell)).values()), default=1)
            self._may_be_shares = size < 1
            self._fraction = self._fraction or ((line, cell) if size else None)

    def decide(self, unit: str) -> None:
        """Refuses a column that may hold shares of the price, and not money."""
        if doubtful := self._percentage or (self._may_be_shares and self._fraction):
            line, cell = doubtful
            [name, *_] = self.column
            text = f"{unit} {line}: {name} holds {shown(cell)}, which may be a share of the price"
            text += ". If it is left out, the orders are imported at their full prices"
            as_money = None if self._percentage else {"map": [(self._field, name)]}
            raise StopError(doubt(text, {"ignore": [name]}, as_money))

    def read(self, cells: Mapping[str, Any]) -> tuple[float, bool] | None:
        """The amount, whatever its sign, and whether it is this line's alone. None without the column."""
        if not self.column:
            return None
        return read_cell(cells, self.column, self._amount) or 0, self._is_by_line

    def read_beside(self, cells: Mapping[str, Any], column: list[str]) -> float | None:
        """Another column's amount, on a row that has a reduction. None if it holds no amount."""
        if is_null(first(cells, self.column)):
            return None
        amount = self.numbers.read(first(cells, column))
        return amount if type(amount) in (int, float) else None

    def _amount(self, cell: Any) -> float:
        try:
            return read_price(self.numbers.read(unsigned(cell)))
        except ValueError:
            raise ValueError("write an amount of money, or leave the column out with --ignore") from None


def unsigned(cell: Any) -> Any:
    """A number without its minus, which bookkeepers also write behind it or as brackets."""
    if isinstance(cell, str):
        return cell.strip().strip("()").replace("\u2212", "-").strip("-")
    return abs(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else cell
