"""A sample of a column's values, and the kinds of thing that those values could be."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from whyso.model.attribute_names import attribute_name
from whyso_import.cells import is_null
from whyso_import.cells.dates import is_date
from whyso_import.cells.numbers import amount_in
from whyso_import.cells.words import FLAGS, answer, is_stock_level
from whyso_import.headers import squashed
from whyso_import.outcomes import Row

ROWS = 2_000
"""How many of a file's first rows are kept, to compare its columns with each other."""
_DISTINCT = 30
_FEW = 8
_CHARACTERS = 200


class Sample:
    """A column's first cells, and its first distinct values, for which the whole file is searched."""

    def __init__(self, column: str) -> None:
        self.column = column
        self.name = attribute_name(column)
        self.cells: dict[int, str] = {}
        """The filled cells of the first rows, by the rows' places."""
        self.values: dict[str, int] = {}
        """Each with the line on which it first stands."""
        self.is_filled = False

    def keep(self, place: int, row: Row) -> None:
        if not is_null(value := row.cells[self.column]):
            self.observe(row.line, value)
            if not isinstance(value, list | dict):
                self.cells[place] = str(value)[:_CHARACTERS]

    def observe(self, line: int, value: Any) -> None:
        if len(self.values) < _DISTINCT and not is_null(value):
            self.is_filled = True
            if not isinstance(value, list | dict):
                self.values.setdefault(str(value)[:_CHARACTERS], line)

    @property
    def variety(self) -> float:
        """1 if no two of its first cells are the same, and near 0 if all are."""
        return len(set(self.cells.values())) / max(1, len(self.cells))

    @property
    def has_few(self) -> bool:
        return 2 <= len(self.values) <= _FEW

    def has_word(self, words: Collection[str]) -> bool:
        """Whether the column holds one of these among a few words."""
        return len(self.values) <= _FEW and any(squashed(value) in words for value in self.values)

    def is_all(self, test: Callable[[str], object]) -> bool:
        return share(list(self.values), test) == 1

    def is_mostly(self, test: Callable[[str], object]) -> bool:
        return share(list(self.values), test) >= 0.5


def share(values: Sequence[Any], test: Callable[[Any], object]) -> float:
    """The share of the values that pass a test; 0 if there are none."""
    return sum(bool(test(value)) for value in values) / max(1, len(values))


def _matching(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.DOTALL).fullmatch


def _is_flag(value: str) -> bool:
    return squashed(value) in FLAGS or value in ("0", "1")


def _is_name(value: str) -> bool:
    """Whether a text is short and in words, unlike a code, an address, a date or a sentence."""
    is_code = " " not in value and (re.search(r"[\d_/@.]", value) or value.islower())
    is_other = is_code or is_date(value) or _is_flag(value) or amount_in(value) is not None
    return len(value) < _CHARACTERS and not (is_other or value.endswith((".", ">", "}", "]")))


def _is_sentence(value: str, least: int) -> bool:
    words = len(re.findall(r"[^\W\d]+", value)) if " " in value and value[0] not in "[{" else 0
    return words >= (2 if value.endswith((".", "!")) else least)


def _are_amounts(column: Sample) -> bool:
    return column.is_mostly(lambda value: (amount_in(value) or 0) > 0)


def _are_money(column: Sample) -> bool:
    """Whether amounts have a currency's sign, or else some have cents and none is a finer measure."""
    has_cents = any(map(_matching(r".*[.,]\d\d\D*"), column.values))
    is_measured = any(map(_matching(r"0[.,]\d{3,}|.*\.\d{4,}"), column.values))
    has_signs = column.is_mostly(_matching(r".*([$€£¥₹₩₽₺₪฿]|zł|Kč).*"))
    return _are_amounts(column) and (has_signs or (has_cents and not is_measured))


KINDS: dict[str, Callable[[Sample], bool]] = {
    "anything": lambda column: column.is_filled and not column.is_all(lambda v: squashed(v) in FLAGS),
    "varied": lambda column: len(column.values) > 1,
    "ids": lambda column: column.is_all(_matching(r"\S+")) and not column.is_mostly(is_date),
    "keys": lambda column: column.variety == 1 and KINDS["ids"](column) and not _are_money(column),
    "names": lambda column: column.variety > 0.5 and column.is_mostly(_is_name),
    "text": lambda column: column.is_mostly(re.compile(r"[^\W\d]").search),
    "phrases": lambda column: column.is_mostly(lambda value: _is_sentence(value, 2)),
    "sentences": lambda column: column.is_mostly(lambda value: _is_sentence(value, 4)),
    "emails": lambda column: column.is_mostly(_matching(r"[^@\s]+@[^@\s]+\.\w+")),
    "numbers": lambda column: column.is_all(lambda value: amount_in(value) is not None),
    "amounts": _are_amounts,
    "money": _are_money,
    "dates": lambda column: column.is_mostly(is_date),
    "numbered dates": lambda column: column.is_all(_matching(r"([3-5]\d{4}|\d{8,16})([.,]\d+)?")),
    "flags": lambda column: column.has_few and column.is_all(_is_flag),
    "ticks": lambda column: any(answer(value, FLAGS) for value in column.values),
    "few": lambda column: column.has_few,
    "codes": lambda column: column.has_few and column.is_all(_matching(r"-?\d(\.0)?|[a-zß-ÿ_ -]+")),
    "levels": lambda column: column.is_all(is_stock_level),
    "scores": lambda column: column.is_mostly(_matching(r"(\d{1,3}\b|[★⭐]).*|(?i:one|two|three|four|five)")),
    "stars": lambda column: len(column.values) > 2 and column.is_all(_matching(r"[1-5](\.0)?|[★⭐☆]+")),
}
"""Each kind of value that doubts.toml may name, with its test."""
