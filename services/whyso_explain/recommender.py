"""Retrieve, then rank: the two main reads. The explanation shown is the one that ranked the item."""

import secrets
from typing import Any

import numpy as np

from whyso.graph.semantics import ITEM, values_of
from whyso_explain.activation import Activation, Share, Term, activate, trail_terms
from whyso_explain.answers import Answer, ExplainedItem, Source
from whyso_explain.choosing import by_activation, by_appeal, rules_of
from whyso_explain.findings import Findings, findings_of
from whyso_explain.knowledge import Knowledge
from whyso_explain.profiles import importance_for
from whyso_explain.queries import ExplanationQuery, RankBy, RecommendationQuery
from whyso_explain.visitor import Visitor
from whyso_explain.wording import summary
from whyso_explain.wording.claims import claims_sentence
from whyso_explain.wording.grammar import sentence

REASONS = {"compelling": 3, "full": 10}
"""How many reasons each level of detail lists. The rest are summed in `other_energy`."""
_NOT_ATTRIBUTES = frozenset({"label", "aliases", "hidden"})


def terms_of(query: RecommendationQuery, visitor: Visitor, known: Knowledge) -> list[Term]:
    if query.like:
        return [Term(start, "like", 0, 1.0) for start in known.find_items(query.like)]
    return trail_terms(visitor.trail, known.graph)


def retrieve(
    query: RecommendationQuery, visitor: Visitor, known: Knowledge
) -> tuple[dict[int, Source], Activation]:
    """The nodes to recommend, with what chose each of them."""
    eligible = rules_of(query, visitor, known).eligible
    terms = terms_of(query, visitor, known)
    activation = activate(terms, known.runs, known.graph, visitor.steering, eligible, query.limit)
    activated = by_activation(activation, query.limit, known)
    chosen: dict[int, Source] = dict.fromkeys(activated, "activation")
    for node in by_appeal(eligible, activated, query.limit, known):
        chosen[node] = "fallback"
    return chosen, activation


def recommend(
    query: RecommendationQuery, visitor: Visitor, known: Knowledge, is_owner: bool = True
) -> Answer:
    return _answer(*retrieve(query, visitor, known), query, visitor, known, is_owner)


def explain(query: ExplanationQuery, visitor: Visitor, known: Knowledge, is_owner: bool = True) -> Answer:
    nodes = known.find_items(query.item_id)
    given = np.zeros_like(known.index.available)
    given[nodes] = True
    terms = trail_terms(visitor.trail, known.graph)
    activation = activate(terms, known.runs, known.graph, visitor.steering, given, len(nodes))
    answer = _answer(dict.fromkeys(nodes, "given"), activation, query, visitor, known, is_owner)
    answer.missing = [
        item_id for item_id in dict.fromkeys(query.item_id) if known.graph.find_item(item_id) is None
    ]
    return answer


def _answer(
    chosen: dict[int, Source],
    activation: Activation,
    query: RecommendationQuery | ExplanationQuery,
    visitor: Visitor,
    known: Knowledge,
    is_owner: bool,
) -> Answer:
    importance = importance_for(visitor, known)
    findings = findings_of(list(chosen), importance.of_aspects, known, query.detail == "full", is_owner)
    shares = activation.shares(list(chosen), REASONS[query.detail])
    items = [
        _explained(node, source, *shared, found, len(chosen) - 1, known, is_owner)
        for (node, source), shared, found in zip(chosen.items(), shares, findings, strict=True)
    ]
    rank(items, query.rank_by, known.settings.ranking.strength_share)
    return Answer(secrets.token_hex(12), items, importance.sources)


def rank(items: list[ExplainedItem], by: RankBy, strength_share: float) -> None:
    """Scores from 0 to 1, and sorts. Ties keep the order in which the items were chosen."""
    share = {"blend": strength_share, "activation": 0.0}.get(by, 1.0)
    greatest = max((item.activation for item in items), default=0) or 1
    for item in items:
        item.score = (1 - share) * item.activation / greatest + share * (item.strength + 1) / 2
    if by != "given":
        items.sort(key=lambda item: (-item.score, -item.activation))


def _explained(
    node: int,
    source: Source,
    activation: float,
    shares: list[Share],
    found: Findings,
    alternatives: int,
    known: Knowledge,
    is_owner: bool,
) -> ExplainedItem:
    reasons, feedback = known.reasons.of(node, shares)
    pro, con = next(iter(found.pros), None), next(iter(found.cons), None)
    sentences = (
        summary.fallback(known.cases.rating(node)) if source == "fallback" else summary.because(reasons),
        claims_sentence(known.domain.reviewers, pro, con, alternatives),
        sentence(found.counts[0].text) if found.counts else "",
    )
    return ExplainedItem(
        item_id=known.index.item_id(node),
        label=known.index.label(node),
        attributes=_shown(known.index.attributes[node], known, is_owner),
        source=source,
        score=0,
        activation=activation,
        strength=found.strength,
        summary=" ".join(filter(None, sentences)),
        reasons=reasons,
        other_energy=max(0.0, activation - sum(reason.energy for reason in reasons)),
        reviews=known.cases.reviews(node),
        pros=found.pros,
        cons=found.cons,
        counts=found.counts,
        feedback=feedback,
    )


def _shown(attributes: dict[str, Any], known: Knowledge, is_owner: bool) -> dict[str, Any]:
    """A shop's export also holds its purchase costs, so browsers see only what the domain names."""
    if is_owner:
        return {name: value for name, value in attributes.items() if name not in _NOT_ATTRIBUTES}
    public = known.domain.public_attributes
    shown = {name: value for name, value in attributes.items() if name in public}
    for name, relation in known.domain.relations.items():
        if relation.type == ITEM and any(map(known.is_hidden, ids := values_of(shown.get(name)))):
            shown[name] = [item_id for item_id in ids if not known.is_hidden(item_id)]
    return shown
