"""Reads a site's own exports as events, and sends them."""

import gzip
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from rich.console import Console
from rich.progress import Progress

from whyso.errors import InvalidError
from whyso.events import Click, Item, Review, codec
from whyso_cli.client import Client
from whyso_cli.importing.outcomes import Accepted, Kind, Rejected
from whyso_cli.importing.sending import Encoded, send, wait_until_applied

__all__ = ["Kind", "import_file", "read_clicks", "read_items", "read_reviews"]

_Event = TypeVar("_Event", Item, Review, Click)


def read_items(path: Path) -> Iterator[Item]:
    return _read(path, "items", Item)


def read_reviews(path: Path) -> Iterator[Review]:
    """A review that names no item has an empty `item_id`."""
    for review in _read(path, "reviews", Review, item_id="\0"):
        yield msgspec.structs.replace(review, item_id=review.item_id.strip("\0"))


def read_clicks(path: Path) -> Iterator[Click]:
    return _read(path, "clicks", Click)


def import_file(client: Client, kind: Kind, path: Path, max_rejected: int = 0) -> None:
    """Sends a file, waits until it is applied and prints the totals."""
    sent = rejected = 0

    def events(progress: Callable[[int], None]) -> Iterator[Encoded]:
        nonlocal sent
        for outcome in _outcomes(path, kind, progress):
            if isinstance(outcome, Rejected):
                reject(outcome)
            else:
                sent += 1
                yield outcome.line, codec.encode(outcome.event)

    def reject(row: Rejected) -> None:
        nonlocal rejected
        rejected += 1
        print(f"line {row.line}: {row.detail}")

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(f"Sending {kind}", total=path.stat().st_size)
        for row in send(client, events(lambda done: bar.update(task, completed=done))):
            sent -= 1
            reject(row)
        wait_until_applied(
            client, lambda done, total: bar.update(task, description="Applying", completed=done, total=total)
        )
    print(f"Imported {sent:,} {kind}; rejected {rejected:,}.")
    if rejected > max_rejected:
        raise InvalidError(f"{rejected:,} rows were rejected: correct them, or raise --max-rejected")


def _read(path: Path, kind: Kind, wanted: type[_Event], **defaults: str) -> Iterator[_Event]:
    for outcome in _outcomes(path, kind, lambda _: None, **defaults):
        if isinstance(outcome, Rejected):
            raise InvalidError(f"{path}, line {outcome.line}: {outcome.detail}")
        if isinstance(outcome.event, wanted):
            yield outcome.event


def _outcomes(
    path: Path, kind: Kind, progress: Callable[[int], None], **defaults: str
) -> Iterator[Accepted | Rejected]:
    try:
        with path.open("rb") as file:
            lines = gzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file
            for number, line in enumerate(lines, 1):
                if number % 500 == 0:
                    progress(file.tell())
                if not line.strip():
                    continue
                try:
                    cells = msgspec.json.decode(line, type=dict[str, object])
                    event = codec.read(
                        {**defaults, "review_id": cells.get("id"), **cells, "event": kind[:-1]}
                        if kind == "reviews"
                        else {**cells, "event": kind[:-1]}
                    )
                    assert isinstance(event, Item | Review | Click)
                    yield Accepted(number, event)
                except (msgspec.DecodeError, UnicodeError, InvalidError) as error:
                    yield Rejected(number, str(error))
    except (OSError, EOFError) as error:
        raise InvalidError(f"cannot read {path}: {error}") from None
