"""Notices a topic that was deleted and created again, on brokers that give topics no id.

Elsewhere a new topic has a new id, and so checkpoints of its own. Here the old checkpoints would pass off
its first records as applied. So each partition keeps the offset and time of the last record it read.
"""

import logging
from contextlib import suppress

from whyso.store import keys
from whyso.store.checkpoints import advance, scope, unblock
from whyso.store.transaction import ConflictError
from whyso.stream import Partition, Record
from whyso.stream.consumer import Consumer
from whyso.stream.kafka import KafkaLog

logger = logging.getLogger(__name__)


def rewind_if_recreated(
    consumer: Consumer, log: KafkaLog, partition: Partition, checkpoint: int, newest: Record | None = None
) -> bool:
    """Moves the checkpoint of a recreated partition to 0, or else notes `newest` as the last one read.

    Call it between fetching records and applying them. Returns whether the checkpoint is another topic's.
    """
    field = keys.last_read(scope(consumer.log, partition)), str(partition)
    last_read = consumer.redis.hget(*field)
    transaction = consumer.transaction()
    is_recreated = bool(checkpoint and last_read) and log.is_recreated(
        partition, *map(int, last_read.split())
    )
    transaction.expect(last_read, "HGET", *field)
    advance(transaction, consumer.log, partition, checkpoint, 0 if is_recreated else checkpoint)
    if is_recreated:
        unblock(transaction, consumer.log, partition)
        transaction.write("HDEL", *field)
    elif newest:
        transaction.write("HSET", *field, f"{newest.offset} {newest.time}")
    with suppress(ConflictError):
        transaction.commit(draining=True)
        if is_recreated:
            logger.warning("%s was deleted and created again, and is read from its start", partition)
    return is_recreated
