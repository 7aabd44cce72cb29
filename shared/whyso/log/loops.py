"""The loops that keep a worker going: over Redis Streams, and over its chore on either log."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Thread

from redis import RedisError

from whyso.errors import UnavailableError
from whyso.log import Partition, Record
from whyso.log.consumer import CheckpointMovedError, Chore, Consumer
from whyso.log.streams import StreamsLog
from whyso.store.step import ConflictError

logger = logging.getLogger(__name__)

BATCH_BYTES = 256 * 1024
"""A batch is closed once it has this much, so that one step never holds Redis for long."""
_LONGEST_REST = 5.0


def batches(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    first = size = 0
    for end, record in enumerate(records, 1):
        size += len(record.value)
        if size >= BATCH_BYTES or end == len(records):
            yield records[first:end]
            first, size = end, 0


def persist(work: Callable[[], float], stopping: Event) -> None:
    """Repeats `work`, resting as long as it says. An outage or a bug is retried, never passed over."""
    after_failure = 0.1
    while not stopping.is_set():
        try:
            rest, after_failure = work(), 0.1
        except ConflictError:
            rest = 0
        except Exception as error:
            is_outage = isinstance(error, RedisError | UnavailableError)
            logger.error("Retrying in %.1f s after: %s", after_failure, error, exc_info=not is_outage)
            rest, after_failure = after_failure, min(2 * after_failure, _LONGEST_REST)
        stopping.wait(rest)


@contextmanager
def doing(chore: Chore) -> Iterator[None]:
    """Runs a chore in a thread for as long as the block lasts."""
    stopping = Event()
    thread = Thread(target=persist, args=(chore.work, stopping), name="chore", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        with suppress(RedisError):
            chore.close()


def follow_streams(consumer: Consumer, log: StreamsLog, stopping: Event) -> None:
    """Applies the worker's topics until `stopping` is set, finishing the batch in hand."""
    partitions = [Partition(topic, 0) for topic in consumer.worker.handlers]

    def apply_waiting() -> float:
        positions = {partition: consumer.checkpoint(partition) for partition in partitions}
        for partition, records in log.read(positions, count=64, wait=0.5).items():
            with suppress(CheckpointMovedError):
                for batch in batches(records):
                    if not stopping.is_set():
                        log.trim(partition, consumer.apply(partition, batch[0].offset, batch))
        return 0

    persist(apply_waiting, stopping)
