"""The metrics that are read from the log and Redis at each scrape."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from threading import Lock, Thread

from prometheus_client import Metric
from redis import Redis, RedisError

from whyso.model.domain import Domain
from whyso.model.experiments import arm_results
from whyso.model.figures import figures_of
from whyso.observability import metrics
from whyso.store import keys
from whyso.store.checkpoints import read_checkpoints
from whyso.store.outages import OUTAGES
from whyso.store.reports import read_arm_sums, read_exchange, read_placement_sums, read_placements, today
from whyso.store.reviews import reviews_by_miner
from whyso.store.sentinel import PrimaryPool
from whyso.stream import TOPICS, Log, Offsets
from whyso_collector.admin.status import waiting_seconds
from whyso_collector.sources import Source

_FIGURES = "impressions", "clicks", "orders", "revenue"
_ARM_FIGURES = "visitors", "buyers", "revenue", "revenue_per_visitor", "lift_low", "lift_high"
PATIENCE_SECONDS = 4
"""Under Prometheus's time-out, so that a hanging broker is not taken for a dead collector."""


class Gauges:
    """Reads the gauges, and reports whether Redis and the log answered in time."""

    def __init__(
        self, redis: Redis, log: Log, domain: Domain, read_sources: Callable[[], list[Source]] = list
    ) -> None:
        self._read_sources = read_sources
        self._redis = redis
        self._log = log
        self._domain = domain
        self._attempts = {"redis": _TimedRead(self._of_redis), "log": _TimedRead(self._of_log)}

    def __call__(self) -> Iterator[Metric]:
        found = {dependency: attempt() for dependency, attempt in self._attempts.items()}
        yield metrics.REACHABLE.family({(name,): read is not None for name, read in found.items()})
        for read in found.values():
            yield from read or ()

    def _of_redis(self) -> Iterator[Metric]:
        memory = self._redis.info("memory")
        yield metrics.REDIS_MEMORY.family({(): memory["used_memory"]})
        yield metrics.REDIS_MAX_MEMORY.family({(): limit} if (limit := memory.get("maxmemory")) else {})
        if isinstance(self._redis.connection_pool, PrimaryPool):
            yield metrics.REDIS_REPLICAS.family({(): self._redis.info("replication")["connected_slaves"]})
        yield metrics.UNLEARNED_BATCHES.family({(): self._redis.xlen(keys.EVIDENCE)})
        yield metrics.DEAD_LETTERS.family({(): self._redis.xlen(keys.DEAD_LETTERS)})
        yield metrics.REVIEWS.family({(): sum(reviews_by_miner(self._redis).values())})
        yield from self._of_sources()
        yield from self._of_reports()

    def _of_sources(self) -> Iterator[Metric]:
        sources = self._read_sources()
        yield metrics.SOURCE_PROBLEM.family({(each.name,): each.problem is not None for each in sources})
        yield metrics.LAST_DELIVERY.family(
            {(each.name,): each.last_delivery.timestamp() if each.last_delivery else 0 for each in sources}
        )

    def _of_reports(self) -> Iterator[Metric]:
        held = read_placements(self._redis)
        exchange = read_exchange(self._redis, self._domain)
        sums = read_placement_sums(self._redis, today() - 29, today())
        totals = {name: figures_of(sums.get(name, {}).values(), exchange) for name in held.by_name}
        figures = {
            (name, figure): getattr(total, figure) for name, total in totals.items() for figure in _FIGURES
        }
        yield metrics.PLACEMENT.family(figures)
        by_arm = {
            (name, result.arm, figure): value
            for name, run in [*held.experiments.items()][-1:]
            for result in arm_results(run.experiment, read_arm_sums(self._redis, name), exchange)
            for figure in _ARM_FIGURES
            if (value := getattr(result, figure)) is not None
        }
        yield metrics.ARM.family(by_arm)

    def _of_log(self) -> Iterator[Metric]:
        ends = self._log.ends()
        identity = self._log.identity()
        # Without Redis the lag is unknown, but the log is not to blame.
        with suppress(RedisError):
            done = dict.fromkeys(ends, 0) | read_checkpoints(self._redis, identity)
            yield metrics.CHECKPOINT.family({(p.topic, str(p.number)): done[p] for p in ends})
            yield metrics.LAG.family({(p.topic, str(p.number)): max(0, ends[p] - done[p]) for p in ends})
            yield metrics.OLDEST_WAITING.family(dict(self._ages(done, ends)))

    def _ages(self, done: Offsets, ends: Offsets) -> Iterator[tuple[tuple[str], float]]:
        """Each topic's oldest waiting record. It stops at the first time-out, to leave time for the lag."""
        for topic in TOPICS:
            behind = {p: done[p] for p in ends if p.topic == topic and done[p] < ends[p]}
            if (age := waiting_seconds(self._log, ends | behind) if behind else 0) is None:
                return
            yield (topic,), age


class _TimedRead:
    """Runs a read in a thread, and gives None if it fails or hangs. At most one thread is left hanging."""

    def __init__(self, read: Callable[[], Iterator[Metric]]) -> None:
        self._read = read
        self._starting = Lock()
        self._thread = Thread()
        self._found: list[Metric] | None = None

    def __call__(self) -> list[Metric] | None:
        with self._starting:
            if not self._thread.is_alive():
                self._thread = Thread(target=self._run, name="reading", daemon=True)
                self._thread.start()
            thread = self._thread
        thread.join(PATIENCE_SECONDS)
        return None if thread.is_alive() else self._found

    def _run(self) -> None:
        found = None
        try:
            with suppress(*OUTAGES):
                found = list(self._read())
        finally:
            self._found = found
