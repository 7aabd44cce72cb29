"""Retrieval: chooses the items of an answer. Comparing and ranking them comes after."""

from itertools import islice
from typing import NamedTuple

from whyso.graph.rows import Floats, Mask, Nodes
from whyso_explain.retrieval.activation import Activation
from whyso_explain.retrieval.kinds import KINDS
from whyso_explain.retrieval.lists import Listed, Lister
from whyso_explain.retrieval.placements import UNPLACED, Placed
from whyso_explain.retrieval.rules import is_search, rules_of
from whyso_explain.retrieval.selection import Preferences, choose, choose_popular
from whyso_explain.retrieval.terms import given_terms, query_terms, trail_terms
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
    """Those that a kind of list chose without activation."""
    resolved: ResolvedVisitor
    on_earlier_pages: tuple[int, ...] = ()

    def level(self, node: int) -> float:
        return self.listed[node].level if node in self.listed else self.activation.level(node)


def retrieve(
    query: RecommendationQuery,
    visitor: Visitor,
    snapshot: Snapshot,
    placement: Placed = UNPLACED,
    is_owner: bool = True,
    preferences: Preferences | None = None,
) -> Retrieved:
    """Chooses the pins first, then by the kind of list, and fills what is left with popular items.

    `preferences` replace those of the settings, to find out what difference one of them makes.
    """
    kind = KINDS[query.kind]
    resolved = snapshot.resolve(visitor, is_owner)
    rules = rules_of(query, resolved, snapshot, placement.names_items)
    eligible = rules.eligible()
    preferences = preferences or Preferences.of(snapshot, kind.lifts_new_items and not query.query)
    places = 0 if placement.arm == "none" else query.offset + query.limit

    chosen: dict[int, Source] = {}
    if placement.allowed is not None:
        pins = [node for node in placement.pins if rules.allow_pin(node)][:places]
        chosen = dict.fromkeys(pins, "pinned")
        eligible &= placement.allowed
        eligible[pins] = False

    is_baseline = placement.arm == "bestsellers"
    places_left = 0 if is_baseline else places - len(chosen)
    activation = activate(query, resolved, snapshot, eligible)
    listed = {}
    if kind.lister:
        listed = _listed(kind.lister, eligible, places_left, visitor, snapshot, placement)
        chosen |= {node: each.source for node, each in listed.items()}
    else:
        activated = _activated(activation, places_left, preferences, placement.boosts, snapshot)
        chosen |= dict.fromkeys(activated, "activation")

    is_filled = kind.is_filled and query.better_at is None and not is_search(query)
    if len(chosen) < places and (is_filled or is_baseline):
        popular = snapshot.popular if resolved.constraints.by_views else snapshot.well_reviewed
        left = eligible.copy()
        left[list(chosen)] = False
        filling = choose_popular(
            snapshot.bestselling if is_baseline else popular,
            left,
            places - len(chosen),
            placement.boosts,
            preferences.variety,
            snapshot,
        )
        chosen |= dict.fromkeys(filling, "fallback")
    if not query.offset:
        return Retrieved(chosen, activation, listed, resolved)
    page = dict(islice(chosen.items(), query.offset, None))
    return Retrieved(page, activation, listed, resolved, tuple(islice(chosen, query.offset)))


def activate(
    query: RecommendationQuery, resolved: ResolvedVisitor, snapshot: Snapshot, wanted: Mask
) -> Activation:
    """Spreads activation from the request's `like` items, or else its `query`, or else the trail."""
    kind = KINDS[query.kind]
    if kind.lister:
        terms = given_terms([])
    elif query.like:
        terms = given_terms(snapshot.find_items(query.like))
    elif query.query:
        terms = query_terms(snapshot.search_for(query.query, resolved.is_owner))
    else:
        terms = trail_terms(resolved, snapshot)
    return Activation(terms, snapshot.runs, resolved.constraints, wanted, kind.links)


def activate_given(nodes: list[int], visitor: Visitor, snapshot: Snapshot) -> Retrieved:
    """Takes the items that a site names, with the activation that the visitor's trail gives them."""
    resolved = snapshot.resolve(visitor)
    terms = trail_terms(resolved, snapshot)
    activation = Activation(terms, snapshot.runs, resolved.constraints, snapshot.marked(nodes))
    if len(activation.items) < len(nodes):
        activation.look_further()
    return Retrieved(dict.fromkeys(nodes, "given"), activation, {}, resolved)


def _activated(
    activation: Activation, count: int, preferences: Preferences, boosts: Floats | None, snapshot: Snapshot
) -> list[int]:
    def choose_among(items: Nodes, levels: Floats, places: int) -> list[int]:
        return choose(
            items, levels if boosts is None else levels * boosts[items], places, preferences, snapshot
        )

    chosen = choose_among(activation.items, activation.levels, count)
    if len(chosen) < count:
        chosen += choose_among(*activation.look_further(), count - len(chosen))
    return chosen


def _listed(
    lister: Lister, eligible: Mask, count: int, visitor: Visitor, snapshot: Snapshot, placement: Placed
) -> dict[int, Listed]:
    if placement.boosts is None:
        listed = lister(eligible, count, visitor, snapshot)
    else:
        listed = lister(eligible, _BOOSTED_DEPTH, visitor, snapshot)
        listed.sort(key=lambda each: -each.level * placement.boost(each.node))
    return {each.node: each for each in listed[:count]}
