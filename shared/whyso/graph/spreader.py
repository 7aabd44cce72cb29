"""Makes runs on a graph, and keeps each until a change touches it."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.constraints import Constraints, constrained, unconstrained
from whyso.graph.graph import Graph
from whyso.graph.links import WEIGHED, WIDTH, Controls, Network, weigh_links
from whyso.graph.rows import Keys, Mask, Nodes, Records, grown, joined, node_of
from whyso.graph.run import FAN_OUT, REACHED, spread, spread_over_orders
from whyso.graph.semantics import item_node, key_of
from whyso.model.feedback import Steering

_ROW = np.dtype([("made", np.int64), ("count", np.int64), ("scale", np.float64)])
_RUN = np.dtype(
    [
        ("made", np.int64),
        ("checked", np.int64),
        ("count", np.int32),
        ("steps", np.int16),
        ("is_adopted", np.bool_),
        ("is_steered", np.bool_),
    ],
    align=True,
)
STORED = np.dtype(
    [("key", "<i8"), ("energy", "<f4"), ("via", "i1"), ("first", "i1"), ("second", "i1"), ("is_alike", "?")]
)
"""A stored run is records of this kind: a head, the items that passed energy on, and the items reached.

The head's `key` is a checksum of all these items' links, and its `via` the number of the first group.
Its `is_alike` says that the site's steering changed the run, and is part of the checksum.
"""


class Clock(NamedTuple):
    """The graph's: see `Graph.clock`."""

    now: int
    last_edit: int
    last_move: int


class RunCache(NamedTuple):
    """Each node's run under no steering but the site's, with the items that passed its energy on."""

    runs: Records
    reached: Records
    steps: np.typing.NDArray[np.int32]


