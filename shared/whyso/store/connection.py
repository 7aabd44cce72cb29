"""Connecting to Redis, and making sure that what it holds is in a format this release knows."""

import hmac
import logging
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import hiredis
from redis import BlockingConnectionPool, Redis
from redis import ConnectionError as RedisConnectionError
from redis._parsers.helpers import parse_info
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.retry import Retry

from whyso.errors import InvalidError, UnavailableError, WhysoError
from whyso.settings import load_settings
from whyso.store import keys
from whyso.store.epochs import new_epoch, read_epoch, within_one_epoch
from whyso.store.sentinel import SCHEMES, sentinel_pool
from whyso.store.transaction import ConflictError, Transaction

logger = logging.getLogger(__name__)

FORMAT_VERSION = 3
_EARLIER_FORMATS = [b"%d" % number for number in range(1, FORMAT_VERSION)]


class _Packer:
    """Packs commands with hiredis alone. redis-py's checks took a quarter of a click worker's time."""

    def pack(self, command: str, *words: str | bytes | int | float) -> list[bytes]:
        return [hiredis.pack_command((*command.split(), *words))]  # type: ignore[arg-type]


def connect(url: str) -> Redis:
    """A client of the primary. It never repeats a command by itself: a repeat is the caller's decision."""
    make_pool = sentinel_pool if url.lower().startswith(SCHEMES) else BlockingConnectionPool.from_url
    try:
        pool = make_pool(
            url,
            protocol=2,
            command_packer=_Packer(),
            retry=Retry(NoBackoff(), 0),
            socket_timeout=30,
            socket_connect_timeout=5,
            max_connections=100,
            redis_connect_func=_on_connect,
        )
    except ValueError:
        # Not the error's own words, which may quote a part of the password.
        raise InvalidError(
            "cannot read WHYSO_REDIS_URL: write redis://:PASSWORD@HOST:PORT or "
            "redis+sentinel://:PASSWORD@HOST:PORT,HOST:PORT/NAME, with the password percent-encoded"
        ) from None
    return Redis(connection_pool=pool)


def _on_connect(connection: AbstractConnection) -> None:
    connection.on_connect()
    connection.send_command("INFO")
    _check_server(parse_info(connection.read_response()))


def _check_server(server: Mapping[str, Any]) -> None:
    """Refuses a Redis on which transactions would fail. Valkey gives the version of Redis that it matches."""
    if int(str(version := server["redis_version"]).partition(".")[0]) < 7:
        raise WhysoError(f"this is Redis {version}, and Whyso needs Redis 7 or later, or Valkey")
    if server.get("cluster_enabled"):
        raise WhysoError("this Redis runs as a cluster, and Whyso needs one primary: turn cluster mode off")
    if server.get("role") == "slave":
        raise RedisConnectionError("this Redis is a replica, and Whyso needs the primary")


def open_store(redis: Redis) -> None:
    """Marks an empty Redis as Whyso's, migrates an earlier format, and refuses a later one untouched."""
    while (found := redis.get(keys.FORMAT)) in (None, *_EARLIER_FORMATS):
        # From here on the earlier release refuses the store, so it never meets one that is half converted.
        claim = Transaction(redis, idle_days=0)
        claim.expect(found, "GET", keys.FORMAT)
        claim.write("SET", keys.FORMAT, FORMAT_VERSION)
        claim.write("SET", keys.SIGNING_KEY, _signing_key(), "NX")
        claim.write("HSET", keys.VERSIONS, "epoch", new_epoch(redis))
        if found:
            # A migration that an earlier release began and did not finish goes on from its own format.
            claim.write("HSETNX", keys.VERSIONS, keys.MIGRATING, found)
        with suppress(ConflictError):
            claim.commit(draining=True, restoring=True)
    if found != b"%d" % FORMAT_VERSION:
        raise WhysoError(
            f"the stored data has format {found.decode(errors='replace')}, and this release reads format "
            f"{FORMAT_VERSION}. Nothing was changed: run the release that wrote it, or a later one"
        )
    while earlier := redis.hget(keys.VERSIONS, keys.MIGRATING):
        with suppress(ConflictError, UnavailableError):
            _finish_migration(redis, int(earlier))


def _signing_key() -> bytes:
    """Derived from the secret key, if any, so that ids given out before Redis was lost still count."""
    if secret := load_settings().access.secret_key:
        return hmac.digest(secret.get_secret_value().encode(), b"recommendation ids", "sha256")
    return secrets.token_bytes(32)


def _finish_migration(redis: Redis, format_: int) -> None:
    from whyso.store.migration import migrate  # loads numba, which most processes never need

    epoch = read_epoch(redis)

    def begin() -> Transaction:
        transaction = Transaction(redis, idle_days=0, epoch=epoch)
        transaction.expect(format_, "HGET", keys.VERSIONS, keys.MIGRATING)
        return transaction

    logger.info("Converting the stored data to format %d", FORMAT_VERSION)
    commit = partial(Transaction.commit, draining=True, restoring=True)
    with within_one_epoch(redis):
        migrate(redis, format_, begin, commit)
    (last := begin()).write("HDEL", keys.VERSIONS, keys.MIGRATING)
    commit(last)
