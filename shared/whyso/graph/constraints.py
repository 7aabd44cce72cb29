"""A stop list and relation weights, as the arrays that constrain a run."""

from typing import NamedTuple

import numpy as np

from whyso.events import Stop
from whyso.graph.compiling import compiled_in_place, int64
from whyso.graph.graph import Chains, Graph
from whyso.graph.rows import Floats, Keys, Mask, Nodes, place_in
from whyso.graph.semantics import ITEM
from whyso.model.feedback import Steering

_NO_NODES: Nodes = np.zeros(0, np.intp)


class Constraints(NamedTuple):
    is_open: Mask
    """Whether energy may enter each node."""
    factors: Floats
    """What each relation's weight is multiplied by; 0 if it is stopped."""
    cuts: Keys
    """The stopped links, each way round, as sorted `source << 32 | target`."""
    alters_links: bool
    """False while nothing is stopped but items, so that every link between the others is as it was."""
    is_spared: Mask
    """Whether the steering that was added last leaves each node open, and its links to open items alone."""


def unconstrained(graph: Graph) -> Constraints:
    """Like all constraints, holds until the graph next gains a node or opens or closes one."""
    factors = np.ones(len(graph.model.relations))
    cuts = np.zeros(0, np.int64)
    return Constraints(graph.is_open, factors, cuts, False, graph.is_open)


def constrained(graph: Graph, steering: Steering, base: Constraints) -> Constraints:
    """Adds stops and weights to the constraints there are."""
    if not (steering.stops or steering.weights):
        return base
    is_spared = np.ones(len(base.is_open), np.bool_)
    altered = list[int]()
    cuts = []
    for stop in steering.stops:
        is_spared[nodes := stopped_nodes(graph, stop)] = False
        altered += nodes[~graph.is_item[nodes]].tolist()
        one, other = map(graph.find, stop.link) if stop.link else (None, None)
        if one is not None and other is not None:
            cuts += [one << 32 | other, other << 32 | one]
            altered += [one, other]
    is_open = base.is_open & is_spared
    factors = _factors(graph, steering, base.factors)
    if not altered and factors is base.factors:
        return Constraints(is_open, factors, base.cuts, base.alters_links, is_spared)
    every_cut = np.union1d(base.cuts, np.array(cuts, np.int64))
    every_cut = np.union1d(every_cut, _broken_chains(graph.chains, is_open, every_cut))
    # A value's items are alike through it, and so are the classes above it.
    values = np.array([node for node in altered if not graph.is_item[node]], np.intp)
    is_spared[altered] = is_spared[graph.catalogue.rows(values)["target"]] = False
    is_spared &= graph.is_item & (factors is base.factors)
    return Constraints(is_open, factors, every_cut, True, is_spared)


def stopped_nodes(graph: Graph, stop: Stop) -> Nodes:
    """The nodes that a stop keeps all energy out of."""
    if stop.node and (node := graph.find(stop.node)) is not None:
        return np.array([node])
    if stop.type and (name := graph.model.type_of(stop.type).casefold()) in graph.type_numbers:
        return np.flatnonzero(graph.is_item if name == ITEM else graph.types == graph.type_numbers[name])
    return _items_linked_to_all(graph, stop.all) if stop.all else _NO_NODES


@compiled_in_place
def is_cut(cuts: Keys, source: int, target: int) -> bool:
    return place_in(cuts, int64(source) << 32 | target) >= 0


def _factors(graph: Graph, steering: Steering, factors: Floats) -> Floats:
    """The same array, if the steering changes no relation's weight."""
    relations = graph.model.relation_names
    weights = [(weight.relation, weight.factor) for weight in steering.weights]
    for relation, factor in weights + [(stop.relation, 0) for stop in steering.stops]:
        if relation in relations:
            factors = factors.copy()
            factors[relations.index(relation)] *= factor
    return factors


def _items_linked_to_all(graph: Graph, names: tuple[str, ...]) -> Nodes:
    """Those of a class include the items under it."""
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
