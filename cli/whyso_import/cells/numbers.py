"""Numbers with a decimal point or a decimal comma, and ids that a spreadsheet took for numbers."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from whyso.errors import shown
from whyso.events.fields import read_id
from whyso_import.cells import is_null
from whyso_import.options import DecimalMark
from whyso_import.stops import StopError, doubt

SPREADSHEET_DIGITS = 15

_WRAPPED = re.compile(r"=\"(.+)\"|'(\d.*)|(\d+)\.0")
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
Number = int | float

_POINT = re.compile(
    r"[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}([, ]\d{2,3})*[, ]\d{3})(\.\d*)?([eE][+-]?\d{1,3})?", re.ASCII
)
_SPACES = str.maketrans("'’\u2212", "  -")
_SWAPPED = str.maketrans(".,", ",.")
_SIGN = r"(?:[A-Z]{0,2} ?[$€£¥₹₩₽₺₪฿]|[A-Z]{3}|kr\.?|zł|Kč|Fr\.|Rs\.?)"
_CURRENCY = re.compile(rf"^{_SIGN}\s*|([.,]-)?\s?{_SIGN}$|[.,]-$")
_CODE = re.compile(rf"^[+0]\d|\d{{{SPREADSHEET_DIGITS + 1}}}|^\d+[eE]\d")
_LONGEST = 40


def read_table_id(value: object) -> str:
    """The id in a cell, without what guards its leading zeros (="007", '007), and a float's .0."""
    if isinstance(value, float) and not value.is_integer():
        value = str(value)
    is_rounded = isinstance(value, float) and value >= 10**SPREADSHEET_DIGITS
    if is_rounded or (isinstance(value, str) and _ROUNDED.fullmatch(value)):
        raise ValueError("a spreadsheet has rounded this id. Export again, with the column formatted as text")
    if isinstance(value, str) and (wrapped := _WRAPPED.fullmatch(value)):
        value = wrapped[1] or wrapped[2] or wrapped[3]
    return read_id(value)


def name_in(cell: object) -> str:
    """The id in a cell, or else its text."""
    with suppress(ValueError):
        return read_table_id(cell)
    return str(cell)


def readings(text: str) -> Mapping[DecimalMark, Number]:
    """The value of a text under each decimal mark that makes sense of it."""
    return _short_readings(text) if len(text) <= _LONGEST else {}


@lru_cache(4096)  # a file of orders repeats a few prices and quantities
def _short_readings(text: str) -> Mapping[DecimalMark, Number]:
    found: dict[DecimalMark, Number] = {}
    text = unicodedata.normalize("NFKC", text).strip().translate(_SPACES)
    spellings: dict[DecimalMark, str] = {"point": text, "comma": text.translate(_SWAPPED)}
    for mark, spelling in spellings.items():
        if _POINT.fullmatch(spelling) and math.isfinite(number := float(re.sub("[, ]", "", spelling))):
            found[mark] = int(number) if number.is_integer() and abs(number) < 2**53 else number
    return found


def amount_in(text: str) -> Number | None:
    """The number in a text that may have a currency's sign, under the first mark that makes sense of it."""
    return next(iter(readings(_CURRENCY.sub("", text.strip())).values()), None)


class Numbers:
    """A column that may hold numbers. Only a column of `amounts` may carry currency signs."""

    def __init__(self, column: str, amounts: bool = False) -> None:
        self._column = column
        self._amounts = amounts
        self._ambiguous: tuple[int, str] | None = None
        self._mark: DecimalMark | None = None
        self.marks: set[DecimalMark] = set()
        """The marks that some cell leaves no doubt of."""
        self.is_numeric = True
        """Whether every cell is a number, and none a code such as 007."""

    def observe(self, line: int, value: Any) -> None:
        if not isinstance(value, str) or is_null(value) or not (self.is_numeric or self._amounts):
            return
        found = self._readings(value)
        if not found or _CODE.search(value):
            self.is_numeric = False
        if len(found) == 1:
            self.marks |= found.keys()
        elif len(set(found.values())) == 2:
            self._ambiguous = self._ambiguous or (line, value)

    def decide(self, given: DecimalMark | None, in_file: set[DecimalMark], unit: str) -> None:
        marks = {given} if given else self.marks or in_file
        if len(marks) == 1:
            (self._mark,) = marks
        elif self._ambiguous and self._amounts:
            line, value = self._ambiguous
            either = " or ".join(map(str, self._readings(value).values()))
            text = f"{unit} {line}: {shown(value)} in {shown(self._column)} could be {either}"
            # Few currencies have three decimal places, so the mark more likely stands between thousands.
            likelier, other = ("point", "comma") if "," in value else ("comma", "point")
            raise StopError(doubt(text, {"decimal": likelier}, {"decimal": other}))
        elif self._ambiguous:
            self.is_numeric = False  # nothing is computed from it, so it can stay as it was written

    def read(self, value: Any) -> Any:
        """The number in a cell. Other text, such as "on request", stays as it is."""
        if not isinstance(value, str):
            return value
        found = self._readings(value)
        if not found:
            return None if is_null(value) else value
        return found[self._mark] if self._mark and self._mark in found else next(iter(found.values()))

    def _readings(self, text: str) -> Mapping[DecimalMark, Number]:
        return readings(_CURRENCY.sub("", text.strip()) if self._amounts else text)
