"""Faust's Kafka driver, changed to read from the checkpoints in Redis and to deliver whole fetches.

Stock Faust resumes from Kafka's commits, drops records in a rebalance, and charges about 100 µs for
each. Here one message is all that a fetch brought for a topic, with the offsets that it spans.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    KafkaConnectionError,
    KafkaError,
    NoOffsetForPartitionError,
    OffsetOutOfRangeError,
    TopicAuthorizationFailedError,
)
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage
from mode import Service

from whyso.errors import UnavailableError
from whyso.settings import Kafka
from whyso.store.outages import OUTAGES
from whyso.stream import Offsets, Partition, Record, RecordRange, Topic
from whyso.stream.feeder import BATCH_BYTES, Feeder
from whyso.stream.kafka import KafkaLog
from whyso.stream.kafka_clients import connection_options, refusal
from whyso.stream.kafka_topics import topic_names
from whyso.stream.recreation import rewind_if_recreated

FAUST_LOGGER = logging.getLogger("faust")
"""Faust's services would otherwise log their every start and stop as Whyso's."""
_COMMIT_SECONDS = 5
_ROUND_SECONDS = 0.5
_WATCH_SECONDS = 2.0
Result = TypeVar("Result")


class FeederThread:
    """Runs all that touches Redis or a handler in one thread, in order. Outages are reported, not raised."""

    def __init__(self, feeder: Feeder, log: KafkaLog) -> None:
        self._feeder = feeder
        self._log = log
        self.thread = ThreadPoolExecutor(1, "feeder")
        self._ends: Offsets = {}
        self._outage: Exception | None = None
        self._redis_is_down = False
        self.is_refused = False
        """Whether the consumer group has just turned this worker away."""

    async def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self.thread, work, *arguments)

    async def begin(self, assigned: list[Partition]) -> Offsets:
        """Waits for the last round to be applied, and says where to read."""
        try:
            positions = await self.run(self._feeder.positions, assigned)
        except OUTAGES as outage:
            self._redis_is_down = True
            await self.failed(outage)
            return {}
        self._redis_is_down = False
        return positions

    def found_nothing(self, positions: Offsets) -> None:
        # Finding nothing where the log has more is no sign of life.
        is_behind = any(position < self._ends.get(p, 0) for p, position in positions.items())
        if not (is_behind or self._outage or self._redis_is_down or self.is_refused):
            self._feeder.beat("idle")

    async def continues(self, partition: Partition, checkpoint: int, newest: Record | None = None) -> bool:
        """Whether the partition is known to be the one that the checkpoint counts in."""
        if self._log.has_topic_ids:
            return True
        try:
            place = partition, checkpoint, newest
            return not await self.run(rewind_if_recreated, self._feeder.consumer, self._log, *place)
        except OUTAGES as outage:
            await self.failed(outage)
            return False

    async def out_of_range(self, partition: Partition, checkpoint: int) -> None:
        if not await self.continues(partition, checkpoint):
            return
        try:
            await self.run(self._feeder.check_bounds, partition, checkpoint)
        except OUTAGES as outage:
            await self.failed(outage)

    async def failed(self, error: Exception) -> None:
        if isinstance(error, GroupAuthorizationFailedError | TopicAuthorizationFailedError):
            error = UnavailableError(refusal(error, "Read", "that topic or consumer group"))
        await self.run(self._feeder.report_outage, error)
        await asyncio.sleep(_ROUND_SECONDS)

    async def watch(self) -> None:
        """Polls the partitions' ends, since the consumer cannot tell an outage from an empty topic."""
        while True:
            try:
                self._ends = await asyncio.to_thread(self._log.readable_ends)
                self._outage = None
            except UnavailableError as outage:
                self._outage = outage
                await self.run(self._feeder.report_outage, outage)
            await asyncio.sleep(_WATCH_SECONDS)


class Delivery(NamedTuple):
    """One Faust message: a topic's fetched records, and an event to set once they are applied."""

    spans: list[RecordRange]
    done: asyncio.Event


