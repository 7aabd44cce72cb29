"""The explanation service, put together."""

import time
from pathlib import Path

from fastapi import APIRouter
from redis import Redis

from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.web.app import WebService
from whyso_explain.answers.preparing import read_popular_quotes, warm_up
from whyso_explain.api.console_routes import console_routes
from whyso_explain.api.placement_routes import placement_routes
from whyso_explain.api.routes import read_routes
from whyso_explain.api.static import page_routes
from whyso_explain.reports.miner_trial import Mine
from whyso_explain.snapshot.store import Store

_BRIEF_REST = 0.002
_SHORTEST_REST = 0.5
_LONGEST_REST = 5.0
_REST_PER_CPU_SECOND = 50
"""After a second of catching up, the task would rest for so many seconds.

An import changes the same items again and again, so fewer passes cost less.
"""
_CALM_SECONDS = 0.01
"""Quotes are read ahead only while catching up costs less than this, or they would soon be out of date."""


class CatchUp:
    """A task that follows Redis between requests, so that none pays for a whole import."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._spent = 0.0
        """CPU seconds of catching up since the last long rest."""

    def work(self) -> float:
        self._store.prompt.reconnect()
        began = time.thread_time()
        self._store.catch_up()
        self._spent += time.thread_time() - began
        self._store.save_if_due()
        with self._store.reading() as (_, snapshot):
            if self._spent < _CALM_SECONDS and read_popular_quotes(snapshot):
                return _BRIEF_REST
        spent = self._spent
        self._spent = 0.0
        return min(max(_REST_PER_CPU_SECOND * spent, _SHORTEST_REST), _LONGEST_REST)

    def check_ready(self) -> None:
        with self._store.reading():
            pass

    def close(self) -> None:
        self._store.close()


def explainer(
    redis: Redis, domain: Domain, settings: Settings, mine: Mine, file: Path | None = None
) -> WebService:
    """`file` is where it keeps a large snapshot for the next start."""
    warm_up(settings)
    store = Store(redis, domain, settings, file)
    catch_up = CatchUp(store)
    router = APIRouter()
    router.include_router(read_routes(store))
    router.include_router(console_routes(store, domain, mine))
    router.include_router(placement_routes(redis, store, domain))
    router.include_router(page_routes())
    return WebService(
        "explain", router, catch_up.check_ready, catch_up, prepare=store.catch_up, release=store.release
    )
