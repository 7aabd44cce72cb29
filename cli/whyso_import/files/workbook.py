"""Excel workbooks."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import Any, cast
from xml.parsers.expat import ParserCreate

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from whyso.errors import InvalidError, WhysoError, shown
from whyso_import.cells.numbers import SPREADSHEET_DIGITS
from whyso_import.files.source import Content, Source
from whyso_import.files.tables import TITLE_ROWS, header_of, named_rows
from whyso_import.headers import HeaderDetector
from whyso_import.outcomes import Rejected, Row
from whyso_import.stops import StopError, doubt

# Its warnings are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", module="openpyxl")


class Workbook(Source):
    is_table = True
    unit = "row"

    def __init__(self, content: Content, detector: HeaderDetector, sheet: str | None) -> None:
        super().__init__(content)
        with _opening(), content.binary() as binary:
            self._book = openpyxl.load_workbook(binary, read_only=True, data_only=True)
            titles = [s.title for s in self._book.worksheets if sheet or s.sheet_state == "visible"]
        headers = {
            title: max(
                islice(self._cells(title), TITLE_ROWS),
                key=lambda row: detector.score(row[1]),
                default=(0, []),
            )
            for title in titles
        }
        fitting = [title for title in titles if detector.score(headers[title][1])[0]] or titles[:1]
        chosen = [title for title in titles if title.casefold() == sheet.casefold()] if sheet else fitting
        listing = f"the sheets are {', '.join(map(shown, titles))}"
        if not chosen:
            raise InvalidError(f"{listing}: choose one with --sheet")
        if len(chosen) > 1:
            raise StopError(doubt(listing, {"sheet": chosen[0]}, {"sheet": chosen[1]}))
        self._title = chosen[0]
        self._start, cells = headers[self._title]
        self._header = header_of(cells)
        self.names = [name for name in self._header if name]
        self.description = f"the sheet {shown(self._title)}, headed on row {self._start}"
        self._merged = self._merged_down()

    def rows(self) -> Iterator[Row | Rejected]:
        return named_rows(self.content, self._header, self._table())

    def _table(self) -> Iterator[tuple[int, list[Any]]]:
        """The rows under the header. A cell that is merged down holds for each row that it spans."""
        width = len(self._header)
        spans: dict[int, tuple[int, Any]] = {}
        for number, cells in islice(self._cells(self._title), self._start, None):
            # A note beside the table is no sign of shifted cells, as it would be in a CSV file.
            cells = cells[:width]
            spans |= {at: (last, cells[at]) for at, last in self._merged.get(number, ()) if at < len(cells)}
            spans = {at: (last, value) for at, (last, value) in spans.items() if number <= last}
            cells += [None] * (width - len(cells))
            for at, (_, value) in spans.items():
                cells[at] = value
            yield number, cells

    def _merged_down(self) -> dict[int, list[tuple[int, int]]]:
        """The column and last row of each merged cell, by its first row.

        openpyxl skips these as it streams.
        """
        merged = defaultdict(list)

        def note(tag: str, attributes: dict[str, str]) -> None:
            if tag.endswith("mergeCell"):
                span = CellRange(attributes["ref"])
                merged[span.min_row].append((span.min_col - 1, span.max_row))

        parser = ParserCreate()
        parser.StartElementHandler = note
        with _opening(), cast(Any, self._book[self._title])._get_source() as xml:
            parser.ParseFile(xml)
        return merged

    def _cells(self, title: str) -> Iterator[tuple[int, list[Any]]]:
        with _opening():
            sheet: Any = self._book[title]
            sheet.reset_dimensions()  # some programs write them wrong, which would cut the table short
            for number, row in enumerate(sheet.rows, 1):
                yield number, [_value(cell) for cell in row]


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, float):  # a formula's result, without the digits that a spreadsheet never shows
        return float(f"{value:.{SPREADSHEET_DIGITS}g}")
    if isinstance(value, date | time | timedelta):
        return str(value)
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").encode(errors="replace").decode()
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if type(value) is int and set(str(value)[SPREADSHEET_DIGITS:]) == {"0"}:
        return float(value)  # rounded by the spreadsheet, which a float lets the reader of ids see
    return value


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except WhysoError:
        raise
    except Exception as error:  # openpyxl lets out whatever zipfile, the XML parser or its own code raise
        raise InvalidError(
            f"this is not a sound xlsx workbook ({shown(str(error))}): unpack it if it is a zip archive, "
            "or save it again as xlsx or CSV"
        ) from None
