"""Decides, before a browser's read starts, whether it may start now or must wait for its turn.

A process makes one answer at a time, so a costly read delays everybody's. Each address therefore has a small
allowance of CPU time. Reads that it does not cover wait in one queue, which gets a fiftieth of the process's
time for as long as other visitors are asking.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from math import inf
from typing import NamedTuple, TypeVar

from cachetools import LRUCache, TTLCache
from fastapi import HTTPException

from whyso.web.access import Caller

USUAL_SECONDS = 0.0015
"""A read that is expected to take no more CPU time than this always starts at once."""
COSTLY_SECONDS = 0.004
"""A read that took this long was costly, whatever was expected. It is about ten usual ones."""
_LONGEST_PROMPT_SECONDS = 0.01
"""A read whose options promise more than this always waits in the queue."""
_ALLOWANCE_SECONDS = 0.04
_REFILL_SECONDS = 8
"""A spent allowance is whole again after so long."""
_REST_FOR_WORK = 50
"""After a queued read, the queue rests so many times as long as that read took."""
_COMPANY_SECONDS = 1
LONGEST_WAIT = 10
_SENDERS_KEPT = 10_000

_Result = TypeVar("_Result")


class _Allowance(NamedTuple):
    seconds: float
    as_of: float


class Admission:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._allowances = TTLCache[str, _Allowance](_SENDERS_KEPT, LONGEST_WAIT + _REFILL_SECONDS, clock)
        self._costly_users = TTLCache[str | None, float](_SENDERS_KEPT, 2 * LONGEST_WAIT, clock)
        """What a user's last read took, if it was costly. Their stops can make any read so."""
        self._queue = asyncio.Lock()
        self._prompt_senders = LRUCache[str | None, float](2)
        """The last two addresses whose reads started without waiting, and when."""
        self._rested_at = -inf

    async def run(
        self, caller: Caller, estimate: float, read: Callable[[], Awaitable[tuple[_Result, float]]]
    ) -> tuple[_Result, float]:
        """Runs a read that gives its result and its CPU seconds, of which `estimate` is the forecast.

        The site's own servers never wait. Raises 429 if a read's turn has not come within `LONGEST_WAIT`.
        """
        if caller.address is None:
            self._prompt_senders[caller.address] = self._clock()
            return await read()
        expected = max(estimate, self._costly_users.get(caller.user_id, 0.0))
        if expected <= USUAL_SECONDS or (
            estimate <= _LONGEST_PROMPT_SECONDS and expected <= self._allowance(caller.address)
        ):
            self._prompt_senders[caller.address] = self._clock()
            # Paid in advance, or reads that are sent side by side would each find the allowance whole.
            paid = expected if expected > USUAL_SECONDS else 0.0
            self._spend(caller.address, paid)
            result, seconds = await read()
            if paid or seconds >= COSTLY_SECONDS:
                self._spend(caller.address, seconds - paid)
        else:
            result, seconds = await self._in_turn(caller.address, read)
        if seconds >= COSTLY_SECONDS:
            self._costly_users[caller.user_id] = seconds
        elif expected > estimate:
            self._costly_users.pop(caller.user_id, None)
        return result, seconds

    async def _in_turn(
        self, address: str, read: Callable[[], Awaitable[tuple[_Result, float]]]
    ) -> tuple[_Result, float]:
        try:
            async with asyncio.timeout(LONGEST_WAIT) as waiting, self._queue:
                while (rest := self._rest_left(address)) > 0:
                    await asyncio.sleep(rest)
                waiting.reschedule(None)
                result, seconds = await read()
                self._rested_at = self._clock() + _REST_FOR_WORK * seconds
                return result, seconds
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
        return min(self._rested_at, max(others, default=-inf) + _COMPANY_SECONDS) - self._clock()

    def _allowance(self, address: str) -> float:
        if (known := self._allowances.get(address)) is None:
            return _ALLOWANCE_SECONDS
        refilled = (self._clock() - known.as_of) * _ALLOWANCE_SECONDS / _REFILL_SECONDS
        return min(known.seconds + refilled, _ALLOWANCE_SECONDS)

    def _spend(self, address: str, seconds: float) -> None:
        if seconds:
            self._allowances[address] = _Allowance(self._allowance(address) - seconds, self._clock())
