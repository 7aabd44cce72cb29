"""Runs as bytes, so that one process can make them and store them for all the others.

A packed run is a head, the items that passed its energy on, and the items that it reached. It names items by
their keys, and the head has a checksum of all their links. A process whose catalogue differs in any of those,
or that knows of a later login which made one of the pairs rare, finds another checksum and does not use it.
"""

from collections.abc import Sequence

import numpy as np

from whyso.graph.compiling import compiled, compiled_in_place
from whyso.graph.graph import Graph
from whyso.graph.link_cache import MOST_STEPS
from whyso.graph.links import WIDTH
from whyso.graph.rows import Keys, Nodes, Records, joined, node_of
from whyso.graph.run import REACHED
from whyso.graph.run_cache import RunCache, keep

_MEMBER = np.dtype(
    [
        ("key", "<i8"),
        ("energy", "<f4"),
        ("via", "i1"),  # the place of that step among the members, or 0
        ("first", "i1"),
        ("second", "i1"),
        ("shares", "i1"),
    ]
)
_HEAD = np.dtype(
    [("checksum", "<i8"), ("scale", "<f4"), ("steps", "u1"), ("public_steps", "u1"), ("is_steered", "<u2")]
)
"""It is as long as a member, and stands in the first one's place."""
_LONGEST = 1 + MOST_STEPS + WIDTH


def pack(graph: Graph, cache: RunCache, starts: Nodes, reached: Records, site_key: int) -> list[bytes]:
    """The runs that `make_runs` has just made. `site_key` stands for the site's steering."""
    members = np.zeros((len(starts), _LONGEST), _MEMBER)
    heads = members.view(_HEAD)
    lengths = _pack(
        graph.nodes,
        graph.popularity.levels,
        graph.keys,
        cache,
        starts,
        reached,
        graph.seed,
        site_key,
        members,
        heads,
    )
    return [run[:length].tobytes() for run, length in zip(members, lengths.tolist(), strict=True)]


def unpack(graph: Graph, cache: RunCache, starts: Nodes, packed: Sequence[bytes], site_key: int) -> None:
    """Puts into the cache those of the packed runs that fit the catalogue. Each is as old as its `stored`."""
    members, lengths = joined(packed, _MEMBER)
    heads = members.view(_HEAD)
    _unpack(
        graph.nodes,
        graph.popularity.levels,
        graph.table,
        cache,
        starts,
        graph.seed,
        site_key,
        members,
        heads,
        lengths,
    )


@compiled
def _pack(
    nodes: Records,
    levels: Records,
    keys: Keys,
    cache: RunCache,
    starts: Nodes,
    reached: Records,
    seed: int,
    site_key: int,
    members: Records,
    heads: Records,
) -> Nodes:
    lengths = np.zeros(len(starts), np.intp)
    for n, start in enumerate(starts):
        run = cache.runs[start]
        steps = cache.members[run.place, : run.steps]
        checksum = seed + site_key * run.is_steered + nodes[start].checksum
        checksum += _retractions(levels, start, steps)
        for place, step in enumerate(steps):
            members[n, 1 + place].key = keys[step]
            checksum += nodes[step].checksum
        for place, entry in enumerate(reached[n, : run.count]):
            member = members[n, 1 + run.steps + place]
            member.key = keys[entry.target]
            member.energy = entry.energy
            member.first = entry.first
            member.second = entry.second
            member.shares = entry.shares
            for step in range(run.public_steps if entry.via >= 0 else 0):
                if steps[step] == entry.via:
                    member.via = 1 + step
            checksum += nodes[entry.target].checksum
        head = heads[n, 0]
        head.checksum = checksum
        head.scale = run.scale
        head.steps = run.steps
        head.public_steps = run.public_steps
        head.is_steered = run.is_steered
        lengths[n] = 1 + run.steps + run.count
    return lengths


@compiled
def _unpack(
    nodes: Records,
    levels: Records,
    table: Keys,
    cache: RunCache,
    starts: Nodes,
    seed: int,
    site_key: int,
    members: Records,
    heads: Records,
    lengths: Nodes,
) -> None:
    found = np.empty(_LONGEST, np.intp)
    entries = np.empty(WIDTH, REACHED)
    end = 0
    for n, start in enumerate(starts):
        run = cache.runs[start]
        run.made = 0
        first = end
        end += lengths[n]
        if not 0 < lengths[n] <= _LONGEST:
            continue
        head = heads[first]
        # Two loops, so that the processor can wait for several reads from memory at once.
        for place in range(1, lengths[n]):
            found[place] = node_of(table, members[first + place].key)
        checksum = seed + site_key * (head.is_steered > 0) + nodes[start].checksum
        for place in range(1, lengths[n]):
            checksum += nodes[found[place]].checksum if found[place] >= 0 else 1
        checksum += _retractions(levels, start, found[1 : min(1 + head.steps, lengths[n])])
        if checksum != head.checksum:
            continue
        count = lengths[n] - 1 - head.steps
        for place in range(count):
            entry = entries[place]
            member = members[first + 1 + head.steps + place]
            entry.target = found[1 + head.steps + place]
            entry.energy = member.energy
            entry.via = found[member.via] if member.via else -1
            entry.first = member.first
            entry.second = member.second
            entry.shares = member.shares
        keep(cache, start, found[1 : 1 + head.steps], entries[:count])
        run.made = run.stored
        run.checked = run.stored
        run.scale = head.scale
        run.public_steps = head.public_steps
        run.is_kept_fresh = True
        run.is_steered = head.is_steered > 0


@compiled_in_place
def _retractions(levels: Records, start: int, steps: np.typing.NDArray[np.integer]) -> int:
    """How often a login has shown a pair of the start, or of one of the steps, to rest on too few people."""
    total = levels[start].retractions
    for step in steps:
        total += levels[step].retractions
    return int(total)
