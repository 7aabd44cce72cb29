"""The runs and rows of links that a process keeps, and the rules for when each is out of date.

Each node has two readings of the graph's clock: when it was last `edited`, and when it was last `counted`.
A kept run is *wrong* once its start, an item that passed its energy on, or an item that it reached has been
edited, since one of its reasons may then be false. It is *behind* once its start or one of those steps has
been counted, since its energies are then a little old.
"""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place
from whyso.graph.constraints import Constraints
from whyso.graph.links import FAN_OUT, KEPT, WEIGHED, WIDTH, weigh_links
from whyso.graph.network import Controls, Network
from whyso.graph.rows import Mask, Nodes, Records, grown
from whyso.graph.run import REACHED, LinkRows, spread

MOST_STEPS = 2 * FAN_OUT
ROW_HEAD = np.dtype([("made", np.int64), ("count", np.int64), ("scale", np.float64)])
"""What is known of a node's rows of links. `made` is the clock when they were last found to hold, or 0."""
RUN = np.dtype(
    [
        ("made", np.int64),  # the graph's clock, or 0 if there is no run
        ("checked", np.int64),  # the clock when it was last found to be up to date
        ("count", np.int32),  # of the items that it reached
        ("steps", np.int16),  # how many items passed its energy on
        ("public_steps", np.int16),  # how many of those, from the first on, did so along public links
        ("is_adopted", np.bool_),  # whether another process made it, and replaces it once it is behind
        ("is_steered", np.bool_),  # whether the site's steering changed it
    ],
    align=True,
)


class Clock(NamedTuple):
    """Readings of `Graph.clock`."""

    now: int
    last_edit: int
    last_move: int
    """When the site's totals last moved so far that every link's weight changed."""


class RunCache(NamedTuple):
    """Each node's run under no steering but the site's."""

    runs: Records
    reached: Records
    steps: np.typing.NDArray[np.int32]

    @classmethod
    def empty(cls) -> "RunCache":
        return cls(np.zeros(0, RUN), np.zeros((0, WIDTH), REACHED), np.zeros((0, MOST_STEPS), np.int32))

    def grown(self, size: int) -> "RunCache":
        held = np.flatnonzero(self.runs["made"]).max(initial=-1) + 1
        return RunCache(
            grown(self.runs[:held], size), grown(self.reached[:held], size), grown(self.steps[:held], size)
        )


@compiled
def refresh_rows(net: Network, controls: Controls, rows: LinkRows, clock: Clock, sources: Nodes) -> None:
    """Weighs again the links of those of the sources that a change has touched."""
    nodes = net.catalogue.nodes
    for node in sources:
        head = rows.heads[node]
        is_stale = head.made < max(1, nodes[node].edited, nodes[node].counted, clock.last_move)
        if not is_stale and head.made < clock.last_edit:
            for link in rows.public[node, : head.count]:
                is_stale |= nodes[link.target].edited > head.made
            for link in rows.pooling[node]:
                is_stale |= nodes[link.target].edited > head.made
        if is_stale:
            count, scale = weigh_links(
                net, controls, node, net.catalogue.is_item, 0.0, rows.public[node], rows.pooling[node]
            )
            head.count = count
            head.scale = scale
        head.made = clock.now


@compiled_helper
def _refresh_steps(
    net: Network, controls: Controls, rows: LinkRows, clock: Clock, start: int
) -> tuple[Nodes, int]:
    """Brings up to date all the rows that a run from a start reads.

    Returns the items that pass its energy on, and how many of the first do so along public links.
    """
    refresh_rows(net, controls, rows, clock, np.full(1, start))
    steps = np.empty(MOST_STEPS, np.intp)
    public = min(FAN_OUT, rows.heads[start].count)
    for place in range(public):
        steps[place] = rows.public[start, place].target
    count = public
    for link in rows.pooling[start]:
        is_new = link.target != start
        for step in steps[:public]:
            is_new &= step != link.target
        steps[count] = link.target
        count += is_new
    refresh_rows(net, controls, rows, clock, steps[:count])
    return steps[:count], public


