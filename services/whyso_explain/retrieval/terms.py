"""What starts a list: the clicks and contexts of a trail, the items that a request names, or a search."""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.rows import Floats, Mask, Nodes
from whyso.model.trail import CONTEXT, SEARCH_PREFIX
from whyso.settings import Spreading
from whyso_explain.schema.answers import Origin
from whyso_explain.snapshot.search import Matches
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor

ORIGINS: tuple[Origin, ...] = "view", "cart", "purchase", "context", "like", "search"
"""Those of a trail come in the order of `Cause`."""
LIKE = ORIGINS.index("like")
SEARCH = ORIGINS.index("search")
_SEARCHES_USED = 3
"""Only so many of the latest searches in a trail start anything."""


class Searched(NamedTuple):
    matches: Matches
    age: int
    weight: float


class Terms(NamedTuple):
    """The terms of the sum that gives activation, oldest first. Each spreads one run from a node."""

    starts: Nodes
    origins: Nodes
    """Places in `ORIGINS`."""
    ages: Nodes
    weights: Floats
    searches: tuple[Searched, ...] = ()
    """They have no node of their own, and start from the items that they match."""


def trail_terms(resolved: ResolvedVisitor, snapshot: Snapshot) -> Terms:
    """The terms of a trail. A click on an unknown, hidden or stopped item only ages the others."""
    settings = snapshot.settings.spreading
    trail = resolved.visitor.trail
    energies = 1.0, settings.cart_energy, settings.purchase_energy, settings.context_energy
    is_open = resolved.constraints.is_open
    starts, origins, ages, weights = _weighed(
        resolved.starts, trail.causes, is_open, energies, settings.decay, settings.recency
    )
    if len(resolved.clicked) == len(trail):
        return Terms(starts, origins, ages, weights)
    latest_ages: dict[str, int] = {}
    for age, (start, cause) in enumerate(zip(reversed(trail.starts), reversed(trail.causes), strict=True)):
        if cause == CONTEXT and start.startswith(SEARCH_PREFIX) and len(latest_ages) < _SEARCHES_USED:
            latest_ages.setdefault(start.removeprefix(SEARCH_PREFIX), age)
    searches = tuple(
        Searched(snapshot.search_for(query, is_owner=False), age, _search_weight(age, settings))
        for query, age in latest_ages.items()
    )
    return Terms(starts, origins, ages, weights, searches)


def given_terms(starts: list[int]) -> Terms:
    """The terms of items that a request names, which all weigh the same."""
    count = len(starts)
    return Terms(np.array(starts, np.intp), np.full(count, LIKE), np.zeros(count, np.intp), np.ones(count))


def query_terms(matches: Matches) -> Terms:
    return given_terms([])._replace(searches=(Searched(matches, age=0, weight=1.0),))


def _search_weight(age: int, settings: Spreading) -> float:
    return settings.context_energy * _decayed(age, settings.decay, settings.recency)


@compiled
def _decayed(age: int, decay: float, recency: float) -> float:
    """The share of its energy that a click has left after so many later ones."""
    return float((1 - decay) ** age * (1 + age) ** -recency)


@compiled
def _weighed(
    nodes: Nodes, causes: bytes, is_open: Mask, energies: tuple[float, ...], decay: float, recency: float
) -> tuple[Nodes, Nodes, Nodes, Floats]:
    starts = np.empty(len(nodes), np.intp)
    origins = np.empty(len(nodes), np.intp)
    ages = np.empty(len(nodes), np.intp)
    weights = np.empty(len(nodes))
    size = 0
    for n in range(len(nodes)):
        if nodes[n] >= 0 and is_open[nodes[n]]:
            starts[size] = nodes[n]
            origins[size] = causes[n]
            ages[size] = len(nodes) - 1 - n
            weights[size] = _decayed(ages[size], decay, recency) * energies[causes[n]]
            size += 1
    return starts[:size], origins[:size], ages[:size], weights[:size]
