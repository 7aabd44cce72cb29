"""What shoppers are told of an item's reviews, set against the items that its page would recommend."""

import numpy as np
from msgspec import Struct

from whyso.events import Stop
from whyso.model.cases import NEGATIVE, POSITIVE, Polarity, sentiment
from whyso.model.periods import ALL_TIME
from whyso.settings.ranking import ConsShown
from whyso_explain.answers.cases import case_of, described
from whyso_explain.answers.lists import explain
from whyso_explain.opinions.comparing import Thresholds, beats
from whyso_explain.reports.listing import Listed, listed
from whyso_explain.reports.offers import Offer, markets_with, offers_of
from whyso_explain.retrieval.recommender import retrieve
from whyso_explain.schema.answers import CaseAspect, ExplainedItem, Quoted
from whyso_explain.schema.queries import ExplanationQuery, RecommendationQuery
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.quotes import Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor
from whyso_explain.wording.catalogue import built_in
from whyso_explain.wording.stops import stop_text

_PEERS = 9


class AgainstPeers(Struct):
    case: CaseAspect
    sentiment: float | None
    """As cards give it: of the recent votes, where the item has changed."""
    is_shown: bool
    """Whether browsers are told of the aspect at all."""
    peers: dict[str, float]
    """The sentiment of each peer that has enough votes to be compared."""
    is_compared: bool
    """Whether the item and at least one peer have enough votes."""
    better_than: list[str]
    worse_than: list[str]
    praise: list[Quoted]
    complaints: list[Quoted]
    """Every quote that a card or the item's page may show, in any language."""


class WordedStop(Struct):
    stop: Stop
    text: str


class ItemReport(Struct):
    item: Listed
    peers: list[Listed]
    aspects: list[AgainstPeers]
    summary: str
    """Of its reviews, as its page gives it to a browser."""
    card: ExplainedItem | None
    """As a browser gets it beside its peers. Null for a hidden item."""
    cons_shown: ConsShown
    stops: list[WordedStop]
    """Those of the site's stops that keep it out of every list."""
    offers: list[Offer]
    """One for each market that has it."""


def site_stops(snapshot: Snapshot) -> list[WordedStop]:
    language = snapshot.languages.default
    stops = snapshot.runs.site.stops
    return [WordedStop(stop, stop_text(language, stop, snapshot.index.label_of)) for stop in stops]


def report_on(node: int, home: Snapshot, market: str | None, is_owner: bool) -> ItemReport:
    """The report in a market or, if that lacks the item, in the first that has it."""
    if in_market(home, market).index.is_elsewhere(node):
        market = next(iter(markets_with(node, home)), None)
    snapshot = in_market(home, market)
    item = listed(node, snapshot)
    query = RecommendationQuery(like=[item.item_id], limit=_PEERS)
    peers = [] if item.hidden else list(retrieve(query, Visitor(), snapshot).chosen)
    cons_shown = snapshot.cons_shown(is_owner=False)
    shown = described(case_of(node, snapshot, cons=cons_shown), snapshot, node, ALL_TIME, cons_shown)
    return ItemReport(
        item=item,
        peers=[listed(peer, snapshot) for peer in peers],
        aspects=_aspects(node, peers, {aspect.aspect for aspect in shown.aspects}, snapshot),
        summary=shown.summary or "",
        card=None if item.hidden or snapshot.index.is_elsewhere(node) else _card([node, *peers], snapshot),
        cons_shown=cons_shown,
        stops=[each for each in site_stops(snapshot) if node in snapshot.stopped_by(each.stop)],
        offers=offers_of(node, home, is_owner),
    )


def _card(nodes: list[int], snapshot: Snapshot) -> ExplainedItem:
    item_ids = list(map(snapshot.index.item_id, nodes))
    query = ExplanationQuery(item_id=item_ids, rank_by="given", detail="brief")
    return explain(query, Visitor(), snapshot, is_owner=False).items[0]


def _aspects(node: int, peers: list[int], shown: set[str], snapshot: Snapshot) -> list[AgainstPeers]:
    settings = snapshot.settings.opinions
    ids = list(map(snapshot.index.item_id, peers))
    votes = snapshot.cases.recent_votes[[node, *peers]]
    beating = beats(votes, Thresholds.of(settings))
    liked = sentiment(votes)
    has_enough = votes[:, :, POSITIVE] + votes[:, :, NEGATIVE] >= settings.min_votes

    def against_peers(case: CaseAspect) -> AgainstPeers:
        a = snapshot.cases.aspect_numbers[case.aspect]
        return AgainstPeers(
            case=case,
            sentiment=None if np.isnan(liked[0, a]) else liked.item(0, a),
            is_shown=case.aspect in shown,
            peers={ids[p]: float(liked[1 + p, a]) for p in np.flatnonzero(has_enough[1:, a])},
            is_compared=bool(has_enough[0, a] and has_enough[1:, a].any()),
            better_than=[ids[p] for p in np.flatnonzero(beating[a, 0, 1:])],
            worse_than=[ids[p] for p in np.flatnonzero(beating[a, 1:, 0])],
            praise=_quotes(node, case, "positive", snapshot),
            complaints=_quotes(node, case, "negative", snapshot),
        )

    return [against_peers(case) for case in case_of(node, snapshot).aspects]


def _quotes(node: int, case: CaseAspect, side: Polarity, snapshot: Snapshot) -> list[Quoted]:
    """The quotes of every subject under which a pro, a con, a count or the item's page may ask for them."""
    codes = None, *built_in(), *snapshot.domain.languages
    languages = dict.fromkeys(snapshot.languages.nearest(code).iso_code for code in codes)
    since = case.recent.since if case.recent else None
    subjects = [
        Subject(snapshot.index.item_id(node), case.aspect, side, is_claim, since, language)
        for language in languages
        for is_claim in (False, True)
    ]
    return list(dict.fromkeys(quote for quotes in snapshot.quotes.quotes(subjects) for quote in quotes))
