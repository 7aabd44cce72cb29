"""The case base: every item's case in memory, by month, summed over the ids that mean the item."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from msgspec import Struct
from numpy.typing import NDArray

from whyso.graph.graph import Graph
from whyso.graph.rows import Mask, Nodes, grown
from whyso.graph.semantics import SemanticModel, values_of
from whyso.model.cases import (
    NEGATIVE,
    POLARITIES,
    POSITIVE,
    TENTHS,
    Case,
    Floats,
    Votes,
    exceeds,
    sentiment,
    sentiment_variance,
    smoothed_sentiment,
)
from whyso.model.catalogue import ItemChanges
from whyso.model.domain import CATEGORY, Domain
from whyso.model.feedback import folded
from whyso.model.periods import Month, latest_credible_time, month_named, month_of
from whyso.settings import Opinions

Tally = NDArray[np.int64]
"""A table of counts with three columns. Its first row holds reviews, ratings and tenths of stars.

Each further row holds one aspect's positive, negative and neutral votes. Several tables may be stacked.
"""
REVIEWS = 2
SINCE = 3
"""The columns of `CaseBase.recent_votes` that come after the positive and the negative votes."""

_ENOUGH_VOTES = 5
_ENOUGH_REVIEWS = 12
"""The least that counts as an item's recent reviews. Earlier months are added until there are so many."""
_CHANGE = 3.5
"""By how many standard errors recent votes must differ from older ones to be compared without them.
A shop has thousands of aspects, and with less, chance would seem to have changed many."""
_CLEARLY = 2.0
"""How many standard errors `clearly_better` asks for. It tries many items, and so meets more flukes."""
_PRIOR_RATING = 0.7
_PRIOR_REVIEWS = 5
"""Each item's smoothed rating includes this many imaginary reviews with the rating `_PRIOR_RATING`."""
_ITEMS_AT_ONCE = 1_000
_MONTHS = 1 << 17
"""More than any month's number."""
_CASE = np.dtype(
    [
        ("reviews", np.int64),
        ("ratings", np.int64),
        ("stars", np.float64),  # their sum
        ("latest", np.int64),  # the month of the newest review
    ]
)


class Reviewed(Struct, gc=False):
    """How often an item was reviewed, and how well."""

    reviews: int
    ratings: int
    """How many of the reviews gave stars."""
    rating: float | None
    """The mean of those stars."""


class History(NamedTuple):
    """One row for each month in which an item was reviewed: item by item, newest first."""

    items: Nodes
    months: Nodes
    tallies: Tally


