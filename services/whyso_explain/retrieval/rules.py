"""The rules that decide which items a request may be given at all."""

from typing import NamedTuple

import numpy as np

from whyso.errors import InvalidError
from whyso.graph.rows import Mask, Nodes
from whyso_explain.retrieval.kinds import KINDS
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor


class Rival(NamedTuple):
    """With `better_at`: the item that all of an answer's items do better than, and on which aspect."""

    node: int
    aspect: int


class Rules(NamedTuple):
    """What a request allows. An item must pass every rule."""

    available: Mask
    offered: Mask
    """Those of the available items that are not left out for their poor reviews."""
    not_stopped: Mask
    filters: list[Mask]
    excluded: list[int]
    seen: Nodes

    def passes_filters(self, node: int) -> bool:
        return node not in self.excluded and all(passing[node] for passing in self.filters)

    def allow_pin(self, node: int) -> bool:
        """A pin is shown even if it is poorly reviewed or was seen, but never against a user's stops."""
        return bool(self.available[node] and self.not_stopped[node] and self.passes_filters(node))

    def eligible(self) -> Mask:
        """A new mask of the items that pass every rule."""
        eligible = self.offered & self.not_stopped
        for passing in self.filters:
            eligible &= passing
        eligible[self.seen] = False
        if self.excluded:
            eligible[self.excluded] = False
        return eligible


def rules_of(
    query: RecommendationQuery, resolved: ResolvedVisitor, snapshot: Snapshot, has_candidates: bool = False
) -> Rules:
    """The rules of a request. `has_candidates` says that its placement names the items to choose among."""
    filters = []
    if query.filter or query.without:
        filters.append(snapshot.index.matching(query.filter, query.without))
    if query.min_rating is not None:
        filters.append(snapshot.cases.rated_at_least(query.min_rating))
    if query.better_at is not None:
        filters.append(better_than_rival(query, snapshot))
    if query.candidate is not None:
        filters.append(snapshot.marked(snapshot.find_items(query.candidate)))
    if query.query and not is_search(query):
        filters.append(snapshot.marked(snapshot.search_for(query.query, resolved.is_owner).items.tolist()))

    is_history = KINDS[query.kind].is_history
    seen = resolved.clicked
    if query.include_seen or is_history or is_search(query):
        seen = seen[:0]
    elif purchases := resolved.visitor.purchases:
        bought = snapshot.find_items([line.start for line in purchases])
        seen = np.array(seen.tolist() + bought, np.intp)

    allows_poor = has_candidates or query.candidate is not None or is_history
    excluded = [*query.exclude, *query.like]
    return Rules(
        available=snapshot.index.available,
        offered=snapshot.index.available if allows_poor else snapshot.offered,
        not_stopped=resolved.constraints.is_offered,
        filters=filters,
        excluded=snapshot.find_items(excluded) if excluded else [],
        seen=seen,
    )


def is_search(query: RecommendationQuery) -> bool:
    """Whether the request's `query` starts the list. Beside `like` or a kind's own order, it only filters."""
    return bool(query.query) and not query.like and KINDS[query.kind].lister is None


def rival_of(query: RecommendationQuery, snapshot: Snapshot) -> Rival | None:
    """None without `better_at`, or if the `like` item is unknown."""
    if query.better_at is None:
        return None
    if len(query.like) != 1:
        raise InvalidError("better_at compares with one item: give exactly one like")
    aspect = snapshot.cases.aspect_numbers[snapshot.domain.aspect_named(query.better_at)]
    node = snapshot.graph.find_item(query.like[0])
    return None if node is None else Rival(node, aspect)


def better_than_rival(query: RecommendationQuery, snapshot: Snapshot) -> Mask:
    rival = rival_of(query, snapshot)
    return snapshot.marked([]) if rival is None else snapshot.cases.clearly_better(rival.node, rival.aspect)
