"""Limits what each address stores in a day, to a share of the room that Redis has left."""

import time
from collections.abc import Callable
from functools import partial
from threading import Lock

from cachetools import LRUCache
from fastapi import HTTPException
from redis import Redis

from whyso.events import Alias, Click, Event, Feedback, Order
from whyso.events.codec import encode
from whyso.settings import Access
from whyso.store import keys
from whyso.store.outages import CircuitBreaker

DAILY_SHARE = 1 / 400
"""Idle users last 400 days by default, so one address that never stops comes to about half of the room."""
_GREATEST_SHARE = 1 / 4
_LEAST_FOR_ERASURES = 64 * 1024
_KEY_BYTES = 160
"""What Redis spends on a key besides its name and value. Any event may be the first of its user."""
_WITH_TWO_KEYS = (Alias, Feedback)
_DRAWN_AT_ONCE = 2048
"""A process draws this much ahead, so that most events need no call to Redis."""
_DAY_SECONDS = 86_400


def stored_size(event: Event) -> int:
    """An upper bound on the bytes that an event takes in Redis, besides what a click teaches."""
    size = _KEY_BYTES + len(encode(event)) * 5 // 4  # Redis's allocator rounds up by a quarter at most
    if isinstance(event, Click):
        # A purchase is also kept among the purchases, and a click on a list among those.
        is_purchase = event.action == "purchase"
        in_order = 2 * (is_purchase and event.verified)  # its record, and the user's list of records
        return size * (1 + is_purchase + in_order + bool(event.recommendation_id))
    if isinstance(event, Order):
        return 5 * size  # the record, two users' lists of records, the purchases and the trail
    return 2 * size if isinstance(event, _WITH_TWO_KEYS) else size


class StorageLimit:
    """Counts each address's bytes in Redis, so that all processes hold it to one limit."""

    def __init__(
        self,
        redis: Redis,
        breaker: CircuitBreaker,
        settings: Access,
        pseudonym: Callable[[str], bytes],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._redis = redis
        self._breaker = breaker
        self._pseudonym = pseudonym
        self._clock = clock
        # A site that raises the rate limit has many people behind one address.
        crowding = settings.requests_per_minute / Access.model_fields["requests_per_minute"].default
        self._share = min(DAILY_SHARE * max(1, crowding), _GREATEST_SHARE)
        self._drawn: LRUCache[tuple[int, str], int] = LRUCache(10_000)
        self._counting = Lock()

    def spend(self, address: str, size: int, room: float, is_erasure: bool = False) -> None:
        """Counts the bytes, or raises 429. Whoever has used up their share can still erase it. May block."""
        day, elapsed = divmod(int(self._clock()), _DAY_SECONDS)
        limit = int(max(2 * self._share * room, _LEAST_FOR_ERASURES) if is_erasure else self._share * room)
        with self._counting:
            left = self._drawn.pop((day, address), 0)
        try:
            if left < size:
                wanted = size - left if is_erasure else max(size - left, _DRAWN_AT_ONCE)
                if not self._breaker.call(partial(self._draw, day, address, wanted, limit), otherwise=True):
                    raise HTTPException(
                        429,
                        f"this address may store {limit:,} bytes a day: wait until midnight UTC",
                        {"Retry-After": str(_DAY_SECONDS - elapsed)},
                    )
                left += wanted
            left -= size
        finally:
            with self._counting:
                self._drawn[day, address] = self._drawn.get((day, address), 0) + left

    def _draw(self, day: int, address: str, size: int, limit: int) -> bool:
        key = keys.stored(str(day))
        field = self._pseudonym(address)
        drawn, _ = (
            self._redis.pipeline().hincrby(key, field, size).expire(key, _DAY_SECONDS, nx=True).execute()
        )
        if drawn > limit:
            self._redis.hincrby(key, field, -size)
            return False
        return True
