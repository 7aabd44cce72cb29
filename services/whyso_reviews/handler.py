"""Applies the `reviews` topic: reviews, their edits and deletions, the owner's corrections, and readers."""

from collections.abc import Sequence
from typing import assert_never, cast

from msgspec.structs import replace
from redis import Redis

from whyso.events import (
    CorrectVote,
    DeleteReview,
    HideQuotes,
    Overruling,
    Review,
    ReviewEvent,
    ReviewRead,
    ShowQuotes,
)
from whyso.events.stamps import Stamp, Stamped, append_time, event_time, log_time
from whyso.store.items import names_mirror, note_unknown
from whyso.store.reviews import READS, READS_KEPT, REVIEWS, StoredReview, replace_review
from whyso.store.transaction import Transaction
from whyso.store.users import TOMBSTONES
from whyso_reviews.miners import Mined
from whyso_reviews.processor import ReviewProcessor


class ReviewHandler:
    """Applies a batch of events in one transaction, and returns those that changed something."""

    def __init__(self, redis: Redis, processor: ReviewProcessor) -> None:
        self._processor = processor
        self._names = names_mirror(redis)
        self._redis = redis
        self._mined: dict[Stamp, tuple[Review, Mined]] = {}

    def __call__(self, events: Sequence[Stamped], transaction: Transaction) -> list[Stamped]:
        self._mine(events)
        transaction.fetch(
            REVIEWS, (e.review_id for e, _ in events if isinstance(e, Review | DeleteReview | Overruling))
        )
        transaction.fetch(
            TOMBSTONES, (e.user_id for e, _ in events if isinstance(e, Review | ReviewRead) and e.user_id)
        )
        transaction.fetch(READS, (e.user_id for e, _ in events if isinstance(e, ReviewRead)))
        applied = [stamped for stamped in events if self._apply(transaction, stamped)]
        note_unknown(
            transaction, (e.item_id for e, _ in applied if isinstance(e, Review)), self._names.current()
        )
        return applied

    def _mine(self, events: Sequence[Stamped]) -> None:
        """Mines a batch before its transaction reads anything, and keeps the result for a conflict's retry.

        A review that is stored as it stands is left out, so a nightly import mines only what is new.
        """
        reviews = {stamp: event for event, stamp in events if isinstance(event, Review)}
        self._mined = {stamp: kept for stamp, kept in self._mined.items() if reviews.get(stamp) == kept[0]}
        stored = REVIEWS.read(self._redis, [review.review_id for review in reviews.values()])
        new = {
            stamp: review
            for (stamp, review), row in zip(reviews.items(), stored, strict=True)
            if stamp not in self._mined and not _is_stored(review, row)
        }
        mined = self._processor.mine(list(new.values()))
        self._mined.update(zip(new, zip(new.values(), mined, strict=True), strict=True))

    def _apply(self, transaction: Transaction, stamped: Stamped) -> bool:
        event = cast(ReviewEvent, stamped.event)
        match event:
            case ReviewRead():
                return _record_read(transaction, event, stamped.stamp)
            case Review() | DeleteReview():
                return self._change_review(transaction, event, stamped.stamp)
            case HideQuotes() | ShowQuotes() | CorrectVote():
                return _overrule(transaction, event, stamped.stamp)
            case _:
                assert_never(event)

    def _change_review(self, transaction: Transaction, event: Review | DeleteReview, stamp: Stamp) -> bool:
        old = transaction.get(REVIEWS, event.review_id) or StoredReview()
        if log_time(stamp) <= old.erasure:
            # The erasure overtook this event, which may have put the review out of its reach.
            old = replace(old, erased=0, erasure=0)
        if stamp < old.stamp or (old.stamp and isinstance(event, Review) and not event.replaces):
            return False
        if isinstance(event, DeleteReview):
            new = replace(old, stamp=stamp, live=None)
        elif erased := _erased(transaction, event, stamp, old):
            new = replace(erased, stamp=stamp, live=None)
        elif _is_stored(event, old):
            new = replace(old, stamp=stamp)
        else:
            # Only a review that was stored as it stands, and has just been changed, is not mined yet.
            mined = self._mined[stamp][1] if stamp in self._mined else self._processor.mine([event])[0]
            live = self._processor.count(event, _written_at(transaction, event, stamp), mined)
            new = replace(old, stamp=stamp, live=live, erased=0, erasure=0).with_overruled(old.overruled)
        replace_review(transaction, event.review_id, new)
        return not new.counts_like(old)


def _overrule(transaction: Transaction, event: Overruling, stamp: Stamp) -> bool:
    old = transaction.get(REVIEWS, event.review_id) or StoredReview()
    if isinstance(event, CorrectVote) and stamp < old.stamp:
        return False  # the log is being read again, and the review may since have had another text
    new = old.with_overruled(old.overruled.after(event))
    replace_review(transaction, event.review_id, new)
    return not new.counts_like(old)


def _is_stored(review: Review, stored: StoredReview | None) -> bool:
    return bool(stored and stored.live and stored.live.review == review)


def _written_at(transaction: Transaction, review: Review, stamp: Stamp) -> int:
    """When a review was written. An edit without a date keeps the old one, so a late erasure covers it."""
    live = (transaction.get(REVIEWS, review.review_id) or StoredReview()).live
    if review.timestamp is None and live and live.review.user_id == review.user_id:
        return live.time
    return event_time(review.timestamp, stamp)


def _erased(transaction: Transaction, review: Review, stamp: Stamp, old: StoredReview) -> StoredReview | None:
    """The stored review marked with its author's erasure, if this review is from before that."""
    time = event_time(review.timestamp, stamp)
    if old.erased and (review.timestamp is None or time <= old.erased):
        return old
    tombstone = transaction.get(TOMBSTONES, review.user_id) if review.user_id else None
    if tombstone and tombstone.covers_time(time, stamp):
        return replace(old, erased=tombstone.outlasting(review.timestamp), erasure=log_time(tombstone.stamp))
    return None


def _record_read(transaction: Transaction, event: ReviewRead, stamp: Stamp) -> bool:
    tombstone = transaction.get(TOMBSTONES, event.user_id)
    if tombstone and tombstone.covers_time(append_time(stamp), stamp):
        return False
    before = transaction.get(READS, event.user_id) or {}
    reads = before | {event.review_id: max(stamp, before.get(event.review_id, b""))}
    latest = sorted(reads.items(), key=lambda read: read[1])[-READS_KEPT:]
    transaction.put(READS, event.user_id, dict(latest))
    return event.review_id not in before
