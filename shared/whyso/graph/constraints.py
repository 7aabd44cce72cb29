"""A stop list and relation weights, as the arrays that constrain a run."""

from typing import NamedTuple

import numpy as np

from whyso.events import Stop
from whyso.graph.compiling import compiled_in_place, int64
from whyso.graph.graph import Chains, Graph
from whyso.graph.rows import Floats, Keys, Mask, Nodes, place_in
from whyso.graph.semantics import ITEM
from whyso.model.domain import BOUGHT_TOGETHER, SHARED_WORDS, VIEWED_TOGETHER
from whyso.model.feedback import Steering

_NO_NODES: Nodes = np.zeros(0, np.intp)


class Constraints(NamedTuple):
    is_open: Mask
    """Whether energy may enter each node."""
    is_offered: Mask
    """Whether each item may be recommended. Turning down a value or a type leaves its items open."""
    is_spared: Mask
    """Whether the steering that was added last leaves each node open, and its links to open items alone."""
    is_intact: Mask
    """Whether each item has all that it shares with others as it was, under every steering so far."""
    cuts: Keys
    """The stopped links, each way round, as sorted `source << 32 | target`."""
    factors: Floats
    """What the weight of each of the domain's relations, and last of kind_of, is multiplied by."""
    by_words: float = 1.0
    """The same for shared_words. Like the factors above and below, it is 0 for a stopped relation."""
    by_views: float = 1.0
    by_purchases: float = 1.0
    alters_links: bool = False
    """False while nothing is stopped but items, so that every link between the others is as it was."""


def unconstrained(graph: Graph) -> Constraints:
    """Constraints that allow everything. Like all, they hold until the graph's items are next patched."""
    return Constraints(
        is_open=graph.is_open,
        is_offered=graph.is_open,
        is_spared=graph.is_open,
        is_intact=graph.is_open,
        cuts=np.zeros(0, np.int64),
        factors=np.ones(len(graph.model.relations)),
    )


def constrained(graph: Graph, steering: Steering, base: Constraints) -> Constraints:
    """Adds stops and weights to the constraints that there are."""
    if not (steering.stops or steering.weights):
        return base
    is_spared = np.ones(len(base.is_open), np.bool_)
    is_offered = base.is_offered.copy()
    altered: list[int] = []
    cuts: list[int] = []
    for stop in steering.stops:
        nodes = stopped_nodes(graph, stop)
        values = nodes[~graph.is_item[nodes]]
        is_offered[nodes] = False
        is_spared[nodes if stop.node else values] = False
        altered += values.tolist()
        one, other = map(graph.find, stop.link) if stop.link else (None, None)
        if one is not None and other is not None:
            cuts += [one << 32 | other, other << 32 | one]
            altered += [one, other]
    constraints = base._replace(is_open=base.is_open & is_spared, is_offered=is_offered, is_spared=is_spared)

    weighted = _with_weights(graph, steering, constraints)
    if not altered and weighted is constraints:
        return constraints
    every_cut = np.union1d(base.cuts, np.array(cuts, np.int64))
    every_cut = np.union1d(every_cut, _broken_chains(graph.chains, constraints.is_open, every_cut))
    # A value's items are alike through it, and so are the classes above it.
    values = np.array([node for node in altered if not graph.is_item[node]], np.intp)
    is_spared[altered] = False
    is_spared[graph.catalogue.rows(values)["target"]] = False
    is_spared &= graph.is_item & (weighted is constraints)
    return weighted._replace(is_intact=base.is_intact & is_spared, cuts=every_cut, alters_links=True)


def stopped_nodes(graph: Graph, stop: Stop) -> Nodes:
    """The nodes that a stop names: one node, all of a type, or every item that has some values."""
    if stop.node and (node := graph.find(stop.node)) is not None:
        return np.array([node])
    if stop.type and (name := graph.model.type_of(stop.type).casefold()) in graph.type_numbers:
        return np.flatnonzero(graph.is_item if name == ITEM else graph.types == graph.type_numbers[name])
    return _items_linked_to_all(graph, stop.all) if stop.all else _NO_NODES


@compiled_in_place
def is_cut(cuts: Keys, source: int, target: int) -> bool:
    return place_in(cuts, int64(source) << 32 | target) >= 0


def _with_weights(graph: Graph, steering: Steering, base: Constraints) -> Constraints:
    """The constraints with the steering's factors on relations. The same object if it has none."""
    factors: dict[str, float] = {}
    for weight in steering.weights:
        if weight.relation:
            factors[weight.relation] = factors.get(weight.relation, 1.0) * weight.factor
    factors |= {stop.relation: 0.0 for stop in steering.stops if stop.relation}
    if not factors:
        return base
    return base._replace(
        factors=base.factors * [factors.get(name, 1.0) for name in graph.model.relation_names],
        by_words=base.by_words * factors.get(SHARED_WORDS, 1.0),
        by_views=base.by_views * factors.get(VIEWED_TOGETHER, 1.0),
        by_purchases=base.by_purchases * factors.get(BOUGHT_TOGETHER, 1.0),
    )


def _items_linked_to_all(graph: Graph, names: tuple[str, ...]) -> Nodes:
    """The items that are linked to each of these nodes. An item is linked to the classes above its values."""
    rows = []
    for name in names:
        if (node := graph.find(name)) is None:
            return _NO_NODES
        rows.append(graph.catalogue.row(node)["target"])
    linked, *others = sorted(rows, key=len)
    for other in others:
        linked = linked[np.isin(linked, other, kind="table")] if len(linked) else linked
    items: Nodes = linked[graph.is_item[linked]].astype(np.intp)
    return items


def _broken_chains(chains: Chains, is_open: Mask, cuts: Keys) -> Keys:
    """Cuts from values to the distant classes that they could reach only through a stop."""
    is_distant = (chains.nodes >= 0).sum(axis=1) > 2
    ways = chains.nodes[is_distant]
    is_closed = (~is_open[ways] & (ways >= 0)).any(axis=1)
    broken: Keys = chains.keys[is_distant][is_closed | np.isin(ways[:, :-1] << 32 | ways[:, 1:], cuts).any(1)]
    return broken
