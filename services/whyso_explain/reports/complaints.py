"""The complaints report: the aspects on which an item draws clearly more complaints than it did."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from math import exp, lgamma
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from whyso.events.stamps import as_datetime
from whyso.model.cases import COMPLAINTS_FOR_A_CON, NEGATIVE
from whyso.model.periods import Month, Period, first_day, month_name, start_of
from whyso_explain.schema.answers import Complaint, Complaints, MonthOfComplaints
from whyso_explain.schema.queries import ComplaintsQuery
from whyso_explain.snapshot.quotes import REVIEWS_QUOTED, Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor
from whyso_explain.wording.language import Language

_MONTHS_REPORTED = 3
_MONTHS_BEFORE = 12
_REVIEWS_BEFORE = 50
"""The time before is so many months, and as many more as it takes to hold so many reviews."""
_MONTHS_PLOTTED = 60
_ITEMS_AT_ONCE = 10
_FALSE_DISCOVERY_RATE = 0.05


Reading = Callable[[], AbstractContextManager[tuple[Visitor, Snapshot]]]
"""Lends the snapshot, for which other requests wait meanwhile."""


class _Rise(NamedTuple):
    item_id: str
    aspect: int
    counts: tuple[int, int, int, int]
    """Complaints and reviews in the period, and then before it."""
    before_since: Month


def rising_complaints(query: ComplaintsQuery, reading: Reading) -> Complaints:
    """Without `since`, the period is the last three months up to the site's newest review."""
    with reading() as (_, snapshot):
        cases = snapshot.cases.cases
        period = query.period
        latest = cases["latest"] * snapshot.graph.is_open
        last = min(snapshot.cases.latest_month(), period.months[-1])
        if query.since is None:
            if not last:
                return Complaints(None, [])
            period = Period(start_of(max(last - _MONTHS_REPORTED + 1, 12)), period.end)
        has_complaints = (snapshot.cases.all_votes[..., NEGATIVE] >= COMPLAINTS_FOR_A_CON).any(axis=1)
        nodes = np.flatnonzero(has_complaints & (latest >= period.months[0])).tolist()
        item_ids = list(map(snapshot.index.item_id, nodes))
    tested: list[tuple[float, _Rise]] = []
    for some in chunked(item_ids, _ITEMS_AT_ONCE):
        with reading() as (_, snapshot):
            rises = [rise for node in snapshot.find_items(some) for rise in _rises(node, period, snapshot)]
        tested += [(fisher(*r.counts) if r.counts[0] >= COMPLAINTS_FOR_A_CON else 1.0, r) for r in rises]
    complaints = []
    for p_value, rise in _sure(tested)[: query.limit]:
        with reading() as (_, snapshot):
            language = snapshot.languages.nearest(query.language)
            if (node := snapshot.graph.find_item(rise.item_id)) is not None:
                complaints.append(_complaint(node, rise, p_value, period, last, language, snapshot))
    return Complaints(as_datetime(period.start), complaints)


def _rises(node: int, period: Period, snapshot: Snapshot) -> Iterator[_Rise]:
    """One test for each aspect that has enough complaints, in both times together, to show a rise."""
    (_, months, tallies) = snapshot.cases.history([node])
    first = period.months[0]
    earlier = tallies[:, 0, 0] * (months < first)
    counts = (months >= first - _MONTHS_BEFORE) | (earlier.cumsum() - earlier < _REVIEWS_BEFORE)
    since = int(months[counts].min())
    tested = np.flatnonzero(tallies[counts, 1:, NEGATIVE].sum(axis=0) >= COMPLAINTS_FOR_A_CON).tolist()
    if not tested or start_of(since) >= period.start:
        return
    now = snapshot.tally(node, period)
    before = snapshot.tally(node, Period(start_of(since), period.start))
    reviews = now.item(0, 0)
    reviews_before = before.item(0, 0)
    for a in tested if reviews >= COMPLAINTS_FOR_A_CON and reviews_before else ():
        seen = now.item(1 + a, NEGATIVE), reviews, before.item(1 + a, NEGATIVE), reviews_before
        yield _Rise(snapshot.index.item_id(node), a, seen, since)


def fisher(negative: int, reviews: int, negative_before: int, reviews_before: int) -> float:
    """Fisher's exact test: the chance that so many of all the complaints, or more, fall in the period."""

    def log_choose(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    # Where every mention votes, there may be more complaints than reviews.
    negative = min(negative, reviews)
    total = negative + min(negative_before, reviews_before)
    ways = log_choose(reviews + reviews_before, total)
    return sum(
        exp(log_choose(reviews, n) + log_choose(reviews_before, total - n) - ways)
        for n in range(negative, min(total, reviews) + 1)
    )


def _sure(tested: list[tuple[float, _Rise]]) -> list[tuple[float, _Rise]]:
    """Benjamini and Hochberg's procedure. Among a large shop's many tests, some would pass by chance."""
    tested, step = sorted(tested), _FALSE_DISCOVERY_RATE / max(len(tested), 1)
    return tested[: max((n for n, (p_value, _) in enumerate(tested, 1) if p_value <= n * step), default=0)]


def _complaint(
    node: int,
    rise: _Rise,
    p_value: float,
    period: Period,
    last: Month,
    language: Language,
    snapshot: Snapshot,
) -> Complaint:
    item_id = rise.item_id
    aspect = snapshot.cases.aspects[rise.aspect]
    _, months, tallies = snapshot.cases.history([node])
    by_month = dict(
        zip(months.tolist(), tallies[:, [1 + rise.aspect, 0], [NEGATIVE, 0]].tolist(), strict=True)
    )
    plotted = range(rise.before_since, last + 1)[-_MONTHS_PLOTTED:]
    reviews = list(islice(snapshot.reviews(node, period), REVIEWS_QUOTED))
    return Complaint(
        item_id,
        snapshot.index.label(node),
        aspect,
        language.aspects[aspect].label,
        *rise.counts,
        before_since=first_day(rise.before_since),
        p_value=p_value,
        months=[MonthOfComplaints(month_name(month), *by_month.get(month, (0, 0))) for month in plotted],
        quotes=snapshot.quotes.among(
            reviews, Subject(item_id, aspect, "negative", is_claim=True, language=language.iso_code)
        ),
    )
