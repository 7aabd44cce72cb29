"""Sums weighted runs into activation, and splits it up again by where it came from. Compiled by numba.

Row n of `reached` is the run of term n, and its first `counts[n]` entries hold.
"""

import numpy as np

from whyso.graph.compiling import compiled, compiled_in_place
from whyso.graph.paths import ALL_PATHS
from whyso.graph.rows import Floats, Mask, Nodes, Records, best
from whyso.graph.run import REACHED
from whyso.model.trail import Cause
from whyso_explain.retrieval.terms import LIKE

_PURCHASE = Cause.PURCHASE.value
_PART = np.dtype(
    [
        ("start", np.int64),
        ("origin", np.int64),
        ("age", np.int64),
        ("search", np.int64),
        ("term", np.int64),  # the newest of those that have this start
        ("energy", np.float64),
    ]
)


@compiled
def summed(
    terms: Records, reached: Records, counts: Nodes, trend: Floats, slots: Nodes, wanted: Mask
) -> tuple[Nodes, Floats]:
    """The wanted items that have any activation, and how much."""
    items = np.empty(reached.size, np.intp)
    levels = np.empty(reached.size)
    size = 0
    for term in range(len(terms)):
        for place in range(counts[term]):
            item = reached[term, place].target
            energy = reached[term, place].energy * terms[term].weight
            if wanted[item] and energy > 0:
                if slots[item] < 0:
                    slots[item] = size
                    items[size] = item
                    levels[size] = 0.0
                    size += 1
                levels[slots[item]] += energy
    for n in range(size):
        slots[items[n]] = -1
        levels[n] *= trend[items[n]]
    return items[:size], levels[:size]


@compiled
def greatest_parts(
    terms: Records,
    reached: Records,
    counts: Nodes,
    trend: Floats,
    slots: Nodes,
    items: Nodes,
    count: int,
    is_brief: bool,
) -> tuple[Floats, Floats, Nodes, Records, Nodes, Records, Nodes]:
    """Splits some items' activation by start, and gives each item's `count` greatest parts.

    Returns each item's activation, what it has beside those parts, and where its parts begin. For each part
    there follow its record, its start, its entry in the run of its newest term, and how many paths to trace.
    """
    # Terms with the same start are summed in the column of the first of them.
    sums = np.zeros((len(items), len(terms)))
    newest_terms = np.empty((len(items), len(terms)), np.intp)
    newest_places = np.empty((len(items), len(terms)), np.intp)
    is_bought = np.zeros(len(terms), np.bool_)
    ages = np.empty(len(terms), np.int64)
    levels = np.zeros(len(items))
    for row, item in enumerate(items):
        slots[item] = row
    for n, term in enumerate(terms):
        column = 0
        while not _is_same_start(terms[column], term):
            column += 1
        is_bought[column] |= term.origin == _PURCHASE
        ages[n] = term.age
        for place in range(counts[n]):
            entry = reached[n, place]
            row = slots[entry.target]
            if row >= 0:
                if not sums[row, column] or term.age <= terms[newest_terms[row, column]].age:
                    newest_terms[row, column] = n
                    newest_places[row, column] = place
                energy = entry.energy * term.weight * trend[entry.target]
                sums[row, column] += energy
                levels[row] += energy

    parts = np.empty(len(items) * count, _PART)
    starts = np.empty(len(parts), np.intp)
    entries = np.empty(len(parts), REACHED)
    most_paths = np.empty(len(parts), np.intp)
    others = levels.copy()
    bounds = np.zeros(len(items) + 1, np.intp)
    size = 0
    ties = ages * len(terms) - np.arange(len(terms))  # the newer wins a tie
    for row, item in enumerate(items):
        slots[item] = -1
        for column in best(sums[row], ties, count):
            term = terms[newest_terms[row, column]]
            part = parts[size]
            part.start = term.start
            starts[size] = term.start
            part.origin = _PURCHASE if is_bought[column] else term.origin
            part.age = term.age
            part.search = term.search
            part.term = newest_terms[row, column]
            part.energy = sums[row, column]
            entries[size] = reached[part.term, newest_places[row, column]]
            most_paths[size] = ALL_PATHS if term.start >= 0 else 0
            if is_brief and (size > bounds[row] or term.origin != LIKE):
                most_paths[size] = min(most_paths[size], size == bounds[row])
            others[row] = max(0.0, others[row] - part.energy)
            size += 1
        bounds[row + 1] = size
    return levels, others, bounds, parts[:size], starts[:size], entries[:size], most_paths[:size]


@compiled_in_place
def _is_same_start(one: np.record, other: np.record) -> bool:
    """Views, carts and purchases of an item are one start. A context or a search on it is another."""
    is_same_origin = one.origin == other.origin or max(one.origin, other.origin) <= _PURCHASE
    return bool(one.start == other.start and is_same_origin and one.search == other.search)
