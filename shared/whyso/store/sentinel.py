"""Finds Redis's primary through Sentinel, and leaves one that has been replaced."""

import socket
import time
import weakref
from contextlib import suppress
from copy import copy
from threading import Thread
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from redis import BlockingConnectionPool, Redis, RedisError
from redis.connection import parse_url
from redis.sentinel import MasterNotFoundError, Sentinel, SentinelConnectionPool

SCHEMES = ("redis+sentinel://", "rediss+sentinel://")
_DEFAULT_PORT = 26379
_ANSWER_SECONDS = 1
_WATCH_SECONDS = 1


def sentinel_pool(url: str, **options: Any) -> "PrimaryPool":
    """A pool for `redis+sentinel://[USER][:PASSWORD@]HOST[:PORT],.../NAME[/DB]`, or raises ValueError.

    The sentinels are given the same user and password, unless the query has a `sentinel_password`.
    """
    scheme, _, rest = url.partition("://")
    end = rest.partition("/")[0].rfind("@") + 1
    login = rest[:end]
    (hosts, _, rest) = rest[end:].partition("/")
    path, _, query = rest.partition("?")
    name, _, database = path.partition("/")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not name or not all(address.hostname for address in addresses):
        raise ValueError("it lacks a sentinel's host or the primary's name")

    given = parse_url(f"redis://{login}/{database}?{query}")
    given["ssl"] = scheme.lower().startswith("rediss")
    given.pop("sentinel_password", None)
    asking = {key: value for key, value in given.items() if key.startswith(("ssl", "username", "password"))}
    if own := parse_qs(query, keep_blank_values=True).get("sentinel_password"):
        asking |= {"username": None, "password": own[0]}
    sentinels = _Sentinels(
        [(str(address.hostname), address.port or _DEFAULT_PORT) for address in addresses],
        sentinel_kwargs=asking
        | {"protocol": 2, "socket_timeout": _ANSWER_SECONDS, "socket_connect_timeout": _ANSWER_SECONDS},
    )
    return PrimaryPool(unquote(name), sentinels, **options | given)


class _Sentinels(Sentinel):  # type: ignore[misc]
    sentinels: list[Redis]

    def discover_master(self, service_name: str) -> Any:
        # redis-py reorders its list in place, so two threads that ask at once would drop a sentinel from it.
        own = copy(self)
        own.sentinels = list(self.sentinels)
        try:
            address = Sentinel.discover_master(own, service_name)
        except MasterNotFoundError as error:
            raise MasterNotFoundError(_without_clients(str(error), own.sentinels)) from None
        self.sentinels = own.sentinels
        return address


def _without_clients(message: str, sentinels: list[Redis]) -> str:
    """Names each sentinel by its address. redis-py quotes all of its client's options."""
    for sentinel in sentinels:
        message = message.replace(str(sentinel), "{host}:{port}".format_map(sentinel.get_connection_kwargs()))
    return f"Sentinel: {message}"


class PrimaryPool(SentinelConnectionPool, BlockingConnectionPool):  # type: ignore[misc]
    """Connections to whichever server is the primary now.

    redis-py asks the sentinels only when it connects. A reader would then stay on a replaced primary that
    they cannot reach, and a command to a dead machine would wait for its time-out. So a thread asks too.
    """

    def reset(self) -> None:
        """Starts the thread that watches the sentinels: when the pool is made, and again after a fork."""
        super().reset()
        Thread(target=_watch, args=[weakref.ref(self)], name="sentinel", daemon=True).start()

    def disconnect(self, inuse_connections: bool = True) -> None:
        """redis-py passes False when the primary has moved. Commands that wait for the old one then fail."""
        if inuse_connections:
            super().disconnect()
            return
        for connection in list(self._connections):
            if (opened := connection._sock) and not self.owns_connection(connection):
                # Unlike closing, this is safe while another thread reads, with TLS too.
                with suppress(OSError):
                    socket.socket.shutdown(opened, socket.SHUT_RDWR)

    def check_primary(self) -> None:
        if any(connection._sock for connection in list(self._connections)):
            with suppress(RedisError):
                self.get_master_address()


def _watch(reference: weakref.ref[PrimaryPool]) -> None:
    while True:
        time.sleep(_WATCH_SECONDS)
        if (pool := reference()) is None:
            return
        pool.check_primary()
        del pool


def replicas_of(redis: Redis) -> list[Redis]:
    """New clients of the replicas that the sentinels can reach. Without Sentinel there are none."""
    if not isinstance(pool := redis.connection_pool, PrimaryPool):
        return []
    options = pool.sentinel_manager.sentinel_kwargs | {
        name: pool.connection_kwargs.get(name) for name in ("username", "password")
    }
    return [
        Redis(*address, **options) for address in pool.sentinel_manager.discover_slaves(pool.service_name)
    ]
