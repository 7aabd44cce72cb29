"""Decides, before a browser's read starts, whether it may start now or must wait for its turn.

A process makes one answer at a time, so a costly read delays everybody's. Each address therefore has a small
allowance of CPU time for reads that are dearer than usual. What that does not cover waits in one queue,
which gets a fiftieth of the process's time for as long as other visitors are asking.

A forecast can be too low, as for a user with many stops. So a read that turns out costly is charged
afterwards, and all the reads of an address that is in debt wait.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from cachetools import LRUCache, TTLCache
from fastapi import HTTPException

COSTLY_SECONDS = 0.004
"""A read that took this much CPU time was costly, whatever its forecast. It is about five usual ones."""
LONGEST_WAIT = 10
"""The seconds after which a read that is still in the queue is refused."""
_USUAL_SECONDS = 0.002
"""A read whose forecast is no more than this needs no allowance."""
_LONGEST_PROMPT_SECONDS = 0.01
"""A read whose forecast is more than this always goes through the queue."""
_ALLOWANCE_SECONDS = 0.04
_REFILL_SECONDS = 8
"""A spent allowance is whole again after so long."""
_REST_FOR_WORK = 50
"""After a queued read, the queue rests so many times as long as that read took."""
_OTHERS_ASK_SECONDS = 1
"""Others count as asking for so long after one of their reads has started."""
_ADDRESSES_KEPT = 10_000


@dataclass(slots=True)
class Meter:
    """Whoever runs a read adds its CPU time here, also if it fails."""

    seconds: float = 0.0


class _Allowance(NamedTuple):
    seconds: float
    as_of: float


class Admission:
    """The allowances and the queue of one process."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._allowances = TTLCache[str, _Allowance](_ADDRESSES_KEPT, 3 * _REFILL_SECONDS, clock)
        self._queue = asyncio.Lock()
        self._prompt_senders = LRUCache[str | None, float](2)
        """The last two addresses whose reads started without waiting, and when."""
        self._rested_at = -inf

    @asynccontextmanager
    async def admitted(self, address: str | None, forecast: float) -> AsyncIterator[Meter]:
        """Enters once a read that is forecast to take so many CPU seconds may start.

        The site's own servers have no address, and never wait. Raises 429 if a turn does not come in time.
        """
        meter = Meter()
        price = forecast if forecast > _USUAL_SECONDS else 0.0
        if address is None or price <= min(self._allowance(address), _LONGEST_PROMPT_SECONDS):
            self._prompt_senders[address] = self._clock()
            # Paid in advance, or reads that are sent side by side would each find the allowance whole.
            self._spend(address, price)
            try:
                yield meter
            finally:
                if price or meter.seconds >= COSTLY_SECONDS:
                    # One read makes no debt, since it may only have been the first to fill a shared cache.
                    self._spend(address, min(meter.seconds, _ALLOWANCE_SECONDS) - price)
            return
        await self._wait_for_turn(address)
        try:
            yield meter
        finally:
            self._rested_at = self._clock() + _REST_FOR_WORK * meter.seconds
            self._queue.release()

    async def _wait_for_turn(self, address: str) -> None:
        """Returns with the queue's lock held."""
        try:
            async with asyncio.timeout(LONGEST_WAIT):
                await self._queue.acquire()
                try:
                    while (rest := self._rest_left(address)) > 0:
                        await asyncio.sleep(rest)
                except asyncio.CancelledError:
                    self._queue.release()
                    raise
        except TimeoutError:
            # Only after the wait, since a sender who was refused at once would ask again at once.
            raise HTTPException(
                429,
                "too many costly requests from browsers are waiting: ask for fewer items or less detail",
                {"Retry-After": str(LONGEST_WAIT)},
            ) from None

    def _rest_left(self, address: str) -> float:
        """How long the queue must still rest. It need not once nobody else is asking."""
        others = [asked for sender, asked in self._prompt_senders.items() if sender != address]
        return min(self._rested_at, max(others, default=-inf) + _OTHERS_ASK_SECONDS) - self._clock()

    def _allowance(self, address: str) -> float:
        if (known := self._allowances.get(address)) is None:
            return _ALLOWANCE_SECONDS
        refilled = (self._clock() - known.as_of) * _ALLOWANCE_SECONDS / _REFILL_SECONDS
        return min(known.seconds + refilled, _ALLOWANCE_SECONDS)

    def _spend(self, address: str | None, seconds: float) -> None:
        if address is not None and seconds:
            self._allowances[address] = _Allowance(self._allowance(address) - seconds, self._clock())
