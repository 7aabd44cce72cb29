"""Builds the four services by name. Each is imported only by the process that runs it."""

import gc
import socket
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from redis import Redis

from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.store.trials import try_review
from whyso.stream import Log
from whyso.stream.consumer import Worker

if TYPE_CHECKING:
    from fastapi import FastAPI

    from whyso.web.app import WebService

WORKERS = ("reviews", "clicks")
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""At Python's 700, every batch and answer would be searched for cycles several times."""
_SWITCH_SECONDS = 0.0005
"""At Python's 5 ms, a handler would wait that long for a busy background task after each reply from Redis."""


def worker(name: str, redis: Redis, domain: Domain, settings: Settings) -> Worker:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    if name == "reviews":
        from whyso_reviews.service import review_worker as build
    else:
        from whyso_clicks.service import click_worker as build
    built = build(redis, domain, settings)
    gc.freeze()  # or each full collection would pause over all that was imported
    return built


def web_service(
    name: str, redis: Redis, log: Log, domain: Domain, settings: Settings, snapshot_file: Path | None = None
) -> "WebService":
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if name == "collector":
        from whyso_collector.service import collector

        return collector(redis, log, domain, settings)
    from whyso_explain.service import explainer

    return explainer(redis, domain, settings, partial(try_review, redis), snapshot_file)


def serve_http(app: "FastAPI", listener: socket.socket) -> None:
    """Answers requests until SIGTERM, then finishes those in hand."""
    import uvicorn

    from whyso.web.protocol import BoundedProtocol

    # No access log: query strings hold user ids.
    config = uvicorn.Config(
        app,
        http=BoundedProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,  # the application reads them, for the proxies that it trusts
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])
