"""Makes events of rows: one reader for each kind of file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from more_itertools import ilen

from whyso.errors import InvalidError
from whyso_import.files import open_file, source_of
from whyso_import.files.source import Source
from whyso_import.options import Options
from whyso_import.outcomes import Kind, Rejected
from whyso_import.rows.clicks import ClickReader
from whyso_import.rows.events import EventReader
from whyso_import.rows.items import ItemReader
from whyso_import.rows.reader import Reader
from whyso_import.rows.reviews import ReviewReader
from whyso_import.stops import Doubt, StopError, doubt

_READERS: dict[str, type[Reader]] = {"items": ItemReader, "reviews": ReviewReader, "clicks": ClickReader}
_TRIALS = 20


def reader_of(source: Source) -> type[Reader]:
    return EventReader if source.holds_events else _READERS[source.kind]


@contextmanager
def open_reader(
    path: Path,
    kind: Kind,
    options: Options,
    make: Callable[[Source, Options], Reader],
    is_import: bool = False,
) -> Iterator[Reader]:
    """A reader of the file. Raises one StopError with all the doubts, if the file is ambiguous."""
    with open_file(path) as file:

        def trial(options: Options) -> Reader:
            return make(source_of(file, kind, options), options)

        try:
            reader = trial(options)
        except StopError as stop:
            raise _with_later_doubts(stop, options, trial, is_import) from None
        yield reader


def _with_later_doubts(
    stop: StopError, given: Options, trial: Callable[[Options], Reader], is_import: bool
) -> StopError:
    """Reads the file with the likeliest answers until nothing stops it, so that they are known to work."""
    for _ in range(_TRIALS):
        try:
            reader = trial(stop.answered(given))
            return StopError(*stop.doubts, *(_rejections(reader) if is_import else ()))
        except StopError as later:
            if any(each in stop.doubts for each in later.doubts):
                break
            stop = StopError(*stop.doubts, *later.doubts)
        except InvalidError as error:
            return StopError(*stop.doubts, Doubt(str(error), {}))
    return StopError(*stop.doubts, Doubt("the likeliest answers do not settle this file", {}))


def _rejections(reader: Reader) -> Iterator[Doubt]:
    rejected = (row for row in reader.outcomes() if isinstance(row, Rejected))
    if (row := next(rejected, None)) and (count := 1 + ilen(rejected)) > reader.options.max_rejected:
        text = f"{count:,} would then be rejected, such as {reader.source.unit} {row.line}: {row.detail}"
        yield doubt(f"{text}. Correct them, or do without them", {"max_rejected": count})
