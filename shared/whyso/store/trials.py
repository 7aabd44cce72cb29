"""Trials: reviews that are pasted into the console, and that a review worker mines without storing them.

They pass through Redis so that no web process loads a miner, whose encoder takes over 500 MB.
"""

import secrets
from collections.abc import Callable

import msgspec
from msgspec import Struct
from redis import Redis

from whyso.errors import UnavailableError
from whyso.events import Review
from whyso.model.cases import Contribution, Polarity
from whyso.store import keys

PATIENCE_SECONDS = 28
"""Enough for a worker to fetch and load the encoder, and less than the connection's time-out."""


class TriedOpinion(Struct):
    aspect: str
    polarity: Polarity
    quote: str


class Findings(Struct):
    opinions: list[TriedOpinion]
    contribution: Contribution
    unread_reason: str | None = None
    """Why the review's words could not be read, if so."""


def try_review(redis: Redis, review: Review) -> tuple[list[TriedOpinion], Contribution]:
    """Waits for a worker to mine the review. Raises UnavailableError if none does."""
    reply_key = keys.trial(secrets.token_hex(8))
    request = msgspec.msgpack.encode((reply_key, review))
    _push(redis, keys.TRIALS, request)
    if (reply := redis.blpop([reply_key], PATIENCE_SECONDS)) is None:
        redis.lrem(keys.TRIALS, 1, request)
        raise UnavailableError("the review service has not answered: check that it runs, and try again")
    findings = msgspec.msgpack.decode(reply[1], type=Findings)
    if findings.unread_reason:
        raise UnavailableError(f"this review cannot be read yet: {findings.unread_reason}")
    return findings.opinions, findings.contribution


def answer_trial(redis: Redis, mine: Callable[[Review], Findings]) -> bool:
    """Answers the trial that has waited longest. Returns whether there was one."""
    if request := redis.lpop(keys.TRIALS):
        reply_key, review = msgspec.msgpack.decode(request, type=tuple[str, Review])
        _push(redis, reply_key, msgspec.msgpack.encode(mine(review)))
    return bool(request)


def _push(redis: Redis, key: str, message: bytes) -> None:
    redis.pipeline().rpush(key, message).expire(key, PATIENCE_SECONDS).execute()