@compiled
def make_runs(
    net: Network,
    controls: Controls,
    rows: LinkRows,
    cache: RunCache,
    clock: Clock,
    site: Constraints,
    starts: Nodes,
) -> None:
    """Makes these nodes' runs, and keeps them."""
    for start in starts:
        run = cache.runs[start]
        if run.made == clock.now:  # it came twice
            continue
        run.made = run.checked = clock.now
        run.count = run.steps = run.public_steps = 0
        run.is_adopted = run.is_steered = False
        if net.is_open[start]:
            steps, run.public_steps = _refresh_steps(net, controls, rows, clock, start)
            run.steps = len(steps)
            for place, step in enumerate(steps):
                cache.steps[start, place] = step
            direct = rows.public[start, : rows.heads[start].count]
            wanted = net.catalogue.is_item
            run.count = spread(net, controls, rows, site, site, start, direct, wanted, cache.reached[start])
            run.is_steered = not _all_allowed(cache, site.is_spared, start, run.steps)


@compiled
def make_own_runs(
    net: Network,
    controls: Controls,
    own_controls: Controls,
    rows: LinkRows,
    clock: Clock,
    site: Constraints,
    constraints: Constraints,
    starts: Nodes,
    wanted: Mask,
    is_narrowed: bool,
) -> tuple[Records, Nodes]:
    """Makes runs for one request, which are not kept. Returns them, and how many items each reached.

    The kept rows of links are weighed under `controls`, and the runs are made under `own_controls`.
    """
    reached = np.empty((len(starts), WIDTH), REACHED)
    counts = np.zeros(len(starts), np.intp)
    own_row = np.empty(WIDTH, WEIGHED)
    for n, start in enumerate(starts):
        if not net.is_open[start]:
            continue
        if own_controls.second_step:
            _refresh_steps(net, controls, rows, clock, start)
        else:
            refresh_rows(net, controls, rows, clock, np.full(1, start))
        head = rows.heads[start]
        direct = rows.public[start, : head.count]
        # Unwanted items, and links of a stopped kind, must not crowd the others out of the row.
        if is_narrowed or (own_controls.learned_kinds != -1 and head.count >= KEPT):
            count, _ = weigh_links(net, own_controls, start, wanted, head.scale, own_row, own_row[:0])
            direct = own_row[:count]
        counts[n] = spread(net, own_controls, rows, site, constraints, start, direct, wanted, reached[n])
    return reached, counts


@compiled
def stale_runs(nodes: Records, cache: RunCache, clock: Clock, starts: Nodes) -> Nodes:
    """Those of the starts whose runs are missing, wrong or behind. It drops the wrong ones."""
    stale = np.empty(len(starts), np.intp)
    count = 0
    for start in starts:
        run = cache.runs[start]
        if run.made and run.checked == clock.now:
            continue
        edited = nodes[start].edited
        counted = nodes[start].counted
        for step in cache.steps[start, : run.steps]:
            edited = max(edited, nodes[step].edited)
            counted = max(counted, nodes[step].counted)
        if run.checked < clock.last_edit:
            for entry in cache.reached[start, : run.count]:
                edited = max(edited, nodes[entry.target].edited)
        if edited > run.made:
            run.made = 0
        if not run.made or (counted > run.made and not run.is_adopted):
            stale[count] = start
            count += 1
        else:
            run.checked = clock.now
    return stale[:count]


@compiled
def drop_unless_passing_only(cache: RunCache, is_allowed: Mask, starts: Nodes) -> None:
    """Drops those of these runs that pass energy on from a node that is not allowed."""
    for start in starts:
        if not _all_allowed(cache, is_allowed, start, cache.runs[start].steps):
            cache.runs[start].made = 0


@compiled
def copy_runs(cache: RunCache, is_spared: Mask, starts: Nodes) -> tuple[Records, Nodes, Nodes]:
    """Copies of the starts' runs, their sizes, and the places of those that a user's steering would change.

    Only a run's public steps are looked at: whether it is made again must say nothing of the others.
    """
    reached = np.empty((len(starts), WIDTH), REACHED)
    counts = np.zeros(len(starts), np.intp)
    changed = np.empty(len(starts), np.intp)
    size = 0
    for n, start in enumerate(starts):
        if _all_allowed(cache, is_spared, start, cache.runs[start].public_steps):
            counts[n] = cache.runs[start].count
            for place in range(counts[n]):
                reached[n, place] = cache.reached[start, place]
        else:
            changed[size] = n
            size += 1
    return reached, counts, changed[:size]


@compiled_in_place
def _all_allowed(cache: RunCache, is_allowed: Mask, start: int, steps: int) -> bool:
    for step in cache.steps[start, :steps]:
        if not is_allowed[step]:
            return False
    return bool(is_allowed[start])
