"""The complaints report: the aspects on which an item draws clearly more complaints than it did."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice

import numpy as np
from more_itertools import chunked

from whyso.events.stamps import as_datetime
from whyso.model.cases import COMPLAINTS_FOR_A_CON, NEGATIVE
from whyso.model.overruling import CountedReview
from whyso.model.periods import ALL_TIME, Month, Period, first_day, month_name, start_of
from whyso_explain.reports.rises import MONTHS_REPORTED, Rise, rises_of, shares_of_site, sure
from whyso_explain.reports.telling_words import telling_words
from whyso_explain.schema.answers import Complaint, Complaints, Elsewhere, MonthOfComplaints
from whyso_explain.schema.queries import ComplaintsQuery
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.quotes import REVIEWS_QUOTED, Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

_MONTHS_PLOTTED = 60
_ITEMS_AT_ONCE = 10
_REVIEWS_COMPARED = 300
_ITEMS_COMPARED = 10
"""A complaint's words are set against so many reviews: for a new item, those of the most reviewed others."""

Reading = Callable[[], AbstractContextManager[tuple[Visitor, Snapshot]]]
"""Lends the snapshot, for which other requests wait meanwhile."""


def rising_complaints(query: ComplaintsQuery, reading: Reading) -> Complaints:
    """The report on rising complaints.

    Without `since`, the period is the last three months up to the site's newest review.
    """
    with reading() as (_, snapshot):
        period = query.period
        latest = snapshot.cases.cases["latest"] * snapshot.graph.is_open
        if query.market:
            latest = latest * in_market(snapshot, query.market).index.listed
        last = min(snapshot.cases.latest_month(), period.months[-1])
        if query.since is None:
            if not last:
                return Complaints(None, [])
            period = Period(start_of(max(last - MONTHS_REPORTED + 1, 12)), period.end)
        has_complaints = (snapshot.cases.all_votes[..., NEGATIVE] >= COMPLAINTS_FOR_A_CON).any(axis=1)
        nodes = np.flatnonzero(has_complaints & (latest >= period.months[0])).tolist()
        item_ids = list(map(snapshot.index.item_id, nodes))
        site = shares_of_site(snapshot)
    rises: list[Rise] = []
    for some in chunked(item_ids, _ITEMS_AT_ONCE):
        with reading() as (_, snapshot):
            for node in snapshot.find_items(some):
                rises += rises_of(node, period, query.since is None, site, snapshot)
    complaints = (_complaint(rise, last, query, reading) for rise in sure(rises)[: query.limit])
    return Complaints(as_datetime(period.start), [each for each in complaints if each])


def table_of(report: Complaints) -> Iterator[list[object]]:
    """The report as a header and rows."""
    counts = "negative", "reviews", "negative_before", "reviews_before"
    elsewhere = "negative_elsewhere", "reviews_elsewhere"
    yield ["item_id", "label", "aspect", "aspect_label", "since", *counts, *elsewhere, "words", "quote"]
    for each in report.complaints:
        yield [
            each.item_id,
            each.label,
            each.aspect,
            each.aspect_label,
            each.since.date(),
            *(getattr(each, name) for name in counts),
            each.elsewhere and each.elsewhere.negative,
            each.elsewhere and each.elsewhere.reviews,
            "; ".join(each.words),
            each.quotes[0].text if each.quotes else "",
        ]


def _complaint(rise: Rise, last: Month, query: ComplaintsQuery, reading: Reading) -> Complaint | None:
    """None if the item has gone. Its reviews are read and searched while others have the snapshot."""
    with reading() as (_, home):
        snapshot = in_market(home, query.market)
        if (node := snapshot.graph.find_item(rise.item_id)) is None:
            return None
        language = snapshot.languages.nearest(query.language)
        aspect = snapshot.cases.aspects[rise.aspect]
        label = snapshot.index.label(node)
        months = _months(node, rise, last, snapshot)
        unread = snapshot.reviews(node, rise.period)
        compared = _compared_reviews(node, rise, snapshot)
        # The other items' reviews lack a new item's name, which would seem to be the complaint.
        known = aspect, snapshot.domain.aspects[aspect].label, label if rise.elsewhere else ""
    reviews = list(islice(unread, REVIEWS_QUOTED))
    complaining = [each for each in reviews if each.contribution.votes.get(aspect, (0, 0))[NEGATIVE]]
    words = telling_words(list(map(_text, complaining)), list(map(_text, compared)), known)
    subject = Subject(rise.item_id, aspect, "negative", is_claim=True, language=language.iso_code)
    return Complaint(
        item_id=rise.item_id,
        label=label,
        aspect=aspect,
        aspect_label=language.aspects[aspect].label,
        since=as_datetime(rise.period.start),
        negative=rise.now.negative,
        reviews=rise.now.reviews,
        negative_before=rise.before.negative,
        reviews_before=rise.before.reviews,
        before_since=first_day(rise.before_since),
        elsewhere=Elsewhere(*rise.elsewhere) if rise.elsewhere else None,
        p_value=rise.p_value,
        months=months,
        words=words,
        quotes=snapshot.quotes.among(reviews, subject),
    )


def _months(node: int, rise: Rise, last: Month, snapshot: Snapshot) -> list[MonthOfComplaints]:
    _, months, tallies = snapshot.cases.history([node])
    counts = tallies[:, [1 + rise.aspect, 0], [NEGATIVE, 0]].tolist()
    by_month = dict(zip(months.tolist(), counts, strict=True))
    plotted = range(rise.before_since, last + 1)[-_MONTHS_PLOTTED:]
    return [MonthOfComplaints(month_name(month), *by_month.get(month, (0, 0))) for month in plotted]


def _compared_reviews(node: int, rise: Rise, snapshot: Snapshot) -> Iterator[CountedReview]:
    if rise.elsewhere is None:
        before = Period(start_of(rise.before_since), rise.period.start)
        return islice(snapshot.reviews(node, before), _REVIEWS_COMPARED)
    reviews = snapshot.cases.cases["reviews"] * snapshot.graph.is_open
    reviews[node] = 0
    most_reviewed = [other for other in np.argsort(-reviews)[:_ITEMS_COMPARED].tolist() if reviews[other]]
    each = _REVIEWS_COMPARED // max(len(most_reviewed), 1)
    return chain(*(islice(snapshot.reviews(other, ALL_TIME), each) for other in most_reviewed))


def _text(counted: CountedReview) -> str:
    return f"{counted.review.title}. {counted.review.text}"
