"""Starting and loading a Whyso, and reading what its processes cost. Linux only."""

import os
import time
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import msgspec
import psutil
from redis import Redis

from tests.support.servers import Up
from tests.support.site import WHYSO
from tools.benchmarks.data import SHOP
from whyso.downloads import cache_folder

ROOT = Path(__file__).parents[2]
CACHE = cache_folder() / "benchmarks"
ORIGIN = "https://shop.example"
FOR_BROWSERS = {"WHYSO_ORIGINS": ORIGIN, "WHYSO_REQUESTS_PER_MINUTE": "10000000"}
_EVENTS_A_REQUEST = 1000


class Machine(Up):
    """`whyso up` as shipped, but for a rate limit that no benchmark reaches."""

    def __init__(self, folder, *options, program=WHYSO, domain=SHOP, **variables):
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder, "--domain", str(domain), *options, **FOR_BROWSERS, **variables)
        self.command[0] = program

    @property
    def redis_socket(self):
        return str((self.data / "redis.sock").resolve())

    @property
    def redis(self):
        return Redis(unix_socket_path=self.redis_socket, socket_timeout=None)

    def processes(self):
        """All of them, Redis included."""
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def megabytes(self):
        """Of all its processes but Redis. Pages that they share are counted once."""
        total = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):  # the fork that saves the snapshot is short-lived
                total += 0 if "redis" in process.name() else process.memory_full_info().pss
        return total / 1e6

    def answering(self):
        """All but the two workers."""
        others = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                if not {"clicks", "reviews"} & set(process.cmdline()):
                    others.append(process)
        return others


def post(site, events):
    """Sends events in large requests, and returns without waiting for them to be applied."""
    events = iter(events)
    while batch := list(islice(events, _EVENTS_A_REQUEST)):
        answer = site.http.post("/v1/events", content=msgspec.json.encode(batch))
        assert answer.json() == {"accepted": len(batch), "rejected": []}, answer.text


def until(condition, pause=0.1):
    """With no deadline, and seldom enough to cost little."""
    while not condition():
        time.sleep(pause)


def until_settled(site):
    until(lambda: site.get("status")["settled"], 0.2)


@contextmanager
def timed(*processes):
    """Gives `seconds` by the clock, and the `cpu` seconds of these processes, once the block ends."""
    spent, began, before = SimpleNamespace(), time.perf_counter(), _cpu_seconds(processes)
    yield spent
    spent.seconds = time.perf_counter() - began
    spent.cpu = sum(after - before[pid] for pid, after in _cpu_seconds(processes).items())


def _cpu_seconds(processes):
    """By each process's own CPU clock, since /proc counts only hundredths of a second."""
    seconds = {}
    for process in processes:
        # Redis forks a short-lived child to rewrite its file.
        with suppress(OSError):
            seconds[process.pid] = time.clock_gettime(~process.pid << 3 | 2)  # as clock_getcpuclockid(3)
    return seconds


@contextmanager
def on_cores(cores):
    """Holds this process, and those that it starts, to these cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
