"""The weighed links that a process keeps, since a run reads those of about forty nodes."""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place, int64
from whyso.graph.links import FAN_OUT, WEIGHED, WIDTH, blank, weigh_links
from whyso.graph.network import Controls, Network
from whyso.graph.newness import newness
from whyso.graph.rows import Nodes, Records
from whyso.graph.similarity import candidates

_NEW_FAN_OUT = 3
FOLLOWED = FAN_OUT + _NEW_FAN_OUT
"""A second step follows a node's strongest links, and a few more that lead to new items."""
MOST_STEPS = 2 * FAN_OUT
"""The most items that pass a run's energy on: the first of the start's public row, and its pooling row."""
_HEAD = np.dtype(
    [
        ("made", np.int64),  # the graph's clock when its rows were last found to hold, or 0
        ("place", np.int32),  # of its rows in the cache, or 0 if it has none
        ("count", np.int32),  # of the links that are kept of its public row
        ("scale", np.float32),  # what its links by the catalogue were divided by
    ],
    align=True,
)


class Clock(NamedTuple):
    """Readings of `Graph.clock`."""

    now: int
    last_edit: int
    last_move: int
    """When the site's totals last moved so far that every link's weight changed."""


class LinkCache(NamedTuple):
    """The two rows of links of the nodes that were weighed lately. It is emptied when it is full."""

    heads: Records
    """By node, where its rows are and how old they are."""
    public: Records
    """By place: the whole public row, or in a narrow cache only the links that a second step follows."""
    pooling: Records
    used: Nodes
    """How many places are taken. It is one number, in an array so that compiled code can change it."""

    @classmethod
    def empty(cls, nodes: int, most: int, is_narrow: bool) -> "LinkCache":
        """A cache for the rows of at `most` so many of a graph's nodes."""
        places = min(nodes, most) + MOST_STEPS + 2
        public = np.zeros((places, FOLLOWED if is_narrow else WIDTH), WEIGHED)
        return cls(np.zeros(nodes, _HEAD), public, np.zeros((places, FAN_OUT), WEIGHED), np.ones(1, np.intp))


@compiled
def direct_links(net: Network, controls: Controls, cache: LinkCache, clock: Clock, start: int) -> Records:
    """A start's whole public row. It also makes room for the rows of all the steps of a run from there.

    The row may lie in the cache, so it holds only until the next call.
    """
    if cache.used[0] + 1 + MOST_STEPS > len(cache.public):
        for head in cache.heads:
            head.made = 0
            head.place = 0
        cache.used[0] = 1
    if cache.public.shape[1] < WIDTH or _is_stale(net, cache, clock, start):
        return _weigh(net, controls, cache, clock, start)
    head = cache.heads[start]
    head.made = clock.now
    return cache.public[head.place, : head.count]


@compiled_helper
def steps_from(net: Network, controls: Controls, cache: LinkCache, clock: Clock, start: int) -> Nodes:
    """The items that pass a start's energy on, with their rows up to date. Call after `direct_links`.

    Those that its public links lead to come first.
    """
    head = cache.heads[start]
    steps = np.empty(MOST_STEPS, np.intp)
    public = min(FAN_OUT, head.count)
    for place in range(public):
        steps[place] = cache.public[head.place, place].target
    count = public
    for link in cache.pooling[head.place]:
        is_new = link.target != start
        for step in steps[:public]:
            is_new &= step != link.target
        steps[count] = link.target
        count += is_new
    for step in steps[:count]:
        if _is_stale(net, cache, clock, step):
            _weigh(net, controls, cache, clock, step)
        cache.heads[step].made = clock.now
    return steps[:count]


@compiled_in_place
def copy_followed(net: Network, controls: Controls, row: Records, out: Records) -> int:
    """Copies the links of a public row that a second step follows, and returns their number."""
    count = 0
    for n in range(len(row)):
        target = row[n].target
        if count == len(out) or row[n].learned + row[n].by_catalogue <= 0:
            break
        if n < FAN_OUT or newness(
            controls.new_items, net.catalogue.nodes[target], net.levels[target].viewers
        ):
            out[count] = row[n]
            count += 1
    return count


@compiled_in_place
def _is_stale(net: Network, cache: LinkCache, clock: Clock, node: int) -> bool:
    """Whether a node has no rows, or it or an item in them has changed since they were weighed."""
    nodes = net.catalogue.nodes
    head = cache.heads[node]
    is_stale = head.made < max(1, nodes[node].edited, nodes[node].counted, clock.last_move)
    if not is_stale and head.made < clock.last_edit:
        for link in cache.public[head.place, : head.count]:
            is_stale |= nodes[link.target].edited > head.made
        for link in cache.pooling[head.place]:
            is_stale |= nodes[link.target].edited > head.made
    return bool(is_stale)


@compiled_helper
def _weigh(net: Network, controls: Controls, cache: LinkCache, clock: Clock, node: int) -> Records:
    """Weighs a node's links, keeps its rows, and returns the whole public one."""
    head = cache.heads[node]
    if not head.place:
        head.place = cache.used[0]
        cache.used[0] += 1
    kept = cache.public[head.place]
    is_narrow = len(kept) < WIDTH
    whole = np.empty(WIDTH, WEIGHED) if is_narrow else kept
    items = net.catalogue.is_item
    alike = candidates(net, node, items)
    count, scale = weigh_links(net, controls, node, alike, items, 0.0, whole, cache.pooling[head.place])
    head.made = clock.now
    head.scale = scale
    head.count = copy_followed(net, controls, whole, kept) if is_narrow else count
    blank(kept[head.count :], int64(node))
    return whole[:count]
