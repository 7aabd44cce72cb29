"""The runs that a process keeps, and the rules for when each is out of date.

Each node has two readings of the graph's clock: when it was last `edited`, and when it was last `counted`.
A kept run is *wrong* once its start, an item that passed its energy on, or an item that it reached has been
edited, since one of its reasons may then be false. It is *behind* once its start or one of those steps has
been counted, since its energies are then a little old.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyso.graph.compiling import compiled, compiled_in_place
from whyso.graph.constraints import Constraints
from whyso.graph.link_cache import MOST_STEPS, Clock, LinkCache, direct_links, steps_from
from whyso.graph.links import FAN_OUT, KEPT, WEIGHED, WIDTH, weigh_links
from whyso.graph.network import Controls, Network
from whyso.graph.rows import Mask, Nodes, Records, grown
from whyso.graph.run import REACHED, spread
from whyso.graph.similarity import candidates

RUN = np.dtype(
    [
        ("made", np.int64),  # the graph's clock, or 0 if there is no run
        ("checked", np.int64),  # the clock when it was last found to be up to date
        # The clock when this process last learned that another had stored one, or 0 if that is of no use.
        # A stored run counts as made then, however much later it is read.
        ("stored", np.int64),
        ("place", np.int32),  # of its members and entries in the cache, or 0 if it has none
        ("scale", np.float32),  # what the start's links by the catalogue were divided by
        ("count", np.int16),  # of the items that it reached
        ("steps", np.int16),  # how many items passed its energy on
        ("public_steps", np.int16),  # how many of those, from the first on, did so along public links
        ("is_kept_fresh", np.bool_),  # whether another process made it, and replaces it once it is behind
        ("is_steered", np.bool_),  # whether the site's steering changed it
    ],
    align=True,
)


class RunCache(NamedTuple):
    """Some nodes' runs under no steering but the site's."""

    runs: Records
    """By node, where its run is and how old it is."""
    members: NDArray[np.int32]
    """By place: the items that passed the run's energy on, and then the items that it reached."""
    entries: Records
    """By place: a `REACHED` for each item that it reached. A narrow cache has no room for them."""
    used: Nodes
    """How many places are taken. It is one number, in an array so that compiled code can change it."""

    @classmethod
    def empty(cls, is_narrow: bool) -> "RunCache":
        members = np.zeros((1, MOST_STEPS + WIDTH), np.int32)
        entries = np.zeros((1, 0 if is_narrow else WIDTH), REACHED)
        return cls(np.zeros(0, RUN), members, entries, np.ones(1, np.intp))

    def grown(self, nodes: int, most: int) -> "RunCache":
        """The cache for a graph of so many nodes, with room for at `most` so many runs."""
        places = 1 + min(nodes, most)
        used = self.used[0]
        members = grown(self.members[:used], places)
        return RunCache(grown(self.runs, nodes), members, grown(self.entries[:used], places), self.used)

    def has_room_for(self, count: int) -> bool:
        return len(self.members) > len(self.runs) or self.used.item() + count <= len(self.members)

    def clear(self) -> None:
        self.runs["made"] = 0
        self.runs["place"] = 0
        self.used[0] = 1


@compiled_in_place
def keep(cache: RunCache, start: int, steps: Nodes, entries: Records) -> None:
    """Puts the steps and entries of a start's run in the cache."""
    run = cache.runs[start]
    if not run.place:
        run.place = cache.used[0]
        cache.used[0] += 1
    run.steps = len(steps)
    run.count = len(entries)
    for n in range(len(steps)):
        cache.members[run.place, n] = steps[n]
    for n in range(len(entries)):
        cache.members[run.place, len(steps) + n] = entries[n].target
    for n in range(min(len(entries), cache.entries.shape[1])):
        cache.entries[run.place, n] = entries[n]


@compiled
def make_runs(
    net: Network,
    controls: Controls,
    links: LinkCache,
    cache: RunCache,
    clock: Clock,
    site: Constraints,
    starts: Nodes,
) -> Records:
    """Makes the runs of these nodes, keeps them, and returns a row of entries for each."""
    reached = np.empty((len(starts), WIDTH), REACHED)
    for n, start in enumerate(starts):
        run = cache.runs[start]
        run.made = clock.now
        run.checked = clock.now
        run.is_kept_fresh = False
        if not net.is_open[start]:
            run.public_steps = 0
            run.is_steered = False
            keep(cache, start, starts[:0], reached[n, :0])
            continue
        direct = direct_links(net, controls, links, clock, start)
        steps = steps_from(net, controls, links, clock, start)
        count = spread(net, controls, links, site, site, start, direct, net.catalogue.is_item, reached[n])
        keep(cache, start, steps, reached[n, :count])
        run.scale = links.heads[start].scale
        run.public_steps = min(FAN_OUT, len(direct))
        run.is_steered = not _all_allowed(cache, site.is_spared, start, run.steps)
    return reached


class Wanted(NamedTuple):
    """The items that a request's own runs may reach."""

    items: Mask
    is_narrowed: bool = False
    """False if all items are wanted."""
    few: Nodes = np.zeros(0, np.intp)
    """The wanted items, if they are so few that comparing each with a start costs less than finding some."""


@compiled
def make_own_runs(
    net: Network,
    controls: Controls,
    own_controls: Controls,
    links: LinkCache,
    cache: RunCache,
    clock: Clock,
    site: Constraints,
    constraints: Constraints,
    starts: Nodes,
    wanted: Wanted,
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
        direct = own_row[:0]
        scale = cache.runs[start].scale
        if own_controls.second_step or not (wanted.is_narrowed and cache.runs[start].made):
            direct = direct_links(net, controls, links, clock, start)
            scale = links.heads[start].scale
        if own_controls.second_step:
            steps_from(net, controls, links, clock, start)
        # Unwanted items, and links of a stopped kind, must not crowd the others out of the row.
        if wanted.is_narrowed or (own_controls.learned_kinds != -1 and len(direct) >= KEPT):
            alike = wanted.few if len(wanted.few) else candidates(net, start, wanted.items)
            count, _ = weigh_links(
                net, own_controls, start, alike, wanted.items, np.float64(scale), own_row, own_row[:0]
            )
            direct = own_row[:count]
        counts[n] = spread(
            net, own_controls, links, site, constraints, start, direct, wanted.items, reached[n]
        )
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
        members = cache.members[run.place]
        counted = nodes[start].counted
        if run.made and run.checked < clock.last_edit:
            edited = nodes[start].edited
            for member in members[: run.steps + run.count]:
                edited = max(edited, nodes[member].edited)
            if edited > run.made:
                run.made = 0
        if run.made and not run.is_kept_fresh:
            for step in members[: run.steps]:
                counted = max(counted, nodes[step].counted)
        if not run.made or (counted > run.made and not run.is_kept_fresh):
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
        run = cache.runs[start]
        if _all_allowed(cache, is_spared, start, run.public_steps):
            counts[n] = run.count
            for place in range(run.count):
                reached[n, place] = cache.entries[run.place, place]
        else:
            changed[size] = n
            size += 1
    return reached, counts, changed[:size]


@compiled_in_place
def _all_allowed(cache: RunCache, is_allowed: Mask, start: int, steps: int) -> bool:
    for step in cache.members[cache.runs[start].place, :steps]:
        if not is_allowed[step]:
            return False
    return bool(is_allowed[start])
