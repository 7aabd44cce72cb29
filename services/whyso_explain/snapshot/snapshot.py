"""The read model: all that the explanation service knows of a site, in memory. It is patched in place."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from whyso.events import Stop
from whyso.graph.constraints import Constraints, stopped_nodes
from whyso.graph.counts import Counts
from whyso.graph.graph import Graph
from whyso.graph.paths import Path
from whyso.graph.rows import Mask, Nodes
from whyso.graph.semantics import ITEM, item_node
from whyso.graph.spreader import Room, RunSource
from whyso.model.cases import Case, review_counts
from whyso.model.catalogue import ItemChanges, entries_of
from whyso.model.domain import Domain
from whyso.model.feedback import Steering
from whyso.model.overruling import CountedReview
from whyso.model.periods import Period, start_of
from whyso.model.placements import Placements
from whyso.model.trail import CONTEXT
from whyso.settings import Settings
from whyso.settings.ranking import ConsShown
from whyso_explain.snapshot.case_base import CaseBase, Tally
from whyso_explain.snapshot.index import Index
from whyso_explain.snapshot.market_index import MarketIndex
from whyso_explain.snapshot.quotes import QuoteCache, QuoteSource, no_quotes
from whyso_explain.snapshot.rankings import Leaders, Ranking, Score
from whyso_explain.snapshot.runs import Runs
from whyso_explain.snapshot.search import Matches
from whyso_explain.snapshot.visitor import ResolvedVisitor, Visitor
from whyso_explain.wording.language import Languages

_ROOM = Room(runs=12_000, weighed_nodes=5_000)
"""50 MB at most. A run that is not among them is read from Redis."""
_Derived = TypeVar("_Derived")

ReviewSource = Callable[[Sequence[str], Period], Iterator[CountedReview]]
"""The reviews that name any of these ids and were written in the period, newest first."""


def no_reviews(item_ids: Sequence[str], period: Period) -> Iterator[CountedReview]:
    return iter(())


class Sources(NamedTuple):
    """The functions by which a snapshot reads what it does not hold. By default they find nothing."""

    quotes: QuoteSource = no_quotes
    reviews: ReviewSource = no_reviews
    runs: RunSource | None = None


class Snapshot:
    """The catalogue, graph, cases and placements of a site, held in memory.

    It does no I/O of its own: quotes, reviews and stored runs come from its `Sources`.
    """

    def __init__(self, domain: Domain, settings: Settings, sources: Sources | None = None) -> None:
        self.domain = domain
        self.settings = settings
        self.graph = Graph(domain, settings.spreading)
        self.languages = Languages(domain)
        self.index = Index(self.graph, domain, self.languages.default)
        self.markets = {name: MarketIndex(name, self.index, self.graph, domain) for name in domain.markets}
        self.currencies = {name: index.domain.currency for name, index in self.markets.items()}
        """By market. The home market's name is empty."""
        self.currencies[""] = domain.currency
        self.true_paths: Callable[[tuple[Path, ...]], tuple[Path, ...]] | None = None
        """In another market, turns a reason's paths into those that are true there."""
        self.cases = CaseBase(self.graph, domain, settings.opinions)
        self.runs = Runs(self.graph, _ROOM if sources and sources.runs else None)
        self.public_attributes = domain.public_attributes
        self.links_to_items = [name for name, relation in domain.relations.items() if relation.type == ITEM]
        self.placements = Placements()
        self.signing_key = b""
        self.rows_patched = 0
        """How many items and cases it has been patched with."""
        self.counts_patched = 0
        self._derived: dict[Hashable, Any] = {}
        self.connect(sources or Sources())

    def connect(self, sources: Sources) -> None:
        """Gives it other sources, and forgets what it has read from the present ones or derived."""
        self._reviews = sources.reviews
        self.quotes = QuoteCache(self.cases.reviewed_names, self.settings.showing, sources.quotes)
        self.runs.spreader.read_stored = sources.runs
        self.runs.spreader.forget()
        self._drop_derived()

    def patch_items(self, changes: ItemChanges, arrivals: Mapping[str, int]) -> None:
        graph = self.graph
        # An id that becomes an alias, or stops being one, takes its reviews from one item to another.
        moving = graph.names.moved_by(changes)
        owners = set(map(graph.names.resolve, moving))
        self.runs.spreader.patch_items(changes, arrivals)
        owners.update(map(graph.names.resolve, moving))
        if self.markets:
            entries = {item_id: entries_of(each) for item_id, each in changes.items() if each}
            for market in self.markets.values():
                market.patch_entries(changes, entries)
        self.index.patch(changes)
        self.cases.sum_up(owners.union(self.cases.note_categories(changes)))
        self.quotes.drop(owners)
        self.rows_patched += len(changes)
        self._note_changed(owners.union(changes))

    def patch_counts(self, changes: Mapping[str, Counts | None]) -> None:
        self.runs.spreader.patch_counts(changes)
        for index in (self.index, *self.markets.values()):
            index.make_room()
        self.cases.sum_up(())
        self.counts_patched += len(changes)
        self._note_changed(changes)

    def patch_cases(self, changes: Mapping[str, Case | None]) -> None:
        self.cases.patch(changes)
        self.quotes.drop(map(self.graph.names.resolve, changes))
        self.rows_patched += len(changes)
        self._note_changed(map(self.graph.names.resolve, changes))

    def patch_site(self, steering: Steering, placements: Placements) -> None:
        self.runs.steer_site(steering)
        self.placements = placements
        self._drop_derived()

    def derived(self, make: Callable[..., _Derived], *arguments: Hashable) -> _Derived:
        """The result of `make(snapshot, *arguments)`, which is kept until the snapshot is next patched."""
        key = make, arguments
        if key not in self._derived:
            self._derived[key] = make(self, *arguments)
        kept: _Derived = self._derived[key]
        return kept

    def resolve(self, visitor: Visitor, is_owner: bool = False) -> ResolvedVisitor:
        graph = self.graph
        names = visitor.trail.starts
        causes = visitor.trail.causes
        found = graph.find_items(names)
        if None in found or CONTEXT in causes:
            visits = [*zip(found, names, causes, strict=True)]
            clicked = np.array([n for n, _, cause in visits if n is not None and cause != CONTEXT], np.intp)
            found = [graph.find(name) if cause == CONTEXT else n for n, name, cause in visits]
            starts = np.array([-1 if node is None else node for node in found], np.intp)
        else:
            clicked = np.array(found, np.intp)
            starts = clicked
        return ResolvedVisitor(visitor, starts, clicked, self.constraints(visitor.steering), is_owner)

    def constraints(self, steering: Steering) -> Constraints:
        return self.runs.constraints(steering)

    def stopped_by(self, stop: Stop) -> Nodes:
        return stopped_nodes(self.graph, stop)

    def search_for(self, query: str, is_owner: bool) -> Matches:
        return self.index.search_for(query, is_owner)

    def find_items(self, item_ids: list[str]) -> list[int]:
        """The nodes of those items that are there and not hidden, each once."""
        return [node for node in dict.fromkeys(self.graph.find_items(item_ids)) if node is not None]

    def marked(self, nodes: list[int]) -> Mask:
        mask = np.zeros(len(self.index.available), np.bool_)
        mask[nodes] = True
        return mask

    def is_hidden(self, item_id: str) -> bool:
        return self.index.holds(self.graph.find(item_node(item_id))) and self.graph.find_item(item_id) is None

    def cons_shown(self, is_owner: bool) -> ConsShown:
        return "quotes" if is_owner else self.settings.showing.browser_cons

    def reviews(self, node: int, period: Period) -> Iterator[CountedReview]:
        """An item's reviews, newest first. Taking them from the iterator does not touch the snapshot."""
        return self._reviews(self.graph.names.names_of(self.index.item_id(node)), period)

    def tally(self, node: int, period: Period) -> Tally:
        """An item's counts in a period. For a part of a month, it reads that part's reviews."""
        _, months, tallies = self.cases.history([node])
        touched = period.months
        counts = Counter[str]()
        is_whole = (months >= touched.start) & (months < touched.stop)
        for month in {touched[0], touched[-1]} & set(months.tolist()):
            if (part := period.part_in(month)) != (start_of(month), start_of(month + 1)):
                is_whole &= months != month
                for counted in self.reviews(node, part):
                    counts.update(review_counts(counted.contribution, counted.review.rating))
        tally: Tally = tallies[is_whole].sum(axis=0) + self.cases.tally_of(node, counts)
        return tally

    @cached_property
    def offered(self) -> Mask:
        """The available items, but for those whose recent reviews are clearly poor."""
        return self.index.available & (
            self.cases.smoothed_rating >= (self.settings.ranking.poor_rating - 1) / 4
        )

    def leaders(self, score: Score) -> Leaders:
        """This market's items, ranked by one of the scores in `rankings.py`."""
        rankings = self.index.rankings
        if score not in rankings:
            rankings[score] = Ranking(score)
        return rankings[score].current(self.graph, self.cases, self.index.available)

    def _note_changed(self, item_ids: Iterable[str]) -> None:
        """Has the rankings score these ids' items again, and drops all that was derived."""
        indexes = self.index, *self.markets.values()
        if rankings := [ranking for index in indexes for ranking in index.rankings.values()]:
            nodes = self.graph.item_nodes(item_ids)
            changed = np.union1d(self.graph.meanings[nodes], np.array(nodes, np.intp))
            for ranking in rankings:
                ranking.note_changed(changed)
        self._drop_derived()

    def _drop_derived(self) -> None:
        self._derived.clear()
        for name, member in vars(Snapshot).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)
