"""The paths that carried a run's energy to an item, which are the explanation of that energy.

A run keeps only the items on a path. `trace` finds the values between them.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from whyso.graph.compiling import compiled, compiled_in_place, int64
from whyso.graph.constraints import Constraints
from whyso.graph.counts import BY_ATTRIBUTES, BY_WORDS
from whyso.graph.graph import Chains
from whyso.graph.network import Catalogue
from whyso.graph.rows import Keys, Nodes, Records, place_in
from whyso.graph.run import SHARES_VALUES, SHARES_WORDS
from whyso.graph.similarity import SHARED, shared_values

CATALOGUE_PATHS = 3
"""How many of the values that two items share are named."""
ALL_PATHS = CATALOGUE_PATHS + 2
_WAYS_COMPARED = 64
_BEGIN = -100
"""In place of a code, before the first node of a path."""

_Steps = NDArray[np.int64]
"""Paths one after another, as rows of a link's code and the node that the link leads to."""


class Path(Struct, frozen=True, gc=False, cache_hash=True):
    """From a run's start to an item. `codes[n]` is the link between `nodes[n]` and the next node.

    A link of the catalogue has its code in the graph. Any other link, of kind k, has the code `~k`.
    """

    nodes: tuple[int, ...]
    codes: tuple[int, ...]


def trace(
    catalogue: Catalogue, constraints: Constraints, starts: Nodes, entries: Records, most_paths: Nodes
) -> list[tuple[Path, ...]]:
    """The paths of some entries of runs, at most `most_paths[n]` for each.

    The strongest comes first, and then those through the values and words that the two items share.
    """
    steps, path_bounds, entry_bounds = _trace(catalogue, constraints, starts, entries, most_paths)
    codes, nodes = map(tuple, steps.T.tolist())
    paths = tuple(
        [Path(nodes[first:end], codes[first + 1 : end]) for first, end in pairwise(path_bounds.tolist())]
    )
    return [paths[first:end] for first, end in pairwise(entry_bounds.tolist())]


class _Scratch(NamedTuple):
    steps: _Steps
    """The result, as far as it is written."""
    ways: Records
    down: _Steps
    """The steps from the far item up to where a way turns."""
    taken: Keys
    """The first and last value of each way that has been written."""


@compiled
def _trace(
    catalogue: Catalogue, constraints: Constraints, starts: Nodes, entries: Records, most_paths: Nodes
) -> tuple[_Steps, Nodes, Nodes]:
    """The steps of all the paths, where each path begins among them, and each entry among the paths."""
    depth = catalogue.chains.nodes.shape[1]
    steps = np.empty(((len(starts) + 1) * (1 + ALL_PATHS) * (1 + 2 * depth), 2), np.int64)
    ways = np.empty(_WAYS_COMPARED, SHARED)
    scratch = _Scratch(steps, ways, np.empty((depth, 2), np.int64), np.empty(CATALOGUE_PATHS, np.int64))
    path_bounds = np.empty(len(starts) * ALL_PATHS + 1, np.intp)
    entry_bounds = np.zeros(len(starts) + 1, np.intp)
    path_count = 0
    size = int64(0)
    for n, start in enumerate(starts):
        entry = entries[n]
        via = int64(entry.via)
        target = int64(entry.target)
        room = most_paths[n]
        first = size
        if room and (via >= 0 or entry.first != BY_ATTRIBUTES):
            size = _write(steps, size, _BEGIN, start)
            size = _step(
                catalogue, constraints, start, target if via < 0 else via, entry.first, scratch, size
            )
            if via >= 0:
                size = _step(catalogue, constraints, via, target, entry.second, scratch, size)
            room -= 1
        if room and entry.shares & SHARES_VALUES:
            count = min(room, CATALOGUE_PATHS)
            size = _shared(catalogue, constraints, start, target, scratch, size, count)
            room -= count
        if room and entry.shares & SHARES_WORDS and (via >= 0 or entry.first != BY_WORDS):
            size = _write(steps, size, _BEGIN, start)
            size = _write(steps, size, ~BY_WORDS, target)
        for step in range(first, size):
            if steps[step, 0] == _BEGIN:
                path_bounds[path_count] = step
                path_count += 1
        entry_bounds[n + 1] = path_count
    path_bounds[path_count] = size
    return steps[:size], path_bounds[: path_count + 1], entry_bounds


@compiled_in_place
def _write(steps: _Steps, size: int, code: int, node: int) -> int:
    steps[size, 0] = code
    steps[size, 1] = node
    return size + 1


@compiled_in_place
def _step(
    catalogue: Catalogue,
    constraints: Constraints,
    source: int,
    target: int,
    kind: int,
    scratch: _Scratch,
    size: int,
) -> int:
    """Extends a path by a link of this kind, or by the strongest way through the catalogue."""
    if kind == BY_ATTRIBUTES:
        return _shared(catalogue, constraints, source, target, scratch, size, int64(0))
    return _write(scratch.steps, size, ~int64(kind), target)


@compiled_in_place
def _shared(
    catalogue: Catalogue,
    constraints: Constraints,
    source: int,
    target: int,
    scratch: _Scratch,
    size: int,
    paths: int,
) -> int:
    """Adds the strongest ways through shared values as so many paths. With 0, one way extends a path."""
    steps, ways, down, taken = scratch
    links = catalogue.links.data
    count, _ = shared_values(catalogue, constraints, source, target, ways)
    found = 0
    for _ in range(count):
        way = ways[0]
        for other in ways[1:count]:
            way = other if other.weight > way.weight else way
        way.weight = -1.0
        # The way is written up from the source, and then down to the target.
        first = size + (paths > 0)
        top = first + (_climb(catalogue.chains, links[way.own], steps[first:]) if way.own >= 0 else 0)
        end = top
        # Two items with the same value share every class above it, which adds nothing.
        is_new = True
        for k in range(_climb(catalogue.chains, links[way.theirs], down) - 1, -1, -1):
            node = down[k - 1, 1] if k else target
            end = _write(steps, end, down[k, 0] ^ 1, node)
            for climbed in range(first, top):
                is_new = is_new and steps[climbed, 1] != node
        taken[found] = (steps[first, 1] if top > first else -1) << 32 | down[0, 1]
        for earlier in range(found):
            is_new = is_new and taken[earlier] != taken[found]
        if is_new:
            if paths:
                _write(steps, size, _BEGIN, source)
            size = end
            found += 1
            if found >= paths:
                break
    return size


@compiled_in_place
def _climb(chains: Chains, link: np.record, steps: _Steps) -> int:
    """Writes the steps from an item to a value of it, or on to a class. Returns their number."""
    count = _write(steps, int64(0), int64(link.code), int64(link.target if link.via < 0 else link.via))
    if link.via >= 0:
        for node in chains.nodes[place_in(chains.keys, int64(link.via) << 32 | link.target), 1:]:
            if node >= 0:
                count = _write(steps, count, chains.code, node)
    return count
