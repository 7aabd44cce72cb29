"""The catalogue's ids and aliases, which the collector's threads share."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from redis import Redis

from whyso.model.catalogue import Names
from whyso.store.items import ITEMS_FEED, names_mirror


class SharedNames:
    def __init__(self, redis: Redis) -> None:
        self._mirror = names_mirror(redis)
        self._using = Lock()

    @contextmanager
    def current(self) -> Iterator[Names]:
        """The names as Redis has them now. The block has them to itself. May block."""
        with self._using:
            yield self._mirror.current()

    def last_known(self, ids: list[str]) -> tuple[list[str], int]:
        """The items that these ids meant when Redis was last read, and the catalogue's version then."""
        with self._using:
            return self._mirror.state.resolve_all(ids), self._mirror.versions.get(ITEMS_FEED, 0)
