"""What a child of `whyso up` runs: `web FD`, `demo FD`, `reviews` or `clicks`, all on Redis Streams."""

import signal
import socket
import sys
from threading import Event

from redis import Redis

from whyso.domain import Domain, load_domain
from whyso.errors import WhysoError
from whyso.log.consumer import Consumer
from whyso.log.loops import doing, follow_streams
from whyso.log.streams import StreamsLog
from whyso.logs import start_logging
from whyso.scraping import name_process
from whyso.settings import Settings, load_settings
from whyso.store.connection import connect, wait_for_store
from whyso_cli.machine.health import ShownPulse, workers_health
from whyso_cli.wiring import serve_http, web_service, worker


def main(role: str, listener: str = "") -> None:
    start_logging(role)
    name_process("web" if role == "demo" else role)
    settings = load_settings()
    domain = load_domain(settings.service.domain)
    redis = connect(settings.service.redis_url.get_secret_value())
    wait_for_store(redis)
    if role in ("web", "demo"):
        log = StreamsLog(redis, settings.service.data, settings.service.min_free_disk)
        services = [web_service(name, redis, log, domain, settings) for name in ("collector", "explain")]
        services.append(workers_health(settings.service.data, settings.service.stuck_seconds))
        if role == "demo":
            from whyso_cli.storefront.service import storefront

            services.append(storefront(settings))
        serve_http(services, settings, socket.socket(fileno=int(listener)))
    else:
        _consume(role, redis, domain, settings)


def _consume(role: str, redis: Redis, domain: Domain, settings: Settings) -> None:
    log = StreamsLog(redis)
    consumer = Consumer(
        worker(role, redis, domain, settings), redis, log.identity(), settings.service.idle_days
    )
    stopping = Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    pulse = ShownPulse(settings.service.data, role, settings.service.stuck_seconds)
    pulse.exit_when_stuck()
    with doing(consumer.worker.chore):
        follow_streams(consumer, log, stopping, pulse)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except WhysoError as error:
        sys.exit(f"whyso: {error}")
