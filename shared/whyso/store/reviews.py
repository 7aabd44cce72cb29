"""Reviews in Redis, and the cases, quotes and profiles that are their sums."""

from collections.abc import Iterator, Sequence

from more_itertools import chunked
from msgspec import Struct
from msgspec.structs import replace
from redis import Redis

from whyso.events import Review
from whyso.events.stamps import Stamp
from whyso.model.cases import Case, Contribution, case_counts
from whyso.model.overruling import Correction, CountedReview, Overruled
from whyso.model.periods import Period
from whyso.store import keys
from whyso.store.round_trips import round_trip
from whyso.store.table import Table
from whyso.store.transaction import Transaction

CASES_FEED = "cases"
READS_KEPT = 20
_REVIEWS_A_READ = 100


class LiveReview(Struct, frozen=True, array_like=True):
    review: Review
    time: int
    """When it was written, in Unix milliseconds."""
    contribution: Contribution
    """The votes and quotes as mined. `StoredReview.counted` has the owner's corrections."""
    miner: str
    """The fingerprint of the miner that found the contribution."""


class StoredReview(Struct, frozen=True, array_like=True):
    stamp: Stamp = b""
    """The stamp of the latest `review` or `delete_review`."""
    live: LiveReview | None = None
    quotes_hidden: bool = False
    erased: int = 0
    """When its author was erased. Only a review written after that can take its id."""
    erasure: int = 0
    """When the log took that erasure, which has no say over what the log took earlier."""
    hidden_aspects: list[str] = []
    corrections: dict[str, Correction] = {}
    corrected_text: int | None = None
    """These last three and `quotes_hidden` are the fields of `Overruled`, stored flat."""

    @property
    def overruled(self) -> Overruled:
        hidden = frozenset(self.hidden_aspects)
        return Overruled(self.quotes_hidden, hidden, self.corrections, self.corrected_text)

    @property
    def counted(self) -> CountedReview | None:
        if (live := self.live) is None:
            return None
        overruled = self.overruled
        return CountedReview(live.review, live.time, overruled.corrected(live.contribution), overruled)

    def with_overruled(self, overruled: Overruled) -> "StoredReview":
        """This row with the owner's choices, less any corrections that were made for another text."""
        if self.live:
            overruled = overruled.about(self.live.review)
        return replace(
            self,
            quotes_hidden=overruled.hides_all,
            hidden_aspects=sorted(overruled.hidden_aspects),
            corrections=overruled.corrections,
            corrected_text=overruled.text,
        )

    def counts_like(self, other: "StoredReview") -> bool:
        return (self.live, self.overruled) == (other.live, other.overruled)


REVIEWS = Table(
    "review", StoredReview, lambda row: bool(row.live or row.overruled.hides_any), compressed=True
)
READS = Table("read", dict[str, Stamp])
"""The reviews that each user read last."""


def replace_review(transaction: Transaction, review_id: str, new: StoredReview) -> None:
    """Stores a review, subtracting exactly what its earlier version added."""
    old = transaction.get(REVIEWS, review_id) or StoredReview()
    if not old.counts_like(new):
        _count(transaction, old, -1)
        _count(transaction, new, +1)
    transaction.put(REVIEWS, review_id, new)


def _count(transaction: Transaction, stored: StoredReview, sign: int) -> None:
    if stored.live is None or (counted := stored.counted) is None:
        return
    review = counted.review
    contribution = counted.contribution
    count_in_case(transaction, replace(stored.live, contribution=contribution), sign)
    if not counted.overruled.is_empty:
        _list(transaction, keys.OVERRULED, counted.time, review.review_id, sign)
    transaction.add(keys.MINED, stored.live.miner, sign)
    transaction.add(keys.FOREIGN, "reviews", sign * contribution.foreign)
    for quote in counted.shown_quotes:
        languages = ["en"] if quote.language == "en" else [quote.language, keys.OTHER_LANGUAGES]
        for language in languages:
            key = keys.quotes(review.item_id, quote.aspect, quote.polarity, language)
            _list(transaction, key, quote.score, review.review_id, sign)
    if review.user_id is not None:
        transaction.write("SADD" if sign > 0 else "SREM", keys.written(review.user_id), review.review_id)
        for aspect, votes in contribution.votes.items():
            transaction.add(keys.profile(review.user_id), aspect, sign * sum(votes))


def count_in_case(transaction: Transaction, live: LiveReview, sign: int) -> None:
    """Adds a review to its item's case and list of reviews, or with a sign of -1 takes it out."""
    review = live.review
    transaction.touch(CASES_FEED, review.item_id)
    for field, count in case_counts(live.contribution, review.rating, live.time).items():
        transaction.add(keys.case(review.item_id), field, sign * count)
    _list(transaction, keys.reviewed(review.item_id), live.time, review.review_id, sign)


def _list(transaction: Transaction, key: str, score: float, review_id: str, sign: int) -> None:
    """Adds a review to a sorted set, or with a sign of -1 takes it out."""
    if sign > 0:
        transaction.write("ZADD", key, score, review_id)
    else:
        transaction.write("ZREM", key, review_id)


def read_reviews(
    redis: Redis, item_ids: Sequence[str], period: Period, only_overruled: bool = False
) -> Iterator[CountedReview]:
    """The reviews that name these ids and were written in the period, newest first, read as needed."""
    wanted = set(item_ids)
    lists = [keys.OVERRULED] if only_overruled else [keys.reviewed(item_id) for item_id in item_ids]
    commands = [("ZRANGEBYSCORE", key, period.start, period.end - 1, "WITHSCORES") for key in lists]
    dated = [
        (float(time), name.decode())
        for reply in (round_trip(redis, commands) if commands else ())
        for name, time in zip(reply[::2], reply[1::2], strict=True)
    ]
    dated.sort(reverse=True)
    for page in chunked(dated, _REVIEWS_A_READ):
        for (time, _), stored in zip(page, REVIEWS.read(redis, [name for _, name in page]), strict=True):
            # A review may have changed between the two reads.
            counted = stored.counted if stored else None
            if counted and counted.time == time and counted.review.item_id in wanted:
                yield counted


def read_cases(redis: Redis, item_ids: Sequence[str]) -> dict[str, Case | None]:
    """The case under each id as reviews named it; None where no review does."""
    replies = round_trip(redis, [("HGETALL", keys.case(item_id)) for item_id in item_ids]) if item_ids else []
    return {
        item_id: dict(zip(map(bytes.decode, fields[::2]), map(int, fields[1::2]), strict=True)) or None
        for item_id, fields in zip(item_ids, replies, strict=True)
    }


def unread_by(miner: str) -> str:
    """What a review carries in place of a miner's fingerprint while it waits for the encoder."""
    return f"{miner} unread"


def reviews_by_miner(redis: Redis) -> dict[str, int]:
    """How many live reviews carry each miner's fingerprint."""
    return {miner.decode(): int(reviews) for miner, reviews in redis.hgetall(keys.MINED).items()}


def read_unread(redis: Redis) -> tuple[int, str | None]:
    """How many reviews wait for the encoder, and why, if a worker still lacks it."""
    miner, reason = redis.mget(keys.MINER, keys.UNREAD_REASON)
    count = int(redis.hget(keys.MINED, unread_by(miner.decode())) or 0) if miner else 0
    return count, reason.decode() if count and reason else None
