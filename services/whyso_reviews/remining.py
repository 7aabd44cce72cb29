"""A background task that mines stored reviews again: after the miner changes, or once the encoder is here."""

from itertools import islice

from msgspec.structs import replace
from redis import Redis

from whyso.store import keys
from whyso.store.lease import MINER, REMINING, Lease
from whyso.store.reviews import REVIEWS, replace_review, reviews_by_miner, unread_by
from whyso.store.transaction import Transaction
from whyso_reviews.miners.model.loading import BackgroundLoader
from whyso_reviews.processor import REVIEWS_AT_ONCE, ReviewProcessor

_IDLE_SECONDS = 1.0
_REASON_SECONDS = 10


class Reminer:
    """Replaces the contribution of each review that is unread or carries another miner's fingerprint."""

    def __init__(
        self, redis: Redis, processor: ReviewProcessor, loader: BackgroundLoader, idle_days: int
    ) -> None:
        self._redis = redis
        self._processor = processor
        self._loader = loader
        self._idle_days = idle_days
        self._in_use = Lease(redis, MINER, processor.fingerprint)
        self._lease = Lease(redis, REMINING)
        self._is_new = True
        self._review_ids = iter(list[str]())

    def work(self) -> float:
        if not self._is_in_use() or not (stale := self._stale_fingerprints()) or not self._lease.take():
            return _IDLE_SECONDS
        if review_ids := list(islice(self._review_ids, REVIEWS_AT_ONCE)):
            self._remine(review_ids, stale)
        else:
            self._review_ids = (review_id for page in REVIEWS.pages(self._redis) for review_id in page)
        return 0

    def close(self) -> None:
        self._lease.release()

    def _is_in_use(self) -> bool:
        """Whether this worker's miner is the one that all reviews should carry.

        That is the newest worker's, so that old and new never undo each other's work. Once no worker
        renews its lease, as when a canary has gone, one that is left takes over.
        """
        is_in_use = self._in_use.take(by_force=self._is_new)
        if is_in_use and self._redis.get(keys.MINER) != self._processor.fingerprint.encode():
            self._redis.set(keys.MINER, self._processor.fingerprint)
        self._is_new = False
        return is_in_use

    def _stale_fingerprints(self) -> set[str]:
        """The fingerprints on reviews that mining again would change.

        Also notes why unread ones must wait.
        """
        ours = self._processor.fingerprint
        stale = reviews_by_miner(self._redis).keys() - {ours}
        if unread_by(ours) in stale and self._loader() is None:
            self._redis.set(keys.UNREAD_REASON, self._loader.problem, ex=_REASON_SECONDS)
            stale.remove(unread_by(ours))
        return stale

    def _remine(self, review_ids: list[str], fingerprints: set[str]) -> None:
        rows = REVIEWS.read(self._redis, list(set(review_ids)))
        stale = [row.live for row in rows if row and row.live and row.live.miner in fingerprints]
        if not stale:
            return
        mined = self._processor.process([(live.review, live.time) for live in stale])
        transaction = Transaction(self._redis, self._idle_days)
        transaction.fetch(REVIEWS, (live.review.review_id for live in stale))
        for old, new in zip(stale, mined, strict=True):
            row = transaction.get(REVIEWS, old.review.review_id)
            if row and row.live == old:
                # A review that cannot be read now keeps its votes until it can.
                live = new if new.miner == self._processor.fingerprint else replace(old, miner=new.miner)
                replace_review(transaction, old.review.review_id, replace(row, live=live))
        transaction.commit()
