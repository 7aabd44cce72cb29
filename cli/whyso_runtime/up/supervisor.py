"""Starts Redis and the services on a data folder, keeps them running, and stops them in order."""

import errno
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

import httpx
from redis import RedisError

from whyso.errors import WhysoError
from whyso.model.domain import built_in_names, load_domain
from whyso.observability.exposition import keep_metrics_folder, shared_metrics
from whyso.settings import Service, Settings
from whyso.store import keys
from whyso.store.connection import connect, open_store
from whyso.store.lease import REMINING, SWEEPING
from whyso.store.transaction import Transaction
from whyso.stream.heartbeat import Heartbeat
from whyso_runtime import data_folder
from whyso_runtime.listening import listen, url_of
from whyso_runtime.up.children import Child
from whyso_runtime.up.redis_server import private_socket, socket_url, start_redis
from whyso_runtime.wiring import WORKERS

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Machine:
    """A running `whyso up`: its address, its key and its processes."""

    url: str
    key: str
    domain: str
    children: list[Child]
    stopping: Event

    def serve_until_stopped(self) -> None:
        while not self.stopping.wait(0.2):
            for child in self.children:
                child.restart_if_dead()


@contextmanager
def running(settings: Settings, web_role: str = "web") -> Iterator[Machine]:
    """Yields once everything is ready. Leaves no process behind, however the block ends."""
    folder = settings.service.data
    stopping = _stop_on_signals()
    with _naming_a_full_disk(folder), ExitStack() as stack:
        lock = stack.enter_context(data_folder.lock(folder))
        domain = _domain(settings.service, folder)
        # The parent holds the port, so requests wait rather than fail while a child starts again.
        listener = stack.enter_context(listen(settings.service))
        key = data_folder.key_in_use(settings.access, folder) or data_folder.new_key(folder)

        redis_socket = stack.enter_context(private_socket(folder))
        redis = start_redis(settings.service, folder, redis_socket, lock.fileno())
        stack.callback(Child.stop, redis)
        environment = {
            # glibc would keep a freed graph in the arena of each thread that has built one.
            "MALLOC_ARENA_MAX": "1",
            **os.environ,
            "WHYSO_DOMAIN": domain,
            "WHYSO_METHOD": settings.service.method,
            "WHYSO_DATA": str(folder.resolve()),
            "WHYSO_REDIS_URL": socket_url(redis_socket),
            "WHYSO_SECRET_KEY": key,
            "WHYSO_ORIGINS": ",".join(settings.access.origins),
            **stack.enter_context(shared_metrics(folder)),
        }
        for name in WORKERS:
            Heartbeat.reset(data_folder.heartbeat_file(folder, name))
        role = [sys.executable, "-P", "-m", "whyso_runtime.up.roles"]
        before_start = partial(keep_metrics_folder, environment)
        # The web process takes longest to start, so it loads its code while Redis loads the data.
        web_command = [*role, web_role, str(listener.fileno())]
        services = [Child("web", web_command, environment, [listener.fileno()], before_start)]
        stack.callback(lambda: Child.stop(*services))
        _wait_until(
            lambda: _prepare(socket_url(redis_socket)),
            [redis],
            stopping,
            f"See {folder / 'redis' / 'redis.log'}",
        )
        services += (Child(name, [*role, name], environment, [], before_start) for name in WORKERS)
        url = url_of(listener)
        stack.enter_context(data_folder.announcing(folder, url))
        _wait_until(lambda: _is_ready(url), [redis, *services], stopping, "Its message is above")
        data_folder.remember_domain(folder, domain)
        yield Machine(url, key, domain, [redis, *services], stopping)


@contextmanager
def _naming_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise WhysoError(f"the disk that holds {folder} is full: make room, and start again") from None


def _stop_on_signals() -> Event:
    stopping = Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # `nohup` has asked for hang-ups to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stopping.set())
    return stopping


def _domain(settings: Service, folder: Path) -> str:
    """The domain that was asked for, or else the one this folder last ran with."""
    domain = settings.domain
    if "domain" not in settings.model_fields_set:
        domain = data_folder.remembered_domain(folder) or domain
    load_domain(domain)
    return domain if domain in built_in_names() else str(Path(domain).resolve())


def _prepare(redis_url: str) -> bool:
    with suppress(RedisError), connect(redis_url) as redis:
        open_store(redis)
        # No worker is running yet, and the new ones may have another domain: nothing is settled.
        redis.delete(keys.MINER, keys.lease(SWEEPING), keys.lease(REMINING))
        marking = Transaction(redis, idle_days=0)
        marking.write("APPEND", keys.SWEPT, keys.UNCHECKED)
        marking.commit(draining=True, restoring=True)
        return True
    return False


def _is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/readyz", timeout=1, trust_env=False, verify=False).is_success
    return False


def _wait_until(is_done: Callable[[], bool], children: list[Child], stopping: Event, advice: str) -> None:
    while not is_done():
        if stopping.wait(_POLL_SECONDS):
            raise WhysoError("stopped before it was ready")
        for child in children:
            # Being killed is no sign that it cannot start.
            if (code := child.exit_code) == -signal.SIGKILL:
                child.restart_if_dead()
            elif code is not None:
                raise WhysoError(f"{child.name} ended with code {code} while starting. {advice}")
