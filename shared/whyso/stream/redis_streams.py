"""Redis Streams as the log: one partition a topic, with offsets that count from 0 as Kafka's do."""

import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from redis import Redis, RedisError

from whyso.errors import UnavailableError
from whyso.events import Event
from whyso.events.stamps import SMALL_STEP_MS
from whyso.store.keys import ERA, PREFIX, VERSIONS
from whyso.stream import TOPICS, Offsets, Partition, Record, Topic
from whyso.stream.records import pack, route

HEAD = f"{PREFIX}log"
"""Hash: the log's `identity`, its latest append `time`, and the end of each topic."""
IN_REDIS = "streams-"
"""What the identity of such a log begins with."""
_GROWTH = 8
"""About how many bytes a byte of waiting clicks becomes, as trails and learned links."""

# The record at offset n has the entry id 0-(n+1), so a checkpoint is the id of the last one applied.
# Append times even out a small step back of the clock. A large one begins a new era, for all topics at once.
_APPEND = b"""#!lua
local now = redis.call('TIME')
local latest = tonumber(redis.call('HGET', KEYS[1], 'time') or 0)
local time = now[1] * 1000 + math.floor(now[2] / 1000)
if time < latest - %d then
  redis.call('HINCRBY', KEYS[2], '%b', 1)
else
  time = math.max(time, latest)
end
redis.call('HSET', KEYS[1], 'time', time)
local ends = {}
for at = 1, #ARGV, 2 do
  local last = redis.call('HINCRBY', KEYS[1], ARGV[at], 1)
  redis.call('XADD', KEYS[1] .. ':' .. ARGV[at], '0-' .. last, 'time', time, 'value', ARGV[at + 1])
  ends[#ends + 1] = last
end
return ends
""" % (SMALL_STEP_MS, ERA.encode())


class StreamsLog:
    """A `Log` in Redis itself, for one machine."""

    def __init__(self, redis: Redis, folder: Path | None = None, min_free_disk: int = 0) -> None:
        """`folder` is where Redis writes, if that is on this machine."""
        self._redis = redis
        self._folder = folder
        self._min_free_disk = min_free_disk
        self._append = redis.register_script(_APPEND)

    def identity(self) -> str:
        with _reaching():
            while not (identity := self._redis.hget(HEAD, "identity")):
                self._redis.hsetnx(HEAD, "identity", IN_REDIS + secrets.token_hex(8))
        return str(identity.decode())

    def append(self, events: Sequence[Event]) -> Offsets:
        by_topic: defaultdict[Topic, list[Event]] = defaultdict(list)
        for event in events:
            by_topic[route(event)[0]].append(event)
        return self.append_records(
            [(topic, value) for topic, group in by_topic.items() for value in pack(group)]
        )

    def append_records(self, records: Sequence[tuple[Topic, bytes]]) -> Offsets:
        with _reaching():
            ends = self._append(keys=[HEAD, VERSIONS], args=[word for record in records for word in record])
        return {Partition(topic, 0): end for (topic, _), end in zip(records, ends, strict=True)}

    def ends(self) -> Offsets:
        with _reaching():
            ends = self._redis.hmget(HEAD, TOPICS)
        return {Partition(topic, 0): int(end or 0) for topic, end in zip(TOPICS, ends, strict=True)}

    def bounds(self, partition: Partition) -> tuple[int, int]:
        end = self.ends()[partition]
        first = self.read({partition: 0}, 1).get(partition)
        return first[0].offset if first else end, end

    def pressure(self) -> str:
        """Says if the disk is nearly full, or if the backlog would not fit in Redis once applied."""
        if self._folder and shutil.disk_usage(self._folder).free < self._min_free_disk:
            return "the disk is nearly full"
        with _reaching():
            memory = self._redis.info("memory")
            waiting = sum(self._redis.memory_usage(_stream(Partition(topic, 0))) or 0 for topic in TOPICS)
        if 0 < memory.get("maxmemory", 0) < memory["used_memory"] + _GROWTH * waiting:
            return "Redis has no room for more waiting events"
        return ""

    def risks(self) -> list[str]:
        """Reports nothing: this log is as safe as its Redis."""
        return []

    def oldest_waiting(self, checkpoints: Offsets) -> int | None:
        positions = {Partition(topic, 0): 0 for topic in TOPICS} | checkpoints
        return min((records[0].time for records in self.read(positions, 1).values()), default=None)

    def read(
        self, positions: Mapping[Partition, int], count: int, wait: float = 0
    ) -> dict[Partition, list[Record]]:
        """Up to `count` records of each partition from its position on, waiting if there are none."""
        partitions = {_stream(partition).encode(): partition for partition in positions}
        since = {_stream(partition): f"0-{offset}" for partition, offset in positions.items()}
        with _reaching():
            found = self._redis.xread(since, count, block=round(wait * 1000) or None)
        return {
            partitions[stream]: [
                Record(int(entry_id[2:]) - 1, int(fields[b"time"]), fields[b"value"])
                for entry_id, fields in entries
            ]
            for stream, entries in found
        }

    def trim(self, partition: Partition, checkpoint: int) -> None:
        """Drops the records before a checkpoint. The same Redis holds their effects, so none is needed."""
        with _reaching():
            self._redis.xtrim(_stream(partition), minid=f"0-{checkpoint + 1}", approximate=False)

    def close(self) -> None:
        """Does nothing: the caller owns the Redis client."""


def _stream(partition: Partition) -> str:
    return f"{HEAD}:{partition.topic}"


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise UnavailableError(f"the log in Redis is not available: {error}") from error
