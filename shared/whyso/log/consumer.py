"""What both logs feed: turns records into one atomic step, so that each event takes effect once."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from redis import Redis

from whyso import limits, metrics
from whyso.errors import InvalidError
from whyso.events.codec import decode, split
from whyso.log import Partition, Record, Topic
from whyso.log.routing import route
from whyso.stamps import Stamp, Stamped, stamp_of
from whyso.store import keys
from whyso.store.checkpoints import advance, read_checkpoints
from whyso.store.dead_letters import DeadLetter, bury
from whyso.store.step import ConflictError, Step

Handler = Callable[[Sequence[Stamped], Step], list[Stamped]]
"""Adds the effects of a batch to a step, and returns the events that changed something.

It is called again after a conflict. Raising stops the partition until a retry succeeds.
"""


class Chore(Protocol):
    """Background work of a service. It runs in a thread of its own, beside the handlers."""

    def work(self) -> float:
        """Does a slice of the work, and returns the seconds to rest before the next."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Worker:
    """A service that consumes the log. Its handlers are never called at the same time."""

    name: str
    handlers: Mapping[Topic, Handler]
    chore: Chore


class CheckpointMovedError(Exception):
    """The records did not start at the checkpoint. Nothing was written; read on from `checkpoint`."""

    def __init__(self, checkpoint: int) -> None:
        super().__init__(f"the checkpoint is at {checkpoint}")
        self.checkpoint = checkpoint


class Consumer:
    def __init__(self, worker: Worker, redis: Redis, log: str, idle_days: int) -> None:
        self.worker = worker
        self._redis, self._log, self._idle_days = redis, log, idle_days

    def checkpoint(self, partition: Partition) -> int:
        return read_checkpoints(self._redis, self._log).get(partition, 0)

    def apply(self, partition: Partition, since: int, records: Sequence[Record]) -> int:
        """Applies the records that were read from offset `since` on, and returns the new checkpoint.

        Safe to repeat after any error. Raises CheckpointMovedError if the checkpoint is not `since`.
        """
        events, letters = _decoded(partition, records)
        until = records[-1].offset + 1
        while True:
            step = Step(self._redis, self._idle_days)
            advance(step, self._log, partition, since, until)
            for letter, stamp in letters:
                bury(step, letter, stamp)
            applied = self.worker.handlers[partition.topic](events, step)
            outcomes = Counter(applied=len(applied), duplicate=len(events) - len(applied), dead=len(letters))
            for outcome, count in outcomes.items():
                step.add(keys.OUTCOMES, outcome, count)
                step.tally(metrics.EVENTS.labels(partition.topic, outcome), count)
            try:
                step.commit()
            except ConflictError:
                if (checkpoint := self.checkpoint(partition)) != since:
                    raise CheckpointMovedError(checkpoint) from None
            else:
                _time_visibility(partition, records)
                return until


def _time_visibility(partition: Partition, records: Sequence[Record]) -> None:
    now, seconds = time.time(), metrics.VISIBLE_SECONDS.labels(partition.topic)
    for record in records:
        seconds.observe(max(0, now - record.time / 1000))


def _decoded(
    partition: Partition, records: Sequence[Record]
) -> tuple[list[Stamped], list[tuple[DeadLetter, Stamp]]]:
    events, letters = [], []
    for record in records:
        parts = split(record.value) or [record.value]
        too_many = len(parts) > limits.REQUEST_EVENTS
        for index, json in enumerate([record.value] if too_many else parts):
            stamp = stamp_of(record.time, partition.number, record.offset, index)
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