class Spreader:
    """Not thread-safe."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._weights = np.array([relation.weight for relation in graph.model.relations])
        self._runs = RunCache(
            np.zeros(0, _RUN), np.zeros((0, WIDTH), REACHED), np.zeros((0, FAN_OUT), np.int32)
        )
        self._clock = Clock(0, 0, 0)
        self._is_used = False
        self.steering = Steering()
        """The site's, which the kept runs obey."""
        self._site = unconstrained(graph)
        self._site_key = 0
        self._follow()

    @property
    def network(self) -> Network:
        self._follow()
        return self._network

    @property
    def site(self) -> Constraints:
        """What the site's steering allows. A user's constraints are added to these."""
        if len(self._site.is_open) != len(self.graph.is_open):
            self._constrain()
        return self._site

    def note_edits(self, items: list[int]) -> None:
        """Marks the nodes that edited items may now be reached from. The graph marks all else."""
        graph = self.graph
        if any(self.steering):
            self._note_stopped(items)
        if self._is_used and len(edited := np.unique(np.array(items, np.intp))):
            self._weigh(edited := edited[graph.is_open[edited]])
            is_link = np.arange(WIDTH) < self._rows["count"][edited, None]
            for neighbours in (
                self._links["target"][edited][is_link],
                graph.catalogue.rows(edited)["target"],
            ):
                graph.nodes["touched"][neighbours] = graph.clock

    def steer(self, steering: Steering) -> None:
        """Sets the site's steering, and drops the runs that it changes."""
        if (steering := steering.of_links()) != self.steering:
            self.steering = steering
            self._site_key = key_of.__wrapped__(msgspec.json.encode(steering).decode())
            self._constrain()
            self._follow()
            runs = self._runs.runs
            runs["made"][runs["is_steered"]] = 0
            _drop_unspared(self._runs, self._site.is_spared, np.flatnonzero(runs["made"]))

    def runs(self, starts: Nodes, constraints: Constraints) -> tuple[Records, Nodes]:
        """The run from each start, and how many items each reached. Those may include stopped ones.

        The constraints must include the site's.
        """
        self._refresh(starts)
        is_spared = self.graph.is_open if constraints is self.site else constraints.is_spared
        reached, counts, own = _shared_runs(self._runs, constraints.is_open, is_spared, starts)
        made: dict[int, int] = {}
        for n in own.tolist():
            if (first := made.setdefault(start := starts.item(n), n)) == n:
                counts[n] = self._spread(start, constraints, reached[n])
            else:
                counts[n] = counts[first]
                reached[n] = reached[first]
        return reached, counts

    def narrow(self, start: int, constraints: Constraints, wanted: Mask, reached: Records) -> int:
        """Makes a run that keeps only the wanted items, so that none is cut for the sake of others."""
        return self._spread(start, constraints, reached, wanted)

    def over_orders(
        self, start: int, constraints: Constraints, wanted: Mask, reached: Records, count: int
    ) -> int:
        """Puts the items that were ordered with a start before those of its run."""
        return spread_over_orders(self.network, constraints, start, wanted, reached[:count].copy(), reached)

    def out_of_date(self, starts: Nodes) -> Nodes:
        """Those of the starts that have no run, or one that a change has touched."""
        nodes = self.network.nodes
        self._is_used = True
        return _stale_runs(nodes, self._runs, self._clock, starts)

    def have_only_shifted(self, stale: Nodes) -> Mask:
        """Of runs that are out of date, those whose only fault is that their second steps have learned."""
        return self._runs.runs["made"][stale] > 0

    def packed(self, starts: Nodes) -> list[bytes]:
        """These nodes' runs as they are stored, which any process with the same catalogue can adopt."""
        self._refresh(starts)
        stored, counts = _pack(self.graph.nodes, self.graph.keys, self._runs, starts, self._seeds())
        return [run[:count].tobytes() for run, count in zip(stored, counts.tolist(), strict=True)]

    def adopt(self, runs: Mapping[str, bytes], is_kept_fresh: bool) -> list[int]:
        """Takes those of these items' stored runs that fit the catalogue, and returns the items' nodes.

        If they are kept fresh by whoever stored them, new counts do not outdate them here.
        """
        held = [item_id for item_id in runs if self.graph.holds(item_node(item_id))]
        starts = self.graph.item_nodes(held)
        (stored, lengths) = joined([runs[i] for i in held], STORED)
        net = self.network
        self._is_used = True
        given = np.array(starts, np.intp), stored, lengths
        _adopt(net.nodes, net.table, self._runs, self._clock.now, *given, self._seeds(), is_kept_fresh)
        if any(self.steering):  # whoever stored them may not have known
            _drop_unspared(self._runs, self.site.is_spared, given[0])
        return starts

    def forget(self) -> None:
        self._runs.runs["made"] = 0

    def _seeds(self) -> Keys:
        """What a stored run's checksum starts from, if the site's steering spared it and if not."""
        return np.array([self.graph.seed, self.graph.seed ^ self._site_key])

    def _constrain(self) -> None:
        self._site = constrained(self.graph, self.steering, unconstrained(self.graph))

    def _note_stopped(self, edited: list[int]) -> None:
        """Treats as edited the nodes that a patch has brought under the site's stops, or out of them."""
        graph = self.graph
        was_open = self._site.is_open
        self._constrain()
        if len(
            moved := np.setdiff1d(np.flatnonzero(was_open != self._site.is_open[: len(was_open)]), edited)
        ):
            graph.nodes["edited"][moved] = graph.last_edit = graph.clock

    def _refresh(self, starts: Nodes) -> None:
        for start in set(self.out_of_date(starts).tolist()):
            (runs, reached, steps) = self._runs
            now = self._clock.now
            site = self.site
            count = self._spread(start, site, reached[start])
            steps[start] = self._links["target"][start, :FAN_OUT]
            runs[start] = now, now, count, min(FAN_OUT, self._rows.item(start)[1]), False, False
            if any(self.steering):
                runs["is_steered"][start] = not _is_spared(self._runs, site.is_spared, start)

    def _spread(self, start: int, constraints: Constraints, out: Records, wanted: Mask | None = None) -> int:
        self._weigh(np.array([start]))
        if not constraints.is_open[start]:
            return 0
        net = self._network
        (_, count, scale) = self._rows.item(start)
        direct = self._links[start, :count]
        self._weigh(direct["target"][:FAN_OUT].astype(np.intp))
        if wanted is not None:
            direct = np.empty(WIDTH, WEIGHED)
            direct = direct[: weigh_links(net, self._controls, start, wanted, scale, direct)[0]]
        kept = net.is_item if wanted is None else wanted
        return spread(net, self._controls, self._links, constraints, start, direct, kept, out)

    def _weigh(self, nodes: Nodes) -> None:
        """Brings these nodes' rows of links up to date. A row ends in links of no weight."""
        net = self.network
        self._is_used = True
        for node in _stale_links(net.nodes, self._rows, self._links, self._clock, nodes).tolist():
            self._rows[node] = (
                self._clock.now,
                *weigh_links(net, self._controls, node, net.is_item, 0.0, self._links[node]),
            )

    def _follow(self) -> None:
        """Takes up the graph's present arrays, after a patch."""
        graph = self.graph
        popularity = self.graph.popularity
        settings = self.graph.settings
        if self._clock.now == graph.clock:
            return
        if (size := len(graph.keys)) > len(self._runs.runs):
            held = np.flatnonzero(self._runs.runs["made"]).max(initial=-1) + 1
            self._runs = RunCache(*(grown(part[:held], size) for part in self._runs))  # type: ignore[arg-type]
            self._rows = np.zeros(size, _ROW)
            self._links = np.zeros((size, WIDTH), WEIGHED)
            self._slots = np.full(size, -1, np.intp)
            self._vector = np.zeros(size)
        self._clock = Clock(graph.clock, graph.last_edit, graph.last_move)
        self._network = Network(
            graph.catalogue.csr,
            graph.pairs.csr,
            graph.order_pairs.csr,
            graph.chains,
            graph.nodes,
            popularity.levels,
            graph.keys,
            graph.table,
            graph.meanings,
            graph.is_item,
            graph.is_open,
            self._weights,
            self._slots,
            self._vector,
        )
        self._controls = Controls(
            settings.attribute_share,
            settings.second_step,
            settings.popularity_damping,
            popularity.total("incoming"),
            popularity.total("viewers") / popularity.total("popularity"),
        )


