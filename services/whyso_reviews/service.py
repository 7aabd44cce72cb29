"""Builds the review service's worker from its handler and its background task."""

from redis import Redis

from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.stream.consumer import Worker
from whyso_reviews.background import ReviewTask
from whyso_reviews.handler import ReviewHandler
from whyso_reviews.miners.model.loading import BackgroundLoader
from whyso_reviews.processor import ReviewProcessor
from whyso_reviews.remining import Reminer


def review_worker(redis: Redis, domain: Domain, settings: Settings) -> Worker:
    loader = BackgroundLoader(settings.opinions.encoder)
    processor = ReviewProcessor(domain, settings.opinions, loader)
    reminer = Reminer(redis, processor, loader, settings.service.idle_days)
    task = ReviewTask(redis, processor, loader, reminer)
    return Worker("reviews", {"reviews": ReviewHandler(redis, processor)}, task)
