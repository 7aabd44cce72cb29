"""A list's activation: the sum over its terms of weight * run, times each item's trend."""

from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from whyso.graph.constraints import Constraints
from whyso.graph.links import KEPT, WIDTH
from whyso.graph.paper import PaperRun
from whyso.graph.paths import Path, trace
from whyso.graph.rows import Floats, Mask, Nodes, Records, best, opaque
from whyso.graph.run import REACHED
from whyso_explain.retrieval.summing import greatest_parts, summed
from whyso_explain.retrieval.terms import LIKE, ORIGINS, SEARCH, TERM, Searched, Terms
from whyso_explain.schema.answers import Origin
from whyso_explain.snapshot.runs import Runs
from whyso_explain.snapshot.search import Matches

Links = Literal["all", "orders", "alternatives"]
"""What activation spreads along: every link, orders before the others, or only what makes items alike."""
_MADE_ANEW = 10
"""Where runs are made for one request, only so many of the heaviest starts get one."""
_MATCH_ENERGY = 0.15
"""A search gives a match from once to twice this, which is about what a click gives its closest items."""
_MATCHES_SPREAD = 3
_SPREAD_WEIGHT = 0.02
"""The best matches also start runs, with so little weight that what they lead to comes after every match."""


class Share(Struct, gc=False):
    """The part of an item's activation that one start gave it, however often that start was clicked."""

    start: int
    """Its node, or -1 if the item itself matches a search."""
    origin: Origin
    age: int
    energy: float
    paths: tuple[Path, ...]
    search: Matches | None = None
    """The search that this share came from, directly or through the item that matched."""


class Shares(NamedTuple):
    """Some items' activation, and where it came from. Each list is in the order of the items."""

    levels: list[float]
    by_item: list[list[Share]]
    """Each item's greatest shares, the greatest first."""
    others: list[float]
    """The activation that each item has beside those shares."""


