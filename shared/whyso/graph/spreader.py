"""Makes runs on a graph, and keeps each one until a change touches it."""

from collections.abc import Mapping

import msgspec
import numpy as np

from whyso.graph.constraints import Constraints, constrained, unconstrained
from whyso.graph.counts import BOTH_VIEWED, LINK_KINDS, Counts
from whyso.graph.graph import Graph
from whyso.graph.links import FAN_OUT, WEIGHED, WIDTH
from whyso.graph.network import Controls, Network, controls_of, network_of
from whyso.graph.packing import pack, unpack
from whyso.graph.rows import Mask, Nodes, Records, opaque
from whyso.graph.run import LinkRows, spread_over_orders
from whyso.graph.run_cache import (
    ROW_HEAD,
    Clock,
    RunCache,
    copy_runs,
    drop_unless_passing_only,
    make_own_runs,
    make_runs,
    refresh_rows,
    stale_runs,
)
from whyso.graph.semantics import item_node, key_of
from whyso.graph.similarity import LEAST_COSINE, are_few_of_many
from whyso.model.catalogue import ItemChanges
from whyso.model.domain import BOUGHT_TOGETHER, VIEWED_TOGETHER
from whyso.model.feedback import Steering


class Spreader:
    """Once a graph has a spreader, patch it through that. Not thread-safe."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.steering = Steering()
        """The site's, which the kept runs obey."""
        self.site = unconstrained(graph)
        """What the site's steering allows. A user's constraints are added to these."""
        self._site_key = 0
        self._cache = RunCache.empty()
        self._clock = Clock(0, 0, 0)
        self._is_used = False
        """Until a run is asked for, a patch has nothing to outdate."""

    @property
    def network(self) -> Network:
        self._follow()
        return self._network

    def patch_items(self, changes: ItemChanges, arrivals: Mapping[str, int]) -> None:
        edited = self.graph.patch_items(changes, arrivals)
        self._constrain()
        self.note_edited(edited)

    def patch_counts(self, changes: Mapping[str, Counts | None]) -> None:
        retracted = self.graph.patch_counts(changes)
        if len(self.site.is_open) != len(self.graph.is_open):
            self._constrain()
        self.note_retracted(retracted)

    def note_edited(self, items: list[int]) -> None:
        """Drops the runs and rows of the edited items' new neighbours, which should now lead to them."""
        if not (self._is_used and items):
            return
        edited = np.unique(np.array(items, np.intp))
        edited = edited[self.graph.is_open[edited]]
        self._follow()
        refresh_rows(self._network, self._controls, self._links, self._clock, edited)
        is_link = np.arange(WIDTH) < self._links.heads["count"][edited, None]
        for neighbours in (
            self._links.public["target"][edited][is_link],
            self.graph.catalogue.rows(edited)["target"],
        ):
            self._cache.runs["made"][neighbours] = 0
            self._links.heads["made"][neighbours] = 0

    def note_retracted(self, items: Nodes) -> None:
        """Drops the runs that go on from these items, one of whose pairs has turned out to be rare."""
        if self._is_used and len(items):
            self._follow()
            is_sound = np.ones(len(self.graph.keys), np.bool_)
            is_sound[items] = False
            drop_unless_passing_only(self._cache, is_sound, np.flatnonzero(self._cache.runs["made"]))

    def steer(self, steering: Steering) -> None:
        """Sets the site's steering, and drops the runs that it changes."""
        if steering.of_links() == self.steering:
            return
        self.steering = steering.of_links()
        self._site_key = key_of.__wrapped__(msgspec.json.encode(self.steering).decode())
        self._constrain()
        runs = self._cache.runs
        runs["made"][runs["is_steered"]] = 0
        drop_unless_passing_only(self._cache, self.site.is_spared, np.flatnonzero(runs["made"]))

    def runs(self, starts: Nodes, constraints: Constraints) -> tuple[Records, Nodes]:
        """The run from each start, and how many items each reached. Those may include stopped ones.

        The constraints must include the site's. A start spreads even if it is stopped itself.
        """
        self._refresh(starts)
        is_spared = self.graph.is_open if constraints is self.site else constraints.is_spared
        reached, counts, changed = copy_runs(self._cache, is_spared, starts)
        if len(changed):
            distinct, places = np.unique(starts[changed], return_inverse=True)
            own_reached, own_counts = self._own_runs(distinct, constraints, None, self._controls)
            opaque(reached)[changed] = opaque(own_reached)[places]
            counts[changed] = own_counts[places]
        return reached, counts

    def narrowed(self, starts: Nodes, constraints: Constraints, wanted: Mask) -> tuple[Records, Nodes]:
        """Makes runs that keep only the wanted items, so that none is cut for the sake of others.

        For a few items of a large catalogue it takes one step. A second would seldom reach them, and would
        have to weigh the links of dozens of items.
        """
        self._follow()
        controls = self._controls._replace(second_step=0.0) if are_few_of_many(wanted) else self._controls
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
        """These nodes' runs as they are stored, which any process with the same catalogue can adopt."""
        self._refresh(starts)
        return pack(self.graph, self._cache, starts, self._site_key)

    def adopt(self, runs: Mapping[str, bytes], is_kept_fresh: bool) -> list[int]:
        """Takes those of these items' stored runs that fit the catalogue, and returns the items' nodes.

        If they are kept fresh by whoever stored them, new counts do not outdate them here.
        """
        self._follow()
        held = [item_id for item_id in runs if self.graph.holds(item_node(item_id))]
        nodes = self.graph.item_nodes(held)
        starts = np.array(nodes, np.intp)
        unpack(self.graph, self._cache, starts, [runs[name] for name in held], self._site_key, is_kept_fresh)
        if any(self.steering):  # whoever stored them may not have known of it yet
            unsteered = starts[~self._cache.runs["is_steered"][starts]]
            drop_unless_passing_only(self._cache, self.site.is_spared, unsteered)
        return nodes

    def forget(self) -> None:
        self._cache.runs["made"] = 0

    def _constrain(self) -> None:
        self.site = constrained(self.graph, self.steering, unconstrained(self.graph))

    def _refresh(self, starts: Nodes) -> None:
        """Makes those of these nodes' runs that are out of date."""
        if len(stale := self.out_of_date(starts)):
            make_runs(self._network, self._controls, self._links, self._cache, self._clock, self.site, stale)

    def _own_runs(
        self, starts: Nodes, constraints: Constraints, wanted: Mask | None, controls: Controls
    ) -> tuple[Records, Nodes]:
        return make_own_runs(
            self._network,
            self._controls,
            controls._replace(learned_kinds=controls.learned_kinds & _learned_kinds(constraints)),
            self._links,
            self._clock,
            self.site,
            constraints,
            starts,
            self.graph.is_item if wanted is None else wanted,
            wanted is not None,
        )

    def _follow(self) -> None:
        """Takes up the graph's present arrays, after a patch."""
        graph = self.graph
        if self._clock.now == graph.clock:
            return
        self._is_used = True
        if (size := len(graph.keys)) > len(self._cache.runs):
            self._cache = self._cache.grown(size)
            self._links = LinkRows(
                np.zeros((size, WIDTH), WEIGHED), np.zeros((size, FAN_OUT), WEIGHED), np.zeros(size, ROW_HEAD)
            )
        self._clock = Clock(graph.clock, graph.last_edit, graph.last_move)
        self._network = network_of(graph)
        self._controls = controls_of(graph)


def _learned_kinds(constraints: Constraints) -> int:
    """A bit for each kind of learned link that the constraints do not stop. -1 if they stop none."""
    factors = {VIEWED_TOGETHER: constraints.by_views, BOUGHT_TOGETHER: constraints.by_purchases}
    if all(factors.values()):
        return -1
    return sum(1 << number for number, kind in enumerate(LINK_KINDS) if factors.get(kind.relation))
