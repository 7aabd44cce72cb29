"""Reads JSON Lines, and JSON documents that hold a list of records."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from json import JSONDecodeError, JSONDecoder
from typing import IO, Any

import msgspec

from whyso.errors import InvalidError
from whyso.events import Click, Item, Order, Refund, Review, name_of
from whyso_import.files.source import LINE_CHARACTERS, Content, Source, check_names
from whyso_import.options import Options
from whyso_import.outcomes import Rejected, Row

_LIST = re.compile(
    r'"(items|products|reviews|clicks|events|data|rows|records|results|batch)"\s*:\s*\[(?=\s*[{\]])',
    re.IGNORECASE,
)
_OWN_ID = re.compile(r'"(id|item_id|review_id|user_id|user_pseudo_id|userId|order_id)"\s*:')
_COMMENT = r"(?://|#|```).*|/\*[\s\S]*?\*/"
_BETWEEN = re.compile(rf"(?:[\s,]+|{_COMMENT})*+")
# Comments, or a Markdown fence and the prose above it.
_PREAMBLE = re.compile(rf'(?:[^"{{\[]*?^```.*)?+(?:\s+|{_COMMENT})*+(?=[{{\[]\s*["{{\]/])', re.MULTILINE)
_EVENTS: dict[str, type[Item | Review | Click]] = {"items": Item, "reviews": Review, "clicks": Click}
_record = msgspec.json.Decoder(dict[str, Any])
# Only finds where a record ends, so that NaN or a bad byte rejects that record alone. A streaming
# parser such as ijson would refuse the whole file.
_delimiter = JSONDecoder(parse_int=str, parse_float=str)


def without_preamble(start: str) -> str:
    """The start of a file from where its JSON begins, if only comments or a Markdown fence precede that."""
    return start[found.end() :] if (found := _PREAMBLE.match(start)) else start


def _uncommented(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither empty nor comments, up to the end of a Markdown fence."""
    unfenced = takewhile(lambda each: not each[1].startswith("```"), lines)
    return (each for each in unfenced if each[1].strip() and not each[1].startswith(("//", "#")))


def holds_lines(start: str) -> bool:
    """Whether a file that starts so has an object on each line, rather than one document."""
    lines = [line.strip() for _, line in _uncommented(enumerate(start.split("\n", 50)[:50]))]
    whole = [line.startswith("{") and line.endswith("}") for line in lines]
    if len(lines) < 2:
        return any(whole) and not re.search(r"\[\s*\{", start)
    return whole[0] or (any(whole) and not re.match(r"\[|\{\s*\n|\{.*[\[,{]\s*\n", start))


class Records(Source):
    """JSON objects as rows. In reviews and clicks, {"user": {"id": 7}} has the column `user.id`."""

    def __init__(self, content: Content, options: Options) -> None:
        super().__init__(content)
        self._flatten = self.kind != "items"
        are_events = not options.interprets
        names: dict[str, Any] = {}
        for row in self.rows():
            if isinstance(row, Row):
                are_events = are_events and self._is_event(row.cells)
                if not row.cells.keys() <= names.keys():
                    names |= dict.fromkeys(row.cells)
                    check_names(names)
        self.names = list(names)
        self.holds_events = are_events and bool(names)
        self._flatten &= not self.holds_events

    def _is_event(self, cells: dict[str, Any]) -> bool:
        """Whether a record is as `whyso export` writes it: an event with its ids, and nothing else."""
        event = _EVENTS[self.kind]
        if event is Click and cells.get("event") in (name_of(Order), name_of(Refund)):
            return "order_id" in cells and ("lines" in cells or "refund_id" in cells)
        if cells.get("event") != name_of(event):
            return False
        if event is Item:
            return "id" in cells
        needed = {"item_id", "review_id"} if event is Review else {"item_id", "user_id", "timestamp"}
        return needed <= {name.partition(".")[0] for name in cells} <= {"event", *event.__struct_fields__}

    def _row(self, number: int, json: str) -> Row | Rejected:
        try:
            cells = _record.decode(json)
        except UnicodeError:
            return Rejected(number, str(self.content.encoding_fault()))
        except (msgspec.DecodeError, RecursionError) as error:
            cure = "write null for NaN" if "NaN" in json else f"each {self.unit} must be one JSON object"
            return Rejected(number, f"{error}: {cure}")
        if self._flatten and dict in map(type, cells.values()):
            for name in [name for name, value in cells.items() if isinstance(value, dict)]:
                cells |= {f"{name}.{key}": value for key, value in cells.pop(name).items()}
        return Row(number, cells)


class JsonLines(Records):
    description = "JSON Lines"

    def rows(self) -> Iterator[Row | Rejected]:
        start = self.content.head.decode(self.content.encoding, "replace")
        *above, before = start[: len(start) - len(without_preamble(start))].split("\n")
        lines = islice(self.content.lines(), len(above), None)
        first = next(lines, "").removeprefix(before)
        for number, line in _uncommented(enumerate(chain([first], lines), len(above) + 1)):
            yield self._row(number, line)


class JsonDocument(Records):
    description = "JSON"
    unit = "record"

    def rows(self) -> Iterator[Row | Rejected]:
        number = 0
        with self.content.text() as text:
            try:
                for number, json in enumerate(_split(text), 1):
                    yield self._row(number, json)
            except (JSONDecodeError, RecursionError) as error:
                reason = error.msg if isinstance(error, JSONDecodeError) else "nested too deep"
                raise InvalidError(
                    f"after record {number}, the JSON is invalid or cut short ({reason}): export it again"
                ) from None


def _split(text: IO[str]) -> Iterator[str]:
    """Each record of the outer list, of a list such as "products", or of objects set end to end.

    The window always reaches one longest record ahead, so a record that runs past it is a fault.
    """
    window = without_preamble(text.read(2 * LINE_CHARACTERS).lstrip())
    named = None if window.startswith("[") else _LIST.search(window)
    if named and _OWN_ID.search(window, 0, named.start()):
        named = None  # a record's own list
    start = named.end() if named else int(window.startswith("["))
    at = start
    while True:
        if len(window) - at < LINE_CHARACTERS and (more := text.read(LINE_CHARACTERS)):
            window = window[at:] + more
            at = 0
        at = gap.end() if (gap := _BETWEEN.match(window, at)) else at
        if not start and at == len(window):
            return
        if start and window.startswith("]", at):
            break
        _, end = _delimiter.raw_decode(window, at)
        yield window[at:end]
        at = end
    rest = window[at + 1 :]
    is_over = rest.lstrip().startswith("```") or _BETWEEN.fullmatch(rest)
    if named[0] in rest if named else not is_over:
        raise JSONDecodeError("more follows the list's end", window, at)
