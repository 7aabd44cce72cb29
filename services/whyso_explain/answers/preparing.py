"""Work that is done ahead of requests, so that no request has to wait for it."""

import numpy as np

from whyso.events import Stop
from whyso.model.cases import NEGATIVE, POSITIVE, Polarity
from whyso.model.domain import parse_domain
from whyso.model.feedback import Steering
from whyso.model.periods import first_day
from whyso.settings import Settings
from whyso_explain.answers.lists import recommend
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot import rankings
from whyso_explain.snapshot.case_base import SINCE
from whyso_explain.snapshot.quotes import Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor


def warm_up(settings: Settings) -> None:
    """Makes a few tiny answers. Numba compiles on first use, which takes a while until it is cached."""
    snapshot = Snapshot(parse_domain("[relations.tag]\n[aspects.fit]\nwords = ['fit']"), settings)
    snapshot.patch_items({item_id: {"tag": "t", "label": "Tea cup"} for item_id in "abc"}, {})
    snapshot.patch_items({"d": {"tag": [*range(1000)]}}, {})  # enough to compact the rows
    snapshot.patch_cases({"a": {"2000-01:reviews": 1}})
    snapshot.runs.spreader.adopt([], [])
    snapshot.runs.spreader.note_edited([0])
    snapshot.runs.steer_site(Steering((Stop(node="item:c"),)))
    recommend(RecommendationQuery(), Visitor(), snapshot)
    recommend(RecommendationQuery(like=["a"], kind="bought_together"), Visitor(), snapshot)
    recommend(RecommendationQuery(like=["a"], kind="similar"), Visitor(), snapshot)
    recommend(RecommendationQuery(query="tea"), Visitor(), snapshot)


def read_popular_quotes(snapshot: Snapshot) -> bool:
    """Reads the quotes for the pros and cons of one popular item, and says whether any item needed that."""
    unread = snapshot.derived(_popular_items_without_quotes)
    if not unread:
        return False
    node = unread.pop()
    item_id = snapshot.graph.item_id(node)
    settings = snapshot.settings.opinions
    language = snapshot.languages.default.iso_code
    subjects = []
    for aspect, votes in zip(snapshot.cases.aspects, snapshot.cases.recent_votes[node].tolist(), strict=True):
        count = votes[POSITIVE] + votes[NEGATIVE]
        if count >= settings.min_votes:
            side: Polarity = "positive" if votes[POSITIVE] > settings.pro_above * count else "negative"
            since = first_day(votes[SINCE]) if votes[SINCE] else None
            subjects.append(Subject(item_id, aspect, side, True, since, language))
    snapshot.quotes.prefetch(item_id, subjects)
    return True


def _popular_items_without_quotes(snapshot: Snapshot) -> list[int]:
    """The most popular comes last."""
    leaders = snapshot.leaders(rankings.popular).leaders[::-1]
    reviewed = leaders[np.flatnonzero(snapshot.cases.cases["reviews"][leaders])].tolist()
    return [node for node in reviewed if not snapshot.quotes.is_prefetched(snapshot.graph.item_id(node))]
