"""A mirror: state that a process keeps in memory and patches from feeds of what changed in Redis."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from redis import Redis

from whyso.errors import UnavailableError
from whyso.store import keys
from whyso.store.epochs import read_epoch

State = TypeVar("State")
Versions = dict[str, int]
_PAGE = 4_000
_LONGEST_PAGE = 32_000
_FRESH_STARTS = "epoch", keys.ERA
"""When one of these changes, Redis or the clock has gone back, and the state may hold their future."""


def parse_versions(reply: Mapping[bytes, bytes]) -> Versions:
    return {name.decode(): int(version) for name, version in reply.items()}


def read_versions(redis: Redis) -> Versions:
    return parse_versions(redis.hgetall(keys.VERSIONS))


def floor_of(feed: str) -> str:
    """The field among the versions that holds the newest one whose name has been dropped from a feed."""
    return f"{feed}:floor"


class Mirror(Generic[State]):
    """State kept current from change feeds, each by its function in `patches`. Not thread-safe."""

    def __init__(
        self,
        redis: Redis,
        blank: Callable[[], State],
        patches: Mapping[str, Callable[[State, list[str]], object]],
    ) -> None:
        self._redis = redis
        self._blank = blank
        self._patches = patches
        self.state = blank()
        """As `current` last left it."""
        self.versions: Versions = {}
        """How far the state has followed each feed."""
        self._caught_up: dict[str, tuple[int, int]] = {}
        """Each feed's floor when it was last read, and the version that it was read from."""

    def renewed(self) -> "Mirror[State]":
        """Builds another mirror from Redis alone. This one may be in use meanwhile."""
        mirror = Mirror(self._redis, self._blank, self._patches)
        mirror.current()
        return mirror

    def resume(self, state: State, versions: Versions) -> None:
        """Goes on from a state that had followed the feeds to these versions, unless Redis has gone back."""
        self.state = state
        self.versions = versions
        self._caught_up = {feed: (0, versions.get(feed, 0)) for feed in self._patches}

    def clear(self) -> None:
        """Drops the state. The next call of `current` builds it anew."""
        self.state = self._blank()
        self.versions = {}
        self._caught_up = {}

    def current(self, versions: Versions | None = None) -> State:
        """The state, at least as new as `versions`, or else as Redis is now."""
        if versions is None or self._ahead_of(versions) or self._missed_names(versions):
            versions = read_versions(self._redis)
            if self._ahead_of(versions) or self._missed_names(versions):
                read_epoch(self._redis)  # begins a new one if need be, so that one fresh start is enough
                versions = read_versions(self._redis)
                self.clear()
        if keys.RESTORING in versions:
            raise UnavailableError("a backup is being restored. If that was cut short, restore it again")
        self.versions.update({name: versions.get(name, 0) for name in _FRESH_STARTS})
        is_patched = False
        for feed, patch in self._patches.items():
            self._caught_up[feed] = versions.get(floor_of(feed), 0), self.versions.get(feed, 0)
            names_read = 0
            while (seen := self.versions.get(feed, 0)) < (wanted := versions.get(feed, 0)):
                # Each page of items rewrites the rows of common values, so a long feed takes longer pages.
                size = min(max(_PAGE, names_read // 32), _LONGEST_PAGE)
                page = self._redis.zrangebyscore(
                    keys.feed(feed), f"({seen}", "+inf", 0, size, withscores=True
                )
                names_read += len(page)
                patch(self.state, [name.decode() for name, _ in page])
                self.versions[feed] = int(page[-1][1]) if page else wanted
                is_patched = True
        # Reading the epoch notices if Redis has lost earlier patches, and remembers how far these went.
        if is_patched and (read_epoch(self._redis) or 0) != self.versions["epoch"]:
            return self.current()
        return self.state

    def _missed_names(self, versions: Versions) -> bool:
        """Whether a feed has dropped a name that the state had yet to read, even as it was reading."""
        return any(versions.get(floor_of(feed), 0) > max(known) for feed, known in self._caught_up.items())

    def _ahead_of(self, versions: Versions) -> bool:
        """Whether the state holds what these versions do not: they are old, or Redis was restored."""
        return any(
            seen != versions.get(name, 0) if name in _FRESH_STARTS else seen > versions.get(name, 0)
            for name, seen in self.versions.items()
        )
