"""The store's epoch, which grows whenever its data has gone back in time.

That happens in a restore, and when Redis loses its last writes in a crash or a failover. Mirrors then start
afresh, and a transaction that began before cannot commit.

Nothing that Redis says of itself is needed to notice a loss. Each transaction adds a random token to a list
of the latest commits, and each process remembers the last one that it has made or seen. A process that finds
its commit missing begins a new epoch.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from redis import Redis

from whyso.errors import UnavailableError
from whyso.store import keys
from whyso.store.scripts import Script

COMMITS_LISTED = 1_000
LUA_FUNCTIONS = Path(__file__).with_suffix(".lua").read_bytes()
_READ = Script(
    b"#!lua flags=no-writes\n"
    + LUA_FUNCTIONS
    + b"return {has_lost(KEYS[1], KEYS[2], unpack(ARGV)), stored_epoch(KEYS[1]), listed_commit(KEYS[2], -1)}"
)
_REPLACE = Script(b"""#!lua flags=allow-oom
if redis.call('HGET', KEYS[1], 'epoch') == ARGV[1] then
  redis.call('HSET', KEYS[1], 'epoch', ARGV[2])
end
""")
_LONGEST_STEP = 1 << 24


class Commit(NamedTuple):
    epoch: int
    number: int
    token: bytes


_NO_COMMIT = Commit(0, 0, b"")
_last_seen: WeakKeyDictionary[Any, Commit] = WeakKeyDictionary()
"""The latest commit seen through each connection pool, which all the threads of a process share."""


def last_seen(redis: Redis) -> Commit:
    return _last_seen.get(redis.connection_pool, _NO_COMMIT)


def remember(redis: Redis, commit: Commit) -> None:
    _last_seen[redis.connection_pool] = max(commit, last_seen(redis))


def read_epoch(redis: Redis) -> int | None:
    """The epoch, a new one if Redis has lost what this process saw. None until the store is opened."""
    while True:
        is_lost, *latest = _READ.run(redis, [keys.VERSIONS, keys.COMMITS], last_seen(redis))
        commit = Commit(*latest)
        if not is_lost:
            remember(redis, commit)
            return commit.epoch or None
        _REPLACE.run(redis, [keys.VERSIONS], [commit.epoch, _after(last_seen(redis).epoch)])


def new_epoch(redis: Redis) -> int:
    """An epoch that is later than any that this process knows of."""
    read_epoch(redis)
    return _after(last_seen(redis).epoch)


def _after(epoch: int) -> int:
    """The step is random, so that an epoch which was itself lost is not given out again."""
    return epoch + 1 + secrets.randbelow(_LONGEST_STEP)


@contextmanager
def within_one_epoch(redis: Redis) -> Iterator[None]:
    """Fails a long read that outlasted its epoch or its server. A SCAN that changes servers misses keys."""

    def epoch_and_server() -> tuple[object, ...]:
        server = redis.info("server")
        return read_epoch(redis), server.get("run_id"), server.get("process_id")

    at_first = epoch_and_server()
    yield
    if epoch_and_server() != at_first:
        raise UnavailableError("Redis restarted, failed over or was restored while it was read: try again")
