"""A mirror: state that a process keeps in memory and patches from feeds of what changed in Redis."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from redis import Redis

from whyso.store import keys

State = TypeVar("State")
Versions = dict[str, int]
_PAGE = 2_000


def parse_versions(reply: Mapping[bytes, bytes]) -> Versions:
    return {name.decode(): int(version) for name, version in reply.items()}


def read_versions(redis: Redis) -> Versions:
    return parse_versions(redis.hgetall(keys.VERSIONS))


class Mirror(Generic[State]):
    """Not thread-safe. `patches` maps each feed to what patches the state for names that changed."""

    def __init__(
        self,
        redis: Redis,
        blank: Callable[[], State],
        patches: Mapping[str, Callable[[State, list[str]], None]],
    ) -> None:
        self._redis, self._blank, self._patches = redis, blank, patches
        self._state = blank()
        self.versions: Versions = {}
        """How far the state has followed each feed."""

    def current(self, versions: Versions | None = None) -> State:
        """The state, at least as new as `versions`, or else as Redis is now."""
        if versions is None or self._ahead_of(versions):
            versions = read_versions(self._redis)
            if self._ahead_of(versions):
                self._state, self.versions = self._blank(), {}
        self.versions["epoch"] = versions.get("epoch", 0)
        for feed, patch in self._patches.items():
            while (seen := self.versions.get(feed, 0)) < (wanted := versions.get(feed, 0)):
                page = self._redis.zrangebyscore(
                    keys.feed(feed), f"({seen}", "+inf", 0, _PAGE, withscores=True
                )
                patch(self._state, [name.decode() for name, _ in page])
                self.versions[feed] = int(page[-1][1]) if page else wanted
        return self._state

    def _ahead_of(self, versions: Versions) -> bool:
        """Whether the state holds what these versions do not: they are old, or Redis was restored."""
        return any(
            seen != versions.get(name, 0) if name == "epoch" else seen > versions.get(name, 0)
            for name, seen in self.versions.items()
        )
