"""The sets of items that a shopper would compare."""

from collections import defaultdict
from heapq import nsmallest
from math import log
from typing import NamedTuple

import numpy as np

from whyso.errors import InvalidError
from whyso.graph.semantics import values_of
from whyso.model.offers import number_of
from whyso_explain.retrieval.placements import Placed
from whyso_explain.retrieval.recommender import retrieve
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

ALTERNATIVES = 10


class Likeness(NamedTuple):
    """What makes an alternative. Each field is the option of `whyso evaluate` with that name."""

    within: str | None = None
    near: str | None = None
    min_reviews: int = 0


def comparison_sets(snapshot: Snapshot, likeness: Likeness) -> dict[str, list[str]]:
    """Each item that has ten alternatives, followed by them."""
    groups: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for node in np.flatnonzero(snapshot.index.available).tolist():
        group = tuple(values_of(snapshot.index.attributes_of(node).get(likeness.within or "")))
        is_placed = (group or not likeness.within) and (
            not likeness.near or _size(node, snapshot, likeness) > 0
        )
        if is_placed and snapshot.cases.reviewed(node).reviews >= likeness.min_reviews:
            groups[group].append(node)
    sets = {}
    for nodes in groups.values():
        choose = _nearest if likeness.near else _recommended
        if len(nodes) > ALTERNATIVES:
            for node, others in choose(nodes, snapshot, likeness).items():
                sets[snapshot.index.item_id(node)] = list(map(snapshot.index.item_id, (node, *others)))
    if not sets:
        raise InvalidError(
            f"no item has {ALTERNATIVES} alternatives: check that the catalogue has the attributes of "
            "--within and --near, and that the reviews use its ids, or lower --min-reviews"
        )
    return sets


def _size(node: int, snapshot: Snapshot, likeness: Likeness) -> float:
    return number_of(snapshot.index.attributes_of(node).get(likeness.near or "")) or 0


def _nearest(nodes: list[int], snapshot: Snapshot, likeness: Likeness) -> dict[int, list[int]]:
    """Each item's nearest alternatives by ratio, as prices are compared."""
    ranked = sorted((_size(node, snapshot, likeness), snapshot.index.item_id(node), node) for node in nodes)
    nearest = {}
    for place, (size, _, node) in enumerate(ranked):
        around = ranked[max(0, place - 5 * ALTERNATIVES) : place + 5 * ALTERNATIVES]
        gaps = ((abs(log(theirs / size)), name, other) for theirs, name, other in around if other != node)
        nearest[node] = [other for _, _, other in nsmallest(ALTERNATIVES, gaps)]
    return nearest


def _recommended(nodes: list[int], snapshot: Snapshot, _: Likeness) -> dict[int, list[int]]:
    """What Whyso would show on each item's page."""
    group = Placed(allowed=snapshot.marked(nodes), names_items=True)
    pages = (RecommendationQuery(limit=ALTERNATIVES, like=[snapshot.index.item_id(node)]) for node in nodes)
    lists = (list(retrieve(page, Visitor(), snapshot, group).chosen) for page in pages)
    return dict(zip(nodes, lists, strict=True))
