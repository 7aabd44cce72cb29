"""What starts a list: the clicks and contexts of a trail, the items that a request names, or a search."""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.rows import Mask, Nodes, Records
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

TERM = np.dtype(
    [
        ("start", np.int64),  # a node, or -1 for the matches of a search
        ("origin", np.int64),  # its place in `ORIGINS`
        ("age", np.int64),
        ("search", np.int64),  # which of the searches it belongs to, if its origin is a search
        ("weight", np.float64),
    ]
)


class Searched(NamedTuple):
    matches: Matches
    age: int
    weight: float


class Terms(NamedTuple):
    """The terms of the sum that gives activation, oldest first. Each spreads one run from a node."""

    records: Records
    """A `TERM` for each."""
    searches: tuple[Searched, ...] = ()
    """They have no node of their own, and start from the items that they match."""


def trail_terms(resolved: ResolvedVisitor, snapshot: Snapshot) -> Terms:
    """The terms of a trail. A click on an unknown, hidden or stopped item only ages the others."""
    settings = snapshot.settings.spreading
    trail = resolved.visitor.trail
    energies = 1.0, settings.cart_energy, settings.purchase_energy, settings.context_energy
    is_open = resolved.constraints.is_open
    records = _weighed(resolved.starts, trail.causes, is_open, energies, settings.decay, settings.recency)
    if len(resolved.clicked) == len(trail):
        return Terms(records)
    latest_ages: dict[str, int] = {}
    for age, (start, cause) in enumerate(zip(reversed(trail.starts), reversed(trail.causes), strict=True)):
        if cause == CONTEXT and start.startswith(SEARCH_PREFIX) and len(latest_ages) < _SEARCHES_USED:
            latest_ages.setdefault(start.removeprefix(SEARCH_PREFIX), age)
    searches = tuple(
        Searched(snapshot.search_for(query, is_owner=False), age, _search_weight(age, settings))
        for query, age in latest_ages.items()
    )
    return Terms(records, searches)


def given_terms(starts: list[int]) -> Terms:
    """The terms of items that a request names, which all weigh the same."""
    return Terms(np.array([(start, LIKE, 0, 0, 1.0) for start in starts], TERM))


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
) -> Records:
    terms = np.zeros(len(nodes), TERM)
    size = 0
    for n in range(len(nodes)):
        if nodes[n] >= 0 and is_open[nodes[n]]:
            term = terms[size]
            term.start = nodes[n]
            term.origin = causes[n]
            term.age = len(nodes) - 1 - n
            term.weight = _decayed(term.age, decay, recency) * energies[causes[n]]
            size += 1
    return terms[:size]
