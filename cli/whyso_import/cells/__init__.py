"""Reads single cells as people and spreadsheets write them.

A cell such as 01/02/2024 or 1.234 cannot be read alone. So each reader here first scans its whole
column through `observe`. Then `decide` picks one reading, or raises StopError with the option that
would. Reading a cell raises ValueError with the cure.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeVar

from whyso.errors import InvalidError, shown
from whyso_import.outcomes import Rejected, Row
from whyso_import.vocabulary import VOCABULARY

_NULLS = frozenset(VOCABULARY["nulls"])
_T = TypeVar("_T")


class ColumnScanner(Protocol):
    def observe(self, line: int, value: Any) -> None: ...


def scan_columns(rows: Iterable[Row | Rejected], scanners: Iterable[tuple[str, ColumnScanner]]) -> None:
    """Shows each scanner the filled cells of its column."""
    columns = list(scanners)
    for row in rows:
        if isinstance(row, Row):
            for column, scanner in columns:
                if (value := row.cells.get(column)) is not None:
                    scanner.observe(row.line, value)


def is_null(value: object) -> bool:
    """Whether a cell holds one of the words that databases and scripts write for no value."""
    return value is None or (isinstance(value, str) and value.strip().lower() in _NULLS)


def read_cell(cells: Mapping[str, Any], columns: list[str], read: Callable[[Any], _T]) -> _T | None:
    """Reads the first of these cells that holds something. A fault names the file's own column."""
    for column in columns:
        if not is_null(value := cells.get(column)):
            return checked(column, value, read)
    return None


def checked(column: str, value: Any, read: Callable[[Any], _T]) -> _T:
    """Reads a cell, or raises InvalidError with its column, its value and the cure."""
    try:
        return read(value)
    except (ValueError, OverflowError) as cure:
        raise InvalidError(f"{column} is {shown(value)}: {cure}") from None