@compiled
def _stale_links(nodes: Records, rows: Records, links: Records, clock: Clock, sources: Nodes) -> Nodes:
    """Those of the nodes whose weighed links a change has touched."""
    stale = np.empty(len(sources), np.intp)
    count = 0
    for node in sources:
        row = rows[node]
        own = nodes[node]
        is_stale = row.made < max(1, own.edited, own.touched, own.counted, clock.last_move)
        for n in range(row.count if row.made < clock.last_edit else 0):
            is_stale = is_stale or nodes[links[node, n].target].edited > row.made
        if is_stale:
            stale[count] = node
            count += 1
        row.made = clock.now
    return stale[:count]


@compiled
def _stale_runs(nodes: Records, cache: RunCache, clock: Clock, starts: Nodes) -> Nodes:
    """Those of the starts that have no run, or one that a change has touched."""
    stale = np.empty(len(starts), np.intp)
    count = 0
    for start in starts:
        run = cache.runs[start]
        own = nodes[start]
        if run.made and run.checked == clock.now:
            continue
        changed = max(1, own.edited, own.touched, own.retracted, 0 if run.is_adopted else own.counted)
        for n in range(run.count if run.checked < clock.last_edit else 0):
            changed = max(changed, nodes[cache.reached[start, n].target].edited)
        shifted = 0
        for n in range(run.steps):
            step = nodes[cache.steps[start, n]]
            changed = max(changed, step.edited, step.retracted)
            shifted = max(shifted, 0 if run.is_adopted else step.shifted)
        if changed > run.made:
            run.made = 0
        if changed > run.made or shifted > run.made:
            stale[count] = start
            count += 1
        else:
            run.checked = clock.now
    return stale[:count]


@compiled
def _is_spared(cache: RunCache, is_spared: Mask, start: int) -> bool:
    """Whether a steering leaves a run as it is: it passes energy on only from nodes that were spared."""
    for place in range(cache.runs[start].steps):
        if not is_spared[cache.steps[start, place]]:
            return False
    return bool(is_spared[start])


