"""Checkpoints: how far each partition of a log has taken effect."""

from typing import cast

from redis import Redis

from whyso.log import Offsets, Partition, Topic
from whyso.store import keys
from whyso.store.step import Step


def read_checkpoints(redis: Redis, log: str) -> Offsets:
    """A partition that is missing has had nothing applied."""
    checkpoints = {}
    for field, offset in redis.hgetall(keys.checkpoints(log)).items():
        topic, _, number = field.decode().partition("/")
        checkpoints[Partition(cast(Topic, topic), int(number))] = int(offset)
    return checkpoints


def advance(step: Step, log: str, partition: Partition, since: int, until: int) -> None:
    """Moves a checkpoint with the step, which fails unless the checkpoint is still at `since`."""
    step.expect(since or None, "HGET", keys.checkpoints(log), str(partition))
    step.write("HSET", keys.checkpoints(log), str(partition), until)


def reached(checkpoints: Offsets, offsets: Offsets) -> bool:
    return all(checkpoints.get(partition, 0) >= offset for partition, offset in offsets.items())


def backlog(checkpoints: Offsets, ends: Offsets) -> int:
    """How many records have yet to take effect."""
    return sum(max(0, end - checkpoints.get(partition, 0)) for partition, end in ends.items())
