"""From reviews to what is stored of them: the miner's opinions, turned into votes and quotes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from more_itertools import constrained_batches

from whyso.events import Review
from whyso.events.stamps import as_datetime
from whyso.model.domain import Domain
from whyso.settings import Opinions
from whyso.store.reviews import LiveReview, unread_by
from whyso.stream.progress import note_progress
from whyso_reviews.contribution import VERSION, contribution
from whyso_reviews.miners import LoadEncoder, Mined, fingerprint_of, miner_for

REVIEWS_AT_ONCE = 100
"""Enough to fill the encoder's batches, and few enough that the stream and re-mining take turns."""
_CHARACTERS_AT_ONCE = 16_000
"""About a second of the encoder's work. A longer review is mined alone."""


class ReviewProcessor:
    """Mines reviews and counts their votes. Thread-safe, since the stream and re-mining share one."""

    def __init__(self, domain: Domain, settings: Opinions, loader: LoadEncoder | None = None) -> None:
        self._domain = domain
        self._settings = settings
        self._miner = miner_for(domain, settings, loader)
        # Unlike a lock, this serves callers in turn, so the stream never waits long for re-mining.
        self._mining = ThreadPoolExecutor(1, "mining")
        self.fingerprint = fingerprint_of(VERSION, self._miner.fingerprint, settings.one_vote, domain.aspects)

    def process(self, reviews: Sequence[tuple[Review, int]]) -> list[LiveReview]:
        """What is stored of each review, which comes with the time at which it was written."""
        mined = self.mine([review for review, _ in reviews])
        return [self.count(*dated, found) for dated, found in zip(reviews, mined, strict=True)]

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        """Finds each review's opinions, which is the slow half of `process`."""
        mined = []
        for some in constrained_batches(
            reviews, _CHARACTERS_AT_ONCE, REVIEWS_AT_ONCE, get_len=_characters, strict=False
        ):
            mined += self._mining.submit(self._miner.mine, some).result()
            note_progress()
        return mined

    def count(self, review: Review, time: int, mined: Mined) -> LiveReview:
        """Turns a review's opinions into votes and quotes, which is the quick half of `process`."""
        added = contribution(review, mined, self._domain, self._settings, as_datetime(time))
        note_progress()
        return LiveReview(
            review, time, added, unread_by(self.fingerprint) if mined.unread else self.fingerprint
        )


def _characters(review: Review) -> int:
    return len(review.title) + len(review.text)
