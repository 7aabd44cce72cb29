"""Which of the runs in Redis a change has outdated, and storing them again."""

from collections.abc import Iterable
from functools import partial
from itertools import chain

import numpy as np
from more_itertools import chunked, partition
from redis import Redis

from whyso.graph.rows import Mask, Nodes, best, grown
from whyso.graph.semantics import item_node
from whyso.graph.spreader import Spreader
from whyso.store import keys
from whyso.store.items import ITEMS_FEED
from whyso.store.links import COUNTS_FEED, RUNS_FEED, read_runs, swept_versions
from whyso.store.round_trips import round_trip
from whyso.store.transaction import Argument, Transaction

_RUNS_AT_ONCE = 200
SPARE_RUNS = 500
"""How many runs that could wait a sweep makes anyway, beyond one run for each new viewer."""


class StoredRuns:
    """One run in Redis for each item. Only those that a change touches are made again."""

    def __init__(self, redis: Redis, spreader: Spreader) -> None:
        self.spreader = spreader
        graph = spreader.graph
        self.swept: bytes | None = redis.get(keys.SWEPT)
        """The graph's version up to which no stored run is out of date."""
        self._is_stored = np.zeros(len(graph.keys), np.bool_)
        self._viewers = 0
        """The sum of all items' viewers at the last sweep."""
        spreader.forget()
        item_ids = [item_id.decode() for item_id in redis.hkeys(keys.RUNS)]
        unknown, known = partition(lambda item_id: graph.holds(item_node(item_id)), item_ids)
        self._unknown = list(unknown)
        for page in chunked(known, _RUNS_AT_ONCE):
            self._is_stored[spreader.adopt(page, read_runs(partial(round_trip, redis), page))] = True
        edited, counted = (
            graph.item_nodes(
                name.decode() for name in redis.zrangebyscore(keys.feed(feed), f"({version}", "+inf")
            )
            for feed, version in zip((ITEMS_FEED, COUNTS_FEED), swept_versions(self.swept), strict=True)
        )
        if item_ids:
            graph.note_counted(counted)
            spreader.note_edited(edited)

    def due(self) -> list[Nodes]:
        """The nodes whose runs are to be stored or deleted, the most viewed first, in one page or more."""
        graph = self.spreader.graph
        needed = self._needs_run(slice(None))
        self._is_stored = grown(self._is_stored, len(needed))
        stale = self.spreader.out_of_date(np.flatnonzero(needed & self._is_stored))
        waited = self.spreader.waiting_times(stale)
        urgent = np.concatenate([stale[waited == 0], np.flatnonzero(needed != self._is_stored)])
        # Each click is on a second step of dozens of runs, and changes each of them little. So those take
        # turns, and a run that is viewed more has its turn sooner.
        viewers = int(graph.viewers.sum())
        room = max(viewers - self._viewers - len(urgent), 0) + SPARE_RUNS
        self._viewers = viewers
        waiting = stale[best(np.sqrt(1 + graph.viewers[stale]) * waited, graph.keys[stale], room)]
        due = self._by_viewers(np.concatenate([urgent, waiting]))
        return np.split(due, range(_RUNS_AT_ONCE, len(due), _RUNS_AT_ONCE))

    def store(self, transaction: Transaction, due: Nodes) -> None:
        graph = self.spreader.graph
        needed = self._needs_run(due)
        self._is_stored[due] = needed
        gone = [*map(graph.item_id, due[~needed].tolist()), *self._unknown]
        self._unknown = []
        if made := list(map(graph.item_id, due[needed].tolist())):
            runs: Iterable[tuple[Argument, ...]] = zip(made, self.spreader.packed(due[needed]), strict=True)
            transaction.write("HSET", keys.RUNS, *chain.from_iterable(runs))
        for item_id in gone:
            transaction.write("HDEL", keys.RUNS, item_id)
        if made or gone:
            transaction.touch(RUNS_FEED, *made, *gone)

    def _by_viewers(self, nodes: Nodes) -> Nodes:
        return nodes[np.argsort(-self.spreader.graph.viewers[nodes], kind="stable")]

    def _needs_run(self, nodes: Nodes | slice) -> Mask:
        graph = self.spreader.graph
        return graph.is_item[nodes] & graph.is_open[nodes] & (graph.settings.spreading != "paper")
