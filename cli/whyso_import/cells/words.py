"""Cells that say yes or no in a shop's own words: whether a row is published, in stock or sold."""

import re
from typing import Any

from whyso_import.cells import is_null
from whyso_import.cells.numbers import readings
from whyso_import.headers import squashed
from whyso_import.vocabulary import words


def _answers(yes: list[str], no: list[str]) -> dict[str, bool]:
    return dict.fromkeys(yes, True) | dict.fromkeys(no, False)


FLAGS = _answers(words("yes"), words("no"))
PUBLISHED = FLAGS | _answers(words("published"), words("unpublished", "withdrawn"))
STOCK_WORDS = _answers(words("in_stock"), words("unavailable", "out_of_stock"))
IN_STOCK = FLAGS | STOCK_WORDS
SOLD = _answers(words("sold"), words("unsold", "taken_back"))
_BOOKKEEPERS_MINUS = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")


def answer(value: Any, words: dict[str, bool]) -> bool | None:
    """Yes, no, or None for an unknown word. A number above zero is yes."""
    if value is None:
        return None
    if isinstance(value, int | float):
        return value > 0
    if _BOOKKEEPERS_MINUS.fullmatch(str(value)):
        return False
    number = next(iter(readings(str(value)).values()), None)
    return words.get(squashed(str(value)[:50].rpartition("schema.org/")[2])) if number is None else number > 0


def read_flag(value: Any, words: dict[str, bool] = FLAGS) -> bool:
    if (found := answer(value, words)) is None:
        raise ValueError("write yes, no or a number, or leave the column out with --ignore")
    return found


def is_ticked(value: Any) -> bool:
    """Whether a cell of a column such as `Deleted` or `Cancelled at` holds a yes, a date or a reason."""
    return not (is_null(value) or answer(value, FLAGS) is False or str(value).startswith("0000-00-00"))


def is_stock_level(value: Any) -> bool:
    return answer(value, IN_STOCK) is not None
