"""A lease lets one worker of many do a background task. It only saves work: guards keep it correct."""

import secrets

from redis import Redis

from whyso.store import keys

_SECONDS = 10
_TAKE = b"""
local is_held = (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1]
-- One with more time left than a lease has was taken under a clock that was ahead.
if ARGV[3] == '0' and is_held and redis.call('TTL', KEYS[1]) <= tonumber(ARGV[2]) then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
return 1
"""
_RELEASE = b"if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"

SWEEPING = "sweeping"
REMINING = "remining"
MINER = "miner"


class Lease:
    """A lock in Redis that expires unless its holder renews it."""

    def __init__(self, redis: Redis, name: str, holder: str = "") -> None:
        """Workers that name the same `holder` hold the lease together."""
        self._redis = redis
        self._key = keys.lease(name)
        self._holder = holder or secrets.token_hex(8)

    def take(self, by_force: bool = False) -> bool:
        """Takes or renews the lease, unless another worker holds it and no force is used."""
        return bool(self._redis.eval(_TAKE, 1, self._key, self._holder, _SECONDS, int(by_force)))

    def release(self) -> None:
        self._redis.eval(_RELEASE, 1, self._key, self._holder)
