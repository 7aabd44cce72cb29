"""What a child of `whyso up` runs: `web FD`, `demo FD`, `reviews` or `clicks`, all on Redis Streams."""

import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event

from redis import Redis

from whyso.errors import WhysoError
from whyso.model.domain import Domain, load_domain
from whyso.observability.exposition import name_process
from whyso.observability.logging import start_logging
from whyso.settings import Settings, load_settings
from whyso.store.connection import connect, open_store
from whyso.store.outages import OUTAGES, wait_for
from whyso.stream.consumer import Consumer
from whyso.stream.heartbeat import Heartbeat
from whyso.stream.loops import follow_streams, in_background
from whyso.stream.redis_streams import StreamsLog
from whyso_runtime.data_folder import heartbeat_file, snapshot_file
from whyso_runtime.up.cores import usable_cores
from whyso_runtime.up.forks import Serve, run_in_forks
from whyso_runtime.wiring import WORKERS, serve_http, web_service, worker

_MOST_WEB_PROCESSES = 4
"""Unless the settings say otherwise. As the catalogue changes, each comes to hold its own copy of it."""


def main(role: str, listener: str = "") -> None:
    start_logging(role)
    settings = load_settings()
    domain = load_domain(settings.service.domain)
    redis = connect(settings.service.redis_url.get_secret_value())
    folder = settings.service.data
    stuck_seconds = settings.service.stuck_seconds
    heartbeats = {name: Heartbeat(stuck_seconds, file=heartbeat_file(folder, name)) for name in WORKERS}
    if role in ("web", "demo"):
        listening = socket.socket(fileno=int(listener))
        loaded = partial(_loaded_server, role == "demo", redis, domain, settings, heartbeats, listening)
        run_in_forks(loaded, settings.service.web_processes or min(usable_cores(), _MOST_WEB_PROCESSES))
    else:
        name_process(role)
        wait_for(lambda: open_store(redis))
        _consume(role, redis, domain, settings, heartbeats[role])


@contextmanager
def _loaded_server(
    is_demo: bool,
    redis: Redis,
    domain: Domain,
    settings: Settings,
    heartbeats: dict[str, Heartbeat],
    listener: socket.socket,
) -> Iterator[Serve]:
    from whyso.web.app import make_app

    log = StreamsLog(redis, settings.service.data, settings.service.min_free_disk)
    # Only on Linux does a process with threads survive the fork that saves it.
    saved = snapshot_file(settings.service.data) if sys.platform == "linux" else None
    services = [web_service(name, redis, log, domain, settings, saved) for name in ("collector", "explain")]
    if is_demo:
        from whyso_demo.storefront.service import storefront

        services.insert(0, storefront(settings))  # its `/` comes before the redirect to the console
    app = make_app(services, settings, workers=heartbeats)
    wait_for(lambda: open_store(redis))
    for service in services:
        with suppress(*OUTAGES):  # each fork will try again
            service.prepare()

    def serve(number: int) -> None:
        name_process("web" if number == 1 else f"web-{number}")
        serve_http(app, listener)

    yield serve
    for service in services:
        service.release()


def _consume(role: str, redis: Redis, domain: Domain, settings: Settings, heartbeat: Heartbeat) -> None:
    log = StreamsLog(redis)
    consumer = Consumer(
        worker(role, redis, domain, settings), redis, log.identity(), settings.service.idle_days
    )
    stopping = Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    heartbeat.exit_when_stuck()
    with in_background(consumer.worker.task):
        follow_streams(consumer, log, stopping, heartbeat)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except WhysoError as error:
        sys.exit(f"whyso: {error}")
