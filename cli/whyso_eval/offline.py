"""A site held in memory: the services' own pure code, without the log and Redis between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Literal, TypeVar

from msgspec.structs import replace

from whyso.errors import InvalidError
from whyso.events import Click, Item, Review
from whyso.events.stamps import Stamp, event_time, stamp_of
from whyso.graph.counts import Counts
from whyso.model.cases import case_counts
from whyso.model.domain import Domain
from whyso.model.item_history import ItemHistory
from whyso.model.purchases import Purchase
from whyso.model.sightings import Evidence
from whyso.model.trail import visit_of
from whyso.model.users import User
from whyso.settings import Settings
from whyso_clicks.links.counting import count_evidence
from whyso_clicks.users.clicks import record
from whyso_explain.answers.lists import explain
from whyso_explain.schema.answers import ExplainedItem
from whyso_explain.schema.queries import ExplanationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor
from whyso_import.on_disk import TimeOrder
from whyso_reviews.processor import ReviewProcessor

_APPEND_TIME = 4_102_444_800_000
"""The year 2100: later than any timestamp, and the same on every run."""
_REVIEWS_AT_ONCE = 500

Detail = Literal["compelling", "full"]
_Event = TypeVar("_Event", Click, Review)


class OfflineSite:
    def __init__(self, domain: Domain, settings: Settings, items: Iterable[Item]) -> None:
        self._offsets = count()
        self._users: defaultdict[str, User] = defaultdict(User)
        self._histories: defaultdict[str, list[Purchase]] = defaultdict(list)
        self._mentions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._evidence: list[Evidence] = []
        self._counts: dict[tuple[float, ...], dict[str, Counts]] = {}
        """The counted links, by the settings that counting depends on."""
        histories: defaultdict[str, ItemHistory] = defaultdict(ItemHistory)
        for item in items:
            histories[item.id].apply(item, self._stamp())
        self._items = {item_id: history.offered for item_id, history in histories.items()}
        self._build(domain, settings)

    def on_catalogue(self, events: Sequence[_Event]) -> list[_Event]:
        """The events on known items, under the items' own ids, in the order of an import of clicks."""
        names = self.snapshot.graph.names
        known = [
            replace(event, item_id=names.resolve(event.item_id)) for event in events if event.item_id in names
        ]
        if not known:
            raise InvalidError(
                "no row names an item of the catalogue: check that both files use the same ids"
            )
        order = TimeOrder()
        for place, event in enumerate(known):
            order.add(event.user_id or "", event.timestamp, place)
        return [known[place] for place, _ in order]

    def use(self, settings: Settings) -> None:
        """Learns from the same clicks under other settings. Cases are lost, and the window stays."""
        self._build(self.snapshot.domain, settings)
        self._count()

    def explain(
        self, item_ids: list[str], user_id: str | None = None, detail: Detail = "compelling"
    ) -> list[ExplainedItem]:
        return explain(
            ExplanationQuery(item_id=item_ids, detail=detail), self.visitor(user_id), self.snapshot
        ).items

    def visitor(self, user_id: str | None) -> Visitor:
        user = self._users.get(user_id or "", User())
        purchases = self._histories.get(user_id or "", [])
        return Visitor(user.trail, purchases, own_mentions=self._mentions.get(user_id or "", {}))

    def record(self, click: Click) -> list[Evidence]:
        """Adds a click to what is held on its user. Nothing is learned until the evidence is counted."""
        history = self._histories[click.user_id] if click.action == "purchase" else None
        names = self.snapshot.graph.names
        settings = self.snapshot.settings.spreading
        return (
            record(
                click, visit_of(click, self._stamp()), self._users[click.user_id], history, names, settings
            )
            or []
        )

    def learn_from(self, clicks: Iterable[Click]) -> None:
        self._evidence += chain.from_iterable(map(self.record, clicks))
        self._counts.clear()
        self._count()

    def mine(self, reviews: Sequence[Review]) -> None:
        """Builds the cases and profiles of these reviews, and no others."""
        processor = ReviewProcessor(self.snapshot.domain, self.snapshot.settings.opinions)
        dated = [(review, event_time(review.timestamp, self._stamp())) for review in reviews]
        batches = (dated[at : at + _REVIEWS_AT_ONCE] for at in range(0, len(dated), _REVIEWS_AT_ONCE))
        cases: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for live in chain.from_iterable(map(processor.process, batches)):
            cases[live.review.item_id].update(case_counts(live.contribution, live.review.rating, live.time))
            if live.review.user_id:
                self._mentions[live.review.user_id].update(
                    {a: sum(v) for a, v in live.contribution.votes.items()}
                )
        self.snapshot.patch_cases(cases)

    def _build(self, domain: Domain, settings: Settings) -> None:
        self.snapshot = Snapshot(domain, settings)
        self.snapshot.patch_items(self._items, {})

    def _count(self) -> None:
        settings = self.snapshot.settings.spreading
        if (key := (settings.half_life_days, settings.nearness, settings.backward)) not in self._counts:
            self._counts[key] = count_evidence(self._evidence, settings)
        self.snapshot.patch_counts(self._counts[key])

    def _stamp(self) -> Stamp:
        return stamp_of(_APPEND_TIME, 0, next(self._offsets), 0)
