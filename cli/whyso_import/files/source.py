"""A file's content, which can be read again and again, and what every format makes of it."""

import gzip
import io
import json
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO, cast

from whyso.errors import InvalidError, shown
from whyso_import.outcomes import IdCount, Kind, Rejected, Row
from whyso_import.stops import StopError, doubt

HEAD_BYTES = 1024 * 1024
LINE_CHARACTERS = 4 * 1024 * 1024
COLUMNS = 2_000
NAME_CHARACTERS = 500


class Content:
    """A file's bytes or text, unzipped, from the start each time."""

    def __init__(self, file: IO[bytes], encoding: str | None, kind: Kind) -> None:
        self._file = file
        self.kind = kind
        self.unreadable: dict[str, IdCount] = defaultdict(IdCount)
        """The values of each column that could not be read, though their rows were."""
        self.size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self._is_gzipped = file.read(2) == b"\x1f\x8b"
        with self.binary() as binary:
            self.head = binary.read(HEAD_BYTES)
        self.encoding = encoding or json.detect_encoding(self.head)
        try:
            b" ".decode(self.encoding, "replace")
        except (LookupError, ValueError):
            raise InvalidError(f"--encoding is {shown(encoding)}: give a name such as cp1252") from None

    @property
    def position(self) -> int:
        return self._file.tell()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        self._file.seek(0)
        try:
            yield (
                cast(IO[bytes], gzip.GzipFile(fileobj=self._file, mode="rb"))
                if self._is_gzipped
                else self._file
            )
        except (OSError, EOFError, zlib.error) as error:
            raise InvalidError(f"the file is damaged or cut short ({error}): export it again") from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The decoded text. Invalid bytes become lone surrogates, so that their line can be named."""
        with self.binary() as binary:
            text = io.TextIOWrapper(binary, self.encoding, "surrogateescape")
            try:
                yield text
            except UnicodeError:
                raise self.encoding_fault() from None
            finally:
                if not text.closed:
                    text.detach()

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            while line := text.readline(LINE_CHARACTERS):
                if len(line) == LINE_CHARACTERS:
                    raise InvalidError(f"a line has over {LINE_CHARACTERS:,} characters: shorten it")
                # Files that were joined end to end each bring their byte-order mark.
                yield line.removeprefix("\ufeff")

    def encoding_fault(self, place: str = "") -> StopError:
        text = f"{place}the text is not {self.encoding.removesuffix('-sig').upper()}. Save it as UTF-8, or"
        text += " name its encoding, which is cp1252 for Excel in Western languages"
        return StopError(doubt(text, {"encoding": "cp1252"}))


class Source(ABC):
    """A file as rows of named cells. Each call of `rows` starts from the top, and one may run at a time."""

    description: str
    names: list[str]
    """The columns, in the file's order."""
    unit = "line"
    """What the numbers of its rows count."""
    is_table = False
    """Whether cells are as a spreadsheet holds them, with no types or lists of their own."""
    holds_events = False
    """Whether every row is a whole event of Whyso's own, which needs no interpreting."""

    def __init__(self, content: Content) -> None:
        self.content = content
        self.kind = content.kind

    @abstractmethod
    def rows(self) -> Iterator[Row | Rejected]:
        """Yields every row. Raises InvalidError if the rest of the file cannot be read."""


def check_names(names: Collection[str]) -> None:
    if len(names) > COLUMNS:
        raise InvalidError(f"the file has over {COLUMNS:,} columns: export only those that are needed")
    if len(longest := max(names, key=len, default="")) > NAME_CHARACTERS:
        raise InvalidError(
            f"{shown(longest)} is too long to name a column: start the file with a header, "
            f"with names of at most {NAME_CHARACTERS} characters"
        )
