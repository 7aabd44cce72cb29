"""Retrieval: chooses the items of an answer. Comparing and ranking them comes after."""

from typing import NamedTuple

from whyso.graph.rows import Mask
from whyso_explain.retrieval.activation import Activation, given_terms, trail_terms
from whyso_explain.retrieval.kinds import KINDS
from whyso_explain.retrieval.lists import Listed, Lister
from whyso_explain.retrieval.placements import UNPLACED, Placed
from whyso_explain.retrieval.rules import rules_of
from whyso_explain.retrieval.selection import by_activation, by_popularity
from whyso_explain.schema.answers import Source
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor, Visitor

_BOOSTED_DEPTH = 600
"""In a list that spreads no activation, a boost can lift an item from this far down."""


class Retrieved(NamedTuple):
    chosen: dict[int, Source]
    """The nodes to recommend, each with what chose it."""
    activation: Activation
    listed: dict[int, Listed]
    """Those of them that a kind of list chose without activation."""
    resolved: ResolvedVisitor

    def level(self, node: int) -> float:
        return self.listed[node].level if node in self.listed else self.activation.level(node)


def retrieve(
    query: RecommendationQuery, visitor: Visitor, snapshot: Snapshot, placement: Placed = UNPLACED
) -> Retrieved:
    """Chooses the pins first, then by the kind of list, and fills what is left with popular items."""
    kind = KINDS[query.kind]
    resolved = snapshot.resolve(visitor)
    rules = rules_of(query, resolved, snapshot, placement.names_items)
    eligible = rules.eligible()
    limit = 0 if placement.arm == "none" else query.limit

    chosen: dict[int, Source] = {}
    if placement.allowed is not None:
        pins = [node for node in placement.pins if rules.allow_pin(node)][:limit]
        chosen = dict.fromkeys(pins, "pinned")
        eligible &= placement.allowed
        eligible[pins] = False

    is_baseline = placement.arm == "bestsellers"
    places_left = 0 if is_baseline else limit - len(chosen)
    activation = activate(query, resolved, snapshot, eligible, places_left)
    listed = {}
    if kind.lister:
        listed = _listed(kind.lister, eligible, places_left, visitor, snapshot, placement)
        chosen |= {node: each.source for node, each in listed.items()}
    else:
        activated = by_activation(activation, places_left, snapshot, kind.lifts_new_items, placement.boosts)
        chosen |= dict.fromkeys(activated, "activation")

    if len(chosen) < limit and (is_baseline or (kind.is_filled and query.better_at is None)):
        popular = snapshot.bestselling if is_baseline else snapshot.popular
        filling = by_popularity(popular, eligible, list(chosen), limit, snapshot, placement.boosts)
        chosen |= dict.fromkeys(filling, "fallback")
    return Retrieved(chosen, activation, listed, resolved)


def activate(
    query: RecommendationQuery, resolved: ResolvedVisitor, snapshot: Snapshot, wanted: Mask, needed: int
) -> Activation:
    """Spreads activation from the request's `like` items, or else from the visitor's trail."""
    kind = KINDS[query.kind]
    if kind.lister:
        terms = given_terms([])
    elif query.like:
        terms = given_terms(snapshot.find_items(query.like))
    else:
        terms = trail_terms(resolved, snapshot.settings.spreading)
    return Activation(terms, snapshot.runs, resolved.constraints, wanted, needed, kind.links)


def activate_given(nodes: list[int], visitor: Visitor, snapshot: Snapshot) -> Retrieved:
    """Takes the items that a site names, with the activation that the visitor's trail gives them."""
    resolved = snapshot.resolve(visitor)
    terms = trail_terms(resolved, snapshot.settings.spreading)
    activation = Activation(terms, snapshot.runs, resolved.constraints, snapshot.marked(nodes), len(nodes))
    return Retrieved(dict.fromkeys(nodes, "given"), activation, {}, resolved)


def _listed(
    lister: Lister, eligible: Mask, count: int, visitor: Visitor, snapshot: Snapshot, placement: Placed
) -> dict[int, Listed]:
    if placement.boosts is None:
        listed = lister(eligible, count, visitor, snapshot)
    else:
        listed = lister(eligible, _BOOSTED_DEPTH, visitor, snapshot)
        listed.sort(key=lambda each: -each.level * placement.boost(each.node))
    return {each.node: each for each in listed[:count]}
