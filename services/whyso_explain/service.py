"""The explanation service, put together."""

from redis import Redis

from whyso.domain import Domain
from whyso.graph.spreader import compile_kernel
from whyso.settings import Settings
from whyso.web.app import WebService
from whyso_explain.routes import read_routes
from whyso_explain.store import Store

_REST_SECONDS = 0.5


class CatchUp:
    """A chore that follows Redis between requests, so that none pays for a whole import."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def work(self) -> float:
        with self._store.reading():
            return _REST_SECONDS

    def close(self) -> None:
        """It holds nothing."""


def explainer(redis: Redis, domain: Domain, settings: Settings) -> WebService:
    compile_kernel()
    store = Store(redis, domain, settings)
    catch_up = CatchUp(store)
    return WebService("explain", read_routes(store), catch_up.work, catch_up)
