"""Finds a visitor's address, and limits the requests that each address may make in a minute."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address
from threading import Lock

from fastapi import HTTPException
from redis import Redis, RedisError
from starlette.requests import Request

from whyso.store import keys

logger = logging.getLogger(__name__)

SHARING_SECONDS = 1.0
_LOOKING_SECONDS = 0.05
_URGENT_SHARE = 0.05
"""What an address has spent is pooled at once when it comes to this share of the limit."""


class RateLimit:
    """Counts each address's requests in memory, and pools the counts of all processes in the background."""

    def __init__(
        self,
        per_minute: int,
        pseudonym: Callable[[str], bytes],
        redis: Redis | None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.per_minute = per_minute
        self._pseudonym = pseudonym
        self._redis = redis
        self._clock = clock
        self._urgent = max(2, _URGENT_SHARE * per_minute)
        self._counting = Lock()
        self._sharing = Lock()
        self._minute = 0
        self._due = 0.0
        self._has_failed = False
        self._spent: Counter[str] = Counter()
        self._unshared: Counter[str] = Counter()

    def admit(self, address: str, cost: int = 1) -> None:
        """Counts a request, and raises 429 if that passes the limit. Never calls Redis."""
        if self.charge(address, cost) > self.per_minute:
            raise self._refusal()

    async def reserve(self, address: str, cost: int) -> None:
        """Counts work that is yet to be done, or raises 429 and counts none of it.

        A large cost is pooled first, or requests side by side could each pass in a process of their own.
        """
        spent = self.charge(address, cost)
        if cost >= self._urgent and spent <= self.per_minute and not self._has_failed:
            await asyncio.to_thread(self._share)
            spent = self.charge(address, 0)
        if spent > self.per_minute:
            self.charge(address, -cost)
            raise self._refusal()

    def charge(self, address: str, cost: int) -> int:
        """Adds to what an address has spent this minute, or pays it back, and returns the total."""
        with self._counting:
            if (minute := int(self._clock() // 60)) != self._minute:
                self._minute = minute
                self._spent = Counter()
                self._unshared = Counter()
            spent = self._spent[address] + cost
            self._spent[address] = spent
            unshared = self._unshared[address] + cost
            self._unshared[address] = unshared
            if unshared >= self._urgent and spent <= self.per_minute:
                self._due = 0
            return spent

    def work(self) -> float:
        if time.monotonic() >= self._due:
            self._share()
        return _LOOKING_SECONDS if self._redis is not None else SHARING_SECONDS

    def close(self) -> None:
        if self._redis is not None:
            self._redis.connection_pool.disconnect()

    def _share(self) -> None:
        with self._sharing:
            with self._counting:
                minute = self._minute
                sharing = self._unshared
                self._unshared = Counter()
                self._due = time.monotonic() + SHARING_SECONDS
            totals = self._pooled(self._redis, minute, sharing) if self._redis is not None and sharing else {}
            with self._counting:
                for address, total in totals.items() if minute == self._minute else ():
                    self._spent[address] = total + self._unshared[address]

    def _pooled(self, redis: Redis, minute: int, sharing: Counter[str]) -> dict[str, int]:
        key = keys.requests(str(minute))
        adding = redis.pipeline()
        for address, cost in sharing.items():
            adding.hincrby(key, self._pseudonym(address), cost)
        try:
            *totals, _ = adding.expire(key, 120).execute()
        except RedisError:
            # Without Redis, each process still holds the limit by itself.
            self._has_failed = True
            return {}
        self._has_failed = False
        return dict(zip(sharing, totals, strict=True))

    def _refusal(self) -> HTTPException:
        seconds = 60 - int(self._clock() % 60)
        return HTTPException(
            429,
            f"this address may send {self.per_minute:,} requests and events a minute: wait {seconds} s",
            {"Retry-After": str(seconds)},
        )


def address_of(request: Request) -> str:
    """The peer's address, for which the middleware has put the client's if the peer is a trusted proxy."""
    peer: str = (request.scope.get("client") or ("",))[0]
    forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
    if peer not in forwarded and forwarded and not is_public(peer):
        _warn_of_proxy(peer)
    return subscriber(peer)


@lru_cache(maxsize=4096)
def subscriber(address: str) -> str:
    """One name for all the addresses of one connection: an IPv6 subscriber has a whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def is_public(address: str) -> bool:
    try:
        return ip_address(address).is_global
    except ValueError:
        return False


@cache
def _warn_of_proxy(peer: str) -> None:
    logger.warning(
        "All visitors behind %s share one rate limit and one allowance of teaching clicks. "
        "If it is your proxy, add it to WHYSO_TRUSTED_PROXIES",
        peer,
    )
