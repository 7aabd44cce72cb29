"""Several values in one cell."""

import ast
import re
import warnings
from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from whyso import limits
from whyso.markup import unescaped
from whyso.model.attribute_names import attribute_name
from whyso_import.headers import in_english
from whyso_import.vocabulary import pattern

_LISTS = pattern("plural")
_SINGLES = pattern("single")
_CLEAR = "|;\n"
# No cut in "Washington, D.C.", "Downey, Jr.", "1,000 threads", "TV (cable, satellite)" or at "\,".
_COMMA = re.compile(
    r"(?<!\\),(?!\d{3}\b|\s*(?:[JS]r|Inc|Ltd|LLC|D\.C)\b\.?\s*(?:,|$)|[^()]{0,200}\))", re.IGNORECASE
)
_REMEMBERED = 5_000
_list = msgspec.json.Decoder(list[str | int | float])


def written_list(text: str) -> list[Any] | None:
    """The list in a cell such as ["a", "b"] or ['a', 'b']."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    with suppress(msgspec.DecodeError, RecursionError):
        return _list.decode(text)
    faults = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, msgspec.ValidationError)
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return _list.decode(msgspec.json.encode(ast.literal_eval(text)))
    return None


def listed_codes(cell: Any) -> list[Any]:
    """A cell, and then each SKU if it lists several. The comma in CORD-1,5M makes no list."""
    parts = [part.strip() for part in re.split("[,;|]", cell)] if isinstance(cell, str) else []
    if len(parts) < 2 or min(map(len, parts)) < 3:
        return [cell]
    return parts if len(cell) > limits.ID_CHARACTERS else [cell, *parts]


class Lists:
    """A column of values that link, which may hold several to a cell.

    A comma is also part of many names. It separates only where the column's name promises
    several values, or where the parts of a cell turn up in other places in other cells.
    """

    def __init__(self, column: str, given: str | None, is_table: bool) -> None:
        name = attribute_name(column)
        self._is_single = bool(_SINGLES.fullmatch(name))
        is_plural = _LISTS.fullmatch(name) or _LISTS.fullmatch(in_english(column))
        self._is_plural = bool(is_plural) and not self._is_single
        self._is_table = is_table
        self._given = given
        self._cells_with: Counter[str] = Counter()
        self._leading: set[str] = set()
        self._following: set[str] = set()
        self.separator = ""

    def observe(self, line: int, value: Any) -> None:
        if isinstance(value, str) and written_list(value) is None:
            value = unescaped(value)
            self._cells_with.update(mark for mark in f"{_CLEAR}," if mark in value)
            if len(self._leading) + len(self._following) < _REMEMBERED:
                leading, *following = (part.strip()[:100] for part in _COMMA.split(value))
                self._leading.add(leading)
                self._following.update(following)

    def decide(self) -> None:
        clear = max(_CLEAR, key=self._cells_with.__getitem__)
        recurring = len(self._leading & self._following) > len(self._following) / 10
        commas_separate = self._is_plural or (recurring and not self._is_single)
        if self._given is not None:
            self.separator = self._given
        elif not (self._is_table or self._is_plural):
            self.separator = ""
        elif self._cells_with[clear] > commas_separate * self._cells_with[","] / 2:
            self.separator = clear
        elif commas_separate:
            self.separator = ","

    def read(self, value: Any) -> Any:
        """The value or values in a cell, without the spaces around them."""
        if isinstance(value, list):
            return [_name(part) for part in value]
        if not isinstance(value, str):
            return _name(value)
        if self._is_table and (written := written_list(value)) is not None:
            return self.read(written)
        value = unescaped(value)
        if not self.separator:
            return value.strip()
        parts = _COMMA.split(value) if self.separator == "," else value.split(self.separator)
        return list(dict.fromkeys(part.strip().replace("\\,", ",") for part in parts if part.strip()))


def _name(value: Any) -> Any:
    """A value as it links. Shops' APIs give a category as an object with its name."""
    name = value.get("name", value) if isinstance(value, dict) else value
    return unescaped(name).strip() if isinstance(name, str) else value
