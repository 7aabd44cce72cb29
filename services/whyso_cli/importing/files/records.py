"""JSON Lines, and JSON documents that hold a list of records."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import InvalidOperation
from types import SimpleNamespace
from typing import Any

import ijson
import msgspec

from whyso.errors import InvalidError, shown
from whyso_cli.importing.files.source import Content, Source, check_width
from whyso_cli.importing.outcomes import Rejected, Row

_LISTS = re.compile(
    r"(\w+\.)?(items|products|reviews|clicks|events|data|rows|records|results|batch)\.item", re.IGNORECASE
)
_PEEKED_EVENTS = 10_000
_record = msgspec.json.Decoder(dict[str, Any])
_plain = msgspec.json.Encoder(decimal_format="number")


def holds_lines(start: str) -> bool:
    """Whether a file that starts so has an object on each line, rather than one document."""
    lines = [line.strip() for line in start.split("\n", 50)[:50] if line.strip()]
    whole = [line.startswith("{") and line.endswith("}") for line in lines]
    if len(lines) < 2:
        return any(whole) and not re.search(r"\[\s*\{", start)
    return whole[0] or (any(whole) and not re.match(r"\[|\{\s*\n|\{.*[\[,{]\s*\n", start))


class _Records(Source):
    def __init__(self, content: Content, flatten: bool) -> None:
        """`flatten` reads {"user": {"id": 7}} as the column `user.id`."""
        super().__init__(content)
        self._flatten = flatten
        names: dict[str, Any] = {}
        for row in self.rows():
            if isinstance(row, Row) and not row.cells.keys() <= names.keys():
                names |= dict.fromkeys(row.cells)
                check_width(len(names))
        self.names = list(names)

    def _row(self, number: int, json: str | bytes) -> Row | Rejected:
        try:
            cells = _record.decode(json)
        except UnicodeError:
            return Rejected(number, self.content.encoding_fault)
        except (msgspec.DecodeError, RecursionError) as error:
            cure = "write null for NaN" if "NaN" in str(json) else f"each {self.unit} must be one JSON object"
            return Rejected(number, f"{error}: {cure}")
        if self._flatten and dict in map(type, cells.values()):
            for name in [name for name, value in cells.items() if isinstance(value, dict)]:
                cells |= {f"{name}.{key}": value for key, value in cells.pop(name).items()}
        return Row(number, cells)


class JsonLines(_Records):
    description = "JSON Lines"

    def rows(self) -> Iterator[Row | Rejected]:
        for number, line in enumerate(self.content.lines(), 1):
            if not line.isspace():
                yield self._row(number, line)


class JsonDocument(_Records):
    description = "JSON"
    unit = "record"

    def rows(self) -> Iterator[Row | Rejected]:
        self._read = 0
        prefix = self._prefix()
        with self._stream() as stream:
            for number, record in enumerate(ijson.items(stream, prefix, multiple_values=True), 1):
                self._read = number
                yield self._row(number, _plain.encode(record))

    def _prefix(self) -> str:
        """Where the records are: in the outer list, in a list such as "products", or at the top."""
        with self._stream() as stream:
            events = ijson.parse(stream, multiple_values=True)
            for _, (prefix, event, _value) in zip(range(_PEEKED_EVENTS), events, strict=False):
                if prefix == "item" or (event == "start_map" and _LISTS.fullmatch(prefix)):
                    return str(prefix)
                if (prefix, event) == ("", "end_array"):
                    return "item"
                if (prefix, event) == ("", "end_map"):
                    break
        return ""

    @contextmanager
    def _stream(self) -> Iterator[SimpleNamespace]:
        with self.content.text() as text:
            try:
                yield SimpleNamespace(read=lambda size: text.read(size).encode())
            except UnicodeError:
                raise
            except (ijson.JSONError, RecursionError, InvalidOperation, ValueError) as error:
                reason = shown(str(error).partition("\n")[0])
                raise InvalidError(
                    f"after record {self._read}, the JSON is invalid or cut short ({reason}): export it again"
                ) from None