class Activation:
    """The activation of the wanted items, kept with its terms so that each can be shown as a reason."""

    def __init__(
        self, terms: Terms, runs: Runs, constraints: Constraints, wanted: Mask, links: Links = "all"
    ) -> None:
        self._spreader = runs.spreader
        self._graph = runs.spreader.graph
        self._constraints = constraints
        self._wanted = wanted
        self._links = links
        self._searches = terms.searches
        self._paper_runs: list[PaperRun] = []
        # The trend goes by what other people viewed.
        popularity = self._graph.popularity
        self._trend = popularity.trend if constraints.by_views else np.ones_like(popularity.trend)
        self._terms = terms.records
        if terms.searches:
            self._terms = np.concatenate(
                [self._terms, *map(self._terms_of_matches, range(len(terms.searches)))]
            )
        starts = self._terms["start"].copy()

        if self._graph.settings.spreading == "paper":
            replayed = runs.replay(starts, self._terms["age"], wanted, constraints)
            self._reached, self._counts, self._paper_runs = replayed
        elif links == "alternatives":
            self._reached, self._counts = self._alternatives(wanted)
        else:
            heaviest = partial(self._are_heaviest, self._terms)
            self._reached, self._counts = self._spreader.runs(starts, constraints, heaviest)
        self._stored_counts = self._counts
        if links == "orders" and not self._paper_runs:
            self._counts = self._over_orders(starts, wanted, self._reached, self._counts)
        for number, searched in enumerate(terms.searches):
            self._add_matches(number, searched)
        self.items, self.levels = summed(
            self._terms, self._reached, self._counts, self._trend, self._graph.slots, wanted
        )
        """The wanted items that have any activation, and how much."""

    @property
    def matched(self) -> Nodes:
        """The items that the list's searches match."""
        return np.concatenate([np.zeros(0, np.intp), *(each.matches.items for each in self._searches)])

    def look_further(self, from_every_term: bool = False) -> tuple[Nodes, Floats]:
        """Spreads again to the wanted items that the runs have not reached, and gives those that it does now.

        A run keeps only its most activated items, and a filter may have left few of those. The items that had
        activation keep it as it was, so that one page of a list agrees with the next.
        """
        unreached = self._wanted.copy()
        unreached[self.items] = False
        terms = self._terms[: len(self._stored_counts)]
        if not from_every_term:
            terms = terms[self._stored_counts >= KEPT // 2]
            terms = terms[self._are_heaviest(terms)]
        if self._paper_runs or not (len(terms) and unreached.any()):
            return np.zeros(0, np.intp), np.zeros(0)
        reached, counts = self._made_anew(terms, unreached)
        if self._links == "orders":
            counts = self._over_orders(terms["start"], unreached, reached, counts)
        self._add_terms(terms, reached, counts)
        return summed(terms, reached, counts, self._trend, self._graph.slots, unreached)

    def level(self, item: int) -> float:
        return self.shares(np.array([item]), 0).levels[0]

    def shares(self, items: Nodes, count: int, is_brief: bool = False) -> Shares:
        """Each item's activation, and its `count` greatest shares. A start that was clicked again gives one.

        If `is_brief`, a click's share has no paths but the strongest one of the item's greatest share.
        """
        levels, others, bounds, parts, starts, entries, most_paths = greatest_parts(
            self._terms, self._reached, self._counts, self._trend, self._graph.slots, items, count, is_brief
        )
        paths: list[tuple[Path, ...]]
        if self._paper_runs:
            places = zip(parts["term"].tolist(), entries["via"].tolist(), most_paths.tolist(), strict=True)
            paths = [
                self._paper_runs[term].paths(place)[:most] if most else () for term, place, most in places
            ]
        else:
            paths = trace(self._spreader.network.catalogue, self._constraints, starts, entries, most_paths)
        shares = [
            Share(
                start,
                ORIGINS[origin],
                age,
                energy,
                its_paths,
                self._searches[search].matches if origin == SEARCH else None,
            )
            for (start, origin, age, search, _term, energy), its_paths in zip(
                parts.tolist(), paths, strict=True
            )
        ]
        by_item = [shares[first:end] for first, end in pairwise(bounds.tolist())]
        return Shares(levels.tolist(), by_item, others.tolist())

    def _are_heaviest(self, terms: Records) -> Mask:
        """Which terms have one of the few starts with the most weight, however often each was clicked."""
        if len(terms) <= _MADE_ANEW:
            return np.ones(len(terms), np.bool_)
        starts, places = np.unique(terms["start"], return_inverse=True)
        weights = np.bincount(places, terms["weight"]).astype(np.float64)
        return np.isin(places, best(weights, self._graph.keys[starts], _MADE_ANEW))

    def _alternatives(self, wanted: Mask) -> tuple[Records, Nodes]:
        """The terms' runs to their alternatives. Of a trail, only the heaviest starts reach anything."""
        is_used = self._are_heaviest(self._terms) | (self._terms["origin"] == LIKE)
        reached = np.empty((len(self._terms), WIDTH), REACHED)
        counts = np.zeros(len(self._terms), np.intp)
        used_reached, counts[is_used] = self._made_anew(self._terms[is_used], wanted)
        opaque(reached)[is_used] = opaque(used_reached)
        return reached, counts

    def _made_anew(self, terms: Records, wanted: Mask) -> tuple[Records, Nodes]:
        """These terms' runs, made for this request so that they keep only the wanted items."""
        make = self._spreader.alternatives if self._links == "alternatives" else self._spreader.narrowed
        starts, places = np.unique(terms["start"], return_inverse=True)
        reached, counts = make(starts, self._constraints, wanted)
        return reached.take(places, axis=0), counts[places]

    def _over_orders(self, starts: Nodes, wanted: Mask, reached: Records, counts: Nodes) -> Nodes:
        """Puts the items that were ordered with each start at the head of its run. Gives the new counts."""
        runs = zip(starts.tolist(), reached, counts.tolist(), strict=True)
        over_orders = self._spreader.over_orders
        return np.array(
            [over_orders(start, self._constraints, wanted, *run) for start, *run in runs], np.intp
        )

    def _terms_of_matches(self, number: int) -> Records:
        """The terms by which a search's best matches lead on to other items."""
        matches, age, weight = self._searches[number]
        scores = matches.scores * self._constraints.is_open[matches.items]
        starts = matches.items[best(scores, self._graph.keys[matches.items], _MATCHES_SPREAD)]
        return np.array([(start, SEARCH, age, number, weight * _SPREAD_WEIGHT) for start in starts], TERM)

    def _add_matches(self, number: int, searched: Searched) -> None:
        """Gives energy to the items that a search matches, in as many runs without a start as they fill."""
        matches = searched.matches
        scores = matches.scores * self._wanted[matches.items]
        width = self._reached.shape[1]
        places = best(scores, self._graph.keys[matches.items], 6 * WIDTH)
        rows = -(-len(places) // width)
        entries = np.zeros(rows * width, REACHED)
        entries["target"][: len(places)] = matches.items[places]
        entries["energy"][: len(places)] = _MATCH_ENERGY * (1 + scores[places])
        terms = np.array([(-1, SEARCH, searched.age, number, searched.weight)] * rows, TERM)
        counts = np.minimum(len(places) - width * np.arange(rows), width)
        self._add_terms(terms, entries.reshape(rows, width), counts)

    def _add_terms(self, terms: Records, reached: Records, counts: Nodes) -> None:
        self._terms = _joined(self._terms, terms)
        self._reached = _joined(self._reached, reached)
        self._counts = np.concatenate([self._counts, counts])


def _joined(records: Records, more: Records) -> Records:
    joined: Records = np.concatenate([opaque(records), opaque(more)]).view(records.dtype)
    return joined
