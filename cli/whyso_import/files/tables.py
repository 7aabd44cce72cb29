"""Reads CSV, TSV and their like. Worksheets share its handling of headers and rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from whyso.errors import InvalidError, shown
from whyso_import.files.source import LINE_CHARACTERS, Content, Source, check_names
from whyso_import.headers import HeaderDetector
from whyso_import.outcomes import Rejected, Row

TITLE_ROWS = 50
"""How far down the header is looked for."""

_EMPTY = frozenset({None, "", "NULL", "\\N"})
_ERRORS = frozenset({"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"})
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum):?", re.IGNORECASE)
SEPARATORS = ",;\t|"
_SNIFFED_CHARACTERS = 1_000

csv.field_size_limit(LINE_CHARACTERS)


def header_of(cells: Sequence[object]) -> list[str]:
    """Column names, with `#2` after a repeated one. A column without a name is not read."""
    seen: Counter[str] = Counter()
    names = []
    for cell in cells:
        name = "" if cell is None else " ".join(str(cell).split())
        seen[name.casefold()] += 1
        names.append(f"{name} #{seen[name.casefold()]}" if name and seen[name.casefold()] > 1 else name)
    check_names([name for name in names if name])
    return names


def named_rows(
    content: Content, header: list[str], rows: Iterable[tuple[int, Sequence[Any]] | Rejected]
) -> Iterator[Row | Rejected]:
    """Names each row's cells. Leaves out what is empty, repeated headers and a last row of totals."""
    titles = {name: name for name in header if name}
    previous: Row | Rejected | None = None
    for row in rows:
        if not isinstance(row, Rejected):
            line, raw = row
            values = [_text(cell) if isinstance(cell, str) else cell for cell in raw]
            cells = {n: v for n, v in zip(header, values, strict=False) if n and v not in _EMPTY}
            if not _ERRORS.isdisjoint(values):
                for name in [n for n in cells if cells[n] in _ERRORS]:
                    content.unreadable[name].add(cells.pop(name))
            if not cells or cells == titles:
                continue
        if previous:
            yield previous
        if isinstance(row, Rejected):
            previous = row
        elif any(value not in _EMPTY for value in values[len(header) :]):
            previous = Rejected(
                line,
                f"the row has {len(values)} cells and the header {len(header)}: "
                "put quotes around a cell that holds the separator",
            )
        else:
            previous = Row(line, cells)
    if previous and not (isinstance(previous, Row) and _is_total(previous)):
        yield previous


def _text(cell: str) -> str:
    """A cell's text, less the apostrophe that exporters put before a possible formula, as in '-1."""
    text = cell.strip()
    return text[1:] if text.startswith(("'-", "'+", "'=", "'@")) else text


def _is_total(row: Row) -> bool:
    word, *rest = map(str, row.cells.values())
    return bool(_TOTAL.fullmatch(word)) and not any(re.search(r"[^\W\d]", cell) for cell in rest)


class Delimited(Source):
    is_table = True

    def __init__(self, content: Content, detector: HeaderDetector, separator: str | None) -> None:
        super().__init__(content)
        separator = "\t" if separator in ("tab", "\\t") else separator
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise InvalidError(f"--separator is {shown(separator)}: give one character, or tab")
        top = list(islice(content.lines(), TITLE_ROWS)) or [""]
        between = f"[{re.escape(separator or SEPARATORS)}]"
        header = max(top, key=lambda line: detector.score(re.split(between, line)))
        self._titles = top.index(header)
        self._separator = separator or _sniff(header)
        self._ends_abruptly = False
        found = next(self._cells(), (0, []))
        if isinstance(found, Rejected):
            raise InvalidError(f"line {found.line}: {found.detail}")
        self._header = header_of(found[1])
        self.names = [name for name in self._header if name]
        self.description = f"a table separated by {shown(self._separator)}, headed on line {self._titles + 1}"

    def rows(self) -> Iterator[Row | Rejected]:
        return named_rows(self.content, self._header, self._whole_rows())

    def _whole_rows(self) -> Iterator[tuple[int, list[str]] | Rejected]:
        """The rows under the header. A last row that is cut short is rejected: it may lack its status."""
        full = 0
        short = 0
        for row in islice(self._cells(), 1, None):
            if not isinstance(row, Rejected) and len(row[1]) >= len(self._header):
                full += 1
            elif not isinstance(row, Rejected) and len(row[1]) > 1:
                if full and not short and self._ends_abruptly:
                    row = Rejected(row[0], "the file ends in the middle of this row: export it again")
                short += 1
            yield row

    def _cells(self) -> Iterator[tuple[int, list[str]] | Rejected]:
        taken: list[str] = []
        reader = self._reader(self._lines(taken))
        width = 0
        while True:
            line = self._titles + reader.line_num + 1
            cells = list[str]()
            fault = ""
            taken.clear()
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                fault = f"a quote is not closed, or not doubled inside its cell ({error})"
            if (fault or len(taken) > 1) and self._are_unquoted_rows(taken, width):
                yield from enumerate(map(self._line_alone, taken), line)
            elif fault and len(taken) > 1:
                # Where the cell ends is unknown, so the rows after it cannot be trusted either.
                raise InvalidError(f"line {line}: {fault}. Correct it, or export again")
            else:
                width = width or len(cells)
                yield Rejected(line, fault) if fault else (line, cells)

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)

    def _are_unquoted_rows(self, lines: list[str], width: int) -> bool:
        """Whether the lines that a quote has run over are rows: files with tabs often quote nothing."""
        if self._separator in ",;" or not width:
            return False
        marks = sum(line.count(self._separator) for line in lines)
        are_rows = all(self._separator in line.lstrip() for line in lines if line.strip())
        return are_rows and (marks >= width or len(lines) == 1)

    def _line_alone(self, line: str) -> list[str]:
        with suppress(csv.Error):
            return list(next(self._reader([line]), []))
        return line.rstrip("\n").split(self._separator)

    def _lines(self, taken: list[str]) -> Iterator[str]:
        for number, line in islice(enumerate(self.content.lines(), 1), self._titles, None):
            if not line.isascii() and re.search("[\ud800-\udfff]", line):
                raise self.content.encoding_fault(f"line {number}: ")
            self._ends_abruptly = not line.endswith("\n")
            taken.append(line)
            yield line


def _sniff(header: str) -> str:
    """Guesses the separator from the header alone, since prose and decimal commas below would mislead."""
    unquoted = re.sub(r'"[^"]*"', "x", header[:_SNIFFED_CHARACTERS]).replace("'", "")
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(SEPARATORS, key=unquoted.count, reverse=True)
    try:
        return sniffer.sniff(unquoted, SEPARATORS).delimiter
    except csv.Error:
        return ","  # a single column
