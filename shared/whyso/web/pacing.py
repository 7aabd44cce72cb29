"""Keeps costly requests from crowding out the others in one process."""

import time
from collections.abc import Callable

from cachetools import TTLCache

COSTLY_SECONDS = 0.004
"""The CPU time that makes a request costly, which is about that of ten usual ones."""
_TIME_FOR_WORK = 4
_LONGEST_QUEUE = 8
"""No answer is held for longer than so many others of its own cost would take."""
_COMPANY_SECONDS = 1
_MEMORY_SECONDS = 10


class Pacing:
    """While usual requests keep coming, senders who repeat costly ones share a quarter of the time.

    Cost is known only afterwards. So it is a costly request's answer that is held, until those before it
    have had their turn, and its sender's next request comes that much later.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last_usual = self._free = -float("inf")
        self._costly_senders = TTLCache[str | None, bool](10_000, _MEMORY_SECONDS, clock)

    def delay(self, sender: str | None, cpu_seconds: float) -> float:
        """How long to hold the answer that has just taken this long to make."""
        now = self._clock()
        if cpu_seconds < COSTLY_SECONDS:
            self._last_usual = now
            return 0
        is_repeated = sender in self._costly_senders
        self._costly_senders[sender] = True
        if not is_repeated or now - self._last_usual > _COMPANY_SECONDS:
            return 0
        turn = _TIME_FOR_WORK * cpu_seconds
        delay = min(max(0, self._free - now), _LONGEST_QUEUE * turn)
        self._free = max(self._free, now + delay + turn)
        return delay
