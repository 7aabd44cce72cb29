"""The click service's background task: counts evidence into links, and keeps the stored runs up to date."""

import time
from collections.abc import Iterator

import numpy as np
from redis import Redis

from whyso.events import Stop
from whyso.graph.garbage import Garbage
from whyso.graph.graph import Graph
from whyso.graph.spreader import Room, Spreader
from whyso.memory import Freezer
from whyso.model.domain import Domain
from whyso.model.feedback import Steering
from whyso.model.sightings import Sighting
from whyso.settings import Settings
from whyso.store import keys
from whyso.store.epochs import read_epoch
from whyso.store.items import ITEMS_FEED, SITE_FEED, read_items_and_arrivals, read_site_steering
from whyso.store.lease import SWEEPING, Lease
from whyso.store.links import (
    COUNTS,
    COUNTS_AT_ONCE,
    COUNTS_FEED,
    EvidenceRound,
    graph_version,
    read_counts,
    read_pending,
)
from whyso.store.mirror import Mirror
from whyso.store.transaction import Transaction
from whyso_clicks.links.cleanup import Cleanup
from whyso_clicks.links.counting import EvidenceIndex, count_evidence
from whyso_clicks.links.debounce import Debounce
from whyso_clicks.links.stored_runs import StoredRuns

_POLL_SECONDS = 0.2
_LEASE_SECONDS = 2.0
_REST_FOR_WORK = 4
_LONGEST_REST = 2.0
"""After working, the task rests four times as long, up to this many seconds, so that a trickle of clicks does
not keep it busy.
"""
_WAIT_FOR_AN_ITEM = 0.002
_LEAST_WAIT = 5.0
_MOST_WAIT = 60.0
"""Without a lull, a sweep waits about twenty times as long as making every run would take."""


class LinkUpdater:
    """Counts evidence, and then stores the runs that it outdated.

    Only the worker that holds the lease does this, so popular items have one writer and no conflicts.
    """

    def __init__(self, redis: Redis, domain: Domain, settings: Settings) -> None:
        self._redis = redis
        self._settings = settings
        self._lease = Lease(redis, SWEEPING)
        self._mirror = Mirror(
            redis,
            lambda: Spreader(Graph(domain, settings.spreading), Room(is_narrow=True)),
            {
                ITEMS_FEED: lambda spreader, ids: spreader.patch_items(*read_items_and_arrivals(redis, ids)),
                COUNTS_FEED: lambda spreader, ids: spreader.patch_counts(read_counts(redis, ids)),
                SITE_FEED: lambda spreader, _: spreader.steer(read_site_steering(redis)),
            },
        )
        self._garbage: Garbage | None = None
        self._freezer = Freezer()
        self._cleanup = Cleanup(redis, settings.service, lambda: self._mirror.current().graph.names)
        self._runs: StoredRuns | None = None
        self._is_warm = False
        self._leased_until = 0.0
        self._debounce = Debounce()
        self._slices: Iterator[float] = iter(())

    def work(self) -> float:
        if not self._is_warm:  # before the lease, which would lapse meanwhile
            warm_up(self._settings)
            self._is_warm = True
        if time.monotonic() > self._leased_until:
            if not self._lease.take():
                self._runs = None
                self._slices = iter(())
                return 1.0
            self._leased_until = time.monotonic() + _LEASE_SECONDS
        if (rest := next(self._slices, None)) is None:
            self._slices = self._do_what_is_due()
        return rest or 0

    def close(self) -> None:
        self._lease.release()

    def count(self) -> Iterator[float]:
        """Counts the evidence that waits, with a transaction for each step of the iterator."""
        is_behind = True
        while is_behind:
            epoch = read_epoch(self._redis)
            waiting = EvidenceRound(self._redis)
            index = EvidenceIndex(waiting.read(), self._settings.spreading)
            for first in range(waiting.items_done, len(index.item_ids), COUNTS_AT_ONCE):
                item_ids = index.item_ids[first : first + COUNTS_AT_ONCE]
                counted = index.counted(first, [*read_counts(self._redis, item_ids).values()])
                transaction = self._transaction(epoch)
                for item_id, counts in zip(item_ids, counted, strict=True):
                    transaction.put(COUNTS, item_id, counts)
                transaction.touch(COUNTS_FEED, *item_ids)
                waiting.advance(transaction, len(item_ids), is_last=item_ids[-1] == index.item_ids[-1])
                transaction.commit()
                yield 0
            is_behind = waiting.is_full

    def sweep(self) -> Iterator[float]:
        """Stores the runs that are out of date, with a transaction for each step of the iterator."""
        spreader = self._mirror.current()
        versions = self._mirror.versions
        # Set aside until the last transaction commits: after a failure, what is stored is read again.
        runs = self._runs
        self._runs = None
        if runs is None or runs.spreader is not spreader or runs.swept != self._redis.get(keys.SWEPT):
            runs = StoredRuns(self._redis, spreader)
        pages = runs.due()
        for number, page in enumerate(pages, 1):
            transaction = self._transaction(versions.get("epoch"))
            # It fails if another worker has changed the counts since this one read them.
            transaction.expect(versions.get(COUNTS_FEED), "HGET", keys.VERSIONS, COUNTS_FEED)
            runs.store(transaction, page)
            if number == len(pages):
                runs.swept = graph_version(versions)
                transaction.write("SET", keys.SWEPT, runs.swept)
            transaction.commit()
            yield 0
        self._runs = runs
        self._freezer.note(spreader, len(spreader.graph.node_names))
        self._drop_garbage(spreader.graph)

    def _do_what_is_due(self) -> Iterator[float]:
        """Counts and sweeps once the clicks have paused, and yields how long to rest.

        Clicks that come together touch the same items, so waiting saves work.
        """
        pending = read_pending(self._redis)
        began = time.thread_time()
        items = len(self._runs.spreader.graph.names) if self._runs else 0
        longest = min(max(_WAIT_FOR_AN_ITEM * items, _LEAST_WAIT), _MOST_WAIT)
        if pending.is_settled and self._runs:
            self._cleanup.work()
        elif seconds_left := self._debounce.seconds_left(pending.quiet_seconds, longest):
            if pending.fills_round:
                yield from self.count()
            yield seconds_left
            return
        else:
            yield from self.count()
            yield from self.sweep()
            self._cleanup.work()
        self._debounce.reset()
        yield min(max(_REST_FOR_WORK * (time.thread_time() - began), _POLL_SECONDS), _LONGEST_REST)

    def _transaction(self, epoch: int | None) -> Transaction:
        return Transaction(self._redis, self._settings.service.idle_days, epoch)

    def _drop_garbage(self, graph: Graph) -> None:
        if self._garbage is None or self._garbage.graph is not graph:
            self._garbage = Garbage(graph)
        elif self._garbage.calls_for_rebuild():
            self._mirror = self._mirror.renewed()
            self._garbage = Garbage(self._mirror.state.graph)
            self._runs = None


def warm_up(settings: Settings) -> None:
    """Counts one click and packs its run, so that numba compiles what the updater will call."""
    spreader = Spreader(Graph(Domain(), settings.spreading))
    spreader.patch_items({"a": {"label": "An item"}}, {})
    spreader.patch_counts(count_evidence([Sighting(1, True, 0, ["a"], b"\1", [0])], settings.spreading))
    spreader.steer(Steering((Stop(node="item:b"),)))
    spreader.out_of_date(spreader.adopt(["a"], spreader.packed(np.zeros(1, np.intp))))
    spreader.note_edited([0])
