"""A user's activation: the sum over their trail of weight(age) * energy(action) * run(click)."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from whyso.graph.compiling import compiled
from whyso.graph.constraints import Constraints
from whyso.graph.links import KEPT
from whyso.graph.paper import PaperRun
from whyso.graph.paths import Path, trace
from whyso.graph.rows import Floats, Mask, Nodes, Records, best
from whyso.graph.run import REACHED
from whyso.model.trail import Cause
from whyso.settings import Spreading
from whyso_explain.schema.answers import Origin
from whyso_explain.snapshot.runs import Runs
from whyso_explain.snapshot.visitor import ResolvedVisitor

ORIGINS: tuple[Origin, ...] = "view", "cart", "purchase", "context", "like"
"""Those of a trail come in the order of `Cause`."""
_PURCHASE = Cause.PURCHASE.value
_CONTEXT = Cause.CONTEXT.value
LIKE = ORIGINS.index("like")
Links = Literal["all", "orders"]
_NARROWED = 10
"""How many of the heaviest terms are spread again when their runs kept too few wanted items."""
_PART = np.dtype([(name, np.int64) for name in ("origin", "age", "term")])


class Terms(NamedTuple):
    """The terms of the sum, oldest first."""

    starts: Nodes
    origins: Nodes
    """Places in `ORIGINS`."""
    ages: Nodes
    weights: Floats


class Share(Struct, gc=False):
    """The part of an item's activation that one start gave it, however often that start was clicked."""

    start: int
    origin: Origin
    age: int
    energy: float
    paths: list[Path]


class Shares(NamedTuple):
    """Some items' activation, and where it came from. Each list is in the order of the items."""

    levels: list[float]
    by_item: list[list[Share]]
    """Each item's greatest shares, the greatest first."""
    others: list[float]
    """The activation that each item has beside those shares."""


def trail_terms(resolved: ResolvedVisitor, settings: Spreading) -> Terms:
    """A click on an item that is unknown or hidden ages the others, but spreads nothing."""
    causes = resolved.visitor.trail.causes
    energies = 1.0, settings.cart_energy, settings.purchase_energy, settings.context_energy
    return Terms(*_weighed(resolved.starts, causes, energies, settings.decay, settings.recency))


def given_terms(starts: list[int]) -> Terms:
    """The terms of items that a request names, which all weigh the same."""
    count = len(starts)
    return Terms(np.array(starts, np.intp), np.full(count, LIKE), np.zeros(count, np.intp), np.ones(count))


