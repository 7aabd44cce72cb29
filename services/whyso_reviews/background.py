"""The review service's background task: it answers the console's trials, and otherwise mines again."""

import time

from redis import Redis

from whyso.events import Review
from whyso.store.trials import Findings, TriedOpinion, answer_trial
from whyso_reviews.miners.model.loading import BackgroundLoader
from whyso_reviews.processor import ReviewProcessor
from whyso_reviews.remining import Reminer


class ReviewTask:
    def __init__(
        self, redis: Redis, processor: ReviewProcessor, loader: BackgroundLoader, reminer: Reminer
    ) -> None:
        self._redis = redis
        self._processor = processor
        self._loader = loader
        self._reminer = reminer

    def work(self) -> float:
        was_tried = answer_trial(self._redis, self._try)
        rest = self._reminer.work()
        return 0 if was_tried else rest

    def close(self) -> None:
        self._reminer.close()

    def _try(self, review: Review) -> Findings:
        [mined] = self._processor.mine([review])
        counted = self._processor.count(review, time.time_ns() // 10**6, mined)
        opinions = [TriedOpinion(each.aspect, each.polarity, each.quote) for each in mined.opinions]
        return Findings(opinions, counted.contribution, self._loader.problem if mined.unread else None)
