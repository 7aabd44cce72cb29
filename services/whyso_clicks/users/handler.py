"""Applies the `clicks` topic: trails, purchases, impressions, feedback, logins and erasures."""

from collections.abc import Sequence
from typing import assert_never, cast

from redis import Redis

from whyso.errors import InvalidError
from whyso.events import Alias, Click, Context, EraseUser, Feedback, Impression, UserEvent
from whyso.events.stamps import Stamp, Stamped
from whyso.model.catalogue import Names
from whyso.model.feedback import JOINED_CAPACITY, USER_CAPACITY, choice_of, steering, to_store
from whyso.model.sightings import Evidence, Login, fingerprint_of
from whyso.model.trail import CONTEXT, PURCHASE, visit_of
from whyso.model.users import User
from whyso.observability import metrics
from whyso.settings import Spreading
from whyso.store.items import names_mirror, note_unknown
from whyso.store.links import queue_evidence
from whyso.store.reports import EXPOSURES
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES, TOMBSTONES, USERS, choices_of
from whyso_clicks.attribution.batch import Attribution
from whyso_clicks.users.clicks import record
from whyso_clicks.users.erasure import erase
from whyso_clicks.users.logins import join


class UserHandler:
    def __init__(self, redis: Redis, settings: Spreading) -> None:
        self._names, self._settings = names_mirror(redis), settings

    def __call__(self, events: Sequence[Stamped], transaction: Transaction) -> list[Stamped]:
        user_ids = {event.user_id for event, _ in cast(Sequence[tuple[UserEvent, Stamp]], events)}
        seen = [event for event, _ in events if isinstance(event, (Click, Impression))]
        buyers = [e.user_id for e in seen if isinstance(e, Click) and e.action == "purchase"]
        transaction.fetch_all(
            {
                USERS: user_ids,
                TOMBSTONES: user_ids,
                PURCHASES: buyers,
                EXPOSURES: buyers + [e.user_id for e in seen if e.recommendation_id],
            }
        )
        names = self._names.current(transaction.versions)
        batch = _Batch(transaction, names, self._settings)
        applied = [
            stamped for stamped in events if batch.apply(cast(UserEvent, stamped.event), stamped.stamp)
        ]
        batch.attribution.finish()
        queue_evidence(transaction, batch.evidence)
        clicks = [event for event, _ in applied if isinstance(event, Click)]
        transaction.increment_metric(metrics.CLICKS, len(clicks))
        transaction.increment_metric(
            metrics.UNKNOWN_CLICKS, note_unknown(transaction, (click.item_id for click in clicks), names)
        )
        return applied


class _Batch:
    """Applies events within one transaction, and gathers what they teach."""

    def __init__(self, transaction: Transaction, names: Names, settings: Spreading) -> None:
        self._transaction, self._names, self._settings = transaction, names, settings
        self.evidence: list[Evidence] = []
        self.attribution = Attribution(transaction, names)

    def apply(self, event: UserEvent, stamp: Stamp) -> bool:
        """Whether the event changed anything. One that is past a limit becomes a dead letter."""
        try:
            match event:
                case Click() | Context():
                    return self._visit(event, stamp)
                case Impression():
                    return self.attribution.see(event, stamp)
                case Feedback():
                    return self._steer(event, stamp)
                case Alias():
                    return self._log_in(event, stamp)
                case EraseUser():
                    self.attribution.finish()
                    return erase(self._transaction, event.user_id, stamp)
                case _:
                    assert_never(event)
        except InvalidError as error:
            self._transaction.refused.append((Stamped(event, stamp), str(error)))
            return False

    def _visit(self, event: Click | Context, stamp: Stamp) -> bool:
        transaction, user_id, visit = self._transaction, event.user_id, visit_of(event, stamp)
        tombstone = transaction.get(TOMBSTONES, user_id)
        if tombstone and tombstone.covers(visit):
            # The erasure overtook this click, so it could not note the fingerprint that keeps a retry out.
            if stamp < tombstone.stamp and visit.fingerprint not in (0, *tombstone.fingerprints):
                transaction.put(TOMBSTONES, user_id, tombstone.noting([visit.fingerprint]))
            return False
        user = transaction.edit(USERS, user_id, User)
        history = transaction.edit(PURCHASES, user_id, list) if visit.cause is PURCHASE else None
        taught = record(event, visit, user, history, self._names, self._settings)
        self.evidence += taught or ()
        if history is not None and taught is not None:
            self.attribution.reconsider(user_id)
        if isinstance(event, Click) and event.recommendation_id:
            return (
                self.attribution.click(event, visit.time, stamp, is_new=taught is not None)
                or taught is not None
            )
        return taught is not None

    def _steer(self, event: Feedback, stamp: Stamp) -> bool:
        tombstone = self._transaction.get(TOMBSTONES, event.user_id)
        if tombstone and stamp < tombstone.stamp:
            return False
        # The wider capacity, so that what the collector accepted just before a login still fits.
        choices_of(self._transaction, event.user_id).add(choice := choice_of(event, stamp), JOINED_CAPACITY)
        user = self._transaction.edit(USERS, event.user_id, User)
        before, user.feedback = user.feedback, to_store([*user.feedback, choice], USER_CAPACITY)
        return steering(before) != steering(user.feedback)

    def _log_in(self, alias: Alias, stamp: Stamp) -> bool:
        """What the visitor taught becomes the account's, so that one person on many devices counts once."""
        if not join(self._transaction, alias, stamp):
            return False
        self.attribution.reconsider(alias.user_id)
        visitor = self._transaction.get(USERS, alias.previous_id) or User()
        taught = [visit.start for visit in visitor.trail if visit.teaches and visit.cause is not CONTEXT]
        if taught:
            item_ids = list(dict.fromkeys(taught + self._names.resolve_all(taught)))
            self.evidence.append(
                Login(fingerprint_of(alias.previous_id), fingerprint_of(alias.user_id), item_ids)
            )
        return True
