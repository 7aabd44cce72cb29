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
    graph = snapshot.graph
    items = activation.items
    settings = snapshot.graph.settings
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
    graph = snapshot.graph
    kept_share = 1 - snapshot.settings.ranking.variety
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
    scores = np.empty(len(items))
    lifted = np.zeros(len(items))
    ties = np.empty(len(items), np.int64)
    for n in range(len(items)):
        scores[n] = levels[n] * weights[items[n]]
        viewers = counted[items[n]].viewers
        if viewers < MIN_USERS:
            lifted[n] = scores[n] * max(1, lift * newness(viewers))
            ties[n] = keys[items[n]]
    for n in best(lifted, ties, places):
        scores[n] = lifted[n]
    return scores


@compiled
def _choose(
    items: Nodes, scores: Floats, limit: int, kept_share: float, keys: Keys, catalogue: Csr, slots: Nodes
) -> Nodes:
    ties = np.empty(len(items), np.int64)
    chosen = np.empty(limit, np.intp)
    size = 0
    for n in range(len(items)):
        ties[n] = keys[items[n]]
    # Most lists weaken few items, so a short look is nearly always deep enough.
    for depth in (min(2 * limit, limit + _SPARE_CANDIDATES), limit + _SPARE_CANDIDATES):
        leading = best(scores, ties, depth)
        copies = np.zeros(len(leading), np.intp)
        is_taken = np.zeros(len(leading), np.bool_)
        size = 0
        last_score = 0.0
        while size < min(limit, len(leading)):
            top = 0
            last_score = -1.0
            for n in range(len(leading)):
                score = scores[leading[n]] * kept_share ** (max(0, copies[n] - _FREE_COPIES) ** 2)
                if score > last_score and not is_taken[n]:
                    top = n
                    last_score = score
            chosen[size] = items[leading[top]]
            is_taken[top] = True
            size += 1
            _count_copies(catalogue, slots, chosen[size - 1], items, leading, copies)
        if len(leading) < depth or not depth or last_score >= scores[leading[-1]]:
            break
    return chosen[:size]


@compiled_in_place
def _count_copies(
    catalogue: Csr, slots: Nodes, item: int, items: Nodes, places: Nodes, copies: Nodes
) -> None:
    """Adds one for each item that is a near-copy. One shared link is only a category, so it takes two."""
    (bounds, links) = catalogue
    own = 0
    for link in links[bounds[item, 0] : bounds[item, 1]]:
        if link.via < 0:
            slots[link.target] = 0
            own += 1
    for n in range(len(places)):
        shared = theirs = 0
        for at in range(bounds[items[places[n]], 0], bounds[items[places[n]], 1]):
            if links[at].via < 0:
                shared = shared + (slots[links[at].target] == 0)
                theirs += 1
        copies[n] += shared >= max(2, _NEAR_COPY * max(own, theirs))
    for link in links[bounds[item, 0] : bounds[item, 1]]:
        slots[link.target] = -1
