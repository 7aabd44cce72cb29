"""Events as records of the log: their topic and key, packing them, and reading them back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from more_itertools import constrained_batches

from whyso import limits
from whyso.errors import InvalidError
from whyso.events import (
    Alias,
    Click,
    Context,
    CorrectVote,
    DeleteItem,
    DeletePlacement,
    DeleteReview,
    EndExperiment,
    EraseUser,
    Event,
    Experiment,
    Feedback,
    HideQuotes,
    Impression,
    Item,
    MarketEntry,
    Order,
    Placement,
    Refund,
    Review,
    ReviewRead,
    ShowQuotes,
    SiteFeedback,
    StoreProduct,
    UpdateItem,
)
from whyso.events.codec import decode, encode, split
from whyso.events.stamps import Stamp, Stamped, stamp_of
from whyso.store.dead_letters import DeadLetter
from whyso.stream import Partition, Record, Topic

RECORD_EVENTS = 500
RECORD_BYTES = 512 * 1024


def route(event: Event) -> tuple[Topic, str]:
    """The topic of an event and its key. Events with one key stay in order."""
    match event:
        case Click():  # first, as by far the commonest
            return "clicks", event.user_id
        case Item() | UpdateItem() | MarketEntry() | DeleteItem():
            return "items", event.id
        case StoreProduct():
            return "items", event.parent_id or event.id
        case SiteFeedback() | Placement() | DeletePlacement() | Experiment() | EndExperiment():
            return "items", "site"
        case Review() | DeleteReview() | HideQuotes() | ShowQuotes() | CorrectVote():
            return "reviews", event.review_id
        case ReviewRead():
            return "reviews", event.user_id
        case Impression() | Context() | Feedback() | Alias() | EraseUser() | Order():
            return "clicks", event.user_id
        case Refund():
            return "clicks", event.order_id
        case _:
            assert_never(event)


def pack(events: Iterable[Event]) -> Iterator[bytes]:
    """JSON arrays of the events, in order, so that many share what a log charges per record."""
    for parts in constrained_batches(map(encode, events), RECORD_BYTES, RECORD_EVENTS, strict=False):
        yield b"[%b]" % b",".join(parts)


Letters = list[tuple[DeadLetter, Stamp]]


def decoded(partition: Partition, records: Sequence[Record]) -> tuple[list[Stamped], Letters]:
    """The events in some records, and a dead letter for each that cannot be read."""
    events = []
    letters = []
    for record in records:
        parts = split(record.value) or [record.value]
        too_many = len(parts) > limits.REQUEST_EVENTS
        for index, json in enumerate([record.value] if too_many else parts):
            stamp = stamp_of(record.time, partition.number, record.offset, index, record.era)
            try:
                if too_many:
                    raise InvalidError(
                        f"the record has {len(parts):,} events; the limit is {limits.REQUEST_EVENTS:,}"
                    )
                event = decode(json)
                if (topic := route(event)[0]) != partition.topic:
                    raise InvalidError(f"this event belongs on the topic {topic}, not {partition.topic}")
                events.append(Stamped(event, stamp))
            except InvalidError as error:
                letters.append((DeadLetter(*partition, record.offset, record.time, str(error), json), stamp))
    return events, letters
