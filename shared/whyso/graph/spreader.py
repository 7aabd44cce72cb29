"""Makes runs on a graph, and keeps each one until a change touches it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from whyso.graph.constraints import Constraints, constrained, unconstrained
from whyso.graph.counts import BOTH_VIEWED, LINK_KINDS, Counts
from whyso.graph.graph import Graph
from whyso.graph.link_cache import Clock, LinkCache, direct_links
from whyso.graph.network import Controls, Network, controls_of, network_of
from whyso.graph.packing import pack, unpack
from whyso.graph.rows import Mask, Nodes, Records, opaque
from whyso.graph.run import spread_over_orders
from whyso.graph.run_cache import (
    RunCache,
    Wanted,
    copy_runs,
    drop_unless_passing_only,
    make_own_runs,
    make_runs,
    stale_runs,
)
from whyso.graph.semantics import key_of
from whyso.graph.similarity import COMPARED, LEAST_COSINE
from whyso.model.catalogue import ItemChanges
from whyso.model.domain import BOUGHT_TOGETHER, VIEWED_TOGETHER
from whyso.model.feedback import Steering

LARGE = 5_000
"""In a catalogue of more items, the runs that are made for one request are fewer and shorter.

A second step weighs the links of forty items, and there those are seldom in the cache.
"""
_MANY_EDITS = 500
"""A patch that edits more items than this is taken for an import."""

RunSource = Callable[[Sequence[str]], Sequence[bytes]]
"""Reads these items' stored runs. An item without one has an empty string of bytes."""


class Room(NamedTuple):
    """How much a spreader keeps. By default it keeps all that it has made."""

    runs: int = sys.maxsize
    """Each takes 2.4 kB."""
    weighed_nodes: int = sys.maxsize
    """The links of each take 4.2 kB."""
    is_narrow: bool = False
    """Whether it keeps only what it needs to store runs, and not to answer: 2 kB for each node."""


