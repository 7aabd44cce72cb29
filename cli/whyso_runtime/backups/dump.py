"""The store's keys as they were at one moment, read while the services go on writing."""

import secrets
from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from redis import Redis

from whyso.errors import WhysoError
from whyso.store import keys
from whyso.store.epochs import within_one_epoch
from whyso.store.links import RUNS_FEED
from whyso.stream.redis_streams import HEAD

_SCRIPT = Path(__file__).with_suffix(".lua").read_bytes()
_SECONDS = 60
"""How long a snapshot outlives a backup that was killed."""
_KEYS_AT_ONCE = 500

_LEFT_OUT = (
    # Made again by the services.
    keys.RUNS,
    keys.feed(RUNS_FEED),
    keys.SWEPT,
    keys.COMMITS,
    keys.LATEST_TIME,
    keys.MINER,
    keys.UNREAD_REASON,
    keys.lease(""),
    keys.blockages(""),
    # Requests in flight.
    keys.TRIALS,
    keys.trial(""),
    # Webhooks' latest deliveries, which would look silent once restored.
    keys.SOURCES,
    # Rate limits.
    keys.requests(""),
    keys.stored(""),
    keys.taught(""),
    f"{keys.PREFIX}{keys.ACCEPTED_CHOICES}:",
    # The embedded log, whose waiting records are kept apart, and backups' and restores' own keys.
    HEAD,
    keys.SNAPSHOT,
    keys.FORMAT,
    # A secret, which a restored store keeps or makes anew.
    keys.SIGNING_KEY,
)


class Entry(Struct, frozen=True, array_like=True):
    """A key in Redis's own terms but not its binary format, which older servers cannot read."""

    key: bytes
    kind: Literal["string", "hash", "set", "zset", "stream"]
    expires: int
    """In Unix milliseconds, or -1."""
    value: bytes | list[Any]
    """The value as GET, HGETALL, SMEMBERS, ZRANGE WITHSCORES or XRANGE gives it."""


def snapshot(redis: Redis) -> Generator[Entry, None, None]:
    """Every key that a backup holds. A key may come twice, with the same value."""
    script = redis.register_script(_SCRIPT)
    owner = secrets.token_hex(8)

    def run(job: str, names: Iterable[bytes | str] = ()) -> Any:
        return script([keys.SNAPSHOT, f"{keys.SNAPSHOT}:scratch"], [owner, _SECONDS, job, *names])

    def read(job: str, names: Iterator[bytes]) -> Iterator[Entry]:
        # Every page renews the snapshot, the last one too, which proves that it lasted throughout.
        while True:
            page = list(islice(names, _KEYS_AT_ONCE))
            if (entries := run(job, [name for name in page if is_backed_up(name)])) is None:
                raise WhysoError("the backup was held up for a minute, or a restore began: take it again")
            yield from (Entry(key, kind.decode(), expires, value) for key, kind, expires, value in entries)
            if not page:
                return

    # The runs are the largest key, so steps are told not to copy them.
    if run("begin", [keys.RUNS]) is None:
        raise WhysoError("another backup is being taken: wait for it, or for a minute if it was killed")
    try:
        if redis.hexists(keys.VERSIONS, keys.RESTORING):
            raise WhysoError("a backup is being restored. If that was cut short, restore it again")
        with within_one_epoch(redis):
            yield from read("unchanged", redis.scan_iter(f"{keys.PREFIX}*", _KEYS_AT_ONCE))
            yield from read("changed", (name for name, _ in redis.hscan_iter(keys.SNAPSHOT, count=100)))
    finally:
        run("end")


def is_backed_up(key: bytes) -> bool:
    name = key.decode(errors="replace")
    return name.startswith(keys.PREFIX) and not name.startswith(_LEFT_OUT)
