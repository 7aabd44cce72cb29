"""The two main reads: recommendations, and explanations of the items that a site names.

Both choose or take a set of items, compare them with each other, rank them, and explain each one. So the
explanation that is shown is the computation that ranked the item.
"""

import time
from itertools import chain

import numpy as np
from msgspec import UNSET

from whyso.events import Placement
from whyso.model.recommendation_ids import new_id, subject_of
from whyso_explain.answers.items import Figures, ItemWriter
from whyso_explain.answers.reasons import REASONS_SHOWN
from whyso_explain.opinions.findings import findings_of
from whyso_explain.opinions.profiles import importance_for
from whyso_explain.retrieval.kinds import KINDS, check_kind
from whyso_explain.retrieval.placements import UNPLACED, Placed, placed
from whyso_explain.retrieval.ranking import rank
from whyso_explain.retrieval.recommender import Retrieved, activate_given, retrieve
from whyso_explain.retrieval.rules import Rival, rival_of
from whyso_explain.schema.answers import Answer
from whyso_explain.schema.queries import ExplanationQuery, RankBy, RecommendationQuery
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

_ARMS_WITHOUT_EXPLANATIONS = "unexplained", "bestsellers"


def recommend(
    query: RecommendationQuery,
    visitor: Visitor,
    snapshot: Snapshot,
    is_owner: bool = True,
    draft: Placement | None = None,
) -> Answer:
    """Chooses, ranks and explains items for a visitor.

    `draft` is a placement that is not stored. It applies in place of the one that the request names.
    """
    check_kind(query)
    query, placement, snapshot = placed(query, visitor, snapshot, draft)
    retrieved = retrieve(query, visitor, snapshot, placement, is_owner)
    rank_by: RankBy = query.rank_by or ("activation" if KINDS[query.kind].lister or query.query else "blend")
    if placement.arm == "bestsellers":
        rank_by = "given"
    answer = _answer(retrieved, query, rank_by, snapshot, is_owner, placement, rival_of(query, snapshot))
    if placement.name:
        answer.kind = query.kind
        answer.arm = placement.arm or UNSET
    return answer


def explain(query: ExplanationQuery, visitor: Visitor, snapshot: Snapshot, is_owner: bool = True) -> Answer:
    """Ranks and explains the items that the request names."""
    snapshot = in_market(snapshot, query.market)
    nodes = [node for node in snapshot.find_items(query.item_id) if snapshot.index.listed[node]]
    answer = _answer(activate_given(nodes, visitor, snapshot), query, query.rank_by, snapshot, is_owner)
    if len(nodes) < len(query.item_id):
        find_item = snapshot.graph.find_item
        found = set(nodes)
        answer.missing = [each for each in dict.fromkeys(query.item_id) if find_item(each) not in found]
    return answer


def _answer(
    retrieved: Retrieved,
    query: RecommendationQuery | ExplanationQuery,
    rank_by: RankBy,
    snapshot: Snapshot,
    is_owner: bool,
    placement: Placed = UNPLACED,
    rival: Rival | None = None,
) -> Answer:
    is_brief = query.detail == "brief"
    nodes = np.array(list(retrieved.chosen), np.intp)
    importance = importance_for(retrieved.resolved, snapshot)
    findings = findings_of(
        nodes,
        importance.of_aspects,
        snapshot,
        detail=query.detail,
        may_criticise=snapshot.cons_shown(is_owner) != "hidden",
        better_at=rival.aspect if rival else -1,
    )
    shares = retrieved.activation.shares(nodes, REASONS_SHOWN[query.detail], is_brief)
    if snapshot.true_paths:
        for share in chain.from_iterable(shares.by_item):
            share.paths = snapshot.true_paths(share.paths)

    activations = shares.levels
    if retrieved.listed:
        activations = [
            retrieved.listed[node].level if node in retrieved.listed else level
            for node, level in zip(retrieved.chosen, activations, strict=True)
        ]
    boosts = [1.0] * len(nodes) if placement.boosts is None else placement.boosts[nodes].tolist()
    pinned = list(retrieved.chosen.values()).count("pinned")
    strength_share = snapshot.settings.ranking.strength_share
    scores, order = rank(activations, findings.strengths, boosts, pinned, rank_by, strength_share)

    language = snapshot.languages.nearest(query.language)
    writer = ItemWriter(snapshot, language, is_owner, is_brief)
    items = writer.items(retrieved, Figures(scores, activations, findings.strengths, boosts))
    if placement.arm not in _ARMS_WITHOUT_EXPLANATIONS:
        writer.explain(items, retrieved, shares, findings, rival)
    return Answer(
        recommendation_id=_recommendation_id(query.user_id, placement, snapshot),
        items=[items[place] for place in order],
        importance_sources=importance.sources,
        language=language.code,
        currency=snapshot.domain.currency or None,
        market=query.market or UNSET,
    )


def _recommendation_id(user_id: str | None, placement: Placed, snapshot: Snapshot) -> str:
    running = snapshot.placements.running
    subject = subject_of(running.experiment.name, user_id or "") if placement.arm and running else 0
    now = time.time_ns() // 1_000_000
    return new_id(snapshot.signing_key, now, placement.name, placement.arm, subject)