class Spreader:
    """Once a graph has a spreader, patch it through that. Not thread-safe."""

    def __init__(self, graph: Graph, room: Room | None = None) -> None:
        self.graph = graph
        self.read_stored: RunSource | None = None
        """Where it looks for a run that `note_stored` has named, before it makes that run itself."""
        self.steering = Steering()
        """The site's, which the kept runs obey."""
        self.site = unconstrained(graph)
        """What the site's steering allows. A user's constraints are added to these."""
        self._room = room or Room()
        self._site_key = 0
        self._cache = RunCache.empty(self._room.is_narrow)
        self._links = LinkCache.empty(0, 0, self._room.is_narrow)
        self._clock = Clock(0, 0, 0)
        self._is_used = False
        """Until it knows of a run, a patch has nothing to outdate."""

    def __getstate__(self) -> dict[str, object]:
        """Leaves its view of the graph's arrays out of a pickle. After `forget`, it makes that anew."""
        return {name: value for name, value in vars(self).items() if name != "_network"}

    @property
    def network(self) -> Network:
        self._follow()
        return self._network

    @property
    def is_large(self) -> bool:
        return self.graph.open_item_count > LARGE

    def patch_items(self, changes: ItemChanges, arrivals: Mapping[str, int]) -> None:
        was_open = self.site.is_open
        edited = self.graph.patch_items(changes, arrivals)
        self._constrain()
        if self.steering.stops:
            # A new alias or type can bring an item under one of the site's stops, or out from under it.
            moved = np.flatnonzero(was_open != self.site.is_open[: len(was_open)])
            items = moved[self.graph.is_item[moved]].tolist()
            self.graph.note_edited(items)
            edited += items
        self.note_edited(edited)

    def patch_counts(self, changes: Mapping[str, Counts | None]) -> None:
        self.graph.patch_counts(changes)
        if len(self.site.is_open) != len(self.graph.is_open):
            self._constrain()

    def note_edited(self, items: list[int]) -> None:
        """Drops the runs and rows of the edited items' new neighbours, which should now lead to them.

        Finding the neighbours of a whole import would hold up answers for minutes, and they are nearly all
        items anyway. So after many edits it drops every run that no other process will replace.
        """
        if not (self._is_used and items):
            return
        edited = np.unique(np.array(items, np.intp))
        edited = edited[self.graph.is_open[edited]]
        self._follow()
        if len(edited) > _MANY_EDITS and (self.read_stored or len(edited) > self.graph.open_item_count / 100):
            self._cache.runs["made"][~self._cache.runs["is_kept_fresh"]] = 0
            self._links.heads["made"] = 0
            return
        neighbours = [self.graph.catalogue.rows(edited)["target"]]
        for item in edited.tolist():
            direct = direct_links(self._network, self._controls, self._links, self._clock, item)
            neighbours.append(direct["target"].copy())
        outdated = np.concatenate(neighbours)
        self._cache.runs["made"][outdated] = 0
        self._cache.runs["stored"][outdated] = 0
        self._links.heads["made"][outdated] = 0

    def note_stored(self, item_ids: Sequence[str]) -> None:
        """Notes that another process has stored these items' runs, which replace any that are kept here."""
        self._follow()
        starts = self.graph.item_nodes(item_ids)
        self._cache.runs["made"][starts] = 0
        self._cache.runs["stored"][starts] = self.graph.clock

    def steer(self, steering: Steering) -> None:
        """Sets the site's steering, and drops the runs that it changes."""
        if steering.of_links() == self.steering:
            return
        self.steering = steering.of_links()
        self._site_key = key_of(msgspec.json.encode(self.steering).decode())
        self._constrain()
        runs = self._cache.runs
        runs["made"][runs["is_steered"]] = 0
        drop_unless_passing_only(self._cache, self.site.is_spared, np.flatnonzero(runs["made"]))

    def runs(
        self, starts: Nodes, constraints: Constraints, heaviest: Callable[[], Mask] | None = None
    ) -> tuple[Records, Nodes]:
        """The run from each start, and how many items each reached. Those may include stopped ones.

        The constraints must include the site's. A start spreads even if it is stopped itself. In a large
        catalogue, a run that the constraints change reaches nothing unless it is of a heavy start.
        `heaviest` gives a mask of those, by their places in `starts`.
        """
        self._refresh(starts)
        is_spared = self.graph.is_open if constraints is self.site else constraints.is_spared
        reached, counts, changed = copy_runs(self._cache, is_spared, starts)
        if len(changed) and self.is_large and heaviest:
            changed = changed[heaviest()[changed]]
        if len(changed):
            # Stopping an item changes a few runs, but stopping a relation or a value changes most of them.
            is_short = self.is_large and _changes_more_links(constraints, self.site)
            controls = self._controls._replace(second_step=0.0) if is_short else self._controls
            distinct, places = np.unique(starts[changed], return_inverse=True)
            own_reached, own_counts = self._own_runs(distinct, constraints, None, controls)
            opaque(reached)[changed] = opaque(own_reached)[places]
            counts[changed] = own_counts[places]
        return reached, counts

    def narrowed(self, starts: Nodes, constraints: Constraints, wanted: Mask) -> tuple[Records, Nodes]:
        """Makes runs that keep only the wanted items, so that none is cut for the sake of others.

        In a large catalogue they take one step.
        """
        self._follow()
        controls = self._controls._replace(second_step=0.0) if self.is_large else self._controls
        return self._own_runs(starts, constraints, wanted, controls)

    def alternatives(self, starts: Nodes, constraints: Constraints, wanted: Mask) -> tuple[Records, Nodes]:
        """Makes runs of one step, to the items that are clearly like the start or were viewed with it."""
        self._follow()
        controls = self._controls._replace(
            second_step=0.0, learned_kinds=1 << BOTH_VIEWED, least_similarity=LEAST_COSINE**2
        )
        return self._own_runs(starts, constraints, wanted, controls)

    def over_orders(
        self, start: int, constraints: Constraints, wanted: Mask, run: Records, count: int
    ) -> int:
        """Puts the items that were ordered with a start before the `count` items of its run."""
        return spread_over_orders(self.network, constraints, start, wanted, run[:count].copy(), run)

    def out_of_date(self, starts: Nodes) -> Nodes:
        """Those of the starts whose runs are missing, wrong or behind."""
        self._follow()
        return stale_runs(self.graph.nodes, self._cache, self._clock, starts)

    def waiting_times(self, stale: Nodes) -> Nodes:
        """For runs that are out of date, the patches since each was made. 0 for one that cannot wait.

        A run can wait if nothing but the counts of its second steps has changed.
        """
        made = self._cache.runs["made"][stale]
        times: Nodes = (self.graph.clock - made) * (made >= np.maximum(self.graph.nodes["counted"][stale], 1))
        return times

    def packed(self, starts: Nodes) -> list[bytes]:
        """Makes these nodes' runs, in the form in which any process with the same catalogue can use them."""
        self._make_room(len(starts))
        return pack(self.graph, self._cache, starts, self._make(starts), self._site_key)

    def adopt(self, item_ids: Sequence[str], packed: Sequence[bytes]) -> Nodes:
        """Takes these items' stored runs for its own, where they fit the catalogue. Returns the nodes.

        The graph must hold all the items.
        """
        self.note_stored(item_ids)
        starts = np.array(self.graph.item_nodes(item_ids), np.intp)
        self._make_room(len(starts))
        self._unpack(starts, packed)
        self._cache.runs["is_kept_fresh"][starts] = False
        return starts

    def forget(self) -> None:
        """Empties its caches. It still knows which runs are stored."""
        runs = self._cache.runs
        self._cache = RunCache.empty(self._room.is_narrow)._replace(runs=runs)
        self._cache.clear()
        self._links = LinkCache.empty(0, 0, self._room.is_narrow)
        self._clock = Clock(0, 0, 0)

    def _constrain(self) -> None:
        self.site = constrained(self.graph, self.steering, unconstrained(self.graph))

    def _refresh(self, starts: Nodes) -> None:
        """Brings these nodes' runs up to date: from those that are stored, or else by making them."""
        self._make_room(len(starts))
        stale = self.out_of_date(starts)
        if not len(stale):
            return
        stale = np.array([*dict.fromkeys(stale.tolist())], np.intp)
        stored = stale[self._cache.runs["stored"][stale] > 0]
        if self.read_stored and len(stored):
            self._unpack(stored, self.read_stored([*map(self.graph.item_id, stored.tolist())]))
            stale = self.out_of_date(stale)
        if len(stale):
            self._cache.runs["stored"][stale] = 0
            self._make(stale)

    def _make(self, starts: Nodes) -> Records:
        return make_runs(
            self._network, self._controls, self._links, self._cache, self._clock, self.site, starts
        )

    def _unpack(self, starts: Nodes, packed: Sequence[bytes]) -> None:
        unpack(self.graph, self._cache, starts, packed, self._site_key)
        if any(self.steering):  # whoever stored them may not have known of it yet
            unsteered = starts[~self._cache.runs["is_steered"][starts]]
            drop_unless_passing_only(self._cache, self.site.is_spared, unsteered)

    def _make_room(self, runs: int) -> None:
        self._follow()
        if not self._cache.has_room_for(runs):
            self._cache.clear()

    def _own_runs(
        self, starts: Nodes, constraints: Constraints, wanted: Mask | None, controls: Controls
    ) -> tuple[Records, Nodes]:
        return make_own_runs(
            self._network,
            self._controls,
            controls._replace(learned_kinds=controls.learned_kinds & _learned_kinds(constraints)),
            self._links,
            self._cache,
            self._clock,
            self.site,
            constraints,
            starts,
            Wanted(self.graph.is_item) if wanted is None else self._narrowed_to(wanted),
        )

    def _narrowed_to(self, wanted: Mask) -> Wanted:
        if not self.is_large or np.count_nonzero(wanted) > COMPARED:
            return Wanted(wanted, is_narrowed=True)
        few = np.flatnonzero(wanted)
        return Wanted(wanted, is_narrowed=True, few=few[self.graph.is_open[few] & self.graph.is_item[few]])

    def _follow(self) -> None:
        """Takes up the graph's present arrays, after a patch."""
        graph = self.graph
        if self._clock.now == graph.clock:
            return
        self._is_used = True
        if (nodes := len(graph.keys)) > len(self._links.heads):
            self._cache = self._cache.grown(nodes, self._room.runs)
            self._links = LinkCache.empty(nodes, self._room.weighed_nodes, self._room.is_narrow)
        self._clock = Clock(graph.clock, graph.last_edit, graph.last_move)
        self._network = network_of(graph)
        self._controls = controls_of(graph)


def _changes_more_links(constraints: Constraints, site: Constraints) -> bool:
    """Whether the constraints stop or weigh a value, a link or a relation, beyond what the site's do."""
    return constraints.cuts is not site.cuts and constraints.alters_links


def _learned_kinds(constraints: Constraints) -> int:
    """A bit for each kind of learned link that the constraints do not stop. -1 if they stop none."""
    factors = {VIEWED_TOGETHER: constraints.by_views, BOUGHT_TOGETHER: constraints.by_purchases}
    if all(factors.values()):
        return -1
    return sum(1 << number for number, kind in enumerate(LINK_KINDS) if factors.get(kind.relation))
