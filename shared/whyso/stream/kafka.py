"""The event log on Kafka."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from kafka import TopicPartition
from kafka.admin import OffsetSpec
from kafka.partitioner import murmur2

from whyso.errors import UnavailableError
from whyso.events import Event
from whyso.settings import Kafka
from whyso.stream import TOPICS, Offsets, Partition, Topic, kafka_clients
from whyso.stream.kafka_clients import TIMEOUT_MS, connection_options
from whyso.stream.kafka_topics import Layout, configure, describe, missing_rights, topic_names
from whyso.stream.records import pack, route

logger = logging.getLogger(__name__)


@lru_cache(maxsize=10_000)
def partition_of(key: str, partitions: int) -> int:
    """A key's partition, as Java's producer chooses it, so that other producers agree."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF) % partitions


class _Head(NamedTuple):
    """The time of the record that a partition waits at. An import asks ten times a second."""

    log: str
    position: int
    time: int


class KafkaLog:
    """A `Log` on Kafka. It connects on first use, and creates the topics that are missing."""

    def __init__(self, settings: Kafka) -> None:
        self._settings = settings
        self._names = topic_names(settings)
        options = connection_options(settings)
        self._admin = kafka_clients.admin(options)
        self._producer = kafka_clients.producer(options)
        self._reader = kafka_clients.reader(options)
        self._identity = ""
        self.has_topic_ids = True
        """Whether `identity` changes when a topic is recreated."""
        self._known: tuple[object, dict[Topic, Layout]] | None = None
        self._heads: dict[Partition, _Head] = {}

    def identity(self) -> str:
        """Names the cluster and each topic, since one can be recreated alone. As of the last `ends`."""
        if not self._identity:
            self.layout()
        return self._identity

    def layout(self) -> dict[Topic, Layout]:
        """Describes the topics, and configures them whenever they have changed."""
        with self._admin() as admin:
            layout = describe(admin, self._settings)
            if (admin, layout) != self._known:
                for risk in configure(admin, self._settings):
                    logger.warning("Going on, but %s", risk)
                self.has_topic_ids = all(found.id for found in layout.values())
                cluster = admin.describe_cluster()["cluster_id"]
                self._identity = " ".join(f"kafka-{cluster}-{layout[topic].id}" for topic in TOPICS)
                self._known = admin, layout
        return layout

    def append(self, events: Sequence[Event]) -> Offsets:
        self.identity()
        by_partition: defaultdict[Partition, list[Event]] = defaultdict(list)
        with self._producer() as producer:
            counts = {topic: len(producer.partitions_for(name)) for topic, name in self._names.items()}
        for event in events:
            topic, key = route(event)
            by_partition[Partition(topic, partition_of(key, counts[topic]))].append(event)
        return self.append_records(
            [(partition, value) for partition, group in by_partition.items() for value in pack(group)]
        )

    def append_records(self, records: Sequence[tuple[Partition, bytes]]) -> Offsets:
        with self._producer() as producer:
            sent = [
                (partition, producer.send(self._names[partition.topic], value, partition=partition.number))
                for partition, value in records
            ]
            # The producer gives up first. This time-out only guards against a fault of its own.
            return {partition: future.get(TIMEOUT_MS / 100).offset + 1 for partition, future in sent}

    def ends(self) -> Offsets:
        return self._offsets(self._partitions(), OffsetSpec.LATEST)

    def readable_ends(self) -> Offsets:
        """The offsets that a consumer can reach: short of `ends` while a producer's transaction is open."""
        return self._offsets(self._partitions(), OffsetSpec.LATEST, "read_committed")

    def bounds(self, partition: Partition) -> tuple[int, int]:
        self.layout()
        start = self._offsets([partition], OffsetSpec.EARLIEST)
        end = self._offsets([partition], OffsetSpec.LATEST)
        return start[partition], end[partition]

    def oldest_waiting(self, checkpoints: Offsets) -> int | None:
        waiting = {p: checkpoints.get(p, 0) for p, end in self.ends().items() if checkpoints.get(p, 0) < end}
        log = self._identity
        times = {p: head.time for p, head in self._heads.items() if head[:2] == (log, waiting.get(p))}
        if unknown := {p: position for p, position in waiting.items() if p not in times}:
            times |= self._first_times(unknown)
            self._heads = self._heads | {p: _Head(log, waiting[p], at) for p, at in times.items()}
        return min(times.values(), default=None)

    def pressure(self) -> str:
        """Reports nothing: a broker without room refuses the append itself."""
        return ""

    def risks(self) -> list[str]:
        with self._admin() as admin:
            return [*missing_rights(admin, self._settings), *configure(admin, self._settings)]

    def is_recreated(self, partition: Partition, offset: int, time: int) -> bool:
        """Whether a partition that once had a record with this offset and time has begun again since."""
        place = self._place(partition)
        with self._admin() as admin:
            if admin.list_partition_offsets({place: time})[place].timestamp == time:
                return False
        start, end = self.bounds(partition)
        if start > offset:
            return False
        # The record is looked at itself, since a search by time misses it where the clock went back.
        if offset < end and self._first_times({partition: offset}).get(partition) == time:
            return False
        # One that has lost only its last records still begins with older ones. That is a gap.
        return start == end or self._first_times({partition: start}).get(partition, 0) > time

    def close(self) -> None:
        for client in (self._producer, self._reader, self._admin):
            client.close()

    def _partitions(self) -> list[Partition]:
        return [
            Partition(topic, n) for topic, found in self.layout().items() for n in range(found.partitions)
        ]

    def _place(self, partition: Partition) -> TopicPartition:
        return TopicPartition(self._names[partition.topic], partition.number)

    def _offsets(
        self, partitions: Iterable[Partition], spec: OffsetSpec, isolation: str = "read_uncommitted"
    ) -> Offsets:
        places = {partition: self._place(partition) for partition in partitions}
        with self._admin() as admin:
            found = admin.list_partition_offsets(dict.fromkeys(places.values(), spec), isolation)
        return {partition: found[place].offset for partition, place in places.items()}

    def _first_times(self, positions: Offsets) -> dict[Partition, int]:
        """The time of the first record at or after each position. A transaction's marker is no record."""
        partitions = {self._place(partition): partition for partition in positions}
        times: dict[Partition, int] = {}
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        with self._reader() as reader:
            reader.assign(list(partitions))
            reader.resume(*partitions)
            for place, partition in partitions.items():
                reader.seek(place, positions[partition])
            while partitions:
                if time.monotonic() > deadline:
                    raise UnavailableError("Kafka is not available: a fetch timed out")
                for place, records in reader.poll(20).items():
                    times[partitions.pop(place)] = records[0].timestamp
                    reader.pause(place)
                for place in [p for p in partitions if reader.position(p, 0) == (reader.highwater(p) or -1)]:
                    del partitions[place]
            reader.unsubscribe()
        return times
