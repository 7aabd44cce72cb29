"""Finds the rises in an item's complaints, and tells them from chance."""

from collections.abc import Iterator
from math import exp, lgamma
from typing import NamedTuple

from whyso.model.cases import COMPLAINTS_FOR_A_CON, NEGATIVE
from whyso.model.periods import EARLIEST, Month, Period, month_of, start_of
from whyso_explain.snapshot.case_base import Tally
from whyso_explain.snapshot.snapshot import Snapshot

MONTHS_REPORTED = 3
_OTHER_LENGTHS = 1, 2, 4, 5, 6
"""A problem may have begun earlier or later, so periods of these lengths are tried too."""
_MONTHS_BEFORE = 12
_REVIEWS_BEFORE = 50
"""The time before is so many months, and as many more as it takes to hold so many reviews."""
_NEW_BELOW = 5
"""An item with fewer reviews from before is new, and is compared with the other items."""
_NEW_SHARE = 0.2
_NEW_FACTOR = 2
"""Items differ, so a new one needs this share of complaints, and so many times that of the others."""
_FALSE_DISCOVERY_RATE = 0.05


class Share(NamedTuple):
    negative: int
    reviews: int

    @property
    def rate(self) -> float:
        return self.negative / max(self.reviews, 1)


class Rise(NamedTuple):
    """One test of an item's complaints about one aspect."""

    p_value: float
    item_id: str
    aspect: int
    period: Period
    now: Share
    before: Share
    before_since: Month
    elsewhere: Share | None
    """Only for a new item."""


class _Times(NamedTuple):
    """An item's counts in a period, and in the time before it."""

    period: Period
    now: Tally
    before: Tally
    before_since: Month


def shares_of_site(snapshot: Snapshot) -> list[Share]:
    """By aspect, the complaints in all the reviews of the items that show."""
    shows = snapshot.graph.is_open
    reviews = int(snapshot.cases.cases["reviews"][shows].sum())
    negatives = snapshot.cases.all_votes[shows, :, NEGATIVE].sum(axis=0).tolist()
    return [Share(negative, reviews) for negative in negatives]


def rises_of(
    node: int, period: Period, seeks_onset: bool, site: list[Share], snapshot: Snapshot
) -> Iterator[Rise]:
    """One test for each aspect that has enough complaints, in both times together, to show a rise.

    If it `seeks_onset`, it also tries other beginnings of the period, and keeps the surest. Each p-value is
    then raised by Bonferroni's rule, with half the weight on the period as it was given.
    """
    periods = [period]
    if seeks_onset:
        first = period.months[0] + MONTHS_REPORTED
        periods += [Period(start_of(max(first - length, 12)), period.end) for length in _OTHER_LENGTHS]
    reported, *others = _times_of(node, periods, snapshot)
    if reported.now.item(0, 0) < COMPLAINTS_FOR_A_CON:
        return
    item_id = snapshot.index.item_id(node)
    is_new = reported.before.item(0, 0) < _NEW_BELOW
    for aspect, of_site in enumerate(site):
        lately = _share(reported.now, aspect)
        if lately.negative + _share(reported.before, aspect).negative < COMPLAINTS_FOR_A_CON:
            continue
        elsewhere = None
        if is_new:
            own_negative = snapshot.cases.all_votes.item(node, aspect, NEGATIVE)
            own_reviews = snapshot.cases.reviewed(node).reviews
            elsewhere = Share(max(of_site.negative - own_negative, 0), max(of_site.reviews - own_reviews, 0))
        tests = [_test(item_id, aspect, reported, elsewhere, 2 if others else 1)]
        for times in others:
            # A problem that has since been mended is no news.
            if lately.rate >= _share(times.now, aspect).rate / 2 or times.period.start > period.start:
                tests.append(_test(item_id, aspect, times, None, 2 * len(others)))
        yield min(tests, key=lambda rise: rise.p_value)


def _times_of(node: int, periods: list[Period], snapshot: Snapshot) -> Iterator[_Times]:
    """An item's counts in and before each of these periods, which all end at one time."""
    _, months, tallies = snapshot.cases.history([node])

    def until(moment: int) -> Tally:
        month = month_of(moment)
        if moment == start_of(month):
            whole_months: Tally = tallies[months < month].sum(axis=0)
            return whole_months
        return snapshot.tally(node, Period(EARLIEST, moment))

    until_end = snapshot.tally(node, Period(EARLIEST, periods[0].end))
    for period in periods:
        first = period.months[0]
        earlier = tallies[:, 0, 0] * (months < first)
        counts = (months >= first - _MONTHS_BEFORE) | (earlier.cumsum() - earlier < _REVIEWS_BEFORE)
        since = int(months[counts].min(initial=first))
        until_start = until(period.start)
        yield _Times(period, until_end - until_start, until_start - until(start_of(since)), since)


def _share(tally: Tally, aspect: int) -> Share:
    return Share(tally.item(1 + aspect, NEGATIVE), tally.item(0, 0))


def _test(item_id: str, aspect: int, times: _Times, elsewhere: Share | None, weight: int) -> Rise:
    now = _share(times.now, aspect)
    before = _share(times.before, aspect)
    usual = elsewhere or before
    least = max(_NEW_SHARE, _NEW_FACTOR * usual.rate) if elsewhere else usual.rate
    has_risen = now.negative >= COMPLAINTS_FOR_A_CON and now.rate >= least
    p_value = min(weight * fisher(*now, *usual), 1.0) if has_risen else 1.0
    return Rise(p_value, item_id, aspect, times.period, now, before, times.before_since, elsewhere)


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


def sure(rises: list[Rise]) -> list[Rise]:
    """Benjamini and Hochberg's procedure. Among a large shop's many tests, some would pass by chance."""
    surest_first = sorted(rises, key=lambda rise: (rise.p_value, rise.item_id, rise.aspect))
    step = _FALSE_DISCOVERY_RATE / max(len(rises), 1)
    passing = (rank for rank, rise in enumerate(surest_first, 1) if rise.p_value <= rank * step)
    return surest_first[: max(passing, default=0)]
