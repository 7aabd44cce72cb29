"""Retrieve, then rank: the two main reads. The explanation shown is the one that ranked the item."""

import time
from typing import NamedTuple, cast

import msgspec
import numpy as np
from msgspec import UNSET

from whyso.events import Placement, Stop
from whyso.graph.rows import Mask
from whyso.model.domain import parse_domain
from whyso.model.feedback import Steering
from whyso.model.recommendation_ids import new_id, subject_of
from whyso.settings import Settings
from whyso_explain.encoding.fragments import fragments_of
from whyso_explain.encoding.items import SOURCES, Chosen
from whyso_explain.encoding.preparing import prepare
from whyso_explain.encoding.writing import encoded_items
from whyso_explain.opinions.findings import Rival, findings_of
from whyso_explain.opinions.profiles import importance_for
from whyso_explain.retrieval.activation import Activation, given_terms, trail_terms
from whyso_explain.retrieval.lists import FROM_HISTORY, LISTERS, Listed
from whyso_explain.retrieval.placements import UNPLACED, Placed, placed
from whyso_explain.retrieval.ranking import rank
from whyso_explain.retrieval.selection import by_activation, by_popularity, rival_of, rules_of
from whyso_explain.schema.answers import Answer, ExplainedItem, ImportanceSource, Source
from whyso_explain.schema.queries import ExplanationQuery, RankBy, RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor, Visitor
from whyso_explain.wording.language import Language

REASONS = {"compelling": 3, "full": 10}
"""How many reasons each level of detail lists. The rest are summed in `other_energy`."""
_BOOSTED_DEPTH = 10
"""In a list that spreads no activation, a boost can lift an item from this many times as far down."""
_SOURCE_NUMBERS = {source: number for number, source in enumerate(SOURCES)}


class Retrieved(NamedTuple):
    chosen: dict[int, Source]
    """The nodes to recommend, with what chose each of them."""
    activation: Activation
    listed: dict[int, Listed]
    """Those that a kind of list chose without activation."""
    resolved: ResolvedVisitor

    def level(self, node: int) -> float:
        return self.listed[node].reason.energy if node in self.listed else self.activation.level(node)


class Encoded(NamedTuple):
    """An answer as JSON, with what the dashboards count of it."""

    json: bytes
    sources: set[Source]
    items: int
    compared: int
    """How many items have a pro or a con."""

    def decoded(self) -> Answer:
        return msgspec.json.decode(self.json, type=Answer)


def activate(
    query: RecommendationQuery, resolved: ResolvedVisitor, snapshot: Snapshot, wanted: Mask, needed: int
) -> Activation:
    if query.like or query.kind in LISTERS:
        terms = given_terms([] if query.kind in LISTERS else snapshot.find_items(query.like))
    else:
        terms = trail_terms(resolved, snapshot.settings.spreading)
    over_orders = query.kind == "bought_together"
    return Activation(terms, snapshot.runs, resolved.constraints, wanted, needed, over_orders)


def retrieve(
    query: RecommendationQuery, visitor: Visitor, snapshot: Snapshot, placement: Placed = UNPLACED
) -> Retrieved:
    resolved, boosts, kind = snapshot.resolve(visitor), placement.boosts, query.kind
    rules = rules_of(query, resolved, snapshot, placement.names_items)
    limit, eligible = 0 if placement.arm == "none" else query.limit, rules.eligible()
    chosen: dict[int, Source] = {}
    if placement.allowed is not None:
        pins = [node for node in placement.pins if rules.allow_pin(node)][:limit]
        eligible &= placement.allowed
        eligible[pins], chosen = False, dict.fromkeys(pins, "pinned")
    is_baseline = placement.arm == "bestsellers"
    left = 0 if is_baseline else limit - len(chosen)
    activation = activate(query, resolved, snapshot, eligible, left)
    if kind in LISTERS:
        listed = _listed(query, eligible, left, visitor, snapshot, placement)
        chosen |= {node: each.source for node, each in listed.items()}
    else:
        listed, activated = {}, by_activation(activation, left, snapshot, kind == "related", boosts)
        chosen |= dict.fromkeys(activated, "activation")
    if len(chosen) < limit and (is_baseline or (kind not in FROM_HISTORY and query.better_at is None)):
        popular = snapshot.bestselling if is_baseline else snapshot.popular
        filling = by_popularity(popular, eligible, list(chosen), limit, snapshot, boosts)
        chosen |= dict.fromkeys(filling, "fallback")
    return Retrieved(chosen, activation, listed, resolved)


def _listed(
    query: RecommendationQuery,
    eligible: Mask,
    limit: int,
    visitor: Visitor,
    snapshot: Snapshot,
    placement: Placed,
) -> dict[int, Listed]:
    depth = limit if placement.boosts is None else _BOOSTED_DEPTH * limit
    listed = LISTERS[query.kind](
        eligible, depth, visitor, snapshot.languages.nearest(query.language), snapshot
    )
    return dict(
        sorted(listed.items(), key=lambda pair: -pair[1].reason.energy * placement.boost(pair[0]))[:limit]
    )