@compiled
def _drop_unspared(cache: RunCache, is_spared: Mask, starts: Nodes) -> None:
    """Drops the runs that were made without the site's steering, if that would change them."""
    for start in starts:
        if not (cache.runs[start].is_steered or _is_spared(cache, is_spared, start)):
            cache.runs[start].made = 0


@compiled
def _shared_runs(
    cache: RunCache, is_open: Mask, is_spared: Mask, starts: Nodes
) -> tuple[Records, Nodes, Nodes]:
    """Copies of the starts' runs, their sizes, and the places of those that a user's steering changes."""
    reached = np.empty((len(starts), WIDTH), REACHED)
    counts = np.zeros(len(starts), np.intp)
    own = np.empty(len(starts), np.intp)
    size = 0
    for n in range(len(starts)):
        if is_open[starts[n]] and _is_spared(cache, is_spared, starts[n]):
            counts[n] = cache.runs[starts[n]].count
            for place in range(counts[n]):
                reached[n, place] = cache.reached[starts[n], place]
        elif is_open[starts[n]]:
            own[size] = n
            size += 1
    return reached, counts, own[:size]


@compiled
def _pack(nodes: Records, keys: Keys, cache: RunCache, starts: Nodes, seeds: Keys) -> tuple[Records, Nodes]:
    stored = np.zeros((len(starts), 1 + FAN_OUT + WIDTH), STORED)
    counts = np.zeros(len(starts), np.intp)
    for n in range(len(starts)):
        run = cache.runs[starts[n]]
        steps = cache.steps[starts[n]]
        out = stored[n]
        checksum = seeds[int(run.is_steered)] + nodes[starts[n]].checksum
        for place in range(run.steps):
            out[1 + place].key = keys[steps[place]]
            checksum = checksum + nodes[steps[place]].checksum
        for place in range(run.count):
            entry = cache.reached[starts[n], place]
            record = out[1 + run.steps + place]
            record.key = keys[entry.target]
            checksum = checksum + nodes[entry.target].checksum
            record.energy = entry.energy
            record.is_alike = entry.is_alike
            record.first = entry.first
            record.second = entry.second
            for step in range(run.steps if entry.via >= 0 else 0):
                if steps[step] == entry.via:
                    record.via = 1 + step
        out[0].key = checksum
        out[0].via = run.steps
        out[0].is_alike = run.is_steered
        counts[n] = 1 + run.steps + run.count
    return stored, counts


@compiled
def _adopt(
    nodes: Records,
    table: Keys,
    cache: RunCache,
    now: int,
    starts: Nodes,
    stored: Records,
    lengths: Nodes,
    seeds: Keys,
    is_kept_fresh: bool,
) -> None:
    members = np.empty(1 + FAN_OUT + WIDTH, np.int64)
    end = 0
    for n in range(len(starts)):
        start = starts[n]
        records = stored[end : end + lengths[n]]
        end = end + lengths[n]
        if not 0 < len(records) <= len(members):
            cache.runs[start].is_adopted = False
            continue
        is_steered = records[0].is_alike
        checksum = seeds[int(is_steered)] + nodes[start].checksum
        for at in range(1, len(records)):
            members[at] = node_of(table, records[at].key)
            checksum += nodes[members[at]].checksum if members[at] >= 0 else 1
        run = cache.runs[start]
        steps = records[0].via
        if checksum != records[0].key:
            run.made = 0
            continue
        run.made = now
        run.checked = now
        run.is_adopted = is_kept_fresh
        run.is_steered = is_steered
        run.count = len(records) - 1 - steps
        run.steps = steps
        for place in range(steps):
            cache.steps[start, place] = members[1 + place]
        for place in range(run.count):
            entry = cache.reached[start, place]
            record = records[1 + steps + place]
            entry.target = members[1 + steps + place]
            entry.via = members[record.via] if record.via else -1
            entry.energy = record.energy
            entry.is_alike = record.is_alike
            entry.first = record.first
            entry.second = record.second