class Activation:
    """The activation of the wanted items, kept with its terms so that each can be shown as a reason."""

    def __init__(
        self,
        terms: Terms,
        runs: Runs,
        constraints: Constraints,
        wanted: Mask,
        needed: int,
        links: Links = "all",
    ) -> None:
        """If fewer than `needed` of the wanted items have any, it looks past the runs' cut."""
        over_orders = links == "orders"
        spreader = runs.spreader
        starts = terms.starts
        self._terms = terms
        self._constraints = constraints
        graph = spreader.graph
        self._net = spreader.network
        self._trend = graph.popularity.trend
        self._paper_runs: list[PaperRun] = []
        if graph.settings.spreading == "paper":
            reached, counts, self._paper_runs = runs.replay(starts, terms.ages, wanted, constraints)
            self._sum(reached, counts, wanted)
            return
        reached, counts = spreader.runs(starts, constraints)
        sizes = counts.copy() if over_orders else counts
        for n in range(len(starts)) if over_orders else ():
            counts[n] = spreader.over_orders(starts.item(n), constraints, wanted, reached[n], counts.item(n))
        self._sum(reached, counts, wanted)
        if len(self.items) < needed and len(starts) and len(self.items) < np.count_nonzero(wanted):
            for n in best(terms.weights * (sizes >= KEPT // 2), starts, _NARROWED).tolist():
                count = spreader.narrow(start := starts.item(n), constraints, wanted, reached[n])
                counts[n] = (
                    spreader.over_orders(start, constraints, wanted, reached[n], count)
                    if over_orders
                    else count
                )
            self._sum(reached, counts, wanted)

    def level(self, item: int) -> float:
        return self.shares(np.array([item]), 0).levels[0]

    def shares(self, items: Nodes, count: int) -> Shares:
        """Each item's activation, and the greatest shares of it. A start that was clicked again gives one."""
        levels, others, firsts, parts, energies, starts, entries = _greatest_parts(
            self._reached, self._counts, *self._terms, self._trend, self._net.slots, items, count
        )
        if self._paper_runs:
            places = zip(parts["term"].tolist(), entries["via"].tolist(), strict=True)
            paths = [self._paper_runs[term].paths(place) for term, place in places]
        else:
            paths = trace(self._net, self._constraints, starts, entries)
        shares = [
            Share(start, ORIGINS[origin], age, energy, its_paths)
            for start, (origin, age, _), energy, its_paths in zip(
                starts.tolist(), parts.tolist(), energies.tolist(), paths, strict=True
            )
        ]
        by_item = [shares[first:end] for first, end in pairwise(firsts.tolist())]
        return Shares(levels.tolist(), by_item, others.tolist())

    def _sum(self, reached: Records, counts: Nodes, wanted: Mask) -> None:
        self._reached = reached
        self._counts = counts
        weights = self._terms.weights
        self.items, self.levels = _summed(reached, counts, weights, self._trend, self._net.slots, wanted)
        """The wanted items that have any activation, and how much."""


@compiled
def _weighed(
    nodes: Nodes, causes: bytes, energies: tuple[float, ...], decay: float, recency: float
) -> tuple[Nodes, Nodes, Nodes, Floats]:
    (starts, origins, ages) = np.empty((3, len(nodes)), np.intp)
    weights = np.empty(len(nodes))
    size = 0
    for n in range(len(nodes)):
        if nodes[n] >= 0:
            starts[size] = nodes[n]
            origins[size] = causes[n]
            ages[size] = len(nodes) - 1 - n
            weights[size] = (1 - decay) ** ages[size] * (1 + ages[size]) ** -recency * energies[causes[n]]
            size += 1
    return starts[:size], origins[:size], ages[:size], weights[:size]


@compiled
def _summed(
    reached: Records, counts: Nodes, weights: Floats, trend: Floats, slots: Nodes, wanted: Mask
) -> tuple[Nodes, Floats]:
    items = np.empty(reached.size, np.intp)
    levels = np.empty(reached.size)
    size = 0
    for term in range(len(counts)):
        for place in range(counts[term]):
            item = reached[term, place].target
            energy = reached[term, place].energy * weights[term]
            if wanted[item] and energy > 0:
                if slots[item] < 0:
                    slots[item] = size
                    items[size] = item
                    levels[size] = 0.0
                    size += 1
                levels[slots[item]] += energy
    for n in range(size):
        slots[items[n]] = -1
        levels[n] = levels[n] * trend[items[n]]
    return items[:size], levels[:size]


@compiled
def _greatest_parts(
    reached: Records,
    counts: Nodes,
    starts: Nodes,
    origins: Nodes,
    ages: Nodes,
    weights: Floats,
    trend: Floats,
    slots: Nodes,
    items: Nodes,
    count: int,
) -> tuple[Floats, Floats, Nodes, Records, Floats, Nodes, Records]:
    """What `Shares` begins with, and each share's start and newest entry."""
    sums = np.zeros((len(items), len(starts)))
    newest = np.empty((len(items), len(starts), 2), np.intp)
    levels = np.zeros(len(items))
    order = np.empty_like(starts)
    is_bought = np.zeros(len(starts), np.bool_)
    for row in range(len(items)):
        slots[items[row]] = row
    for term in range(len(starts)):
        first = 0  # the newer wins a tie
        order[term] = -term
        while starts[first] != starts[term] or (origins[first] == _CONTEXT) != (origins[term] == _CONTEXT):
            first += 1
        is_bought[first] |= origins[term] == _PURCHASE
        for place in range(counts[term]):
            entry = reached[term, place]
            row = slots[entry.target]
            if row >= 0:
                energy = entry.energy * weights[term] * trend[entry.target]
                sums[row, first] = sums[row, first] + energy
                levels[row] = levels[row] + energy
                newest[row, first, 0] = term
                newest[row, first, 1] = place
    most = len(items) * count
    size = 0
    others = np.empty_like(levels)
    firsts = np.zeros(len(items) + 1, np.intp)
    parts = np.empty(most, _PART)
    energies = np.empty(most)
    sources = np.empty(most, np.intp)
    entries = np.empty(most, REACHED)
    for row in range(len(items)):
        slots[items[row]] = -1
        listed = 0.0
        for first in best(sums[row], order, count):
            (term, place) = newest[row, first]
            part = parts[size]
            part.origin = _PURCHASE if is_bought[first] else origins[term]
            part.age = ages[term]
            part.term = term
            energies[size] = sums[row, first]
            sources[size] = starts[term]
            entries[size] = reached[term, place]
            size += 1
            listed = listed + sums[row, first]
        others[row] = max(0.0, levels[row] - listed)
        firsts[row + 1] = size
    return levels, others, firsts, parts[:size], energies[:size], sources[:size], entries[:size]
