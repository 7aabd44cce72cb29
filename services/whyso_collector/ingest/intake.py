"""Takes checked events into the log, within the limits that depend on what is stored."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, NamedTuple

from fastapi import HTTPException, Query
from msgspec import UNSET, UnsetType
from redis import Redis

from whyso import limits
from whyso.errors import UnavailableError
from whyso.events import EraseUser, Event
from whyso.observability.metrics import RECEIVED
from whyso.settings import Settings
from whyso.store.outages import CircuitBreaker
from whyso.stream import Log, Offsets
from whyso.web.access import Caller
from whyso.web.credentials import Keyring, Role
from whyso.web.rate_limit import RateLimit
from whyso_collector.crawlers import without_crawlers
from whyso_collector.ingest.capacity import over_capacity
from whyso_collector.ingest.pressure import Pressure
from whyso_collector.ingest.storage_limit import StorageLimit, stored_size
from whyso_collector.ingest.validation import Rejection
from whyso_collector.ingest.visibility import Visibility
from whyso_collector.names import SharedNames
from whyso_collector.quota import Quota
from whyso_collector.sent import Sent

_APPENDS_AT_ONCE = 40
_ACCEPTED = RECEIVED.labels("accepted")

WAIT_DESCRIPTION = "Answer only once the events show in reads, or after 30 seconds."
Wait = Annotated[bool, Query(description=WAIT_DESCRIPTION)]


class Taken(NamedTuple):
    rejected: list[Rejection]
    """The events that there was no room for. The others are durable."""
    visible: bool | UnsetType


class Intake:
    """Does all that may block for a request in one turn of one thread, since each turn costs CPU."""

    def __init__(self, redis: Redis, log: Log, settings: Settings) -> None:
        self._redis = redis
        self._log = log
        self._pseudonym = Keyring(settings.access).pseudonym
        self._breaker = CircuitBreaker()
        self.names = SharedNames(redis)
        self.quota = Quota(
            redis, self.names, self._breaker, settings.access.teaching_clicks_per_day, self._pseudonym
        )
        self._pressure = Pressure(redis, log, settings.service.max_backlog)
        self._storage_limit = StorageLimit(redis, self._breaker, settings.access, self._pseudonym)
        self._visibility = Visibility(redis, log)
        self._threads = ThreadPoolExecutor(_APPENDS_AT_ONCE, "intake")

    async def take(self, sent: Sequence[Sent], caller: Caller, wait: bool) -> Taken:
        """Returns once the events are durable or, if asked to wait, once they show in reads.

        Raises 429 past a visitor's limit, and 503 while the services are behind.
        """
        rejected: list[Rejection] = []

        def append() -> "asyncio.Future[Offsets]":
            return asyncio.get_running_loop().run_in_executor(
                self._threads, self._take, sent, caller, rejected
            )

        if wait:
            return Taken(rejected, await self._visibility.after(append))
        await append()
        return Taken(rejected, UNSET)

    def append(self, events: Sequence[Event]) -> Offsets:
        """Appends the owner's events as they are, and blocks until they are durable. May raise 503."""
        self._pressure.check(events, is_owner=True)
        return self._append(events)

    def _take(self, sent: Sequence[Sent], caller: Caller, rejected: list[Rejection]) -> Offsets:
        try:
            if sent:
                self._pressure.check((each.event for each in sent), caller.is_owner)
            if not caller.is_owner:
                sent = _without(sent, self._over_storage_limit(sent, caller), rejected)
            sent = _without(sent, over_capacity(self._redis, self._breaker, self._pseudonym, sent), rejected)
            return self._append(self._within_quota(without_crawlers(sent), caller))
        except (HTTPException, UnavailableError) as error:
            if getattr(error, "status_code", 503) == 503:
                self._breaker.reset()  # the sender tries again, perhaps just after Redis is back
            raise

    def _over_storage_limit(self, sent: Sequence[Sent], caller: Caller) -> dict[int, Rejection]:
        """Rejects the events of each address that has stored too much today.

        Raises 429 for a visitor. A pipeline relays many, and loses only the events of those past it.
        """
        places: defaultdict[str, list[int]] = defaultdict(list)
        rejected: dict[int, Rejection] = {}
        for place, each in enumerate(sent):
            if each.address is not None:
                places[each.address].append(place)
        for address, own in places.items():
            events = [sent[place].event for place in own]
            size = sum(map(stored_size, events))
            is_erasure = all(type(e) is EraseUser for e in events)
            try:
                self._storage_limit.spend(address, size, self._pressure.visitors_room, is_erasure)
            except HTTPException as refusal:
                if caller.address is not None:
                    raise
                rejected |= {place: Rejection(sent[place].number, refusal.detail) for place in own}
        return rejected

    def _within_quota(self, sent: Sequence[Sent], caller: Caller) -> list[Event]:
        if caller.is_owner:
            return [each.event for each in sent]
        is_pipeline = caller.address is None
        return self.quota.applied(sent, is_pipeline or caller.role is not Role.WRITER, is_pipeline)

    def _append(self, events: Sequence[Event]) -> Offsets:
        offsets = self._log.append(events) if events else {}
        _ACCEPTED.inc(len(events))
        return offsets


def _without(
    sent: Sequence[Sent], refused: dict[int, Rejection], rejected: list[Rejection]
) -> Sequence[Sent]:
    rejected += refused.values()
    return [each for place, each in enumerate(sent) if place not in refused] if refused else sent


async def count_events(count: int, rate_limit: RateLimit, caller: Caller) -> None:
    """Refuses too many events before any is read, and charges a visitor for theirs."""
    most = limits.REQUEST_EVENTS
    if caller.address is not None:
        most = min(most, rate_limit.per_minute - 1)
    if count > most:
        raise HTTPException(413, f"the body has {count:,} events: send at most {most:,}")
    if caller.address is not None:
        await rate_limit.reserve(caller.address, count)
