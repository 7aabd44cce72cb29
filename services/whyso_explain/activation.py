"""A user's activation: the sum over their trail of (1 - decay) ** age * energy(action) * run(click)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whyso.feedback import Steering
from whyso.graph.graph import Graph
from whyso.graph.rows import Floats, Mask, Nodes
from whyso.graph.run import Path, Spread
from whyso.trail import Cause, Trail
from whyso_explain.answers import Origin
from whyso_explain.runs import Runs

_ORIGINS: dict[Cause, Origin] = {
    Cause.VIEW: "view",
    Cause.CART: "cart",
    Cause.PURCHASE: "purchase",
    Cause.CONTEXT: "context",
}
_SPREAD_AGAIN = 10
"""How many of the heaviest terms are spread again when their runs kept too few wanted items."""


class Term(NamedTuple):
    """One term of the sum."""

    start: int
    origin: Origin
    age: int
    weight: float


class Share(NamedTuple):
    """What one start gave one item, over all the times it was clicked."""

    start: int
    origin: Origin
    age: int
    energy: float
    paths: tuple[Path, ...]


def trail_terms(trail: Trail, graph: Graph) -> list[Term]:
    """Oldest first. A click on an item that is unknown or hidden ages the others, but spreads nothing."""
    settings = graph.settings
    energies = 1.0, settings.cart_energy, settings.purchase_energy, settings.context_energy
    terms = []
    for age, visit in zip(reversed(range(len(trail))), trail, strict=True):
        start = graph.find(visit.start) if visit.cause is Cause.CONTEXT else graph.find_item(visit.start)
        if start is not None:
            terms.append(
                Term(start, _ORIGINS[visit.cause], age, (1 - settings.decay) ** age * energies[visit.cause])
            )
    return terms


class Activation:
    """The sum, kept with its terms so that each can be shown as a reason."""

    def __init__(self, terms: Sequence[Term], spreads: Sequence[Spread], wanted: Mask) -> None:
        self._terms, self._spreads = terms, spreads
        sizes = [len(spread.items) for spread in spreads]
        self._term_of = np.repeat(np.arange(len(sizes)), sizes)
        self._firsts = np.cumsum([0, *sizes]).tolist()
        self._nodes = np.concatenate([np.zeros(0, np.intp), *(spread.items for spread in spreads)])
        self._energies = np.concatenate([np.zeros(0), *(spread.energies for spread in spreads)])
        self._energies *= np.array([term.weight for term in terms])[self._term_of]
        # One entry stands for each item, which sums without sorting and without a pass over all nodes.
        standing = np.empty(len(wanted), np.intp)
        standing[self._nodes] = np.arange(len(self._nodes))
        sums = np.bincount(standing[self._nodes], self._energies, len(self._nodes))
        entries = np.flatnonzero((sums > 0) & wanted[self._nodes])
        self.items: Nodes = self._nodes[entries]
        """The wanted items that have any activation."""
        self.levels: Floats = sums[entries].astype(np.float64)

    def shares(self, item: int, count: int) -> tuple[float, list[Share]]:
        """An item's activation, and the greatest shares of it."""
        entries = np.flatnonzero(self._nodes == item)
        by_start: dict[tuple[int, bool], list[tuple[int, int, float]]] = {}
        for part in zip(
            entries.tolist(), self._term_of[entries].tolist(), self._energies[entries].tolist(), strict=True
        ):
            term = self._terms[part[1]]
            by_start.setdefault((term.start, term.origin == "context"), []).append(part)
        totals = sorted(
            ((sum(part[2] for part in parts), parts) for parts in by_start.values()), reverse=True
        )
        return sum(energy for energy, _ in totals), [
            self._share(*total) for total in totals[:count] if total[0] > 0
        ]

    def _share(self, energy: float, parts: list[tuple[int, int, float]]) -> Share:
        entry, newest, _ = parts[-1]
        origins = {self._terms[number].origin for _, number, _ in parts}
        term = self._terms[newest]
        origin: Origin = "purchase" if "purchase" in origins else term.origin
        return Share(
            term.start, origin, term.age, energy, self._spreads[newest].paths(entry - self._firsts[newest])
        )


def activate(
    terms: Sequence[Term], runs: Runs, graph: Graph, steering: Steering, wanted: Mask, needed: int
) -> Activation:
    """The activation of the wanted items. If fewer than `needed` have any, it looks past the runs' cut."""
    starts = [term.start for term in terms]
    if graph.settings.replay:
        return Activation(terms, runs.replay(starts, [term.age for term in terms], wanted, steering), wanted)
    spreads = runs.spreads(starts, steering)
    activation = Activation(terms, spreads, wanted)
    if len(activation.items) >= needed or len(activation.items) == np.count_nonzero(wanted):
        return activation
    cut = sorted(
        (term for term, spread in zip(terms, spreads, strict=True) if spread.is_cut),
        key=lambda term: -term.weight,
    )
    if not cut:
        return activation
    again = {
        start: runs.spread_to(wanted, start, steering)
        for start in {term.start for term in cut[:_SPREAD_AGAIN]}
    }
    return Activation(
        terms, [again.get(start, spread) for start, spread in zip(starts, spreads, strict=True)], wanted
    )
