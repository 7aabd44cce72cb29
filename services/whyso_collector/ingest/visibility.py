"""Waits until events show in reads. Workers announce each checkpoint that they move."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Lock, Thread

from redis import Redis

from whyso.store import keys
from whyso.store.checkpoints import reached, read_checkpoints, scope
from whyso.store.outages import OUTAGES
from whyso.stream import Log, Offsets, Partition

WAIT_SECONDS = 30
_SILENCE_SECONDS = 0.25
_OUTAGE_SECONDS = 0.05
_IDLE_SECONDS = 5


class _Waiter:
    """One request, and the checkpoints that were announced since before it appended its events."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._is_reached = asyncio.Event()
        self._checkpoints: Offsets = {}
        self._offsets: Offsets | None = None

    def hear(self, checkpoints: Offsets) -> None:
        """Notes announced checkpoints, and wakes the request once they pass its events. For any thread."""
        self._checkpoints.update(checkpoints)
        if self._offsets and reached(self._checkpoints, self._offsets):
            self._loop.call_soon_threadsafe(self._is_reached.set)

    async def reaches(self, offsets: Offsets) -> bool:
        self._offsets = offsets
        if reached(self._checkpoints, offsets):
            return True
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                await self._is_reached.wait()
        return self._is_reached.is_set()


class Visibility:
    """Listens to the announcements in one thread, which runs only while requests wait and a little longer."""

    def __init__(self, redis: Redis, log: Log) -> None:
        self._redis = redis
        self._log = log
        self._identity = ""
        self._waiters: set[_Waiter] = set()
        self._changing = Lock()
        self._listener = Thread()
        self._needed_at = 0.0

    async def after(self, append: Callable[[], Awaitable[Offsets]]) -> bool:
        """Appends, and then waits for the checkpoints to pass those offsets. False after the time-out."""
        with self._changing:
            self._waiters.add(waiter := _Waiter())
            self._needed_at = time.monotonic()
            if not self._listener.is_alive():
                self._listener = Thread(target=self._listen, name="visibility", daemon=True)
                self._listener.start()
        try:
            return await waiter.reaches(await append())
        finally:
            with self._changing:
                self._waiters.remove(waiter)

    def _listen(self) -> None:
        while True:
            # The events are in the log, so an outage now is a delay and must not look like a refusal.
            with suppress(*OUTAGES), self._redis.pubsub() as announcements:
                announcements.psubscribe(keys.checkpoints("*"))
                while self._is_needed():
                    self._take(announcements.get_message(timeout=_SILENCE_SECONDS))
            with self._changing:
                if not self._is_needed():
                    self._listener = Thread()
                    return
            with suppress(*OUTAGES):
                self._read_checkpoints()
            time.sleep(_OUTAGE_SECONDS)

    def _is_needed(self) -> bool:
        return bool(self._waiters) or time.monotonic() - self._needed_at < _IDLE_SECONDS

    def _take(self, message: dict[str, bytes] | None) -> None:
        """Passes on an announcement from this log. After anything else, one may have been missed."""
        if message and message["pattern"] and self._identity:
            name, offset = message["data"].decode().split()
            partition = Partition.parse(name)
            if message["channel"].decode() == keys.checkpoints(scope(self._identity, partition)):
                return self._tell({partition: int(offset)})
        return self._read_checkpoints()

    def _read_checkpoints(self) -> None:
        if self._waiters:
            self._identity = self._log.identity()
            self._tell(read_checkpoints(self._redis, self._identity))

    def _tell(self, checkpoints: Offsets) -> None:
        with self._changing:
            for waiter in self._waiters:
                waiter.hear(checkpoints)
