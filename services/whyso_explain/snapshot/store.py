"""All that the explanation service reads from Redis."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock

from redis import Redis

from whyso.events import Review
from whyso.graph.garbage import Garbage
from whyso.memory import Freezer
from whyso.model.cases import Contribution
from whyso.model.domain import Domain
from whyso.model.overruling import CountedReview
from whyso.model.periods import Period
from whyso.settings import Settings
from whyso.store import keys
from whyso.store.items import ITEMS_FEED, SITE_FEED, read_items_and_arrivals, read_site_steering
from whyso.store.links import COUNTS_FEED, RUNS_FEED, read_counts, read_runs
from whyso.store.mirror import Mirror, parse_versions
from whyso.store.reports import read_placements
from whyso.store.reviews import CASES_FEED, REVIEWS, StoredReview, read_cases, read_reviews
from whyso.store.round_trips import PromptConnection, RoundTrip, WouldWaitError, round_trip
from whyso_explain.schema.answers import Quoted
from whyso_explain.snapshot.quotes import Subject, quoted
from whyso_explain.snapshot.saving import Saved, SnapshotFile
from whyso_explain.snapshot.snapshot import Snapshot, Sources
from whyso_explain.snapshot.users import read_visitor
from whyso_explain.snapshot.visitor import Visitor


class SnapshotBusyError(WouldWaitError):
    """The snapshot is in use, or has to catch up first."""


class Store:
    """Keeps the snapshot up to date with Redis, and reads each request's user.

    While nothing has changed, a request costs one round trip, for the feeds' versions and the user.
    """

    def __init__(self, redis: Redis, domain: Domain, settings: Settings, file: Path | None = None) -> None:
        """`file` is where it keeps a large snapshot for the next start."""
        self._redis = redis
        self._using = Lock()
        self.prompt = PromptConnection(redis)
        self._patiently: RoundTrip = partial(round_trip, redis)
        self._holders_trip: RoundTrip = self._patiently
        """The way of reading Redis of the request that holds the lock: on the event loop, or in a thread."""
        self._followed: list[bytes] | None = None
        """The versions, as Redis sent them, that the snapshot has caught up with."""
        self._garbage: Garbage | None = None
        self._freezer = Freezer()
        sources = Sources(self._quotes, partial(read_reviews, redis), self._runs)
        self._mirror = Mirror(
            redis,
            lambda: Snapshot(domain, settings, sources),
            {
                ITEMS_FEED: lambda snapshot, ids: snapshot.patch_items(*read_items_and_arrivals(redis, ids)),
                COUNTS_FEED: lambda snapshot, ids: snapshot.patch_counts(read_counts(redis, ids)),
                CASES_FEED: lambda snapshot, ids: snapshot.patch_cases(read_cases(redis, ids)),
                SITE_FEED: self._patch_site,
                RUNS_FEED: lambda snapshot, ids: snapshot.runs.spreader.note_stored(ids),
            },
        )
        self._file = SnapshotFile(file, domain, settings) if file else None
        if saved := self._file and self._file.load(sources):
            self._mirror.resume(saved.snapshot, saved.versions)
            self._garbage = saved.garbage

    @contextmanager
    def reading(
        self, user_id: str | None = None, promptly: bool = False
    ) -> Iterator[tuple[Visitor, Snapshot]]:
        """The user and the site as they are now. The block has the snapshot to itself.

        If it is to be done `promptly`, as on the event loop, it raises WouldWaitError rather than wait.
        """
        trip = self.prompt.round_trip if promptly else self._patiently
        visitor, versions = read_visitor(trip, user_id)
        read = _live_reviews(trip, visitor.reviews_read)
        if (promptly and versions != self._followed) or not self._using.acquire(blocking=not promptly):
            raise SnapshotBusyError
        try:
            if versions != self._followed:
                self._follow(versions)
            snapshot = self._mirror.state
            self._holders_trip = trip
            if read:
                visitor.read_mentions = _mentions(read, snapshot)
            yield visitor, snapshot
        finally:
            self._using.release()

    def catch_up(self) -> None:
        """Applies changes in Redis to the snapshot, and builds it anew if deleted items fill much of it."""
        with self.reading() as (_, snapshot):
            if self._garbage is None or self._garbage.graph is not snapshot.graph:
                self._garbage = Garbage(snapshot.graph)
            calls_for_rebuild = self._garbage.calls_for_rebuild()
        if calls_for_rebuild:
            # Deleted items' nodes are freed by building a snapshot while requests use the old.
            renewed = self._mirror.renewed()
            with self._using:
                self._mirror = renewed
                self._followed = None
                self._garbage = Garbage(renewed.state.graph)
        self._freezer.note(snapshot := self._mirror.state, snapshot.rows_patched)

    def save_if_due(self) -> None:
        if self._file:
            with self.reading() as (_, snapshot):
                self._file.save_if_due(Saved(snapshot, self._mirror.versions, self._garbage))

    def release(self) -> None:
        """Drops the snapshot, which the next read would build anew."""
        with self._using:
            self._mirror.clear()
            self._followed = None
            self._garbage = None

    def close(self) -> None:
        self.prompt.close()
        if self._file:
            self._file.close()

    def reviews_written(self, user_ids: Sequence[str]) -> list[str]:
        return sorted(
            review_id.decode() for review_id in self._redis.sunion(list(map(keys.written, user_ids)))
        )

    def reviews_of(
        self, item_ids: Sequence[str], period: Period, only_overruled: bool
    ) -> Iterator[CountedReview]:
        """The reviews that name these ids, newest first."""
        return read_reviews(self._redis, item_ids, period, only_overruled)

    def live_reviews(self, review_ids: Sequence[str]) -> list[tuple[Review, int, Contribution]]:
        """Those of the reviews that exist, each with when it was written and what it added."""
        return _live_reviews(self._patiently, review_ids)

    def _follow(self, versions: list[bytes]) -> None:
        self._followed = None  # a patch that fails may leave the snapshot blank
        snapshot = self._mirror.current(parse_versions(dict(zip(versions[::2], versions[1::2], strict=True))))
        snapshot.signing_key = snapshot.signing_key or self._redis.get(keys.SIGNING_KEY) or b""
        self._followed = versions

    def _patch_site(self, snapshot: Snapshot, _: list[str]) -> None:
        snapshot.patch_site(read_site_steering(self._redis), read_placements(self._redis))

    def _runs(self, item_ids: Sequence[str]) -> list[bytes]:
        return read_runs(self._holders_trip, item_ids)

    def _quotes(self, subjects: Sequence[Subject], depth: int) -> list[list[tuple[float, Quoted]]]:
        wanted = [{"en", keys.OTHER_LANGUAGES, subject.language} for subject in subjects]
        commands = [
            ("ZREVRANGE", keys.quotes(s.item_id, s.aspect, s.polarity, language), 0, depth - 1)
            for s, languages in zip(subjects, wanted, strict=True)
            for language in languages
        ]
        replies: Iterator[list[bytes]] = iter(self._holders_trip(commands) if commands else ())
        best = [{name.decode() for _ in languages for name in next(replies)} for languages in wanted]
        review_ids = list({review_id for found in best for review_id in found})
        # A review may change between the two reads, so each quote is matched to its subject again.
        quotes = {
            (counted.review.item_id, quote.aspect, quote.polarity, review_id): (
                quote.score,
                quoted(review_id, quote, counted.time),
            )
            for review_id, stored in zip(review_ids, _reviews(self._holders_trip, review_ids), strict=True)
            if stored and (counted := stored.counted)
            for quote in counted.shown_quotes
        }
        return [
            [quotes[at] for name in found if (at := (s.item_id, s.aspect, s.polarity, name)) in quotes]
            for s, found in zip(subjects, best, strict=True)
        ]


def _reviews(trip: RoundTrip, review_ids: Sequence[str]) -> list[StoredReview | None]:
    return [*map(REVIEWS.decode, *trip([("MGET", *map(REVIEWS.key, review_ids))]))] if review_ids else []


def _live_reviews(trip: RoundTrip, review_ids: Sequence[str]) -> list[tuple[Review, int, Contribution]]:
    if not review_ids:
        return []
    rows = (row.counted for row in _reviews(trip, review_ids) if row)
    return [(counted.review, counted.time, counted.contribution) for counted in rows if counted]


def _mentions(reviews: list[tuple[Review, int, Contribution]], snapshot: Snapshot) -> Counter[str]:
    """Counts how often some reviews mention each aspect.

    Anyone can claim to have read a review, so reviews of hidden or unknown items are left out.
    """
    mentions: Counter[str] = Counter()
    for review, _, contribution in reviews:
        if snapshot.graph.find_item(review.item_id) is not None:
            mentions.update({aspect: sum(votes) for aspect, votes in contribution.votes.items()})
    return mentions
