"""Lua scripts that any client of Redis can run."""

from collections.abc import Sequence
from hashlib import sha1
from typing import Any

from redis import Redis
from redis.exceptions import NoScriptError


class Script:
    """Sends its text only to a Redis that does not know it yet. Unlike redis-py's, it has no client."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._digest = sha1(text).hexdigest()

    def run(self, redis: Redis, keys: Sequence[str], arguments: Sequence[object]) -> Any:
        try:
            return redis.evalsha(self._digest, len(keys), *keys, *arguments)
        except NoScriptError:
            return redis.eval(self._text, len(keys), *keys, *arguments)
