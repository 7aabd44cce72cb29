"""Gives columns to what is nested in a cell, as an object or as its JSON: `properties.product_id`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

from whyso_import.files.source import Source, check_names
from whyso_import.headers import KNOWN, squashed
from whyso_import.options import Options
from whyso_import.outcomes import Rejected, Row
from whyso_import.samples import ROWS

_FIELDS = {"products", "items", *KNOWN["clicks"]}


def with_nested_columns(source: Source, options: Options) -> Source:
    """Adds the nested values that `--map` names. JSON in a log's cells also gives those named as fields."""
    wanted = {squashed(column) for _, column in options.map} - set(map(squashed, source.names))
    if not (wanted or source.kind == "clicks"):
        return source
    rows = (row for row in islice(source.rows(), ROWS) if isinstance(row, Row))
    cells = (
        (name, cell) for row in rows for name, cell in row.cells.items() if wanted or isinstance(cell, str)
    )
    parents = {name for name, cell in cells if _object(cell)}
    return Nested(source, sorted(parents), wanted) if parents else source


class Nested(Source):
    def __init__(self, outer: Source, parents: list[str], wanted: set[str]) -> None:
        super().__init__(outer.content)
        self.description = outer.description
        self.unit = outer.unit
        self.is_table = outer.is_table
        self._outer = outer
        self._parents = parents
        self._wanted = wanted
        names = dict.fromkeys(outer.names)
        for row in self.rows():
            names |= dict.fromkeys(row.cells if isinstance(row, Row) else ())
            check_names(names)
        self.names = list(names)

    def rows(self) -> Iterator[Row | Rejected]:
        for row in self._outer.rows():
            if isinstance(row, Row):
                for parent in self._parents:
                    row.cells.update(self._inside(parent, row.cells.get(parent), depth=3))
            yield row

    def _inside(self, name: str, cell: object, depth: int) -> Iterator[tuple[str, Any]]:
        if not depth:
            return
        for key, value in _object(cell).items():
            column = f"{name}.{key}"
            is_field = self.kind == "clicks" and isinstance(cell, str) and squashed(key) in _FIELDS
            if is_field or squashed(column) in self._wanted:
                yield column, value
            yield from self._inside(column, value, depth - 1)


def _object(cell: object) -> dict[str, Any]:
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(cell, type=dict[str, Any])
    return cell if isinstance(cell, dict) else {}
