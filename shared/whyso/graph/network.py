"""A graph's arrays and the constants of spreading, in the form in which compiled code takes them."""

from typing import NamedTuple

from whyso.graph.graph import Chains, Graph
from whyso.graph.newness import NewItems
from whyso.graph.rows import Csr, Floats, Keys, Mask, Nodes, Records
from whyso.graph.word_index import Holders, Texts


class Catalogue(NamedTuple):
    """What the attributes say: each node's links to its values or to its items."""

    links: Csr
    chains: Chains
    nodes: Records
    weights: Floats
    """By relation."""
    is_item: Mask
    keys: Keys
    """By node. Each row of links is in the order of its targets' keys."""


class Network(NamedTuple):
    """All of a graph. It holds until the graph is next patched."""

    catalogue: Catalogue
    texts: Texts
    holders: Holders
    pairs: Csr
    order_pairs: Csr
    levels: Records
    """Each item's popularity."""
    keys: Keys
    table: Keys
    """Finds a node by its key."""
    meanings: Nodes
    is_open: Mask
    slots: Nodes
    """Scratch space by node, which is all -1 between calls."""
    vector: Floats
    """Scratch space by node, which is all 0 between calls."""


class Controls(NamedTuple):
    """The numbers in the formulas of `links.py` and `run.py`."""

    attribute_share: float
    second_step: float
    damping: float
    total_incoming: float
    popularity_scale: float
    """Brings faded popularity back to the scale of viewers, so that a quiet spell changes no weight."""
    new_items: NewItems
    learned_kinds: int = -1
    """A bit for each kind of learned link that a row may hold."""
    least_similarity: float = 0.0
    """The catalogue links no items whose squared cosine is under this, even if one names the other."""
    chance: float = 0.5
    damping_prior: float = 300.0
    likeness: float = 4.0
    half_trust: float = 8.0
    half_known: float = 20.0
    activation_power: float = 0.8


def catalogue_of(graph: Graph) -> Catalogue:
    return Catalogue(
        graph.catalogue.csr, graph.chains, graph.nodes, graph.relation_weights, graph.is_item, graph.keys
    )


def network_of(graph: Graph) -> Network:
    return Network(
        catalogue=catalogue_of(graph),
        texts=graph.words.texts,
        holders=graph.words.holders,
        pairs=graph.pairs.csr,
        order_pairs=graph.order_pairs.csr,
        levels=graph.popularity.levels,
        keys=graph.keys,
        table=graph.table,
        meanings=graph.meanings,
        is_open=graph.is_open,
        slots=graph.slots,
        vector=graph.vector,
    )


def controls_of(graph: Graph) -> Controls:
    popularity = graph.popularity
    return Controls(
        attribute_share=graph.settings.attribute_share,
        second_step=graph.settings.second_step,
        damping=graph.settings.popularity_damping,
        total_incoming=popularity.total("incoming"),
        popularity_scale=popularity.total("viewers") / popularity.total("popularity"),
        new_items=graph.new_items(),
    )
