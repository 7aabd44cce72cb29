"""Applies the `clicks` topic: trails, orders, impressions, feedback, logins and erasures."""

from collections.abc import Sequence
from typing import assert_never, cast

from msgspec.structs import replace

from whyso.errors import InvalidError
from whyso.events import Alias, Click, Context, EraseUser, Feedback, Impression, Order, Refund, UserEvent
from whyso.events.stamps import Stamp, Stamped
from whyso.model.catalogue import Names
from whyso.model.domain import Domain
from whyso.model.feedback import JOINED_CAPACITY, USER_CAPACITY, choice_of, steering, to_store
from whyso.model.purchases import Purchase, purchase_of
from whyso.model.sightings import Evidence, Login, fingerprint_of
from whyso.model.trail import CONTEXT, PURCHASE, Visit, visit_of
from whyso.model.users import User
from whyso.observability import metrics
from whyso.settings import Spreading
from whyso.store.items import ITEMS_FEED, note_unknown
from whyso.store.links import queue_evidence
from whyso.store.mirror import Mirror
from whyso.store.orders import ORDERS, ORDERS_OF, order_name
from whyso.store.reports import EXPOSURES
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES, TOMBSTONES, USERS, choices_of
from whyso_clicks.attribution.batch import Attribution
from whyso_clicks.attribution.recount import take_awaited
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.histories import Histories
from whyso_clicks.orders.recording import Precedence, Recorder
from whyso_clicks.users.clicks import record
from whyso_clicks.users.erasure import erase
from whyso_clicks.users.logins import join


class UserHandler:
    def __init__(self, names: Mirror[Names], domain: Domain, settings: Spreading) -> None:
        self._names = names
        self._domain = domain
        self._settings = settings
        self._catalogue_checked: int | None = None
        """The latest version of the catalogue for which no order was found waiting."""

    def __call__(self, events: Sequence[Stamped], transaction: Transaction) -> list[Stamped]:
        _fetch_rows([cast(UserEvent, event) for event, _ in events], transaction)
        names = self._names.current(transaction.versions)
        batch = _Batch(transaction, names, self._domain, self._settings)
        applied = [
            stamped for stamped in events if batch.apply(cast(UserEvent, stamped.event), stamped.stamp)
        ]
        # Another worker may have added an item just as an order began to wait for it.
        version = self._names.versions.get(ITEMS_FEED)
        if version != self._catalogue_checked and not take_awaited(batch.book, names):
            self._catalogue_checked = version
        batch.attribution.finish()
        queue_evidence(transaction, batch.evidence)
        item_ids = [event.item_id for event, _ in applied if isinstance(event, Click)]
        item_ids += [line.item_id for event, _ in applied if isinstance(event, Order) for line in event.lines]
        transaction.increment_metric(metrics.CLICKS, len(item_ids))
        transaction.increment_metric(metrics.UNKNOWN_CLICKS, note_unknown(transaction, item_ids, names))
        return applied


def _fetch_rows(events: list[UserEvent], transaction: Transaction) -> None:
    """Reads in one round trip the rows that most of a batch will need."""
    user_ids = [event.user_id for event in events if not isinstance(event, Refund)]
    buyers: list[str] = []
    exposed: list[str] = []
    orders: list[str] = []
    for event in events:
        if isinstance(event, (Click, Impression)) and event.recommendation_id:
            exposed.append(event.user_id)
        if isinstance(event, Click):
            if event.action == "purchase":
                buyers.append(event.user_id)
                orders += [order_name(None, event.order_id)] if event.order_id else []
        elif isinstance(event, (Order, Refund)):
            orders.append(order_name(event.market, event.order_id))
            if isinstance(event, Order):
                buyers += filter(None, (event.user_id, event.visitor_id, *event.buyer_aliases))
                orders += [order_name(event.market, event.order_alias)] if event.order_alias else []
    transaction.fetch_all(
        {
            USERS: user_ids + buyers,
            TOMBSTONES: user_ids + buyers,
            PURCHASES: buyers,
            ORDERS_OF: buyers,
            ORDERS: orders,
            EXPOSURES: buyers + exposed,
        }
    )


