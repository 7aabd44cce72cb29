"""Back-pressure: refuses events while the log is far behind, or Redis or the disk is nearly full."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress

from fastapi import HTTPException
from redis import Redis, RedisError

from whyso.events import DeleteItem, DeleteReview, EraseUser, Event
from whyso.limits import FULL_AT, FULL_FOR_VISITORS_AT
from whyso.store.checkpoints import backlog, read_checkpoints
from whyso.stream import Log

_LEAST_ROOM = 0.05
"""The least share of Redis's memory that visitors divide. With none, a rejection would replace the 503."""
_ASSUMED_MEMORY = 2 * 1024**3
"""The bytes assumed for a Redis that has no limit, or does not tell it."""
_RECHECK_SECONDS = 0.5
_REMOVALS = (DeleteItem, DeleteReview, EraseUser)


class Pressure:
    def __init__(self, redis: Redis, log: Log, max_backlog: int) -> None:
        self._redis = redis
        self._log = log
        self._max_backlog = max_backlog
        self._checked_at = -math.inf
        self._reason = ""
        self._used = 0
        self._limit = 0

    @property
    def visitors_room(self) -> float:
        """The bytes of which each address gets a share: those left for visitors, as of the last `check`."""
        if not self._limit:
            return FULL_FOR_VISITORS_AT * _ASSUMED_MEMORY
        return max(FULL_FOR_VISITORS_AT * self._limit - self._used, _LEAST_ROOM * self._limit)

    def check(self, events: Iterable[Event], is_owner: bool) -> None:
        """Raises 503 unless the events may go into the log. May block."""
        if time.monotonic() - self._checked_at >= _RECHECK_SECONDS:
            self._checked_at = time.monotonic()
            # Kafka takes events while Redis is down.
            with suppress(RedisError):
                self._measure()
        is_full = 0 < (FULL_AT if is_owner else FULL_FOR_VISITORS_AT) * self._limit < self._used
        if self._reason or (is_full and not all(isinstance(event, _REMOVALS) for event in events)):
            reason = self._reason or "Redis is nearly full"
            raise HTTPException(503, f"{reason}: send these events again shortly", {"Retry-After": "2"})

    def _measure(self) -> None:
        self._reason = self._log.pressure() or self._long_backlog()
        memory = self._redis.info("memory")
        self._used = memory["used_memory"]
        self._limit = memory.get("maxmemory", 0)

    def _long_backlog(self) -> str:
        ends = self._log.ends()
        is_long = backlog(read_checkpoints(self._redis, self._log.identity()), ends) > self._max_backlog
        return f"more than {self._max_backlog:,} records are waiting" if is_long else ""
