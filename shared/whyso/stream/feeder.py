"""Feeds a consumer from either log, round by round.

A round starts from the checkpoints in Redis, unless the round before has just moved them itself. That one
rule covers a new assignment, a zombie, a failed transaction and a Redis that has come back behind the log.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from threading import Event
from typing import NamedTuple

from cachetools import TTLCache
from redis import RedisError

from whyso.store.checkpoints import (
    FailingEvent,
    Gap,
    advance,
    block,
    reached,
    read_blockages,
    read_checkpoints,
)
from whyso.store.connection import open_store
from whyso.store.epochs import read_epoch
from whyso.store.outages import LONGEST_BACKOFF, OUTAGES, backoff
from whyso.store.transaction import ConflictError
from whyso.stream import Log, Offsets, Partition, RecordRange
from whyso.stream.consumer import CheckpointMovedError, Consumer
from whyso.stream.heartbeat import Health, Heartbeat, Status
from whyso.stream.progress import on_progress

logger = logging.getLogger(__name__)

BATCH_BYTES = 256 * 1024
"""A batch is closed once it has this much, so that one transaction never holds Redis for long."""
_TRUST_SECONDS = 0.5
"""While transactions succeed, the checkpoints and blockages are read again only this often."""


def batches(span: RecordRange) -> Iterator[RecordRange]:
    partition, since, until, records = span
    first = 0
    size = 0
    for end, record in enumerate(records[:-1], 1):
        size += len(record.value)
        if size >= BATCH_BYTES:
            yield RecordRange(partition, since, record.offset + 1, records[first:end])
            since = record.offset + 1
            first = end
            size = 0
    yield RecordRange(partition, since, until, records[first:])


class _Failure(NamedTuple):
    health: Health
    in_a_row: int
    retry_at: float


class Feeder:
    """Hands records to a consumer. A partition that fails is retried later, while the others go on."""

    def __init__(self, consumer: Consumer, log: Log, heartbeat: Heartbeat, stopping: Event) -> None:
        self.consumer = consumer
        self.stopping = stopping
        self._log = log
        self._heartbeat = heartbeat
        self._failures: dict[Partition, _Failure] = {}
        self._blockages: list[FailingEvent | Gap] = []
        self._stored: tuple[Offsets, dict[Partition, FailingEvent | Gap]] = {}, {}
        """The checkpoints and the blockages."""
        self._trusted_until = 0.0
        self._has_moved = False
        self._logged: TTLCache[str, bool] = TTLCache(20, 60)
        self._items_first: Offsets = {}
        """Where the topic `items` ended when the epoch began. Other topics wait for it to get there."""

    def positions(self, partitions: Iterable[Partition]) -> Offsets:
        """Where to read those of the partitions that can be read now. May raise during an outage."""
        if not self._has_moved or time.monotonic() > self._trusted_until:
            self._read_stored()
        (checkpoints, blockages) = self._stored
        self._has_moved = False
        if self._items_first:
            if reached(checkpoints, {p: end for p, end in self._items_first.items() if p not in blockages}):
                self._items_first = {}
            else:
                partitions = [p for p in partitions if p.topic == "items" or p in blockages]
        positions = {partition: checkpoints.get(partition, 0) for partition in partitions}
        self._blockages = [blockage for partition, blockage in blockages.items() if partition in positions]
        now = time.monotonic()
        # A failure is forgotten once its partition has moved on or away without this worker.
        self._failures = {p: f for p, f in self._failures.items() if now < f.retry_at + LONGEST_BACKOFF}
        return {
            partition: checkpoint
            for partition, checkpoint in positions.items()
            if not isinstance(blockages.get(partition), Gap)
            and (partition not in self._failures or now >= self._failures[partition].retry_at)
        }

    def _read_stored(self) -> None:
        redis = self.consumer.redis
        log = self._log.identity()
        if (epoch := read_epoch(redis)) is None or (epoch, log) != (self.consumer.epoch, self.consumer.log):
            self._begin_epoch(log)
        self._stored = read_checkpoints(redis, log), read_blockages(redis, log)
        self._trusted_until = 0 if self._stored[1] else time.monotonic() + _TRUST_SECONDS

    def _begin_epoch(self, log: str) -> None:
        """Redis may be behind, or empty. An impression that overtook its experiment would not count in it."""
        open_store(self.consumer.redis)
        epoch = read_epoch(self.consumer.redis)
        ends = self._log.ends() if "items" in self.consumer.worker.handlers else {}
        self._items_first = {partition: end for partition, end in ends.items() if partition.topic == "items"}
        self.consumer.epoch = epoch
        self.consumer.log = log

    def feed(self, span: RecordRange) -> int:
        """Applies as many of the records as it can, and returns how far that is. Never raises."""
        partition = span.partition
        applied = span.since
        try:
            for batch in batches(span):
                if self.stopping.is_set():
                    break
                with on_progress(lambda: self.beat("working")):
                    applied = self.consumer.apply(partition, batch.since, batch.records, batch.until)
                self._note_applied(batch)
        except Exception as error:
            self._trusted_until = 0
            if not isinstance(error, CheckpointMovedError):
                self._back_off(partition, error)
        return applied

    def feed_all(self, spans: Sequence[RecordRange]) -> None:
        """Feeds partitions of one topic. If they have few records, they share a transaction and its flush."""
        records = (record for span in spans for record in span.records)
        is_small = len(spans) > 1 and sum(len(record.value) for record in records) <= BATCH_BYTES
        if not (is_small and not self.stopping.is_set() and self._fed_together(spans)):
            for span in spans:
                self.feed(span)

    def _fed_together(self, spans: Sequence[RecordRange]) -> bool:
        try:
            with on_progress(lambda: self.beat("working")):
                self.consumer.apply_together(spans)
        except Exception:
            return False  # `feed` finds whose fault it was, and lets the other partitions go on
        for span in spans:
            self._note_applied(span)
        return True

    def _note_applied(self, batch: RecordRange) -> None:
        self._stored[0][batch.partition] = batch.until
        self._has_moved = True
        self._failures.pop(batch.partition, None)
        self.beat("working")

    def check_bounds(self, partition: Partition, checkpoint: int) -> None:
        """Stops a partition that the log does not hold from its checkpoint on, until ops accept that."""
        self._trusted_until = 0
        start, end = self._log.bounds(partition)
        if start <= checkpoint <= end or self._log.identity() != self.consumer.log:
            return
        if checkpoint < start:
            reason = f"offsets {checkpoint:,} to {start - 1:,} left the log before they were applied"
        else:
            reason = f"Redis has applied up to offset {checkpoint:,}, but the log ends at {end:,}"
        transaction = self.consumer.transaction()
        # Left past the end, the checkpoint would pass off new records as applied.
        advance(transaction, self.consumer.log, partition, checkpoint, min(checkpoint, end))
        gap = Gap(*partition, checkpoint, reason, start if checkpoint < start else end)
        block(transaction, self.consumer.log, partition, gap)
        with suppress(ConflictError):
            transaction.commit(draining=True)
            logger.error("%s has stopped: %s. See `whyso dead-letters`", partition, reason)

    def beat(self, status: Status) -> None:
        """Updates the heartbeat. A partition that is blocked or failing overrides `status`."""
        if self._blockages:
            topic = self._blockages[0].topic
            number = self._blockages[0].partition
            self._heartbeat.beat("blocked", f"{topic}/{number} has stopped: see `whyso dead-letters`")
        elif failure := next(iter(self._failures.values()), None):
            self._heartbeat.beat(*failure.health)
        else:
            self._heartbeat.beat(status)

    def report_outage(self, outage: Exception) -> None:
        """Logs an outage when it begins, and each of its causes once a minute."""
        if self._heartbeat.health().status != "waiting" or str(outage) not in self._logged:
            self._logged[str(outage)] = True
            logger.warning("Waiting: %s", outage)
        self._heartbeat.beat("waiting", _unavailable(outage))

    def _back_off(self, partition: Partition, error: Exception) -> None:
        in_a_row = self._failures[partition].in_a_row + 1 if partition in self._failures else 1
        is_outage = isinstance(error, OUTAGES)
        seconds = backoff(in_a_row)
        logger.error("Retrying %s in %.1f s after: %s", partition, seconds, error, exc_info=not is_outage)
        health = (
            Health("waiting", _unavailable(error)) if is_outage else Health("blocked", f"{partition} fails")
        )
        self._failures[partition] = _Failure(health, in_a_row, time.monotonic() + seconds)
        self.beat("working")


def _unavailable(outage: Exception) -> str:
    """Describes an outage without naming a host, since health is asked for without a key."""
    return "Redis is unreachable or full" if isinstance(outage, RedisError) else "the log is unreachable"
