"""Runs one service in this process, on Kafka and Redis."""

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from threading import Event

from whyso.model.domain import Domain, load_domain
from whyso.settings import Settings
from whyso.store.connection import connect, open_store
from whyso.store.outages import wait_for
from whyso.stream.consumer import Consumer
from whyso.stream.feeder import Feeder
from whyso.stream.heartbeat import Heartbeat
from whyso.stream.kafka import KafkaLog
from whyso.stream.loops import in_background
from whyso_runtime.health_server import serve_health
from whyso_runtime.listening import listen
from whyso_runtime.wiring import WORKERS, serve_http, web_service, worker


def run_service(name: str, settings: Settings) -> None:
    """Waits for what the service depends on, and runs it until SIGTERM or Ctrl-C."""
    # The first process of a container ignores a signal that has no handler.
    _on_stop(sys.exit)
    domain = load_domain(settings.service.domain)
    if name == "backup":
        from whyso_runtime.backups.schedule import run_backups

        run_backups(settings.service)
    with listen(settings.service) as listener, closing(KafkaLog(settings.kafka)) as log:
        if name in WORKERS:
            _run_worker(name, log, domain, settings, listener)
        else:
            from whyso.web.app import make_app

            redis = connect(settings.service.redis_url.get_secret_value())
            wait_for(lambda: open_store(redis))
            build = partial(web_service, redis=redis, log=log, domain=domain, settings=settings)
            other = "explain" if name == "collector" else "collector"
            serve_http(make_app([build(name)], settings, elsewhere=lambda: [build(other)]), listener)


def _run_worker(
    name: str, log: KafkaLog, domain: Domain, settings: Settings, listener: socket.socket
) -> None:
    import uvloop

    from whyso.stream.agent import follow_kafka

    redis = connect(settings.service.redis_url.get_secret_value())
    stopping = Event()
    heartbeat = Heartbeat(settings.service.stuck_seconds)
    serve_health(listener, heartbeat)
    service = worker(name, redis, domain, settings)
    _on_stop(stopping.set)

    def connect_to_both() -> None:
        heartbeat.beat("waiting", "Redis or Kafka is unreachable")
        open_store(redis)
        log.identity()

    if not wait_for(connect_to_both, stopping):
        return
    heartbeat.beat("waiting", "joining the consumer group")
    heartbeat.exit_when_stuck()
    feeder = Feeder(
        Consumer(service, redis, log.identity(), settings.service.idle_days), log, heartbeat, stopping
    )
    with in_background(service.task):
        # Not `run`, which waits for every task: Faust's do not all end while Kafka is down.
        uvloop.new_event_loop().run_until_complete(follow_kafka(feeder, log, settings.kafka))


def _on_stop(stop: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