def recommend(
    query: RecommendationQuery,
    visitor: Visitor,
    snapshot: Snapshot,
    is_owner: bool = True,
    draft: Placement | None = None,
) -> Encoded:
    """`draft` is a placement that is not stored, to apply in place of the one that the request names."""
    query, placement = placed(query, visitor, snapshot, draft)
    rank_by: RankBy = query.rank_by or ("activation" if query.kind in LISTERS else "blend")
    rank_by = "given" if placement.arm == "bestsellers" else rank_by
    retrieved, rival = retrieve(query, visitor, snapshot, placement), rival_of(query, snapshot)
    return _answer(retrieved, query, rank_by, snapshot, is_owner, placement, rival)


def explain(query: ExplanationQuery, visitor: Visitor, snapshot: Snapshot, is_owner: bool = True) -> Encoded:
    nodes, resolved = snapshot.find_items(query.item_id), snapshot.resolve(visitor)
    terms = trail_terms(resolved, snapshot.settings.spreading)
    activation = Activation(terms, snapshot.runs, resolved.constraints, snapshot.marked(nodes), len(nodes))
    retrieved = Retrieved(dict.fromkeys(nodes, "given"), activation, {}, resolved)
    return _answer(retrieved, query, query.rank_by, snapshot, is_owner)


def warm_up(settings: Settings) -> None:
    """Makes a few tiny answers. Numba compiles on first use, which takes a while until it is cached."""
    snapshot = Snapshot(parse_domain("[relations.tag]\n[aspects.fit]\nwords = ['fit']"), settings)
    snapshot.patch_items({item_id: {"tag": "t"} for item_id in "abc"}, {})
    snapshot.runs.spreader.adopt({}, is_kept_fresh=True)
    snapshot.runs.steer_site(Steering((Stop(node="item:c"),)))
    recommend(RecommendationQuery(), Visitor(), snapshot)
    recommend(RecommendationQuery(like=["a"], kind="bought_together"), Visitor(), snapshot)
    recommend(RecommendationQuery(like=["a"], better_at="fit"), Visitor(), snapshot)
    snapshot.patch_cases({"a": {"2000-01:reviews": 1}})
    while prepare(snapshot, with_claims=True):
        pass


def _answer(
    retrieved: Retrieved,
    query: RecommendationQuery | ExplanationQuery,
    rank_by: RankBy,
    snapshot: Snapshot,
    is_owner: bool,
    placement: Placed = UNPLACED,
    rival: Rival | None = None,
) -> Encoded:
    """Compares the items, finds the shares of their activation, ranks them by both, and has that written."""
    chosen, activation, listed, resolved = retrieved
    nodes, sources = np.array([*chosen], np.intp), [*chosen.values()]
    importance = importance_for(resolved, snapshot)
    findings = findings_of(nodes, importance.of_aspects, snapshot, query.detail == "full", is_owner, rival)
    shares = activation.shares(nodes, REASONS[query.detail])
    told = {place: listed[node].reason for place, node in enumerate(chosen) if node in listed}
    for place, reason in told.items():
        shares.levels[place] = reason.energy

    boosts = np.ones(len(nodes)) if placement.boosts is None else placement.boosts[nodes]
    share = snapshot.settings.ranking.strength_share
    scores, order = rank(shares.levels, findings.strengths, boosts, sources.count("pinned"), rank_by, share)

    is_explained = placement.arm not in ("unexplained", "bestsellers")
    others = shares.others if is_explained else shares.levels
    figures = scores, shares.levels, findings.strengths, others, shares.energies, importance.of_aspects
    numbered = bytes(map(_SOURCE_NUMBERS.__getitem__, sources))
    ranked = Chosen(nodes, numbered, boosts, np.zeros((len(nodes), 2), np.int64), order, is_explained)
    fragments = fragments_of(snapshot, language := snapshot.languages.nearest(query.language), is_owner)
    items = encoded_items(fragments, ranked, np.concatenate(figures), shares, findings, told)

    answer = _without_items(query, len(chosen), importance.sources, language, snapshot, placement)
    answer.items = [cast(ExplainedItem, items)] if chosen else []
    return Encoded(msgspec.json.encode(answer), {*sources}, len(sources), findings.compared * is_explained)


def _without_items(
    query: RecommendationQuery | ExplanationQuery,
    count: int,
    sources: list[ImportanceSource],
    language: Language,
    snapshot: Snapshot,
    placement: Placed,
) -> Answer:
    """The rest of an answer of so many items."""
    arm, running = placement.arm, snapshot.placements.running
    subject = subject_of(running.experiment.name, query.user_id or "") if arm and running else 0
    signed = new_id(snapshot.signing_key, time.time_ns() // 10**6, placement.name, arm, subject)
    answer = Answer(signed, [], sources, language.code, snapshot.domain.currency or None)
    if type(query) is ExplanationQuery and count < len(query.item_id):
        answer.missing = [name for name in dict.fromkeys(query.item_id) if not snapshot.find_items([name])]
    elif placement.name and isinstance(query, RecommendationQuery):
        answer.kind, answer.arm = query.kind, arm or UNSET
    return answer
