"""Turns a file in any format into rows of named cells. What the cells mean is decided elsewhere."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO

from whyso.errors import InvalidError
from whyso_import.files.feeds import ProductFeed
from whyso_import.files.nested import with_nested_columns
from whyso_import.files.records import JsonDocument, JsonLines, holds_lines, without_preamble
from whyso_import.files.shopify import ShopifyProducts, is_shopify_json
from whyso_import.files.source import Content, Source
from whyso_import.files.tables import Delimited
from whyso_import.headers import HeaderDetector
from whyso_import.options import Options
from whyso_import.outcomes import Kind

STANDARD_INPUT = Path("-")


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file or a pipe so that it can be read more than once."""
    with ExitStack() as stack:
        try:
            file: IO[bytes] = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            )
            if not file.seekable():
                pipe = file
                file = stack.enter_context(TemporaryFile())
                copyfileobj(pipe, file)
        except OSError as error:
            raise InvalidError(f"cannot read the file: {error.strerror}") from None
        yield file


@contextmanager
def open_source(path: Path, kind: Kind, options: Options) -> Iterator[Source]:
    with open_file(path) as file:
        yield source_of(file, kind, options)


def source_of(file: IO[bytes], kind: Kind, options: Options) -> Source:
    """A file as rows. Its content tells the format, since pipes and downloads may have no suffix."""
    source = _in_its_format(Content(file, options.encoding, kind), options)
    return source if source.holds_events else with_nested_columns(source, options)


def _in_its_format(content: Content, options: Options) -> Source:
    detector = HeaderDetector(content.kind, (name for pair in options.map for name in pair))
    if content.head.startswith(b"PK\x03\x04"):
        from whyso_import.files.workbook import Workbook  # openpyxl is slow to import

        return Workbook(content, detector, options.sheet)
    if content.head.startswith(b"PAR1"):
        from whyso_import.files.parquet import Parquet

        return Parquet(content, options)
    if content.head.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InvalidError("this is not CSV, xlsx or JSON, or it has a password: save it as one of those")
    start = content.head.decode(content.encoding, "replace").lstrip()
    if re.match(r"<(\?xml|!|[\w:]+[^<>]*>\s*<)", start):
        return ProductFeed(content)
    json = without_preamble(start)
    if (has_lines := holds_lines(json)) or json.startswith(("{", "[")):
        records = (JsonLines if has_lines else JsonDocument)(content, options)
        return ShopifyProducts(records) if is_shopify_json(records) else records
    return Delimited(content, detector, options.separator)
