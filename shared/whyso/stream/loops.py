"""The loops that keep a worker going: over Redis Streams, and over its background task on either log."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from redis import RedisError

from whyso.store.outages import OUTAGES, backoff
from whyso.store.transaction import ConflictError
from whyso.stream import Offsets, Partition, RecordRange
from whyso.stream.consumer import BackgroundTask, Consumer
from whyso.stream.feeder import Feeder
from whyso.stream.heartbeat import Heartbeat
from whyso.stream.redis_streams import StreamsLog

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 0.5


def repeat(work: Callable[[], float], stopping: Event) -> None:
    """Repeats `work`, waiting as long as it says. An outage or a bug is retried with a backoff."""
    failures = 0
    while not stopping.is_set():
        try:
            rest = work()
            failures = 0
        except ConflictError:
            rest = 0
        except Exception as error:
            failures += 1
            rest = backoff(failures)
            logger.error("Retrying in %.1f s after: %s", rest, error, exc_info=not isinstance(error, OUTAGES))
        stopping.wait(rest)


@contextmanager
def in_background(task: BackgroundTask) -> Iterator[None]:
    """Runs a background task in a thread for as long as the block lasts."""
    stopping = Event()
    thread = Thread(target=repeat, args=(task.work, stopping), name="task", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        with suppress(RedisError):
            task.close()


def follow_streams(
    consumer: Consumer, log: StreamsLog, stopping: Event, heartbeat: Heartbeat | None = None
) -> None:
    """Applies the worker's topics until `stopping` is set, finishing the batch in hand."""
    partitions = [Partition(topic, 0) for topic in consumer.worker.handlers]
    feeder = Feeder(consumer, log, heartbeat or Heartbeat(math.inf), stopping)
    trimmed: Offsets = {}
    trim_at = 0.0

    def trim(positions: Offsets) -> None:
        """Trims the log now and then, since each trim is a write that Redis must flush to its disk."""
        nonlocal trim_at
        if time.monotonic() >= trim_at:
            for partition, checkpoint in positions.items() - trimmed.items():
                log.trim(partition, checkpoint)
                trimmed[partition] = checkpoint
                trim_at = time.monotonic() + _ROUND_SECONDS

    def apply_waiting() -> float:
        try:
            trim(positions := feeder.positions(partitions))
            found = log.read(positions, count=64, wait=_ROUND_SECONDS) if positions else {}
            for partition, records in found.items():
                if records[0].offset == positions[partition]:
                    feeder.feed(RecordRange(partition, records[0].offset, records[-1].offset + 1, records))
                else:
                    feeder.check_bounds(partition, positions[partition])
            if not found:
                for partition, checkpoint in positions.items() - log.ends().items():
                    feeder.check_bounds(partition, checkpoint)
                feeder.beat("idle")
        except OUTAGES as outage:
            feeder.report_outage(outage)
            return _ROUND_SECONDS
        return 0 if positions else _ROUND_SECONDS

    repeat(apply_waiting, stopping)
