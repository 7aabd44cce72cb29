"""Keeps track of each store's webhooks, and says when they need looking at."""

import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct
from pydantic import SecretStr
from redis import Redis

from whyso.events import Platform
from whyso.model.domain import Domain
from whyso.settings import Access
from whyso.store import keys
from whyso.store.outages import CircuitBreaker

Outcome = Literal["accepted", "ignored", "refused", "unsigned"]

_TOPICS_KEPT = 30
_REFUSALS_KEPT = 5
_REASON_CHARACTERS = 500
_TOPIC = re.compile(r"[\w./]{1,64}", re.ASCII)
_HOUR = 3_600
_REFUSAL_MATTERS_SECONDS = 24 * _HOUR


class RefusedDelivery(Struct):
    time: datetime
    topic: str
    reason: str


class Source(Struct):
    """One store's webhooks, with how many of their deliveries had each outcome."""

    platform: Platform
    market: str | None
    last_delivery: datetime | None
    """When the latest delivery with a right signature came."""
    topics: dict[str, datetime]
    """When each topic last came, the latest first."""
    accepted: int
    ignored: int
    """The deliveries that Whyso has no use for."""
    refused: int
    """The deliveries that were signed, but could not be read."""
    unsigned: int
    """The deliveries with a wrong signature."""
    refusals: list[RefusedDelivery]
    """The latest of the `refused`."""
    problem: str | None = None
    """What is wrong, and what to do about it."""

    @property
    def name(self) -> str:
        return _name(self.platform, self.market)


def variable_of(platform: Platform) -> str:
    return f"WHYSO_{platform.upper()}_SECRET"


class Sources:
    def __init__(self, redis: Redis, settings: Access, domain: Domain) -> None:
        self.secrets: dict[Platform, tuple[SecretStr, ...]] = {
            "shopify": settings.shopify_secret,
            "woocommerce": settings.woocommerce_secret,
        }
        self._redis = redis
        self._markets = [None, *domain.markets]
        self._silent_hours = settings.webhook_silent_hours
        self._breaker = CircuitBreaker()

    def note(self, platform: Platform, market: str | None, topic: str, outcome: Outcome, reason: str) -> None:
        """Counts a delivery, unless Redis is down: its events are durable all the same. May block."""
        name = _name(platform, market if market in self._markets else None)
        topic = topic if _TOPIC.fullmatch(topic) else "unknown"
        now = time.time()
        writes = self._redis.pipeline()
        writes.hincrby(keys.source(name, "counts"), outcome)
        if outcome == "unsigned":
            writes.hset(keys.source(name, "counts"), "last_unsigned", now)
        else:
            writes.zadd(keys.source(name, "topics"), {topic: now})
            writes.zremrangebyrank(keys.source(name, "topics"), 0, -_TOPICS_KEPT - 1)
        if outcome == "refused":
            refusal = RefusedDelivery(_moment(now), topic, reason[:_REASON_CHARACTERS])
            writes.lpush(keys.source(name, "refusals"), msgspec.json.encode(refusal))
            writes.ltrim(keys.source(name, "refusals"), 0, _REFUSALS_KEPT - 1)
        self._breaker.call(writes.execute, otherwise=[])

    def read(self) -> list[Source]:
        """Every store that has sent something. A platform that has a secret is listed even if none has."""
        found = []
        for platform in (platform for platform, secrets in self.secrets.items() if secrets):
            reads = self._redis.pipeline(transaction=False)
            for market in self._markets:
                name = _name(platform, market)
                reads.hgetall(keys.source(name, "counts"))
                reads.zrevrange(keys.source(name, "topics"), 0, -1, withscores=True)
                reads.lrange(keys.source(name, "refusals"), 0, -1)
            replies = reads.execute()
            stores = zip(self._markets, replies[::3], replies[1::3], replies[2::3], strict=True)
            heard = [self._source(platform, market, *stored) for market, *stored in stores if stored[0]]
            found += heard or [self._source(platform, None, {}, [], [])]
        return found

    def _source(
        self,
        platform: Platform,
        market: str | None,
        counts: Mapping[bytes, bytes],
        topics: list[tuple[bytes, float]],
        refusals: list[bytes],
    ) -> Source:
        source = Source(
            platform,
            market,
            last_delivery=_moment(topics[0][1]) if topics else None,
            topics={topic.decode(): _moment(seconds) for topic, seconds in topics},
            accepted=int(counts.get(b"accepted", 0)),
            ignored=int(counts.get(b"ignored", 0)),
            refused=int(counts.get(b"refused", 0)),
            unsigned=int(counts.get(b"unsigned", 0)),
            refusals=[msgspec.json.decode(each, type=RefusedDelivery) for each in refusals],
        )
        last_unsigned = _moment(float(counts[b"last_unsigned"])) if b"last_unsigned" in counts else None
        source.problem = problem_of(source, last_unsigned, self._silent_hours, datetime.now(UTC))
        return source


def problem_of(
    source: Source, last_unsigned: datetime | None, silent_hours: float, now: datetime
) -> str | None:
    """The most telling sign that a store's webhooks do not work, if there is any."""
    last = source.last_delivery
    if last_unsigned and (last is None or last_unsigned > last):
        return f"The latest delivery had a wrong signature: check {variable_of(source.platform)}"
    if last is None:
        return "Nothing has been delivered yet: add the webhooks in the store"
    if source.refusals and (now - source.refusals[0].time).total_seconds() < _REFUSAL_MATTERS_SECONDS:
        return f"A delivery of {source.refusals[0].topic} was refused: {source.refusals[0].reason}"
    # A store turns off each webhook by itself, so products must not hide that orders have stopped.
    of_orders = [moment for topic, moment in source.topics.items() if topic.startswith("order")]
    for what, moment in (("Nothing", last), ("No order", max(of_orders, default=last))):
        if (hours := (now - moment).total_seconds() / _HOUR) > silent_hours:
            return f"{what} has been delivered for {hours:,.0f} hours: check that the store's webhooks are on"
    return None


def _name(platform: Platform, market: str | None) -> str:
    return f"{platform}:{market}" if market else platform


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
