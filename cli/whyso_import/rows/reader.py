"""What the readers of items, reviews and clicks share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Mapping
from datetime import datetime
from hashlib import blake2b
from typing import Any

import msgspec

from whyso.errors import InvalidError
from whyso.events import DERIVED_ID
from whyso.events.anonymous import is_any_guest, is_nobody
from whyso.events.fields import read_id
from whyso.model.domain import Domain
from whyso_import import doubts
from whyso_import.cells import checked, is_null, read_cell
from whyso_import.cells.dates import Dates
from whyso_import.cells.numbers import name_in, read_table_id
from whyso_import.columns import Columns, first
from whyso_import.files.source import Source
from whyso_import.on_disk import DiskCounter
from whyso_import.options import DateOrder, Options
from whyso_import.outcomes import Outcome, Rejected, Row, Skipped
from whyso_import.platforms import Platform, recognise
from whyso_import.samples import Sample, share

NO_ITEM = "the row names no item: fill in its item id"
_SMALL_NUMBER = re.compile(r"\d\d?(\.0+)?")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")


class Reader(ABC):
    """Makes events of a file's rows. Making one scans the file, and refuses it if it is ambiguous."""

    def __init__(
        self,
        source: Source,
        options: Options,
        domain: Domain,
        catalogue: Container[str] | None = None,
        stored_reviews: Container[str] = (),
    ) -> None:
        self.source = source
        self.kind = source.kind
        self.stored_reviews = stored_reviews
        self.options = options
        self.domain = domain
        self.catalogue = catalogue
        self.columns = Columns(source, options)
        self.read_id: Callable[[Any], str] = read_table_id if source.is_table else read_id
        self.platform = recognise(self.columns, self.kind) if source.is_table else Platform()
        self.description = source.description
        if self.platform.name:
            self.description = f"a {self.platform.name} export: {self.description}"
        self.repeats = DiskCounter()
        self.stand_ins: set[str] = set()
        """The user ids that the file's values show to be nobody's."""
        self.meant_item: Callable[[str], str] = str
        """Turns a name in the file into one that the catalogue takes for the same item."""
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Chooses the columns, and scans them."""

    @abstractmethod
    def read(self, row: Row) -> Outcome:
        """Makes an event of a row, or raises InvalidError to reject it."""

    def outcomes(self) -> Iterator[Outcome]:
        """Reads the file from the top, and the same each time."""
        self.repeats = DiskCounter()
        for row in self.source.rows():
            yield from [row] if isinstance(row, Rejected) else map(self.attempt, self.parts(row))

    def parts(self, row: Row) -> list[Row]:
        """One row for each event that a row of the file stands for."""
        return [row]

    def attempt(self, *rows: Row) -> Outcome:
        if len(rows[0].cells) == 1 and self._is_note(rows[0]):
            return Skipped(rows[0].line, "a note in the table")
        try:
            return self.read(*rows)
        except InvalidError as error:
            return Rejected(rows[0].line, str(error))

    def _is_note(self, row: Row) -> bool:
        """Whether a row's only cell is a line such as "Exported on Monday", standing where ids do."""
        ((column, value),) = row.cells.items()
        is_wide = self.source.is_table and len(self.source.names) > 2
        is_prose = " " in str(value) or not any(map(str.isalnum, str(value)))
        return (
            is_wide
            and is_prose
            and column == self.source.names[0]
            and self.columns.roles.get(column) != "text"
        )

    def ids(self, cells: Mapping[str, Any], columns: list[str]) -> list[str]:
        return [checked(c, cells[c], self.read_id) for c in columns if cells.get(c) not in (None, "")]

    def user(self, cells: Mapping[str, Any], columns: list[str], has_guests: bool = False) -> str | None:
        """The first id that names one person. With `has_guests`, an id such as 0 stands for all of them."""
        filled = (read_cell(cells, [name], self.read_id) for name in columns)
        ids = [id_ for id_ in filled if id_ and not (id_ in self.stand_ins or is_nobody(id_))]
        return next((id_ for id_ in ids if not is_any_guest(id_)), None if has_guests or not ids else ids[0])

    def joining(self, column: Sample) -> float:
        """The share of a column's first values that name an item of the catalogue."""
        return share(list(set(column.cells.values())), lambda cell: name_in(cell) in (self.catalogue or ()))

    def require_items(self, found: list[str]) -> None:
        """Stops if no column names items, or if an unread one names the catalogue's and these hardly do."""
        columns = self.columns
        # Quantities of 1, 2 and 3 may name items by chance.
        columns.kinds["joins the catalogue"] = lambda column: (
            not column.is_all(_SMALL_NUMBER.fullmatch) and self.joining(column) > 0.5
        )
        if "item_id" not in columns.mapped and all(self.joining(columns.samples[n]) < 0.1 for n in found):
            doubts.refuse_unread(columns, "joining_item")
        if not found:
            doubts.refuse_unread(columns, "item")
        columns.require("item_id", found)

    def known_item(self, candidates: list[str]) -> str:
        """The first of a row's handle, product id and SKU that the catalogue knows."""
        if not candidates:
            raise InvalidError(NO_ITEM)
        if len(candidates) == 1 or self.catalogue is None:
            return self.meant_item(candidates[0])
        return self.meant_item(next((id_ for id_ in candidates if id_ in self.catalogue), candidates[0]))

    def derived_id(self, *content: object) -> str:
        """An id that depends on what a row says, and not on its place or the file's format.

        Rows that say the same are numbered, so two guests who both wrote "Great!" count twice,
        however often and in whatever order the file is imported.
        """
        digest = blake2b(msgspec.json.encode(content), digest_size=12).hexdigest()
        return f"{DERIVED_ID}{digest}-{self.repeats.add(digest)}"


class Times:
    """The timestamp column, with the time of day if that has a column of its own."""

    def __init__(self, columns: Columns, order: DateOrder | None) -> None:
        self._columns = columns.one("timestamp")
        clocks = [
            name
            for name in columns.named("time", "event time")
            if self._columns and name not in self._columns
        ]
        self._clocks = columns.use("time of day", clocks)
        self.names = [*self._columns, *self._clocks]
        self.dates = Dates(order)
        self.scanners = [(name, self.dates) for name in self._columns]

    def read(self, cells: Mapping[str, Any]) -> datetime | None:
        if is_null(value := first(cells, self._columns)):
            return None
        if self._clocks and _TIME_OF_DAY.match(clock := str(first(cells, self._clocks))):
            day = str(value).removesuffix(" 00:00:00")
            value = value if ":" in day else f"{day} {clock}"
        return checked(self._columns[0], value, self.dates.read)
