"""The click service's chore: folds sightings into learned links, and keeps stored runs up to date."""

import msgspec
import numpy as np
from redis import Redis

from whyso.domain import Domain
from whyso.graph.graph import Graph
from whyso.graph.spreader import Spreader
from whyso.graph.waste import Waste
from whyso.settings import Settings
from whyso.store import keys
from whyso.store.items import ITEMS_FEED, read_items
from whyso.store.lease import SWEEPING, Lease
from whyso.store.links import LEARNED, LEARNED_FEED, RUNS_VERSION, graph_version, read_learned
from whyso.store.mirror import Mirror, read_versions
from whyso.store.step import Step
from whyso_clicks.learning import Sighting, items_sighted, learn
from whyso_clicks.tidying import Tidier

_REST_SECONDS = 0.2
SIGHTINGS_AT_ONCE = 2_000
_RUNS_AT_ONCE = 25
_sightings = msgspec.msgpack.Decoder(list[Sighting])


class Sweeper:
    """Only the worker that holds the lease sweeps, so hot items have one writer and no conflicts."""

    def __init__(self, redis: Redis, domain: Domain, settings: Settings) -> None:
        self._redis, self._settings = redis, settings
        self._lease = Lease(redis, SWEEPING)
        self._mirror = Mirror(
            redis,
            lambda: Spreader(Graph(domain, settings.spreading)),
            {
                ITEMS_FEED: lambda spreader, ids: spreader.graph.patch_items(read_items(redis, ids)),
                LEARNED_FEED: lambda spreader, ids: spreader.graph.patch_learned(read_learned(redis, ids)),
            },
        )
        self._waste: Waste | None = None
        self._tidier = Tidier(redis, settings.service, lambda: self._mirror.current().graph.names)
        self._waiting: list[str] = []
        """The nodes that the sweep in progress has yet to spread from, most viewed last."""
        self._sweeping = b""
        """The graph's version when that sweep began."""
        self._swept_shape: tuple[int, int] | None = None

    def work(self) -> float:
        if not self._lease.take():
            self._waiting, self._swept_shape = [], None
            return 1.0
        folded = self._fold()
        if folded >= SIGHTINGS_AT_ONCE:
            return 0
        self._sweep()
        self._tidy()
        # Under steady traffic a sweep never ends, so it gives way to the stream.
        return 0 if self._waiting and not folded else _REST_SECONDS

    def close(self) -> None:
        self._lease.release()

    def _step(self, learned_version: int | None) -> Step:
        """A step that fails if another worker has changed the links since this one read them."""
        step = Step(self._redis, self._settings.service.idle_days)
        step.expect(learned_version, "HGET", keys.VERSIONS, LEARNED_FEED)
        return step

    def _fold(self) -> int:
        step = self._step(read_versions(self._redis).get(LEARNED_FEED))
        sightings: list[Sighting] = []
        for entry_id, fields in self._redis.xrange(keys.SIGHTINGS, count=200):
            sightings += _sightings.decode(fields[b"sightings"])
            # A Redis that loses the entry meanwhile will get its clicks from the log again.
            step.expect(1, "XRANGE", keys.SIGHTINGS, entry_id, entry_id)
            step.write("XDEL", keys.SIGHTINGS, entry_id)
            if len(sightings) >= SIGHTINGS_AT_ONCE:
                break
        if sightings:
            known = read_learned(self._redis, items_sighted(sightings))
            for item_id, learned in learn(known, sightings, self._settings.spreading).items():
                step.put(LEARNED, item_id, learned)
                step.touch(LEARNED_FEED, item_id)
            step.commit()
        return len(sightings)

    def _sweep(self) -> None:
        spreader = self._mirror.current()
        graph, versions = spreader.graph, self._mirror.versions
        step = self._step(versions.get(LEARNED_FEED))
        if not self._waiting:
            swept, self._sweeping = self._sweeping, graph_version(versions)
            shape = graph.shape, versions.get(LEARNED_FEED, 0)
            # An edit of a label or a stock level leaves every run as it is, unless Redis has lost some.
            if shape == self._swept_shape and self._redis.get(keys.SWEPT) == swept:
                if swept != self._sweeping:
                    step.write("SET", keys.SWEPT, self._sweeping)
                    step.commit()
                return
            self._waiting, self._swept_shape = self._most_viewed(graph), shape
            for name in {field.decode() for field in self._redis.hkeys(keys.RUNS)} - set(self._waiting):
                step.write("HDEL", keys.RUNS, name)
        try:
            self._store_runs(spreader, step)
        except Exception:
            self._waiting, self._swept_shape = [], None
            raise

    def _store_runs(self, spreader: Spreader, step: Step) -> None:
        graph = spreader.graph
        for name in self._waiting[-_RUNS_AT_ONCE:]:
            if (node := graph.find(name)) is not None and graph.node_names[node] == name:
                step.write("HSET", keys.RUNS, name, msgspec.msgpack.encode(spreader.run(node)))
        del self._waiting[-_RUNS_AT_ONCE:]
        if not self._waiting:
            # Only now do readers drop the runs that they hold, so steady traffic leaves them a cache.
            step.touch(RUNS_VERSION)
            step.write("SET", keys.SWEPT, self._sweeping)
        step.commit()

    def _tidy(self) -> None:
        self._tidier.tidy()
        graph = self._mirror.current().graph
        if self._waste is None or self._waste.graph is not graph:
            self._waste = Waste(graph)
        elif self._waste.is_great():
            self._mirror, self._waste = self._mirror.renewed(), None

    def _most_viewed(self, graph: Graph) -> list[str]:
        if graph.settings.replay:
            return []
        viewed = np.flatnonzero(graph.viewers * graph.is_open)
        order = np.lexsort((graph.keys[viewed], -graph.viewers[viewed]))[: graph.settings.stored_runs]
        return [graph.node_names[node] for node in viewed[order[::-1]]]
