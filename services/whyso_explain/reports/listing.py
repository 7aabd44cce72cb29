"""Finding items by name and attribute, for the console."""

from itertools import compress
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from whyso.graph.rows import Mask, Nodes
from whyso.graph.semantics import item_node
from whyso.model.cases import NEGATIVE
from whyso_explain.reports.folding import folded
from whyso_explain.snapshot import rankings
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visibility import for_browser

Order = Literal["popular", "worst_rated", "best_rated", "most_complaints"]


class Listed(Struct):
    item_id: str
    label: str
    attributes: dict[str, Any]
    """The attributes that browsers may see."""
    available: bool
    hidden: bool
    reviews: int
    rating: float | None
    complaints: int
    """Its negative votes, on all aspects together."""
    currency: str | None


class Listing(Struct):
    total: int
    items: list[Listed]


def listed(node: int, snapshot: Snapshot) -> Listed:
    attributes = snapshot.index.attributes_of(node)
    reviewed = snapshot.cases.reviewed(node)
    return Listed(
        snapshot.index.item_id(node),
        snapshot.index.label(node),
        for_browser(attributes, snapshot.public_attributes),
        bool(attributes.get("available", True)),
        not snapshot.graph.is_open[node],
        reviewed.reviews,
        reviewed.rating,
        int(snapshot.cases.all_votes[node, :, NEGATIVE].sum()),
        snapshot.domain.currency or None,
    )


def find_even_hidden(item_id: str, snapshot: Snapshot) -> int | None:
    node = snapshot.graph.find(item_node(snapshot.graph.names.resolve(item_id)))
    return node if snapshot.index.holds(node) else None


def by_popularity(filters: list[str], snapshot: Snapshot, with_hidden: bool = False) -> Nodes:
    """The items that pass, the popular and well reviewed first."""
    items = np.fromiter(snapshot.index.nodes(), np.intp)
    passing: Nodes = items[(snapshot.index.matching(filters) & (snapshot.graph.is_open | with_hidden))[items]]
    return passing[np.argsort(-snapshot.leaders(rankings.popular).levels[passing], kind="stable")]


def ordered(nodes: Nodes, order: Order, snapshot: Snapshot) -> Nodes:
    """Sorts by rating or complaints. Items without stars come last, and in a tie the more rated first."""
    if order == "popular":
        return nodes
    if order == "most_complaints":
        complaints = snapshot.cases.all_votes[nodes, :, NEGATIVE].sum(axis=1)
        return nodes[np.argsort(-complaints, kind="stable")]
    cases = snapshot.cases.cases[nodes]
    ratings = cases["stars"] / np.maximum(cases["ratings"], 1)
    keys = -cases["ratings"], ratings if order == "worst_rated" else -ratings, cases["ratings"] == 0
    return nodes[np.lexsort(keys)]


def searched(text: str, nodes: Nodes, snapshot: Snapshot, by_links: bool = True) -> Nodes:
    """The item with this id, those with this name, those whose names hold every word, then by links too."""
    words = folded(text).split()
    if not words:
        return nodes
    labels = list(map(folded, snapshot.index.labels(nodes.tolist())))
    by_name, by_either = np.ones((2, len(nodes)), np.bool_)
    for word in set(words):
        in_label = np.array([word in label for label in labels], np.bool_)
        by_name &= in_label
        by_either &= in_label | _linked_to(word, snapshot)[nodes] if by_links else in_label
        if not by_either.any():
            break
    is_named = by_name.copy()
    is_named[by_name] = [label.split() == words for label in compress(labels, by_name)]
    ranks = np.select([nodes == find_even_hidden(text.strip(), snapshot), is_named, by_name], [0, 1, 2], 3)
    found = np.flatnonzero(by_either | (ranks == 0))
    return nodes[found[np.argsort(ranks[found], kind="stable")]]


def _linked_to(word: str, snapshot: Snapshot) -> Mask:
    """The items with the word in a value of a linked attribute. A price of 118 is no word of an item."""
    attributes = [name for name, relation in snapshot.domain.relations.items() if not relation.bands]
    return snapshot.index.holding(attributes, lambda value: word in folded(value))
