"""The read model: all that the explanation service knows of a site, in memory. It is patched in place."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from whyso.events import Stop
from whyso.graph.constraints import Constraints, stopped_nodes
from whyso.graph.counts import DAYS_KEPT, MIN_USERS, Counts
from whyso.graph.graph import Graph
from whyso.graph.paths import Path
from whyso.graph.rows import Floats, Keys, Mask, Nodes, best
from whyso.graph.semantics import ITEM, item_node
from whyso.model.cases import Case, review_counts
from whyso.model.catalogue import ItemChanges, entries_of
from whyso.model.domain import Domain
from whyso.model.feedback import Steering
from whyso.model.overruling import CountedReview
from whyso.model.periods import Period, latest_credible_time, start_of
from whyso.model.placements import Placements
from whyso.model.trail import CONTEXT
from whyso.settings import Settings
from whyso.settings.ranking import ConsShown
from whyso_explain.snapshot.case_base import CaseBase, Tally
from whyso_explain.snapshot.index import Index
from whyso_explain.snapshot.market_index import MarketIndex
from whyso_explain.snapshot.quotes import QuoteCache, QuoteSource, no_quotes
from whyso_explain.snapshot.runs import Runs
from whyso_explain.snapshot.search import Matches
from whyso_explain.snapshot.visitor import ResolvedVisitor, Visitor
from whyso_explain.wording.language import Languages

TRENDING_DAYS = 7
_LEADERS = 1_000
_Derived = TypeVar("_Derived")

ReviewSource = Callable[[Sequence[str], Period], Iterator[CountedReview]]
"""The reviews that name any of these ids and were written in the period, newest first."""


class Leaders(NamedTuple):
    """A ranking of all items that is the same for every user, such as by popularity."""

    levels: Floats
    """Each item's score in the ranking, by node. An item whose score is not positive is not ranked."""
    keys: Keys
    """Each node's key. Of two items with the same score, the one with the lower key comes first."""
    leaders: Nodes
    """The thousand best available items, in order. They spare most requests a pass over the catalogue."""

    def among(self, eligible: Mask, count: int) -> Nodes:
        """Some of the eligible items, in no particular order, among which are the `count` best."""
        leading: Nodes = self.leaders[eligible[self.leaders]][:count]
        return leading if len(leading) == count or len(self.leaders) < _LEADERS else np.flatnonzero(eligible)

    def best(self, eligible: Mask, count: int) -> list[int]:
        """The `count` best of the eligible items, in order."""
        items = self.among(eligible, count)
        nodes: list[int] = items[best(self.levels[items], self.keys[items], count)].tolist()
        return nodes


class Snapshot:
    """The catalogue, graph, cases and placements of a site, held in memory.

    It does no I/O of its own: quotes and reviews come from the functions that it is given.
    """

    def __init__(
        self,
        domain: Domain,
        settings: Settings,
        quotes: QuoteSource = no_quotes,
        reviews: ReviewSource = lambda *_: iter(()),
    ) -> None:
        self.domain = domain
        self.settings = settings
        self._reviews = reviews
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
        self.runs = Runs(self.graph)
        self.quotes = QuoteCache(self.cases.reviewed_names, settings.showing, quotes)
        self.public_attributes = domain.public_attributes
        self.links_to_items = [name for name, relation in domain.relations.items() if relation.type == ITEM]
        self.placements = Placements()
        self.signing_key = b""
        self.rows_patched = 0
        """How many items and cases it has been patched with."""
        self._derived: dict[Hashable, Any] = {}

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
        self._drop_derived()

    def patch_counts(self, changes: Mapping[str, Counts | None]) -> None:
        self.runs.spreader.patch_counts(changes)
        for index in (self.index, *self.markets.values()):
            index.make_room()
        self.cases.sum_up(())
        self._drop_derived()

    def patch_cases(self, changes: Mapping[str, Case | None]) -> None:
        self.cases.patch(changes)
        self.quotes.drop(map(self.graph.names.resolve, changes))
        self.rows_patched += len(changes)
        self._drop_derived()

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
            starts = clicked = np.array(found, np.intp)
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

    @cached_property
    def popular(self) -> Leaders:
        """The items ranked by how popular and well reviewed they are. This is the order of the fallback."""
        clicks = self.graph.popularity.levels["popularity"]
        return self._leaders(self.cases.smoothed_rating**2 * np.log(2 + clicks + self.cases.cases["reviews"]))

    @cached_property
    def well_reviewed(self) -> Leaders:
        """The items ranked by their reviews alone: the fallback for a user who stopped viewed_together."""
        return self._leaders(self.cases.smoothed_rating**2 * np.log(2 + self.cases.cases["reviews"]))

    @cached_property
    def bestselling(self) -> Leaders:
        """The items ranked by recent orders, then by older orders, and then by viewers."""
        levels = self.graph.popularity.levels
        by_viewers = 1e-9 * np.log(2 + levels["popularity"])
        return self._leaders(levels["recent_orders"] + 1e-4 * levels["orders"] + by_viewers)

    @cached_property
    def newest(self) -> Leaders:
        """The items ranked by when they were created, without those whose date lies in the future."""
        created = self.graph.nodes["created"]
        # Shifted, since an item may be older than 1970.
        return self._leaders((created + 2.0**47) * (created <= latest_credible_time()))

    @cached_property
    def trending(self) -> Leaders:
        """The items ranked by how far last week's new viewers exceed the usual, in standard deviations."""
        lately, before = self.new_viewers
        return self._leaders((lately - before) / np.sqrt(lately + before + 1) * (lately >= MIN_USERS))

    @cached_property
    def new_viewers(self) -> tuple[Floats, Floats]:
        """Each item's new viewers in the last week, and in an average week of the four before."""
        popularity = self.graph.popularity
        meanings = self.graph.meanings
        earlier = DAYS_KEPT - TRENDING_DAYS
        before = popularity.new_viewers(meanings, TRENDING_DAYS, earlier) * TRENDING_DAYS / earlier
        return popularity.new_viewers(meanings, 0, TRENDING_DAYS), before

    def _leaders(self, levels: Floats) -> Leaders:
        return Leaders(
            levels, self.graph.keys, best(levels * self.index.available, self.graph.keys, _LEADERS)
        )

    def _drop_derived(self) -> None:
        self._derived.clear()
        for name, member in vars(Snapshot).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)
