"""An item's case and quotes, set against the items that would be recommended on its page."""

import numpy as np
from msgspec import Struct

from whyso.model.cases import NEGATIVE, POSITIVE, sentiment
from whyso_explain.answers.cases import case_of
from whyso_explain.opinions.comparing import Thresholds, beats
from whyso_explain.reports.listing import Listed, listed
from whyso_explain.retrieval.recommender import retrieve
from whyso_explain.schema.answers import CaseAspect, Quoted
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.quotes import Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

_PEERS = 9


class AgainstPeers(Struct):
    case: CaseAspect
    peers: dict[str, float]
    """The sentiment of each peer that has enough votes to be compared."""
    is_compared: bool
    """Whether the item and at least one peer have enough votes."""
    better_than: list[str]
    worse_than: list[str]
    praise: list[Quoted]
    complaints: list[Quoted]


class ItemReport(Struct):
    item: Listed
    peers: list[Listed]
    aspects: list[AgainstPeers]


def report_on(node: int, snapshot: Snapshot) -> ItemReport:
    item = listed(node, snapshot)
    settings = snapshot.settings.opinions
    query = RecommendationQuery(like=[item.item_id], limit=_PEERS)
    peers = [] if item.hidden else list(retrieve(query, Visitor(), snapshot).chosen)
    ids = [snapshot.index.item_id(peer) for peer in peers]
    votes = snapshot.cases.all_votes[[node, *peers]]
    beating = beats(votes, Thresholds.of(settings))
    liked = sentiment(votes[1:])
    has_enough = votes[:, :, POSITIVE] + votes[:, :, NEGATIVE] >= settings.min_votes

    def against_peers(case: CaseAspect) -> AgainstPeers:
        a = snapshot.cases.aspects.index(case.aspect)
        praise, complaints = snapshot.quotes.quotes(
            [Subject(item.item_id, case.aspect, "positive"), Subject(item.item_id, case.aspect, "negative")]
        )
        return AgainstPeers(
            case,
            {ids[p]: float(liked[p, a]) for p in np.flatnonzero(has_enough[1:, a])},
            bool(has_enough[0, a] and has_enough[1:, a].any()),
            [ids[p] for p in np.flatnonzero(beating[a, 0, 1:])],
            [ids[p] for p in np.flatnonzero(beating[a, 1:, 0])],
            praise,
            complaints,
        )

    aspects = [against_peers(case) for case in case_of(node, snapshot).aspects]
    return ItemReport(item, [listed(peer, snapshot) for peer in peers], aspects)