class CaseBase:
    def __init__(self, graph: Graph, domain: Domain, settings: Opinions) -> None:
        self._graph = graph
        self._settings = settings
        self.aspects = list(domain.aspects)
        self.aspect_numbers = {aspect: number for number, aspect in enumerate(self.aspects)}
        fields = [
            "reviews",
            "ratings",
            "stars",
            *(f"{a}:{side}" for a in self.aspects for side in POLARITIES),
        ]
        self._columns = {field: column for column, field in enumerate(fields)}
        self._by_name: dict[str, NDArray[np.int32]] = {}
        """Each reviewed id's counts, as rows of month, column and count. Most months mention few aspects."""
        self.cases = np.zeros(0, _CASE)
        """Each item's totals of reviews and stars. Like the arrays below, it is indexed by node."""
        self.all_votes = np.zeros((0, len(self.aspects), 3), np.int32)
        self.recent_votes = np.zeros((0, len(self.aspects), 4), np.int32)
        """By item and aspect: the positive and negative votes that it is compared on, the number of reviews
        that they come from, and the first month of those, or 0 if all count.
        """
        self._limits = {
            number: _with_members(aspect.categories, graph.model)
            for number, aspect in enumerate(domain.aspects.values())
            if aspect.categories
        }
        self._left_out: dict[str, list[int]] = {}
        """By item id, the aspects that do not apply to it, since the domain limits them to other categories.
        """
        self.smoothed_rating = np.zeros(0)
        """How well each node is reviewed lately, from 0 to 1: by stars, and by votes where stars lack."""
        self.crowd = np.zeros(len(self.aspects))
        """How often all reviews together mention each aspect."""
        self.sum_up(())

    def patch(self, cases: Mapping[str, Case | None]) -> None:
        fields = {field for case in cases.values() for field in case or ()}
        places = {
            field: (month_named(field[:7]), column)
            for field in fields
            if (column := self._columns.get(field[8:])) is not None
        }
        self.crowd -= self._mentions([self._by_name.pop(name) for name in cases if name in self._by_name])
        for name, case in cases.items():
            if case:
                entries = [
                    n for field, count in case.items() if field in places for n in (*places[field], count)
                ]
                self._by_name[name] = np.array(entries, np.int32).reshape(-1, 3)
        self.crowd += self._mentions([self._by_name[name] for name, case in cases.items() if case])
        self.sum_up(map(self._graph.names.resolve, cases))

    def note_categories(self, changes: ItemChanges) -> list[str]:
        """Notes which aspects do not apply to these items' categories. Returns the items for which that
        changed.
        """
        before = {item_id: self._left_out.pop(item_id, None) for item_id in changes} if self._limits else {}
        for item_id in before:
            if (attributes := changes[item_id]) is not None:
                own = [_node(name, self._graph.model) for name in values_of(attributes.get(CATEGORY)) or [""]]
                self._left_out[item_id] = [n for n, limit in self._limits.items() if limit.isdisjoint(own)]
        return [item_id for item_id, old in before.items() if old != self._left_out.get(item_id)]

    def reviewed_names(self, item_id: str) -> list[str]:
        """The ids and aliases under which an item has reviews."""
        return [name for name in self._graph.names.names_of(item_id) if name in self._by_name]

    def sum_up(self, item_ids: Iterable[str]) -> None:
        """Brings these items' cases up to date, after their reviews or their aliases changed."""
        graph = self._graph
        self.cases = grown(self.cases, len(graph.keys))
        self.all_votes = grown(self.all_votes, len(graph.keys))
        self.recent_votes = grown(self.recent_votes, len(graph.keys))
        self.smoothed_rating = grown(self.smoothed_rating, len(graph.keys), fill=_PRIOR_RATING)
        changed = graph.item_nodes(filter(graph.names.is_item, set(item_ids)))
        if not changed:
            return
        self.cases[changed] = 0
        self.all_votes[changed] = 0
        self.recent_votes[changed] = 0
        self.smoothed_rating[changed] = _PRIOR_RATING
        for nodes in chunked(changed if self._by_name else (), _ITEMS_AT_ONCE):
            if len((history := self.history(nodes)).items):
                self._sum_months(history)

    def history(self, nodes: list[int]) -> History:
        item_id = self._graph.item_id
        parts = [(node, name) for node in nodes for name in self.reviewed_names(item_id(node))]
        entries = [self._by_name[name] for _, name in parts]
        months, columns, counts = np.concatenate([np.zeros((0, 3), np.int64), *entries]).T
        owners = np.repeat(np.array([node for node, _ in parts], np.int64), [len(part) for part in entries])
        keys, rows = np.unique(owners * _MONTHS + (_MONTHS - 1 - months), return_inverse=True)
        tallies = np.zeros((len(keys), len(self._columns)), np.int64)
        np.add.at(tallies, (rows, columns), counts)
        items = keys // _MONTHS
        by_aspect = tallies.reshape(len(keys), 1 + len(self.aspects), 3)
        for node in nodes if self._limits else ():
            first, last = np.searchsorted(items, (node, node + 1))
            by_aspect[first:last, 1:][:, self._left_out.get(item_id(node), [])] = 0
        return History(items, _MONTHS - 1 - keys % _MONTHS, by_aspect)

    def latest_month(self) -> Month:
        """The month of the newest review of an item that shows, or 0. Months to come are left out."""
        latest = self.cases["latest"] * self._graph.is_open
        this_month = month_of(latest_credible_time())
        months_of_misdated = self.history(np.flatnonzero(latest > this_month).tolist()).months
        months = np.concatenate([latest, months_of_misdated])
        return int(months[months <= this_month].max(initial=0))

    def tally_of(self, node: int, counts: Mapping[str, int]) -> Tally:
        """Turns named counts, as `review_counts` gives them, into a tally for one item."""
        tally = np.array([counts.get(field, 0) for field in self._columns], np.int64).reshape(-1, 3)
        tally[1:][self._left_out.get(self._graph.item_id(node), [])] = 0
        return tally

    def rated_at_least(self, stars: float) -> Mask:
        """A mask of the items whose mean rating is at least so many stars."""
        ratings = self.cases["ratings"]
        passing: Mask = (ratings > 0) & (self.cases["stars"] >= stars * ratings - 1e-9)
        return passing

    @property
    def has_votes(self) -> bool:
        """Whether any item has a case at all."""
        return bool(self._by_name and self.aspects)

    def reviewed(self, node: int) -> Reviewed:
        reviews, ratings, stars, _latest = self.cases.item(node)
        return Reviewed(reviews, ratings, stars / ratings if ratings else None)

    def clearly_better(self, rival: int, aspect: int) -> Mask:
        """Which items beat a rival on an aspect, by a margin that chance seldom gives."""
        votes = self.recent_votes[:, aspect]
        has_enough = votes[:, POSITIVE] + votes[:, NEGATIVE] >= self._settings.min_votes
        liked = sentiment(votes)
        variance = sentiment_variance(votes[:, POSITIVE], votes[:, NEGATIVE])
        margin = max(_CLEARLY, self._settings.standard_errors)
        is_better: Mask = exceeds(liked - liked[rival], variance + variance[rival], margin)
        is_better &= has_enough & has_enough[rival]
        return is_better

    def _mentions(self, cases: list[NDArray[np.int32]]) -> NDArray[np.int64]:
        entries = np.concatenate([np.zeros((0, 3), np.int32), *cases])
        return np.bincount(entries[:, 1] // 3, entries[:, 2], 1 + len(self.aspects))[1:]

    def _sum_months(self, history: History) -> None:
        items, months, tallies = history
        nodes, firsts = np.unique(items, return_index=True)
        whole = np.add.reduceat(tallies, firsts)
        cases = self.cases
        cases["reviews"][nodes] = whole[:, 0, 0]
        cases["ratings"][nodes] = whole[:, 0, 1]
        cases["stars"][nodes] = whole[:, 0, 2] / TENTHS
        cases["latest"][nodes] = months[firsts]
        self.all_votes[nodes] = whole[:, 1:]

        is_recent = _is_recent(history, self._settings)
        votes = np.add.reduceat(tallies[:, 1:] * is_recent[:, 1:, None], firsts)
        reviews = np.add.reduceat(tallies[:, 0, :1] * is_recent[:, 1:], firsts)
        since = np.minimum.reduceat(np.where(is_recent[:, 1:], months[:, None], _MONTHS), firsts)
        lately = np.stack([votes[..., POSITIVE], votes[..., NEGATIVE], reviews, since], -1)
        always = np.zeros_like(lately)
        always[..., :REVIEWS] = whole[:, 1:, :REVIEWS]
        always[..., REVIEWS] = whole[:, 0, :1]
        self.recent_votes[nodes] = np.where(
            _has_changed(votes, whole[:, 1:] - votes)[..., None], lately, always
        )
        self.smoothed_rating[nodes] = _smoothed_rating(
            np.add.reduceat(tallies * is_recent[:, :1, None], firsts)
        )


def _node(category: str, model: SemanticModel) -> str:
    return folded(model.typed(f"{CATEGORY}:{category}"))


def _with_members(categories: list[str], model: SemanticModel) -> set[str]:
    """The nodes of some categories, and of all that lies below them."""
    nodes = {_node(category, model) for category in categories}
    return nodes.union(*map(model.members_of, nodes))


def _is_recent(history: History, settings: Opinions) -> Mask:
    """For each row of a history, whether its month counts as recent: for the rating, then for each aspect."""
    items, months, tallies = history
    evidence = tallies[..., POSITIVE] + tallies[..., NEGATIVE]
    evidence[:, 0] = tallies[:, 0, 0]
    newest = np.searchsorted(items, items)
    later = evidence.cumsum(axis=0) - evidence
    needed = np.full(evidence.shape[1], max(_ENOUGH_VOTES, settings.min_votes))
    needed[0] = _ENOUGH_REVIEWS
    is_needed = later - later[newest] < needed
    age = np.minimum(months[newest], month_of(latest_credible_time())) - months
    is_recent: Mask = is_needed | (age < (settings.recent_months or _MONTHS))[:, None]
    return is_recent


def _has_changed(recent: Votes, older: Votes) -> Mask:
    """Whether recent votes differ clearly from the older ones.

    Only then are the older ones left out, since fewer votes make a claim less sure.
    """
    (now, variance) = smoothed_sentiment(recent)
    (then, older_variance) = smoothed_sentiment(older)
    is_different = abs(now - then) > _CHANGE * np.sqrt(variance + older_variance)
    has_changed: Mask = is_different & (older[..., POSITIVE] + older[..., NEGATIVE] > 0)
    return has_changed


def _smoothed_rating(tallies: Tally) -> Floats:
    reviews, ratings, tenths = tallies[:, 0].T
    positive, negative = (tallies[:, 1:, side].sum(axis=1) for side in (POSITIVE, NEGATIVE))
    # A review with neither stars nor votes says nothing.
    unrated = np.minimum(reviews - ratings, positive + negative)
    by_votes = (positive + _PRIOR_RATING) / (positive + negative + 1) * unrated
    by_stars = (tenths / TENTHS - ratings) / 4
    smoothed_rating: Floats = (by_stars + by_votes + _PRIOR_RATING * _PRIOR_REVIEWS) / (
        ratings + unrated + _PRIOR_REVIEWS
    )
    return smoothed_rating
