"""Timing requests, and `/metrics`."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from hmac import compare_digest

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Counter, Histogram, Metric
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyso.observability.exposition import scrape
from whyso.observability.metrics import REQUEST_SECONDS, REQUESTS
from whyso.settings import Settings
from whyso.web.access import unauthorised

Gauges = Callable[[], Iterable[Metric]]
_OWN_ROUTES = ("/metrics", "/healthz", "/readyz")


def measure(app: FastAPI, gauges: Sequence[Gauges], settings: Settings, is_public: bool) -> None:
    """Times requests and adds /metrics, which on a public port needs the secret key or the metrics key."""
    app.add_middleware(_Timed)
    keys = [settings.access.secret_key, settings.monitoring.metrics_key]
    allowed = [key.get_secret_value().encode() for key in keys if key]

    @app.get(
        "/metrics",
        response_class=PlainTextResponse,
        tags=["Operations"],
        openapi_extra={"security": [{"secretKey": []}, {"metricsKey": []}]},
    )
    def metrics(request: Request) -> Response:
        """Metrics for Prometheus."""
        given = request.headers.get("Authorization", "").partition(" ")[2].strip().encode()
        if is_public and not any(compare_digest(given, key) for key in allowed):
            raise unauthorised("send WHYSO_METRICS_KEY or the secret key as `Authorization: Bearer ...`")
        read = [metric for read_gauges in gauges for metric in read_gauges()]
        return Response(scrape(read), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Timed:
    """Middleware that times requests by their route's pattern, so that callers cannot make up labels."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _OWN_ROUTES:
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        status = 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            seconds, requests = _series(getattr(scope.get("route"), "path", "other"), status)
            seconds.observe(time.perf_counter() - started)
            requests.inc()


@cache
def _series(route: str, status: int) -> tuple[Histogram, Counter]:
    return REQUEST_SECONDS.labels(route), REQUESTS.labels(route, status)
