"""What ops can do about dead letters and stopped partitions."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from redis import Redis

from whyso.errors import InvalidError
from whyso.events import Click, Context, Event, Review
from whyso.events.codec import decode
from whyso.events.stamps import as_datetime
from whyso.store import keys
from whyso.store.checkpoints import (
    FailingEvent,
    Gap,
    advance,
    block,
    read_blockage,
    read_blockages,
    read_checkpoints,
    unblock,
)
from whyso.store.dead_letters import DeadLetter, find_dead_letters, read_dead_letters
from whyso.store.transaction import ConflictError, Transaction
from whyso.stream import Log, Partition


class Letter(Struct):
    """An event from the log that did not take effect, and why."""

    id: str
    topic: str
    partition: int
    offset: int
    timestamp: datetime
    reason: str
    value: str


class Stopped(Struct):
    """A partition that waits for ops: at an `event` that its handler fails on, or at a `gap` in the log."""

    topic: str
    partition: int
    offset: int
    kind: Literal["event", "gap"]
    reason: str
    value: str | None = None


class Letters(Struct):
    dead_letters: list[Letter]
    total: int
    stopped: list[Stopped]


class Refusal(Struct):
    id: str
    detail: str


class Repairs:
    """Lists, replays and discards dead letters, and restarts stopped partitions."""

    def __init__(self, redis: Redis, log: Log) -> None:
        self._redis = redis
        self._log = log

    def letters(self, limit: int, before: str | None) -> Letters:
        page = [
            Letter(name, d.topic, d.partition, d.offset, as_datetime(d.time), d.reason, _text(d.value))
            for name, d in islice(read_dead_letters(self._redis, before), limit)
        ]
        return Letters(page, self._redis.xlen(keys.DEAD_LETTERS), self.stopped())

    def stopped(self) -> list[Stopped]:
        return [
            _as_stopped(found)
            for _, found in sorted(read_blockages(self._redis, self._log.identity()).items())
        ]

    def readable(self, ids: Sequence[str]) -> tuple[dict[str, Event], list[Refusal]]:
        """The events of those letters that can be read now, oldest first."""
        found = find_dead_letters(self._redis, ids)
        events = {}
        refusals = [Refusal(name, "there is no such letter") for name in ids if name not in found]
        for name, letter in found.items():
            try:
                events[name] = _event_of(letter)
            except InvalidError as error:
                refusals.append(Refusal(name, str(error)))
        return events, refusals

    def discard(self, ids: Sequence[str]) -> int:
        return int(self._redis.xdel(keys.DEAD_LETTERS, *ids))

    def set_aside(self, partition: Partition) -> Stopped:
        """Tells the worker to make a dead letter of the event that it fails on, and to go on."""
        transaction = Transaction(self._redis, idle_days=0)
        log = self._log.identity()
        found = read_blockage(transaction, log, partition)
        if not isinstance(found, FailingEvent):
            raise InvalidError(
                f"no event has stopped {partition}: `whyso dead-letters` lists those that have"
            )
        set_aside = found.set_aside | {found.stamp: f"set aside after {found.reason}"}
        block(transaction, log, partition, replace(found, set_aside=set_aside))
        return _as_stopped(found) if _commits(transaction) else self.set_aside(partition)

    def accept_gap(self, partition: Partition, offset: int | None) -> int:
        """Lets a partition go on without what the log has lost, and returns the offset that it reads next."""
        transaction = Transaction(self._redis, idle_days=0)
        log = self._log.identity()
        found = read_blockage(transaction, log, partition)
        if not isinstance(found, Gap):
            raise InvalidError(f"no gap has stopped {partition}: `whyso dead-letters` lists those that have")
        start, end = self._log.bounds(partition)
        resume = max(start, found.resume) if offset is None else offset
        if not start <= resume <= end:
            raise InvalidError(f"offset is {resume:,}, but {partition} runs from {start:,} to {end:,}")
        advance(transaction, log, partition, read_checkpoints(self._redis, log).get(partition, 0), resume)
        unblock(transaction, log, partition)
        return resume if _commits(transaction) else self.accept_gap(partition, offset)


def _commits(transaction: Transaction) -> bool:
    try:
        transaction.commit(draining=True)
    except ConflictError:
        return False
    return True


def _event_of(letter: DeadLetter) -> Event:
    """Decodes a letter, with the time at which it first came, so that a second replay is a duplicate."""
    event = decode(letter.value)
    if isinstance(event, Click | Context | Review) and event.timestamp is None:
        return replace(event, timestamp=as_datetime(letter.time))
    return event


def _as_stopped(found: FailingEvent | Gap) -> Stopped:
    place = found.topic, found.partition, found.offset
    if isinstance(found, Gap):
        return Stopped(*place, "gap", found.reason)
    return Stopped(*place, "event", found.reason, _text(found.value))


def _text(value: bytes) -> str:
    return value.decode(errors="backslashreplace")
