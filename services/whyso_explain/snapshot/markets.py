"""The snapshot as one market sees it."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from whyso.events import Stop
from whyso.graph.constraints import Constraints, constrained, unconstrained
from whyso.graph.rows import Nodes
from whyso.model.feedback import Steering
from whyso_explain.snapshot.market_index import MarketIndex
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor, Visitor


def in_market(snapshot: Snapshot, market: str | None) -> Snapshot:
    """The snapshot itself for the home market. Raises InvalidError for a market that the domain lacks."""
    if not market:
        return snapshot
    snapshot.domain.market_named(market)
    return snapshot.derived(MarketSnapshot, market)


class MarketSnapshot(Snapshot):
    """Shares the home market's graph, cases and placements. It holds until those are next patched."""

    index: MarketIndex

    def __init__(self, home: Snapshot, market: str) -> None:
        vars(self).update(vars(home))
        self._derived = {}
        self._drop_derived()
        self.index = home.markets[market]
        self.domain = self.index.domain
        self.languages = self.index.languages
        self.true_paths = self.index.links.true_paths

    def resolve(self, visitor: Visitor, is_owner: bool = False) -> ResolvedVisitor:
        resolved = super().resolve(visitor, is_owner)
        if len(resolved.clicked) == len(resolved.starts):
            return resolved
        # A context on a band of prices would lead to the items that have those prices at home.
        is_price = self.index.links.is_price
        starts = [-1 if n < 0 or is_price(self.graph.node_names[n]) else n for n in resolved.starts.tolist()]
        return replace(resolved, starts=np.array(starts, np.intp))

    def constraints(self, steering: Steering) -> Constraints:
        if not any(steering):
            return self._of_site
        return self._without_stopped(
            constrained(self.graph, self._of_graph(steering), self._of_site), steering
        )

    def stopped_by(self, stop: Stop) -> Nodes:
        in_graph = np.zeros(0, np.intp) if self._is_on_price(stop) else super().stopped_by(stop)
        if not self._may_differ(stop):
            return in_graph
        return np.union1d(in_graph, np.flatnonzero(self.index.having(stop.all or ())))

    @cached_property
    def _of_site(self) -> Constraints:
        site = self.runs.spreader.site
        steering = self.runs.site
        if not any(map(self._may_differ, steering.stops)):
            return site
        offered = constrained(self.graph, self._of_graph(steering), unconstrained(self.graph)).is_offered
        # The kept runs obey the site's stops already.
        return self._without_stopped(
            site._replace(is_offered=offered, is_spared=self.graph.is_open), steering
        )

    def _of_graph(self, steering: Steering) -> Steering:
        """The steering without the stops that the graph would take to mean the home market's prices."""
        return steering._replace(stops=tuple(stop for stop in steering.stops if not self._is_on_price(stop)))

    def _without_stopped(self, constraints: Constraints, steering: Steering) -> Constraints:
        is_offered = constraints.is_offered
        for stop in filter(self._may_differ, steering.stops):
            is_offered = is_offered & ~self.index.having(stop.all or ())
        if is_offered is constraints.is_offered:
            return constraints
        is_spared = self.graph.is_open if constraints is self.runs.spreader.site else constraints.is_spared
        return constraints._replace(is_offered=is_offered, is_spared=is_spared)

    def _is_on_price(self, stop: Stop) -> bool:
        return any(map(self.index.links.is_price, stop.all or ()))

    def _may_differ(self, stop: Stop) -> bool:
        return any(map(self.index.links.may_differ, stop.all or ()))
