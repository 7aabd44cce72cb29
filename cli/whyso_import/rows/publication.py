"""Decides from a file's status columns whether the shop itself shows a product or a review."""

import re
from collections.abc import Mapping
from typing import Any

from whyso.errors import InvalidError, shown
from whyso_import.cells import is_null
from whyso_import.cells.dates import is_date
from whyso_import.cells.numbers import readings
from whyso_import.cells.words import PUBLISHED, STOCK_WORDS, is_ticked
from whyso_import.columns import Columns
from whyso_import.files.source import Source
from whyso_import.headers import in_english, squashed
from whyso_import.samples import Sample
from whyso_import.stops import StopError, doubt

_TICKED = ("published", "approved", "visible")


class Status:
    """A column that may say what is published. `words` are its known words, and `published` the owner's."""

    def __init__(self, sample: Sample, words: dict[str, bool], published: list[str]) -> None:
        self.is_visibility = "visibility" in in_english(sample.column)
        self._words = words | ({"none": False} if self.is_visibility else {})
        self._words |= {squashed(word): True for word in published}
        self._codes = {code for word in published for code in readings(word).values()} | {1}
        known = [value for value in sample.values if self.read(value) is not None]
        self.answers = set(map(self.read, known))
        self.has_words = any(len(value) > 2 and not readings(value) for value in known)
        others = (value for value in sample.values if value not in known)
        self.unknown = [value for value in others if not (is_date(value) or re.fullmatch(r"\d{4,}", value))]
        codes = {value: code for value in known if (code := readings(value).get("point", 0)) > 0}
        self.doubtful = list(codes) if max(codes.values(), default=0) > 2 else []
        """The values among which the owner must say what is published."""
        self.doubtful += self.unknown if True not in self.answers else []

    def read(self, value: Any) -> bool | None:
        text = str(value)[:50]
        number = readings(text).get("point")
        if number is not None and abs(number) < 10:  # a code, not a year
            return number in self._codes
        return self._words.get(squashed(text))


class Publication:
    """A file's status columns, once it is scanned. A row is published if none of them says otherwise."""

    def __init__(self, columns: Columns, source: Source, published: list[str]) -> None:
        self._is_declared = bool(published)
        is_catalogue = source.kind == "items"
        # In columns such as Deleted, a yes unpublishes.
        self._negatives = columns.use(
            "unpublished if filled", columns.every("unpublished" if is_catalogue else "hidden")
        )
        # A product that is out of stock still has its page, which needs alternatives.
        words = dict.fromkeys(STOCK_WORDS if is_catalogue else (), True) | PUBLISHED
        names = columns.candidates("status")
        # Judge.me's `curated` is only the owner's verdict, which `published` overrules.
        names = [name for name in names if name not in columns.named("curated")] or names
        self.statuses: dict[str, Status] = {}
        for name in names:
            status = Status(columns.samples[name], words, published)
            is_given = "status" in columns.mapped
            # Ontario and Oklahoma are states too, and a `published` of 1984 is just an attribute.
            is_place = "state" in squashed(name) and not status.has_words
            if not is_given and (is_place or not (status.answers or status.unknown)):
                continue
            if not published and status.doubtful:
                # A record with one unknown word, such as a film's "Released", has an attribute of its own.
                if (
                    is_catalogue
                    and not status.answers
                    and len(status.unknown) == 1
                    and not (source.is_table or is_given)
                ):
                    continue
                raise _stop(columns.samples[name], status.doubtful, source.unit)
            self.statuses[name] = status
        columns.use("status", list(self.statuses))

    def shows_variant(self, cells: Mapping[str, Any]) -> bool:
        """Whether a variant is on sale. That it has no page of its own does not matter."""
        return not any(is_ticked(cells.get(name)) for name in self._negatives) and all(
            status.is_visibility or is_null(cells.get(name)) or status.read(cells[name])
            for name, status in self.statuses.items()
        )

    def why_unpublished(self, cells: Mapping[str, Any], unknown_is_unpublished: bool = False) -> str | None:
        """Why the row is not published, if it is not."""
        for name in self._negatives:
            if is_ticked(value := cells.get(name)):
                return f"unpublished ({name} is {'filled' if is_date(str(value)) else shown(value)})"
        for name, status in self.statuses.items():
            if is_null(value := cells.get(name)) and (value is None or status.read(value) is None):
                # In a column of ticks, which never says no, an empty cell does.
                if unknown_is_unpublished and status.answers == {True} and squashed(name).endswith(_TICKED):
                    return f"unpublished ({name} is empty)"
                continue
            if answer := status.read(value):
                continue
            if answer is None and not (unknown_is_unpublished or self._is_declared):
                raise InvalidError(f"{_unknown(name, value)}. Give --published with each word that does")
            cure = "; if that means published, give it as --published" if answer is None else ""
            return f"unpublished ({name} is {shown(value)}{cure})"
        return None


def _stop(column: Sample, doubtful: list[str], unit: str) -> StopError:
    commonest = max(doubtful, key=list(column.cells.values()).count)
    text = f"{unit} {column.values[commonest]}: {_unknown(column.column, commonest)}"
    if others := [value for value in doubtful if value != commonest and value != "1"]:
        text += f". Rows with {', '.join(map(shown, others[:10]))} are left out, unless you give those too"
    return StopError(doubt(text, {"published": [commonest]}, {"ignore": [column.column]}))


def _unknown(name: str, value: object) -> str:
    return f"{name} is {shown(value)}, which may or may not mean published"
