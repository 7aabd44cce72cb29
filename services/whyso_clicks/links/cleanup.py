"""Deletes strays: ids that have left the catalogue or never joined it, and cases without reviews."""

import time
from collections.abc import Callable
from functools import partial

from redis import Redis

from whyso.model.catalogue import Names
from whyso.settings import Service
from whyso.store import keys
from whyso.store.items import ITEMS_FEED, read_items
from whyso.store.links import COUNTS, COUNTS_FEED, RUNS_FEED, read_runs
from whyso.store.mirror import floor_of
from whyso.store.reviews import CASES_FEED
from whyso.store.round_trips import round_trip
from whyso.store.transaction import Transaction

_NAMES_AT_ONCE = 1_000
_PAGES_AT_ONCE = 8
"""A busy worker comes here once a sweep, and must still keep up with what is deleted from four feeds."""
_LONGEST_REST = 3_600


class Cleanup:
    """Walks the feeds' old entries. Only the link updater runs it, so counts keep one writer."""

    def __init__(self, redis: Redis, settings: Service, names: Callable[[], Names]) -> None:
        self._redis = redis
        self._idle_days = settings.idle_days
        self._names = names
        self._seconds = settings.stray_days * 86_400
        self._walked: dict[str, int] = {}
        """The feeds that this round has yet to finish, each with the version that it has reached."""
        self._next_round = 0.0

    def work(self) -> None:
        """Does some pages, if a round is due."""
        if not self._walked:
            if time.monotonic() < self._next_round:
                return
            self._next_round = time.monotonic() + min(self._seconds / 4, _LONGEST_REST)
            self._walked = dict.fromkeys((ITEMS_FEED, CASES_FEED, COUNTS_FEED, RUNS_FEED), 0)
        for _ in range(_PAGES_AT_ONCE):
            if self._walked:
                self._walk_a_page()

    def _walk_a_page(self) -> None:
        feed, after = next(iter(self._walked.items()))
        # A version is the time of its change, in microseconds by Redis's clock.
        until = (self._redis.time()[0] - self._seconds) * 1e6
        page = self._redis.zrangebyscore(
            keys.feed(feed), f"({after}", until, 0, _NAMES_AT_ONCE, withscores=True
        )
        if page:
            self._walked[feed] = int(page[-1][1])
            self._forget(feed, {name.decode(): int(version) for name, version in page})
        if len(page) < _NAMES_AT_ONCE:
            del self._walked[feed]

    def _forget(self, feed: str, versions: dict[str, int]) -> None:
        transaction = Transaction(self._redis, self._idle_days)
        names = list(versions)
        gone = self._gone(feed, names)
        strays = self._strays([name for name in names if name not in gone]) if feed == COUNTS_FEED else []
        for name in strays:
            transaction.expect(None, "ZSCORE", keys.feed(ITEMS_FEED), name)
            transaction.put(COUNTS, name, None)
            transaction.touch(COUNTS_FEED, name)
        for name in gone:
            # By version, which spares a name that has changed since it was read.
            transaction.write("ZREMRANGEBYSCORE", keys.feed(feed), versions[name], versions[name])
        if gone:
            floor = self._redis.hget(keys.VERSIONS, floor_of(feed))
            latest = max(versions[name] for name in gone)
            transaction.expect(floor, "HGET", keys.VERSIONS, floor_of(feed))
            transaction.write("HSET", keys.VERSIONS, floor_of(feed), max(int(floor or 0), latest))
        if gone or strays:
            transaction.commit(draining=True)

    def _gone(self, feed: str, names: list[str]) -> set[str]:
        if feed == ITEMS_FEED:
            return {name for name, attributes in read_items(self._redis, names).items() if attributes is None}
        if feed == RUNS_FEED:
            runs = read_runs(partial(round_trip, self._redis), names)
            return {name for name, run in zip(names, runs, strict=True) if not run}
        key = keys.case if feed == CASES_FEED else COUNTS.key
        asking = self._redis.pipeline(transaction=False)
        for name in names:
            asking.exists(key(name))
        return {name for name, exists in zip(names, asking.execute(), strict=True) if not exists}

    def _strays(self, item_ids: list[str]) -> list[str]:
        """Those of the ids that are strays. An item that was deleted lately is none, in case it returns."""
        names = self._names()
        if not (unknown := [item_id for item_id in item_ids if item_id not in names]):
            return []
        changes = self._redis.zmscore(keys.feed(ITEMS_FEED), unknown)
        return [item_id for item_id, changed in zip(unknown, changes, strict=True) if changed is None]