class _Batch:
    """Applies events within one transaction, and gathers what they teach."""

    def __init__(self, transaction: Transaction, names: Names, domain: Domain, settings: Spreading) -> None:
        self._transaction = transaction
        self._names = names
        self._settings = settings
        self.evidence: list[Evidence] = []
        self.book = OrderBook(transaction)
        self.attribution = Attribution(self.book, names, domain)
        self._orders = Recorder(self.book, Histories(self.book, names, settings, self.evidence))

    def apply(self, event: UserEvent, stamp: Stamp) -> bool:
        """Applies an event, and says whether it changed anything. One past a limit becomes a dead letter."""
        try:
            match event:
                case Click() | Context():
                    return self._visit(event, stamp)
                case Impression():
                    return self.attribution.see(event, stamp)
                case Feedback():
                    return self._apply_feedback(event, stamp)
                case Alias():
                    return self._log_in(event, stamp)
                case Order():
                    return self._orders.state(event, stamp, self.attribution.credits_given(event))
                case Refund():
                    return self._orders.refund(event, stamp)
                case EraseUser():
                    self.attribution.finish()
                    return erase(self.book, event.user_id, stamp)
                case _:
                    assert_never(event)
        except InvalidError as error:
            self._transaction.refused.append((Stamped(event, stamp), str(error)))
            return False

    def _visit(self, event: Click | Context, stamp: Stamp) -> bool:
        transaction = self._transaction
        user_id = event.user_id
        visit = visit_of(event, stamp)
        tombstone = transaction.get(TOMBSTONES, user_id)
        if tombstone and tombstone.covers(visit):
            # The erasure overtook this click, so it could not note the fingerprint that keeps a retry out.
            if stamp < tombstone.stamp and visit.fingerprint not in (0, *tombstone.fingerprints):
                transaction.put(TOMBSTONES, user_id, tombstone.noting([visit.fingerprint]))
            return False
        if visit.cause is PURCHASE and isinstance(event, Click):
            is_new = self._buy(event, visit)
        else:
            is_new = self._record(event, visit, None)
        if isinstance(event, Click) and event.recommendation_id:
            return self.attribution.click(event, visit.time, stamp, is_new) or is_new
        return is_new

    def _buy(self, click: Click, visit: Visit) -> bool:
        precedence = self._orders.precedence(click)
        if precedence is Precedence.REPLACED:
            return False
        if precedence is Precedence.FROM_VISITOR:
            visit = replace(visit, teaches=False)
        if not self._record(click, visit, self._transaction.edit(PURCHASES, click.user_id, list)):
            return False
        if click.order_id:
            self._orders.add_click(click.user_id, purchase_of(click, visit))
        else:
            self.attribution.reconsider(click.user_id, visit.time)
        return True

    def _record(self, event: Click | Context, visit: Visit, history: list[Purchase] | None) -> bool:
        user = self._transaction.edit(USERS, event.user_id, User)
        taught = record(event, visit, user, history, self._names, self._settings)
        self.evidence += taught or ()
        return taught is not None

    def _apply_feedback(self, event: Feedback, stamp: Stamp) -> bool:
        tombstone = self._transaction.get(TOMBSTONES, event.user_id)
        if tombstone and stamp < tombstone.stamp:
            return False
        choice = choice_of(event, stamp)
        # The wider capacity, so that what the collector accepted just before a login still fits.
        choices_of(self._transaction, event.user_id).add(choice, JOINED_CAPACITY)
        user = self._transaction.edit(USERS, event.user_id, User)
        before = user.feedback
        user.feedback = to_store([*user.feedback, choice], USER_CAPACITY)
        return steering(before) != steering(user.feedback)

    def _log_in(self, alias: Alias, stamp: Stamp) -> bool:
        """Joins a visitor to an account.

        What the visitor taught becomes the account's, so that one person on many devices counts once.
        """
        # A login may turn out to be an erasure, which must find every order counted.
        if self._transaction.get(TOMBSTONES, alias.user_id):
            self.attribution.finish()
        if not join(self.book, alias, stamp):
            return False
        self._orders.log_in(alias.user_id, stamp)
        self.attribution.reconsider(alias.user_id)
        visitor = self._transaction.get(USERS, alias.previous_id) or User()
        taught = [visit.start for visit in visitor.trail if visit.teaches and visit.cause is not CONTEXT]
        if taught:
            item_ids = list(dict.fromkeys(taught + self._names.resolve_all(taught)))
            self.evidence.append(
                Login(fingerprint_of(alias.previous_id), fingerprint_of(alias.user_id), item_ids)
            )
        return True
