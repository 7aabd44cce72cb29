"""Filters that one variant must meet together, such as a size and a colour."""

from collections.abc import Iterable

import numpy as np

from whyso.graph.rows import Mask, grown
from whyso.model.catalogue import Attributes, variants_of
from whyso.model.offers import is_available
from whyso_explain.snapshot.filters import Column

_UNUSED = -1


class VariantTable:
    """Some fields of every variant that can be bought. Each such variant has a row."""

    def __init__(self, names: Iterable[str], items: Iterable[tuple[int, Attributes]]) -> None:
        self._names = list(names)
        self.size = 0
        self._owners = np.zeros(0, np.intp)
        """By row, the node of the variant's item."""
        self._rows: dict[int, list[int]] = {}
        self._unused: list[int] = []
        values: dict[str, dict[int, object]] = {name: {} for name in self._names}
        for node, attributes in items:
            for variant in self._values(attributes):
                row = self._new_row(node)
                for name, by_row in values.items():
                    by_row[row] = variant[name]
        self.columns = {name: Column(by_row) for name, by_row in values.items()}

    def change(self, node: int, old: Attributes, new: Attributes) -> None:
        for row, variant in zip(self._rows.pop(node, ()), self._values(old), strict=True):
            self._owners[row] = _UNUSED
            self._unused.append(row)
            for name, column in self.columns.items():
                column.change(row, variant[name], None)
        for variant in self._values(new):
            row = self._new_row(node)
            for name, column in self.columns.items():
                column.change(row, None, variant[name])

    def decide(self, passing: Mask, rows: Mask) -> None:
        """Lets each item that has variants pass if one of its rows is marked, and only then."""
        owners = self._owners[: self.size]
        is_used = owners != _UNUSED
        passing[owners[is_used]] = False
        passing[owners[is_used & rows]] = True

    def _values(self, attributes: Attributes) -> list[Attributes]:
        """A field that none of an item's variants has is the item's own."""
        if not (variants := variants_of(attributes)):
            return []
        shared = {
            name: None if any(name in variant for variant in variants) else attributes.get(name)
            for name in self._names
        }
        return [shared | variant for variant in list(filter(is_available, variants)) or variants]

    def _new_row(self, node: int) -> int:
        if not self._unused:
            self._unused.append(self.size)
            self.size += 1
        if self.size > len(self._owners):
            self._owners = grown(self._owners, 2 * self.size)
        row = self._unused.pop()
        self._owners[row] = node
        self._rows.setdefault(node, []).append(row)
        return row
