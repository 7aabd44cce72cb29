"""Retrieval: chooses the items of an answer. Comparing and ranking them comes after."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from whyso.graph.rows import Mask
from whyso_explain.retrieval.activation import Activation
from whyso_explain.retrieval.kinds import KINDS
from whyso_explain.retrieval.lists import Listed, Lister
from whyso_explain.retrieval.placements import UNPLACED, Placed
from whyso_explain.retrieval.rules import is_search, rules_of
from whyso_explain.retrieval.selection import Chooser, Preferences
from whyso_explain.retrieval.terms import given_terms, query_terms, trail_terms
from whyso_explain.schema.answers import Source
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot import rankings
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
    chooser = Chooser(snapshot, chosen, places, placement.boosts)
    activation = activate(query, resolved, snapshot, eligible)
    listed = {}
    if kind.lister and not is_baseline:
        listed = _listed(kind.lister, eligible, chooser.places_left, visitor, snapshot, placement)
        chosen |= {node: each.source for node, each in listed.items()}
    elif not is_baseline:
        _take_activated(chooser, activation, preferences, is_search(query))

    is_filled = kind.is_filled and query.better_at is None and not is_search(query)
    if chooser.places_left and (is_filled or is_baseline):
        popular = rankings.popular if resolved.constraints.by_views else rankings.well_reviewed
        leaders = snapshot.leaders(rankings.most_ordered if is_baseline else popular)
        chooser.take_popular(leaders, eligible, preferences.variety)
    chooser.take_passed_over()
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


def _take_activated(
    chooser: Chooser, activation: Activation, preferences: Preferences, is_a_search: bool
) -> None:
    if is_a_search:  # every match comes before what the matches lead to
        is_match = np.isin(activation.items, activation.matched)
        chooser.take(activation.items[is_match], activation.levels[is_match], preferences, "activation")
        chooser.take_passed_over()
    chooser.take(activation.items, activation.levels, preferences, "activation")
    if chooser.places_left:
        chooser.take(*activation.look_further(), preferences, "activation")


def _listed(
    lister: Lister, eligible: Mask, count: int, visitor: Visitor, snapshot: Snapshot, placement: Placed
) -> dict[int, Listed]:
    if placement.boosts is None:
        listed = lister(eligible, count, visitor, snapshot)
    else:
        listed = lister(eligible, _BOOSTED_DEPTH, visitor, snapshot)
        listed.sort(key=lambda each: -each.level * placement.boost(each.node))
    return {each.node: each for each in listed[:count]}
