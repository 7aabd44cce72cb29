"""The HTTP application around one or both of the services that answer requests."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from whyso.settings import Settings
from whyso.store.connection import connect
from whyso.stream.consumer import BackgroundTask
from whyso.stream.heartbeat import Heartbeat
from whyso.stream.loops import in_background
from whyso.web.access import Authenticator
from whyso.web.bare_routes import BareRoutes
from whyso.web.bodies import BoundedBodies
from whyso.web.metrics import Gauges, measure
from whyso.web.openapi import document, responses
from whyso.web.problems import answer_with_problems, json_response

_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
"""Query strings hold user ids, and Prometheus has the timings."""


@dataclass(frozen=True)
class WebService:
    """A service that answers requests: its routes, and what the application runs for it."""

    name: str
    router: APIRouter
    check_ready: Callable[[], object]
    """May block. Raises UnavailableError or a RedisError while the service cannot do its job."""
    task: BackgroundTask | None = None
    gauges: Gauges = tuple
    """May block. The metrics that are read at each scrape."""
    prepare: Callable[[], object] = tuple
    """May block or fail. Loads what several processes can share, before they are forked."""
    release: Callable[[], object] = tuple
    """Drops what `prepare` loaded, in a process that has been forked and will not answer itself."""


def make_app(
    services: Sequence[WebService],
    settings: Settings,
    elsewhere: Callable[[], Sequence[WebService]] = tuple,
    workers: Mapping[str, Heartbeat] | None = None,
) -> FastAPI:
    """Puts services behind the shared middleware, with routes for health, metrics and OpenAPI.

    /openapi.json also describes the services that run `elsewhere`, and /healthz also answers for `workers`.
    """
    # Replicas pool their rate limits in the Redis that their settings name.
    has_shared_redis = "redis_url" in settings.service.model_fields_set
    authenticator = Authenticator(
        settings.access, connect(settings.service.redis_url.get_secret_value()) if has_shared_redis else None
    )

    @asynccontextmanager
    async def with_tasks(_: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as tasks:
            tasks.enter_context(in_background(authenticator.rate_limit))
            for service in services:
                if service.task:
                    tasks.enter_context(in_background(service.task))
            yield

    # The stock documentation pages load scripts from other hosts.
    app = FastAPI(openapi_url=None, lifespan=with_tasks, telemetry=_NO_TELEMETRY)
    app.state.authenticator = authenticator
    answer_with_problems(app)
    # A request passes through the middleware from the last to the first.
    app.add_middleware(BoundedBodies)
    app.add_middleware(BareRoutes, routes=app.routes)
    proxies = ["127.0.0.1", "::1", *settings.access.trusted_proxies]
    app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=proxies)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=settings.access.origins,
        allow_methods=("GET", "POST"),
        allow_headers=("Authorization", "Content-Encoding"),
        expose_headers=("Retry-After",),
        max_age=7200,
    )
    # Services that share a port are `whyso up`, which has no front door to keep /metrics private.
    measure(app, [service.gauges for service in services], settings, is_public=len(services) > 1)
    for service in services:
        app.include_router(service.router)

    @app.get("/healthz", tags=["Operations"], responses=responses(dict[str, str], 503))
    async def healthz() -> Response:
        """Whether the process answers and, under `whyso up`, the workers make progress."""
        health = {name: heartbeat.health() for name, heartbeat in (workers or {}).items()}
        is_healthy = all(each.is_healthy for each in health.values())
        statuses = {name: each.status for name, each in health.items()}
        return json_response(
            {"status": "alive" if is_healthy else "failing", **statuses}, 200 if is_healthy else 503
        )

    @app.get("/readyz", tags=["Operations"], responses=responses(dict[str, str], 503))
    def readyz() -> Response:
        """Whether the services can do their job."""
        for service in services:
            service.check_ready()
        return json_response({"status": "ready"})

    @cache
    def described() -> dict[str, object]:
        return document([*app.routes, *(route for other in elsewhere() for route in other.router.routes)])

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return json_response(described())

    return app
