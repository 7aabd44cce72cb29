"""Rewrites Redis's append-only file, which until then keeps every byte written, erased or not."""

import logging
import time

from redis import Redis, RedisError, ResponseError

from whyso.store.sentinel import replicas_of

logger = logging.getLogger(__name__)

_FIRST_AFTER_SECONDS = 600
"""The delay of the first rewrite. It is short, since a machine may never run for a whole period."""


class AofRewrite:
    """A background task that asks for the rewrite. By itself, Redis waits until the file has doubled."""

    def __init__(self, redis: Redis, hours: float) -> None:
        self._redis = redis
        self._period = hours * 3600
        self._due = time.time() + min(self._period, _FIRST_AFTER_SECONDS)

    def work(self) -> float:
        # A clock that ran ahead has left the time too far off.
        if not 0 < self._due - time.time() <= self._period:
            self._rewrite()
            self._due = time.time() + self._period
        # By the wall clock, which goes on while a machine sleeps.
        return min(self._due - time.time(), 60)

    def close(self) -> None:
        """Does nothing: there is nothing to release."""

    def _rewrite(self) -> None:
        _ask_for_rewrite(self._redis)
        # A replica writes a file of its own. One that cannot be reached must not hold up the others.
        for replica in replicas_of(self._redis):
            with replica:
                _ask_for_rewrite(replica, or_warn_of=RedisError)


def _ask_for_rewrite(redis: Redis, or_warn_of: type[RedisError] = ResponseError) -> None:
    try:
        if redis.info("persistence").get("aof_enabled"):
            redis.bgrewriteaof()
    except or_warn_of as error:
        # The processes of `whyso up` all ask at the same moment.
        if "already in progress" not in str(error):
            logger.warning("Erased data stays in Redis's files until they are rewritten, but: %s", error)
