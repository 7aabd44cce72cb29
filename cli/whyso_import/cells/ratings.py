"""Ratings, brought to 1-5 stars from a scale that the cell or the owner declares."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

from whyso.errors import InvalidError, shown
from whyso_import.stops import StopError, doubt

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?)"
_RATING = re.compile(
    rf"{_NUMBER}(?:e\+0+)?(?: ?(?:/|of|out of) ?(\d{{1,3}})(?:[.,]0)?)?(?: ?(?:stars?|★))?", re.IGNORECASE
)
_DRAWN = re.compile(r"(?=.{1,5}$)([★⭐]+)☆*")
_TYPOS = 0.01
"""The share of ratings above 5 that is taken for slips of the hand, not for another scale."""


class Ratings:
    """A column of ratings, which has one scale unless a cell gives its own."""

    def __init__(self, scale: str | None) -> None:
        self._is_declared = scale is not None
        self._low, self._high = _scale(scale or "5")
        self._count = 0
        self._above = 0
        self._highest = (0.0, 0)
        self._lowest = 5.0

    def observe(self, line: int, value: Any) -> None:
        with suppress(ValueError):
            number, out_of = _parse(value)
            if out_of is None:
                self._count += 1
                self._above += number > 5
                self._highest = max(self._highest, (number, -line))
                self._lowest = min(self._lowest, number)

    def decide(self, unit: str) -> None:
        """Refuses a file on another scale whole: its 4 out of 10 must not pass for four stars."""
        highest = self._highest[0]
        line = -self._highest[1]
        is_wider = self._above > _TYPOS * self._count and (self._above > 1 or highest <= 10)
        is_thumbs = highest == 1 and self._lowest < 1
        if (is_wider or is_thumbs) and not self._is_declared:
            likely = "0-1" if is_thumbs else f"{int(self._lowest >= 1)}-10" if highest <= 10 else "0-100"
            text = f"{unit} {line}: ratings run from {self._lowest:g} to {highest:g}, not from 1 to 5"
            raise StopError(doubt(text, {"rating_scale": likely}))

    def read(self, value: Any) -> float:
        number, out_of = _parse(value)
        low, high = (self._low, self._high) if out_of in (None, self._high) else _scale(str(out_of))
        if not low <= number <= high:
            raise ValueError(
                f"the scale is {low:g} to {high:g}. Correct it, leave it empty, or give --rating-scale"
            )
        return round(1 + 4 * (number - low) / (high - low), 4)


def _parse(value: Any) -> tuple[float, int | None]:
    text = unicodedata.normalize("NFKC", str(value)).replace("\ufe0f", "").strip()
    if drawn := _DRAWN.fullmatch(text):
        return len(drawn[1]), 5
    if not (rating := _RATING.fullmatch(text)) or int(rating[2] or 2) < 2:
        raise ValueError("write a rating such as 4, 4.5 or 8/10")
    return float(rating[1].replace(",", ".")), int(rating[2]) if rating[2] else None


def _scale(text: str) -> tuple[float, float]:
    """The lowest and highest rating. Given its top alone, a scale starts at 1; percentages at 0."""
    if ends := re.fullmatch(rf"(?:{_NUMBER}(?:-|\.\.))?(\d{{1,3}})", text):
        low = float((ends[1] or ("0" if ends[2] == "100" else "1")).replace(",", "."))
        high = float(ends[2])
        if low < high:
            return low, high
    raise InvalidError(f"--rating-scale is {shown(text)}: give the lowest and the highest rating, as in 1-10")
