"""Selects which items an answer holds. Ranking them comes after, against the set that was chosen."""

import numpy as np

from whyso.graph.compiling import compiled, compiled_in_place
from whyso.graph.counts import MIN_USERS
from whyso.graph.links import newness
from whyso.graph.rows import Csr, Floats, Keys, Mask, Nodes, Records, best
from whyso_explain.retrieval.activation import Activation
from whyso_explain.snapshot.snapshot import Leaders, Snapshot

_SPARE_CANDIDATES = 200
_FREE_COPIES = 3
"""People often want a variant of what they saw, so a few near-copies cost nothing."""
_NEAR_COPY = 0.8
"""The share of their catalogue links that two items must have in common to be near-copies."""


def by_activation(
    activation: Activation, limit: int, snapshot: Snapshot, lifts_newcomers: bool, boosts: Floats | None
) -> list[int]:
    """The most activated items, weighed by how well they are reviewed, with a way in for newcomers."""
    graph, items, settings = snapshot.graph, activation.items, snapshot.graph.settings
    levels = activation.levels if boosts is None else activation.levels * boosts[items]
    places = int(limit * settings.newcomer_share + 0.5) if lifts_newcomers else 0
    lifting = graph.popularity.levels, graph.keys, settings.newcomer_lift, places
    return _varied(items, _scored(items, levels, snapshot.rating_weights, *lifting), limit, snapshot)


def by_popularity(
    popular: Leaders, eligible: Mask, taken: list[int], limit: int, snapshot: Snapshot, boosts: Floats | None
) -> list[int]:
    """The fallback: popular, well-reviewed items for the places that activation left empty."""
    left = eligible.copy()
    left[taken] = False
    items = popular.among(left, limit + _SPARE_CANDIDATES) if boosts is None else np.flatnonzero(left)
    levels = popular.levels[items] if boosts is None else popular.levels[items] * boosts[items]
    return _varied(items, levels, limit - len(taken), snapshot)


def _varied(items: Nodes, scores: Floats, limit: int, snapshot: Snapshot) -> list[int]:
    """Takes the items with the greatest scores, each weakened if many near-copies are taken."""
    graph, kept_share = snapshot.graph, 1 - snapshot.settings.ranking.variety
    chosen: list[int] = _choose(
        items,
        scores,
        limit,
        kept_share,
        graph.keys,
        graph.catalogue.csr,
        snapshot.runs.spreader.network.slots,
    ).tolist()
    return chosen


@compiled
def _scored(
    items: Nodes, levels: Floats, weights: Floats, counted: Records, keys: Keys, lift: float, places: int
) -> Floats:
    """Only the best few newcomers are lifted, or a long tail of unclicked items would fill every list."""
    scores, lifted, ties = np.empty(len(items)), np.zeros(len(items)), np.empty(len(items), np.int64)
    for n in range(len(items)):
        scores[n], viewers = levels[n] * weights[items[n]], counted[items[n]].viewers
        if viewers < MIN_USERS:
            lifted[n], ties[n] = scores[n] * max(1, lift * newness(viewers)), keys[items[n]]
    for n in best(lifted, ties, places):
        scores[n] = lifted[n]
    return scores


@compiled
def _choose(
    items: Nodes, scores: Floats, limit: int, kept_share: float, keys: Keys, catalogue: Csr, slots: Nodes
) -> Nodes:
    ties, chosen, size = np.empty(len(items), np.int64), np.empty(limit, np.intp), 0
    for n in range(len(items)):
        ties[n] = keys[items[n]]
    # Most lists weaken few items, so a short look is nearly always deep enough.
    for depth in (min(2 * limit, limit + _SPARE_CANDIDATES), limit + _SPARE_CANDIDATES):
        leading = best(scores, ties, depth)
        copies, is_taken = np.zeros(len(leading), np.intp), np.zeros(len(leading), np.bool_)
        size, last_score = 0, 0.0
        while size < min(limit, len(leading)):
            top, last_score = 0, -1.0
            for n in range(len(leading)):
                score = scores[leading[n]] * kept_share ** (max(0, copies[n] - _FREE_COPIES) ** 2)
                if score > last_score and not is_taken[n]:
                    top, last_score = n, score
            chosen[size], is_taken[top], size = items[leading[top]], True, size + 1
            _count_copies(catalogue, slots, chosen[size - 1], items, leading, copies)
        if len(leading) < depth or not depth or last_score >= scores[leading[-1]]:
            break
    return chosen[:size]


@compiled_in_place
def _count_copies(
    catalogue: Csr, slots: Nodes, item: int, items: Nodes, places: Nodes, copies: Nodes
) -> None:
    """Adds one for each item that is a near-copy. One shared link is only a category, so it takes two."""
    (bounds, links), own = catalogue, 0
    for link in links[bounds[item, 0] : bounds[item, 1]]:
        if link.via < 0:
            slots[link.target], own = 0, own + 1
    for n in range(len(places)):
        shared = theirs = 0
        for at in range(bounds[items[places[n]], 0], bounds[items[places[n]], 1]):
            if links[at].via < 0:
                shared, theirs = shared + (slots[links[at].target] == 0), theirs + 1
        copies[n] += shared >= max(2, _NEAR_COPY * max(own, theirs))
    for link in links[bounds[item, 0] : bounds[item, 1]]:
        slots[link.target] = -1
