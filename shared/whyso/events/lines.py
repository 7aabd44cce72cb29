"""Reads the lines of an order or of a refund."""

from collections.abc import Mapping
from typing import Any, TypeVar

from whyso import limits
from whyso.errors import shown
from whyso.events import Line, ReturnedLine
from whyso.events.declared import Reader

_Line = TypeVar("_Line", Line, ReturnedLine)


def lines_reader(kind: type[_Line], readers: Mapping[str, Reader]) -> Reader:
    """A reader of a list of lines, whose fields are read as an event's are."""
    own = {name: readers[name] for name in kind.__struct_fields__}

    def read_line(number: int, fields: object) -> _Line:
        if not isinstance(fields, dict):
            raise ValueError(
                f'line {number} is no object: send one such as {{"item_id": "mug", "quantity": 1}}'
            )
        values: dict[str, Any] = {}
        for name, value in fields.items():
            if name in own and value is not None and value != "":
                try:
                    values[name] = own[name](value)
                except ValueError as cure:
                    raise ValueError(f"in line {number}, {name} is {shown(value)}: {cure}") from None
        if "item_id" not in values:
            raise ValueError(f"line {number} has no item_id: every line needs one")
        return kind(**values)

    def read(value: object) -> list[_Line]:
        if not isinstance(value, list) or not 1 <= len(value) <= limits.ORDER_LINES:
            raise ValueError(f"send a list of 1 to {limits.ORDER_LINES:,} lines")
        return [read_line(number, fields) for number, fields in enumerate(value, 1)]

    return read
