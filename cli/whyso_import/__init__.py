"""Reads a site's own exports as events, and sends them.

`files` makes rows of any format, `cells` reads single values, `rows` makes events of rows, and
`run` sends them. The `read_` functions here need no server: they keep ids and file order, leave out
what an import would skip, and raise InvalidError at the first faulty row.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from whyso.errors import InvalidError
from whyso.events import Click, Item, Order, Review
from whyso.model.domain import Domain
from whyso_import.files.source import Source
from whyso_import.options import Options
from whyso_import.outcomes import Accepted, Kind, Rejected
from whyso_import.rows import open_reader
from whyso_import.rows.clicks import ClickReader
from whyso_import.rows.events import EventReader
from whyso_import.rows.items import ItemReader
from whyso_import.rows.reader import Reader
from whyso_import.rows.reviews import LooseReviewReader

__all__ = ["Kind", "Options", "read_clicks", "read_items", "read_reviews"]

_Event = TypeVar("_Event", Item, Review, Click)
_KINDS: dict[type, Kind] = {Item: "items", Review: "reviews", Click: "clicks"}


def read_items(path: Path, domain: Domain | None = None, options: Options | None = None) -> Iterator[Item]:
    """A file's items. The domain tells which columns are relations, and so may hold lists."""
    return _read(path, ItemReader, Item, domain, options)


def read_reviews(
    path: Path, domain: Domain | None = None, options: Options | None = None
) -> Iterator[Review]:
    """A file's reviews. One that names no item has an empty `item_id`."""
    return _read(path, LooseReviewReader, Review, domain, options)


def read_clicks(path: Path, options: Options | None = None) -> Iterator[Click]:
    return _read(path, ClickReader, Click, None, options)


def _read(
    path: Path, reader: type[Reader], wanted: type[_Event], domain: Domain | None, options: Options | None
) -> Iterator[_Event]:
    def make(source: Source, options: Options) -> Reader:
        return (EventReader if source.holds_events else reader)(source, options, domain or Domain())

    try:
        with open_reader(path, _KINDS[wanted], options or Options(), make) as reading:
            for outcome in reading.outcomes():
                if isinstance(outcome, Rejected):
                    raise InvalidError(f"{reading.source.unit} {outcome.line}: {outcome.detail}")
                if isinstance(outcome, Accepted) and isinstance(outcome.event, wanted):
                    yield outcome.event
                elif isinstance(outcome, Accepted) and isinstance(outcome.event, Order):
                    yield from (each for each in _purchases(outcome.event) if isinstance(each, wanted))
    except InvalidError as error:
        error.args = (f"{path}: {error}",)
        raise


def _purchases(order: Order) -> Iterator[Click]:
    if order.cancelled:
        return
    for line in order.lines:
        yield Click(
            order.user_id,
            line.item_id,
            action="purchase",
            timestamp=order.timestamp,
            teaches=order.teaches and line.teaches,
            order_id=order.order_id,
            price=line.price,
            quantity=line.quantity,
        )
