"""The store as the events that would make it again, in files that other tools can read too."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO

from more_itertools import chunked
from msgspec.structs import replace
from redis import Redis

from whyso import limits
from whyso.events import (
    Alias,
    Click,
    Event,
    Item,
    SiteFeedback,
    name_of,
)
from whyso.events.codec import encode
from whyso.events.stamps import as_datetime
from whyso.model.feedback import steering
from whyso.model.products import removal_of
from whyso.store.epochs import within_one_epoch
from whyso.store.items import ITEMS, SITE_FEEDBACK, SITE_ROW
from whyso.store.orders import ORDERS
from whyso.store.per_user import PER_USER, READ_TABLES, UserRows, keys_of, rows_of
from whyso.store.reports import read_placements
from whyso.store.reviews import REVIEWS
from whyso.store.table import Row, Table
from whyso_runtime.backups.drafts import open_draft, publish
from whyso_runtime.backups.exported_orders import OrderExport

_IMPORTED = {
    "item": "items.jsonl",
    "review": "reviews.jsonl",
    **dict.fromkeys(["click", "order", "refund"], "clicks.jsonl"),
}
_USERS_A_READ = 200


def export_events(redis: Redis, folder: Path) -> Counter[str]:
    """Writes the files, all or none, and returns how many events each holds."""
    counts: Counter[str] = Counter()
    files: dict[str, IO[bytes]] = {}
    part = 0
    size = 0
    with within_one_epoch(redis), ExitStack() as stack:
        for event in chain(_catalogue(redis), _reviews(redis), _people(redis)):
            line = encode(event) + b"\n"
            if (name := _IMPORTED.get(name_of(type(event)))) is None:
                # Each file of other events fits in one request.
                size += len(line)
                if not part or size > limits.REQUEST_BYTES or counts[_part(part)] == limits.REQUEST_EVENTS:
                    part = part + 1
                    size = len(line)
                name = _part(part)
            if name not in files:
                files[name] = stack.enter_context(open_draft(folder))
            files[name].write(line)
            counts[name] += 1
        with ExitStack() as unless_whole:
            for name, draft in files.items():
                unless_whole.callback((folder / name).unlink, missing_ok=True)
                publish(draft, folder / name)
            unless_whole.pop_all()
    return counts


def _part(number: int) -> str:
    return f"events-{number:04}.jsonl"


def _rows(redis: Redis, table: Table[Row]) -> Iterator[tuple[str, Row]]:
    seen: set[str] = set()
    for page in table.pages(redis):
        names = sorted(set(page) - seen)
        seen.update(names)
        yield from ((name, row) for name, row in zip(names, table.read(redis, names), strict=True) if row)


def _catalogue(redis: Redis) -> Iterator[Event]:
    for item_id, history in _rows(redis, ITEMS):
        if (attributes := history.attributes) is not None:
            yield Item(item_id, attributes)
            if not history.is_at_home:
                yield removal_of(item_id)
    stops, weights = steering(SITE_FEEDBACK.read(redis, [SITE_ROW])[0] or [])
    yield from (SiteFeedback(stop=stop) for stop in stops)
    yield from (SiteFeedback(weight=weight) for weight in weights)
    yield from read_placements(redis).by_name.values()


def _reviews(redis: Redis) -> Iterator[Event]:
    for review_id, stored in _rows(redis, REVIEWS):
        if stored.live:
            review = stored.live.review
            yield replace(review, timestamp=review.timestamp or as_datetime(stored.live.time))
        # Without its review, a correction would attach itself to whatever text came next.
        overruled = stored.overruled if stored.live else replace(stored.overruled, corrections={})
        yield from overruled.as_events(review_id)


def _people(redis: Redis) -> Iterator[Event]:
    orders = OrderExport(redis)
    for name, order in _rows(redis, ORDERS):
        yield from orders.events(name, order)
    logins: list[Event] = []
    for rows in _user_rows(redis):
        for event in chain.from_iterable(each.as_events(rows) for each in PER_USER):
            if isinstance(event, Alias):
                logins.append(event)
            else:
                yield orders.with_credit(event) if isinstance(event, Click) else event
    # Last, since ids that are joined share one limit on new stops.
    yield from logins


def _user_rows(redis: Redis) -> Iterator[UserRows]:
    """The rows of every id that has any."""
    seen: set[str] = set()
    for page in chain.from_iterable(table.pages(redis) for table in READ_TABLES):
        new = sorted(set(page) - seen)
        seen.update(new)
        for user_ids in chunked(new, _USERS_A_READ):
            values = redis.mget([key for user_id in user_ids for key in keys_of(user_id)])
            yield from map(rows_of, user_ids, chunked(values, len(READ_TABLES)))
