"""The paths that carried a run's energy to an item, as the explanation of that energy.

Runs keep only the items on a path. `trace` finds the attributes between them.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from whyso.graph.compiling import compiled, compiled_in_place, int64
from whyso.graph.constraints import Constraints
from whyso.graph.counts import BY_ATTRIBUTES
from whyso.graph.graph import Chains
from whyso.graph.links import SHARED, Network, shared_values
from whyso.graph.rows import Csr, Floats, Keys, Mask, Nodes, Records, place_in

CATALOGUE_PATHS = 3
"""How many of the attributes that two items share are named."""
_WAYS_COMPARED = 64
BEGIN = -100
"""In place of a code, before the first node of a path."""

Steps = NDArray[np.int64]
"""Paths one after another, as rows of a link's code and the node that it leads to."""


class Path(Struct, frozen=True, gc=False):
    """From a run's start to an item. `codes[n]` is the link between `nodes[n]` and the next.

    A catalogue link has its code in the graph, and a learned link of kind k has `~k`.
    """

    nodes: list[int]
    codes: list[int]


def trace(net: Network, constraints: Constraints, starts: Nodes, entries: Records) -> list[list[Path]]:
    """The paths of some entries of runs: for each, the strongest path, then those through shared values."""
    catalogue = _Catalogue(net.catalogue, net.nodes, net.weights, net.is_item, net.chains)
    steps, ends = _trace(catalogue, constraints, starts, entries)
    codes, nodes = steps.T.tolist()
    traced = []
    for first, end in pairwise(ends.tolist()):
        paths: list[Path] = []
        for step in range(first, end):
            if codes[step] == BEGIN:
                path = Path([nodes[step]], [])
                paths.append(path)
            else:
                path.nodes.append(nodes[step])
                path.codes.append(codes[step])
        traced.append(paths)
    return traced


class _Catalogue(NamedTuple):
    links: Csr
    nodes: Records
    weights: Floats
    is_item: Mask
    chains: Chains


class _Scratch(NamedTuple):
    steps: Steps
    ways: Records
    down: Steps
    """From the far item up to where a way turns."""
    taken: Keys


@compiled
def _trace(
    catalogue: _Catalogue, constraints: Constraints, starts: Nodes, entries: Records
) -> tuple[Steps, Nodes]:
    depth = catalogue.chains.nodes.shape[1]
    steps = np.empty(((len(starts) + 1) * (2 + CATALOGUE_PATHS) * (1 + 2 * depth), 2), np.int64)
    scratch = _Scratch(
        steps,
        np.empty(_WAYS_COMPARED, SHARED),
        np.empty((depth, 2), np.int64),
        np.empty(CATALOGUE_PATHS, np.int64),
    )
    ends = np.zeros(len(starts) + 1, np.intp)
    size = int64(0)
    for n in range(len(starts)):
        entry = entries[n]
        start = starts[n]
        via = int64(entries[n].via)
        target = int64(entries[n].target)
        if via >= 0 or entry.first != BY_ATTRIBUTES:
            steps[size, 0] = BEGIN
            steps[size, 1] = start
            size = _step(
                catalogue, constraints, start, via if via >= 0 else target, entry.first, scratch, size + 1
            )
            if via >= 0:
                size = _step(catalogue, constraints, via, target, entry.second, scratch, size)
        if entry.is_alike:
            size = _shared(catalogue, constraints, start, target, scratch, size, int64(CATALOGUE_PATHS))
        ends[n + 1] = size
    return steps[:size], ends


@compiled_in_place
def _step(
    catalogue: _Catalogue,
    constraints: Constraints,
    source: int,
    target: int,
    kind: int,
    scratch: _Scratch,
    size: int,
) -> int:
    """Extends a path by a learned link, or by the strongest way through the catalogue."""
    if kind == BY_ATTRIBUTES:
        return _shared(catalogue, constraints, source, target, scratch, size, int64(0))
    scratch.steps[size, 0] = ~int64(kind)
    scratch.steps[size, 1] = target
    return size + 1


@compiled_in_place
def _shared(
    catalogue: _Catalogue,
    constraints: Constraints,
    source: int,
    target: int,
    scratch: _Scratch,
    size: int,
    paths: int,
) -> int:
    """Adds the strongest ways through shared attributes as so many paths. With 0, one way extends a path."""
    (steps, ways, down, taken) = scratch
    links = catalogue.links
    found = 0
    count, _ = shared_values(
        links, catalogue.nodes, catalogue.weights, catalogue.is_item, constraints, source, target, ways
    )
    for _ in range(count):
        way = ways[0]
        for other in ways[1:count]:
            way = other if other.weight > way.weight else way
        way.weight = -1.0
        first = size + (paths > 0)
        top = end = first + (
            _climb(catalogue.chains, links.data[way.own], steps[first:]) if way.own >= 0 else 0
        )
        depth = _climb(catalogue.chains, links.data[way.theirs], down)
        # Two items with the same value share every class above it, which adds nothing.
        is_new = True
        for k in range(depth - 1, -1, -1):
            steps[end, 0] = down[k, 0] ^ 1
            steps[end, 1] = down[k - 1, 1] if k else target
            for climbed in range(first, top):
                is_new = is_new and steps[climbed, 1] != steps[end, 1]
            end += 1
        taken[found] = (steps[first, 1] if top > first else -1) << 32 | down[0, 1]
        for earlier in range(found):
            is_new = is_new and taken[earlier] != taken[found]
        if is_new:
            if paths:
                steps[size, 0] = BEGIN
                steps[size, 1] = source
            size = end
            found += 1
            if found >= paths:
                break
    return size


@compiled_in_place
def _climb(chains: Chains, link: np.record, steps: Steps) -> int:
    """Writes the steps from an item to a value of it, or on to a class. Returns their number."""
    steps[0, 0] = link.code
    steps[0, 1] = link.target if link.via < 0 else link.via
    count = 1
    if link.via >= 0:
        for node in chains.nodes[place_in(chains.keys, int64(link.via) << 32 | link.target), 1:]:
            if node >= 0:
                steps[count, 0] = chains.code
                steps[count, 1] = node
                count += 1
    return count
