"""Attributes one batch of events, within its transaction."""

from functools import cached_property

from whyso.events import Click, Impression, Order
from whyso.events.stamps import DAY_MS, Stamp, append_time, event_time
from whyso.model.attribution import Sums, join_arms
from whyso.model.catalogue import Names
from whyso.model.domain import Domain
from whyso.model.exposure import LATE_CLICK_MS, Enrolment, Exposure, ListClick, end_of
from whyso.model.placements import Placements
from whyso.model.recommendation_ids import Served, read_id, subject_of
from whyso.observability import metrics
from whyso.store import keys
from whyso.store.orders import ORDERS_OF
from whyso.store.reports import EXPOSURES, add_sums, read_placements
from whyso.store.users import PURCHASES, TOMBSTONES, ids_of
from whyso_clicks.attribution.recount import Recount
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.recording import enter_lines_without_order_id

VALID_DAYS = 30
"""How long after an answer its id counts."""
_ALL_TIME = -(1 << 62)


class Attribution:
    def __init__(self, book: OrderBook, names: Names, domain: Domain) -> None:
        self._book = book
        self._domain = domain
        self._transaction = book.transaction
        self._names = names
        self._sums = Sums()
        self._since: dict[str, int] = {}
        """The users whose orders must be credited again, each with the time of the first such order."""
        self._joining: dict[str, list[Enrolment]] = {}

    def see(self, impression: Impression, stamp: Stamp) -> bool:
        """Counts an impression, and enrols its user in the list's arm.

        False for a copy, and for an id that is made up, too old or from no placement.
        """
        served = self._served(impression, stamp)
        user_id = impression.user_id
        if not (served and served.placement and self._exposure(user_id).see(served)):
            return False
        time = event_time(impression.timestamp, stamp)
        self._sums.placements[time // DAY_MS, served.placement, "impressions"] += 1
        # Nobody joins before their arm was chosen, whatever time the impression claims.
        time = max(time, served.time)
        for name, run in self._placements.experiments.items():
            if served.arm and served.subject == subject_of(name, user_id) and time <= (run.ended or time):
                self._joining.setdefault(user_id, []).append(Enrolment(name, (time, stamp), served.arm))
                self.reconsider(user_id, time)
        return True

    def click(self, click: Click, time: int, stamp: Stamp, is_new: bool) -> bool:
        """Counts a click on a list. A copy of a click may be the first to say which list it was on."""
        if not (served := self._served(click, stamp)):
            return False
        self._transaction.increment_metric(metrics.RECOMMENDED_CLICKS, is_new)
        is_dated = click.verified and click.timestamp is not None
        chosen = ListClick.on(served, click.item_id, time if is_dated else append_time(stamp), is_dated)
        if not (served.placement and self._exposure(click.user_id).click(chosen, self._names.resolve)):
            return False
        day = chosen.time // DAY_MS
        self._sums.placements[day, served.placement, "clicks"] += 1
        if click.item_id in self._names:  # a browser can make up any number of others
            self._sums.items[day, self._names.resolve(click.item_id), "clicks"] += 1
        self.reconsider(click.user_id, chosen.time - LATE_CLICK_MS)
        return True

    def credits_given(self, order: Order) -> list[ListClick]:
        """The credit that a statement's lines give, each as the latest click that its list's id allows."""
        credits = []
        for line in order.lines:
            served = line.recommendation_id and self._key and read_id(self._key, line.recommendation_id)
            if served and served.placement:
                credits.append(ListClick.on(served, line.item_id, served.time + VALID_DAYS * DAY_MS))
        return credits

    def reconsider(self, user_id: str, since: int = _ALL_TIME) -> None:
        """Notes that a user's orders from this time on may now be credited otherwise."""
        self._since[user_id] = min(since, self._since.get(user_id, since))

    def finish(self) -> None:
        """Counts the people and the orders that have changed, and writes the sums. It may be called again."""
        transaction = self._transaction
        people = {ids[0]: ids for ids in (ids_of(transaction, each) for each in self._since)}
        transaction.fetch(EXPOSURES, (user_id for ids in people.values() for user_id in ids))
        exposed = [ids for ids in people.values() if any(transaction.get(EXPOSURES, each) for each in ids)]
        exposed_ids = [user_id for ids in exposed for user_id in ids]
        transaction.fetch_all({PURCHASES: exposed_ids, ORDERS_OF: exposed_ids})
        for ids in exposed:
            self._reconsider_person(ids)
        Recount(self._book, self._names, self._domain, lambda: self._placements, self._sums).run()
        add_sums(transaction, self._sums)
        self._sums = Sums()
        self._since.clear()
        self._joining.clear()

    def _reconsider_person(self, ids: list[str]) -> None:
        exposures = list(map(self._exposure, ids))
        for exposure in exposures:
            exposure.enrolments = [
                each for each in exposure.enrolments if each.experiment in self._placements.experiments
            ]
        join_arms(exposures, [each for user_id in ids for each in self._joining.get(user_id, ())], self._sums)
        for user_id in ids:
            enter_lines_without_order_id(self._book, user_id)
        times = [click.time - click.delay for exposure in exposures for click in exposure.clicks]
        times += [enrolment.joined[0] for enrolment in exposures[0].enrolments]
        if times:
            since = max(min(times), min(self._since[user_id] for user_id in ids if user_id in self._since))
            orders = self._book.orders_of(ids)
            self._book.changed.update((name, None) for name, time in orders.items() if end_of(time) >= since)

    def _exposure(self, user_id: str) -> Exposure:
        return self._transaction.edit(EXPOSURES, user_id, Exposure)

    def _served(self, event: Impression | Click, stamp: Stamp) -> Served | None:
        """The answer that an event names, unless it is too old or was given before its user's erasure."""
        served = read_id(self._key, event.recommendation_id or "") if self._key else None
        if served is None or append_time(stamp) - served.time > VALID_DAYS * DAY_MS:
            return None
        tombstone = self._transaction.get(TOMBSTONES, event.user_id)
        return None if tombstone and tombstone.covers_time(served.time, stamp) else served

    @cached_property
    def _key(self) -> bytes:
        return bytes(self._transaction.redis.get(keys.SIGNING_KEY) or b"")

    @cached_property
    def _placements(self) -> Placements:
        return read_placements(self._transaction.redis)
