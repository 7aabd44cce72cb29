"""Chooses among a log's columns by how their values relate, where the headers would mislead."""

from collections.abc import Callable
from itertools import pairwise
from math import isclose

from more_itertools import map_reduce

from whyso.errors import shown
from whyso.events.anonymous import is_any_guest
from whyso_import.cells.numbers import amount_in, name_in
from whyso_import.columns import Columns
from whyso_import.doubts import LOOKS, having, refuse_unread
from whyso_import.samples import KINDS, Sample, share
from whyso_import.stops import StopError, doubt

_NEARLY_ALL = 0.8
_CROWD = 5
"""How many times as many people as any other id an id must cover, to be taken for nobody's."""


class Relations:
    """Tests on a log's first rows. Making one chooses the columns that pass them, unless `--map` did."""

    def __init__(self, columns: Columns, joining: Callable[[Sample], float]) -> None:
        self._columns = columns
        self._quantities = _amounts(self._first("quantity"))
        columns.kinds |= {
            "groups lines": self._groups_lines,
            "a line's own": self._is_of_line,
            "an order's own": lambda column: not self._baskets or not self._is_of_line(column),
            "the same for any quantity": lambda column: not self._rises_with_quantity(column),
            "recurs as a buyer does": self._recurs_as_buyer,
        }
        if not columns.has_values(columns.candidates("buyer")):
            self._choose("buyer", having(columns, LOOKS["email"])[:1])
        self._choose_order()
        self._orders = _groups(self._first("order_id"))
        self._baskets: list[list[int]] = [places for places in self._orders if len(places) > 1]
        self._choose_items(joining)
        if self._quantities and not ("price" in columns.mapped or columns.ranks("line_total")):
            self._choose_price()

    def _choose(self, field: str, chosen: list[Sample]) -> None:
        self._columns.chosen[field] = [column.column for column in chosen]

    def _samples(self, field: str) -> list[Sample]:
        return [self._columns.samples[name] for name in self._columns.candidates(field)]

    def _first(self, field: str) -> Sample:
        return next(iter(self._samples(field)), Sample(""))

    def _choose_order(self) -> None:
        """The order is the column that groups lines. One that has no usual header is only asked about."""
        columns = self._columns
        usual = self._samples("order_id")
        if not usual and self._quantities:  # without quantities, a column called Order may be a mere sequence
            columns.prefer({"order_id": ["order"]})
            usual = self._samples("order_id")
        if grouping := list(filter(self._groups_lines, usual)):
            self._choose("order_id", grouping[:1])
        elif (usual or self._quantities) and not ("order_id" in columns.mapped or columns.ranks("action")):
            refuse_unread(columns, "grouping_order")

    def _groups_lines(self, column: Sample) -> bool:
        """Whether rows share its values, and those that do also share their buyer and their day."""
        groups = [places for places in _groups(column) if len(places) > 1]
        days = {place: cell[:10] for place, cell in self._first("timestamp").cells.items()}
        known = filter(None, (days, self._first("user_id").cells, self._first("buyer").cells))
        return share(list(known), lambda cells: _is_constant(cells, groups)) == 1

    def _choose_items(self, joining: Callable[[Sample], float]) -> None:
        """The item is the column that joins the catalogue, and does not number the lines."""
        usual = self._samples("item_id")
        kept = [column for column in usual if not self._numbers_lines(column, is_alone=len(usual) == 1)]
        # Of a row's ids the first known one counts, so those that are known only by chance come last.
        most = max(map(joining, kept), default=0)
        self._choose("item_id", sorted(kept, key=lambda column: 0 < joining(column) < most / 2))

    def _numbers_lines(self, column: Sample, is_alone: bool) -> bool:
        """Whether it counts 1, 2, 3 within each order. The only column of items must do so in several."""
        if is_alone and len(self._baskets) < 3:
            return False
        orders = [set(map(name_in, found)) for places in self._orders if (found := _at(column.cells, places))]
        return share(orders, lambda found: found == {str(n + 1) for n in range(len(found))}) > _NEARLY_ALL

    def _choose_price(self) -> None:
        """Chooses the column of prices by arithmetic: a unit's price times the quantity gives the total."""
        usual = self._first("price")
        # Where the header names a price, only the proof that it is a total overrules that.
        others = [c for c in self._columns.unread() if KINDS["amounts"](c) and "cost" not in c.name]
        totals = [usual] if usual.is_filled else others
        for price in having(self._columns, LOOKS["unit_price"])[:5]:
            if any(self._multiplies(_amounts(price), _amounts(total)) for total in totals):
                self._choose("price", [price])
                return
        if self._rises_with_quantity(usual):
            text = f"{shown(usual.column)} rises with the quantity, so it may be the price of a whole line"
            answers = ({"map": [(field, usual.column)]} for field in ("line_total", "price"))
            raise StopError(doubt(text, *answers))

    def _multiplies(self, prices: dict[int, float], totals: dict[int, float]) -> bool:
        units = self._quantities
        several = [at for at in prices.keys() & totals.keys() & units.keys() if units[at] > 1 and prices[at]]
        return share(several, lambda at: _is_about(prices[at] * units[at], totals[at])) > _NEARLY_ALL

    def _rises_with_quantity(self, column: Sample) -> bool:
        """Whether two lines of one item with different quantities mostly differ in it by that factor."""
        amounts = _amounts(column)
        units = self._quantities
        verdicts = []
        for places in _groups(self._first("item_id")):
            for one, other in pairwise(at for at in places if amounts.get(at) and units.get(at)):
                if units[one] != units[other]:
                    verdicts.append(_is_about(amounts[one] / units[one], amounts[other] / units[other]))
        return share(verdicts, bool) > 0.5

    def _is_of_line(self, column: Sample) -> bool:
        """Whether it differs within orders, unlike the total that an order repeats or gives once."""
        return not _is_constant(column.cells, self._baskets)

    def _recurs_as_buyer(self, column: Sample) -> bool:
        """Whether it is the same within each order, and recurs in only a few others."""
        of_orders = [column.cells[places[0]] for places in self._orders if places[0] in column.cells]
        is_personal = max(2, len(of_orders) / 2) < len(set(of_orders)) < len(of_orders)
        is_other = KINDS["dates"](column) or KINDS["money"](column)
        return is_personal and _is_constant(column.cells, self._baskets) and not is_other

    def stand_ins(self) -> set[str]:
        """The user ids that are shared by rows whose other ids differ, as a site's id for all guests is."""
        users = self._samples("user_id")
        found = set()
        for rank, column in enumerate(users):
            # One person has many devices and sessions, so those tell only against an id such as 0.
            people = _spread(column, [*users[:rank], *self._samples("buyer")])
            devices = _spread(column, [*users, *having(self._columns, LOOKS["visitor"])])
            second, most = sorted([1, 1, *people.values()])[-2:]
            for id_, count in people.items():
                is_crowded = count == most >= _CROWD * second
                if is_crowded or id_ == "-1" or (devices[id_] > 1 and is_any_guest(id_)):
                    found.add(id_)
        return found


def _groups(column: Sample) -> list[list[int]]:
    """The places of the rows that share each value."""
    return list(map_reduce(column.cells, column.cells.__getitem__).values())


def _at(cells: dict[int, str], places: list[int]) -> set[str]:
    return {cells[place] for place in places if place in cells}


def _is_constant(cells: dict[int, str], groups: list[list[int]]) -> bool:
    return share(groups, lambda places: len(_at(cells, places)) < 2) > _NEARLY_ALL


def _spread(column: Sample, others: list[Sample]) -> dict[str, int]:
    """For each id, the most different values that another column has in its rows."""
    return {
        name_in(column.cells[places[0]]): max((len(_at(other.cells, places)) for other in others), default=0)
        for places in _groups(column)
    }


def _amounts(column: Sample) -> dict[int, float]:
    return {place: amount for place, cell in column.cells.items() if (amount := amount_in(cell)) is not None}


def _is_about(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=0.005, abs_tol=0.02)
