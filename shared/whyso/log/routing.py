"""Which topic and key an event has, and how events are packed into records."""

from collections.abc import Iterable, Iterator

from whyso.events import (
    DeleteItem,
    DeleteReview,
    Event,
    HideQuotes,
    Item,
    Review,
    ReviewRead,
    SiteFeedback,
    UpdateItem,
)
from whyso.events.codec import encode
from whyso.log import Topic

RECORD_EVENTS = 500
RECORD_BYTES = 512 * 1024


def route(event: Event) -> tuple[Topic, str]:
    """The topic of an event and its key. Events with one key stay in order."""
    match event:
        case Item() | UpdateItem() | DeleteItem():
            return "items", event.id
        case SiteFeedback():
            return "items", "site"
        case Review() | DeleteReview() | HideQuotes():
            return "reviews", event.review_id
        case ReviewRead():
            return "reviews", event.user_id
        case _:
            return "clicks", event.user_id


def pack(events: Iterable[Event]) -> Iterator[bytes]:
    """JSON arrays of the events, in order, so that many share what a log charges per record."""
    parts: list[bytes] = []
    size = 0
    for json in map(encode, events):
        if parts and (len(parts) == RECORD_EVENTS or size + len(json) > RECORD_BYTES):
            yield b"[%b]" % b",".join(parts)
            parts, size = [], 0
        parts.append(json)
        size += len(json)
    if parts:
        yield b"[%b]" % b",".join(parts)
