"""Applies records from either log in atomic transactions, so that each event takes effect once."""

import time
import traceback
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from redis import Redis

from whyso.events.codec import encode
from whyso.events.stamps import Stamp, Stamped, append_time, place_of
from whyso.observability import metrics
from whyso.store import keys
from whyso.store.checkpoints import FailingEvent, advance, block, read_blockage, read_checkpoints, unblock
from whyso.store.dead_letters import DeadLetter, add_dead_letter
from whyso.store.epochs import read_epoch
from whyso.store.outages import OUTAGES
from whyso.store.transaction import ConflictError, Transaction
from whyso.stream import Partition, Record, RecordRange, Topic
from whyso.stream.clock import Clock
from whyso.stream.records import Letters, decoded
from whyso.stream.redis_streams import IN_REDIS

Handler = Callable[[Sequence[Stamped], Transaction], list[Stamped]]
"""Adds the effects of a batch to a transaction, and returns the events that changed something.

It is called again after a conflict. Raising stops the partition until a retry succeeds.
"""
Reasons = Mapping[Stamp, str]


class BackgroundTask(Protocol):
    """Background work of a service. It runs in a thread of its own, beside the handlers."""

    def work(self) -> float:
        """Does a slice of the work, and returns the seconds to wait before the next."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Worker:
    """A service that consumes the log. Its handlers are never called at the same time."""

    name: str
    handlers: Mapping[Topic, Handler]
    task: BackgroundTask


class CheckpointMovedError(Exception):
    """The checkpoint or the epoch has changed. Nothing was written; read on from `checkpoint`."""

    def __init__(self, checkpoint: int) -> None:
        super().__init__(f"the checkpoint is at {checkpoint}")
        self.checkpoint = checkpoint


_RETRYABLE = (*OUTAGES, CheckpointMovedError)
_events_metric = cache(metrics.EVENTS.labels)


class Consumer:
    """Runs a worker's handlers on records, and commits their effects together with the checkpoint."""

    def __init__(self, worker: Worker, redis: Redis, log: str, idle_days: int) -> None:
        self.worker = worker
        self.redis = redis
        self.log = log
        self._idle_days = idle_days
        self._clock = Clock()
        self.epoch: int | None = None
        """If set, the only epoch in which records are applied: the one in which they were chosen."""

    def checkpoint(self, partition: Partition) -> int:
        return read_checkpoints(self.redis, self.log).get(partition, 0)

    def transaction(self) -> Transaction:
        return Transaction(self.redis, self._idle_days, self.epoch)

    def apply(self, partition: Partition, since: int, records: Sequence[Record], until: int = 0) -> int:
        """Applies the records that were read from offset `since` on, and returns the new checkpoint.

        Safe to repeat after any error. Raises CheckpointMovedError if the checkpoint is not `since`.
        If the handler fails on an event, the records before it are applied and the event is reported.
        """
        until = until or records[-1].offset + 1
        try:
            self._commit(RecordRange(partition, since, until, records), {})
        except _RETRYABLE:
            raise
        except Exception:
            if not records:
                raise
        else:
            _time_visibility(partition, records)
            return until
        if half := len(records) // 2:
            return self.apply(partition, self.apply(partition, since, records[:half]), records[half:], until)
        self._apply_failing(partition, since, until, records[0])
        return until

    def apply_together(self, spans: Sequence[RecordRange]) -> None:
        """Tries once to apply records of several partitions of one topic in a single transaction."""
        self._try_commit(spans, {})
        for span in spans:
            _time_visibility(span.partition, span.records)

    def _commit(self, span: RecordRange, set_aside: Reasons) -> None:
        while True:
            try:
                return self._try_commit([span], set_aside)
            except ConflictError:
                checkpoint = self.checkpoint(span.partition)
                if checkpoint != span.since or self.epoch not in (None, read_epoch(self.redis)):
                    raise CheckpointMovedError(checkpoint) from None

    def _try_commit(self, spans: Sequence[RecordRange], set_aside: Reasons) -> None:
        transaction = self.transaction()
        topic = spans[0].partition.topic
        events: list[Stamped] = []
        letters: Letters = []
        for partition, since, until, records in spans:
            advance(transaction, self.log, partition, since, until)
            unblock(transaction, self.log, partition)
            readable, unreadable = self._decoded(transaction, partition, records, set_aside)
            events += readable
            letters += unreadable
        applied = self.worker.handlers[topic](events, transaction)
        letters += [_letter(topic, *refusal) for refusal in transaction.refused]
        # After the events, so that an erasure among them keeps its user's letters out.
        for letter, stamp in letters:
            add_dead_letter(transaction, letter, stamp)
        unchanged = len(events) - len(applied) - len(transaction.refused)
        for outcome, count in (("applied", len(applied)), ("duplicate", unchanged), ("dead", len(letters))):
            transaction.add(keys.OUTCOMES, outcome, count)
            transaction.increment_metric(_events_metric(topic, outcome), count)
        try:
            transaction.commit(draining=self.log.startswith(IN_REDIS))
        except ConflictError:
            self._clock.forget()
            raise

    def _decoded(
        self, transaction: Transaction, partition: Partition, records: Sequence[Record], set_aside: Reasons
    ) -> tuple[list[Stamped], Letters]:
        events, letters = decoded(partition, self._clock.timed(transaction, self.log, partition, records))
        if set_aside:
            letters += [
                _letter(partition.topic, e, set_aside[e.stamp]) for e in events if e.stamp in set_aside
            ]
            events = [stamped for stamped in events if stamped.stamp not in set_aside]
        return events, letters

    def _apply_failing(self, partition: Partition, since: int, until: int, record: Record) -> None:
        """Applies a record without the events that ops have set aside, or reports the next that fails."""
        report = self.transaction()
        blocked = read_blockage(report, self.log, partition)
        set_aside = blocked.set_aside if isinstance(blocked, FailingEvent) else {}
        try:
            self._commit(RecordRange(partition, since, until, [record]), set_aside)
        except _RETRYABLE:
            raise
        except Exception as error:
            self._clock.forget()
            events, _ = self._decoded(self.transaction(), partition, [record], set_aside)
            fails = partial(self._fails, partition.topic)
            first = bisect_left(range(len(events) + 1), True, key=lambda count: fails(events[:count]))
            # A handler that fails on no events at all, or no longer fails, is no event's fault.
            if 0 < first <= len(events):
                event, stamp = events[first - 1]
                blockage = FailingEvent(*partition, since, _cause(error), stamp, encode(event), set_aside)
                advance(report, self.log, partition, since, since)
                block(report, self.log, partition, blockage)
                with suppress(ConflictError):
                    report.commit(draining=True)
            raise

    def _fails(self, topic: Topic, events: Sequence[Stamped]) -> bool:
        dry_run = self.transaction()
        try:
            self.worker.handlers[topic](events, dry_run)
            dry_run.script_arguments()
        except _RETRYABLE:
            raise
        except Exception:
            return True
        return False


def _letter(topic: Topic, stamped: Stamped, reason: str) -> tuple[DeadLetter, Stamp]:
    event, stamp = stamped
    return DeadLetter(topic, *place_of(stamp), append_time(stamp), reason, encode(event)), stamp


def _cause(error: Exception) -> str:
    """Says where a handler failed, without the message, which may quote another user's event."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"the handler raised {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"


def _time_visibility(partition: Partition, records: Sequence[Record]) -> None:
    now = time.time()
    seconds = metrics.VISIBLE_SECONDS.labels(partition.topic)
    for appended in {record.time for record in records}:
        seconds.observe(max(0, now - appended / 1000))
