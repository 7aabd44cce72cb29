"""Makes a catalogue's cells into attributes."""

from collections.abc import Container, Mapping
from typing import Any

from whyso.markup import plain_text, unescaped
from whyso.model.domain import Domain
from whyso_import.cells import is_null
from whyso_import.cells.lists import Lists, written_list
from whyso_import.cells.numbers import Numbers
from whyso_import.headers import squashed
from whyso_import.options import DecimalMark
from whyso_import.vocabulary import words

_TEXTS = ("label", "description", "type", "url", "image")
_FLAGS = {"true": True, "false": False}
_STAND_INS = frozenset(words("no_value"))


class Attribute:
    """One column, under one name. In a table, it gets back the types that JSON would have kept."""

    def __init__(self, column: str, name: str, domain: Domain, is_table: bool, split: str | None) -> None:
        self.column = column
        self.name = name
        self._is_table = is_table
        relation = domain.relations.get(name)
        self._relation = relation
        self._is_public = name in domain.public_attributes
        self._is_amount = bool(relation.bands) if relation else name == "price"
        is_list = split is not None or (not self._is_amount and (relation is not None or name == "tags"))
        self._lists = Lists(column, split, is_table) if is_list else None
        is_text = is_list or name in _TEXTS or not (is_table or self._is_amount)
        self.numbers = None if is_text else Numbers(column, amounts=self._is_amount)

    def observe(self, line: int, value: Any) -> None:
        for scanner in (self._lists, self.numbers):
            if scanner:
                scanner.observe(line, value)

    def decide(self, given: DecimalMark | None, in_file: set[DecimalMark], unit: str) -> None:
        if self._lists:
            self._lists.decide()
        if self.numbers:
            self.numbers.decide(given, in_file, unit)

    def read(self, value: Any) -> Any:
        if self._lists:
            if self._is_table and is_null(value):
                return None
            return without(self._lists.read(value), _STAND_INS)
        if self.name == "description" and isinstance(value, str):
            return plain_text(value) or None
        if self.numbers and (self._is_amount or self.numbers.is_numeric):
            return self.numbers.read(value)
        if self._is_table and isinstance(value, str) and self.name not in _TEXTS:
            written = written_list(value)
            return _FLAGS.get(value.lower(), value) if written is None else written
        return unescaped(value) if self.name == "label" and isinstance(value, str) else value

    @property
    def role(self) -> str:
        if self._relation and self._relation.bands:
            return f"link: {self.name}, in bands"
        if self._relation:
            separator = self._lists.separator if self._lists else ""
            return f"link: {self.name}" + (f", split at {separator!r}" if separator else "")
        return f"shown: {self.name}" if self._is_public or self.name == "label" else f"private: {self.name}"


def without(value: Any, stand_ins: Container[str]) -> Any:
    """A value or a list of them, less those whose squashed form is a stand-in. None if that leaves none."""
    parts = value if isinstance(value, list) else [value]
    kept = [part for part in parts if not (isinstance(part, str) and squashed(part[:50]) in stand_ins)]
    return value if len(kept) == len(parts) else kept or None


def read_attributes(attributes: list[Attribute], cells: Mapping[str, Any]) -> dict[str, Any]:
    """A row's attributes. Where several columns fill one, the first that holds something wins."""
    values: dict[str, Any] = {}
    for attribute in attributes:
        if attribute.column in cells and values.get(attribute.name) is None:
            values[attribute.name] = attribute.read(cells[attribute.column])
    return values
