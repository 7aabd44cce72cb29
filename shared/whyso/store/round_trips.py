"""Several reads in one round trip, without the cost of redis-py's pipelines."""

from collections.abc import Callable, Sequence
from typing import Any

import hiredis
from redis import Redis, RedisError
from redis.connection import AbstractConnection

from whyso.errors import WhysoError

Command = tuple[str | bytes | int | float, ...]
RoundTrip = Callable[[Sequence[Command]], list[Any]]
"""Gives the commands' replies as Redis sent them: a hash is a flat list."""
_PROMPT_SECONDS = 0.1


class WouldWaitError(WhysoError):
    """The work cannot be done at once, so it is no work for an event loop."""


def round_trip(redis: Redis, commands: Sequence[Command]) -> list[Any]:
    connection = redis.connection_pool.get_connection()
    try:
        return _exchange(connection, commands)
    finally:
        redis.connection_pool.release(connection)


class PromptConnection:
    """A connection on which an event loop may block, which costs less than a thread or an asyncio client.

    It never connects on the loop and gives up on a slow Redis. Then it refuses at once until `reconnect`.
    """

    def __init__(self, redis: Redis) -> None:
        self._pool = redis.connection_pool
        self._connection: AbstractConnection | None = None

    def round_trip(self, commands: Sequence[Command]) -> list[Any]:
        """Sends commands, from one thread only. Raises WouldWaitError in place of any failure."""
        if (connection := self._connection) is None:
            raise WouldWaitError("there is no connection to Redis")
        try:
            return _exchange(connection, commands, timeout=_PROMPT_SECONDS)
        except RedisError as error:
            self.close()
            raise WouldWaitError(str(error)) from None

    def reconnect(self) -> None:
        """Connects if there is no connection. It may block, so call it from another thread."""
        if self._connection is None:
            self._connection = self._pool.get_connection()

    def close(self) -> None:
        connection = self._connection
        self._connection = None
        if connection is not None:
            self._pool.release(connection)


def _exchange(connection: AbstractConnection, commands: Sequence[Command], **patience: float) -> list[Any]:
    try:
        packed = b"".join(map(hiredis.pack_command, commands))  # type: ignore[arg-type]
        connection.send_packed_command([packed], False)
        return [connection.read_response(**patience) for _ in commands]
    except RedisError:
        connection.disconnect()  # other replies may be unread
        raise