class _Thread(driver.AIOKafkaConsumerThread):
    logger = FAUST_LOGGER
    transport: "Transport"

    async def on_start(self) -> None:
        while not self.should_stop:
            try:
                await super().on_start()
                break
            except KafkaConnectionError:
                await self._ensure_consumer().stop()
                await asyncio.sleep(1)

    def _create_worker_consumer(self, _: object) -> AIOKafkaConsumer:
        settings = self.transport.settings
        self._commit_at = 0.0
        return AIOKafkaConsumer(
            **connection_options(settings),
            group_id=self.app.conf.id,
            partition_assignment_strategy=[RoundRobinPartitionAssignor],
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            max_partition_fetch_bytes=BATCH_BYTES,
            # A partition that was busy or has been moved waits for the fetch in flight to end.
            fetch_max_wait_ms=100,
            session_timeout_ms=settings.kafka_session_seconds * 1000,
            heartbeat_interval_ms=settings.kafka_session_seconds * 100,
            request_timeout_ms=settings.kafka_session_seconds * 1000 + 5_000,
            metadata_max_age_ms=5_000,
        )

    async def read(self, positions: Mapping[TopicPartition, int]) -> dict[TopicPartition, tuple[int, Any]]:
        """For each partition that has moved, its new position and the records that led there."""
        consumer = self._ensure_consumer()
        # Positions live in the assignment. A rebalance replaces it, and then they say nothing.
        assignment = consumer._subscription.subscription.assignment
        states = {place: assignment.state_value(place) for place in positions if place in assignment.tps}
        if not states:
            await asyncio.sleep(_ROUND_SECONDS / 5)
            return {}
        for place, state in states.items():
            if not state.has_valid_position or state.position != positions[place]:
                consumer.seek(place, positions[place])
        if time.monotonic() > self._commit_at:
            self._commit_at = time.monotonic() + _COMMIT_SECONDS
            self._committing = asyncio.create_task(self._commit_offsets({p: positions[p] for p in states}))
        try:
            fetched = await consumer.getmany(*states, timeout_ms=_ROUND_SECONDS * 1000)
        except NoOffsetForPartitionError:
            return {}
        return {
            place: (state.position, fetched.get(place, ()))
            for place, state in states.items()
            if assignment.active and state.position > positions[place]
        }

    async def group_error(self) -> KafkaError | None:
        """Takes the error that keeps the consumer out of its group. Only then does aiokafka try again."""
        try:
            if coordinator := self._consumer and self._consumer._coordinator:
                coordinator.check_errors()
        except KafkaError as error:
            return error
        return None

    async def _commit_offsets(self, positions: Mapping[TopicPartition, int]) -> None:
        """Commits offsets for Kafka's own lag tools. Whyso never reads them back."""
        with suppress(KafkaError):
            await self._ensure_consumer().commit(positions)


class _Consumer(driver.Consumer):
    logger = FAUST_LOGGER
    transport: "Transport"
    _thread: _Thread

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    @Service.task
    async def _watch_group(self) -> None:
        """Reports the group's refusals. They surface in a fetch, and without partitions there is none."""
        while not self.should_stop:
            await self.sleep(_ROUND_SECONDS)
            error = await self._thread.call_thread(self._thread.group_error)
            self.transport.feeding.is_refused = error is not None
            if error:
                await self.transport.feeding.failed(error)

    async def perform_seek(self) -> None:
        """Does nothing: each round seeks to the checkpoints, not to Kafka's commits."""

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, ConsumerMessage]]:
        if not self.flow_active and await self.wait_for_stopped(self.can_resume_flow):  # type: ignore[arg-type]
            return
        feeding = self.transport.feeding
        generation = self.app.consumer_generation_id
        names = topic_names(self.transport.settings)
        topics = {name: topic for topic, name in names.items()}
        positions = await feeding.begin([Partition(topics[name], n) for name, n in self.assignment()])
        places = {TopicPartition(names[p.topic], p.number): p for p in positions}
        try:
            read = await self._thread.call_thread(
                self._thread.read, {place: positions[partition] for place, partition in places.items()}
            )
        except OffsetOutOfRangeError as error:
            for place in error.args[0].keys() & places.keys():
                await feeding.out_of_range(places[place], positions[places[place]])
            return
        except KafkaError as error:
            await feeding.failed(error)
            return
        if not read:
            feeding.found_nothing(positions)
        by_topic: dict[Topic, list[RecordRange]] = {}
        for place, (until, fetched) in read.items():
            # A topic that someone else created may hold a few records with no time.
            records = [Record(r.offset, max(0, r.timestamp), r.value or b"") for r in fetched]
            span = RecordRange(places[place], positions[places[place]], until, records)
            if await feeding.continues(span.partition, span.since, records[-1] if records else None):
                by_topic.setdefault(span.partition.topic, []).append(span)
        for topic, spans in by_topic.items():
            if not self.flow_active or generation != self.app.consumer_generation_id:
                return
            delivery = Delivery(spans, asyncio.Event())
            tp = TP(names[topic], spans[0].partition.number)
            # Offset 0 always, or Faust would drop as old whatever is read again after a restore.
            yield tp, ConsumerMessage(*tp, 0, 0, 1, None, None, delivery, None, generation_id=generation)  # type: ignore[arg-type]
            await self.wait_first(delivery.done, self.suspend_flow)  # type: ignore[arg-type]


class Transport(driver.Transport):
    Consumer = _Consumer
    settings: Kafka
    feeding: FeederThread
