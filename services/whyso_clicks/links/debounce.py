"""Debouncing: putting work off until the changes that call for it have paused."""

import time
from collections.abc import Callable

_SHORTEST_LULL = 0.1
_LONGEST_LULL = 1.0
_LULL_FOR_WAITING = 0.1
"""The longer that changes have kept coming, the longer a pause must be to pass for their end."""


class Debounce:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._waiting_since: float | None = None

    def seconds_left(self, quiet_seconds: float, longest_wait: float) -> float:
        """How long to wait before asking again, or 0 if the work is due. The first call begins the wait."""
        now = self._clock()
        if self._waiting_since is None:
            self._waiting_since = now
        waited = now - self._waiting_since
        lull = min(max(_LULL_FOR_WAITING * (waited - quiet_seconds), _SHORTEST_LULL), _LONGEST_LULL)
        return max(0, min(lull - quiet_seconds, _LONGEST_LULL, longest_wait - waited))

    def reset(self) -> None:
        """Notes that the work has been done."""
        self._waiting_since = None
