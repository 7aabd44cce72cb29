"""Refuses stops, logins and placements for which there is no room, so that the sender hears of it."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property

from redis import Redis

from whyso.errors import InvalidError
from whyso.events import Alias, EraseUser, Event, Feedback, PlacementEvent, SiteFeedback
from whyso.model.feedback import (
    JOINED_CAPACITY,
    SITE_CAPACITY,
    USER_CAPACITY,
    Choice,
    Usage,
    choice_of,
    latest,
)
from whyso.model.placements import Placements
from whyso.store import keys
from whyso.store.items import SITE_FEEDBACK, SITE_ROW
from whyso.store.outages import CircuitBreaker
from whyso.store.reports import read_placements
from whyso.store.table import Table
from whyso.store.transaction import ConflictError, Transaction
from whyso.store.users import USERS, choices_of, ids_of
from whyso_collector.ingest.validation import Rejection
from whyso_collector.sent import Sent

_ACCEPTED = Table(keys.ACCEPTED_CHOICES, dict[bytes, int])
"""For a day, the sizes of the choices that were accepted and may not be stored yet, all under pseudonyms."""
_SITE = ""
_OF_USERS = (Feedback, Alias, EraseUser)
_LIMITED = frozenset({*_OF_USERS, SiteFeedback, *PlacementEvent.__args__})


def over_capacity(
    redis: Redis, breaker: CircuitBreaker, pseudonym: Callable[[str], bytes], sent: Sequence[Sent]
) -> dict[int, Rejection]:
    """The events that do not fit, by their places. Room is set aside for the others. May block."""
    limited = {place: each for place, each in enumerate(sent) if type(each.event) in _LIMITED}

    def check() -> dict[int, Rejection]:
        while True:
            with suppress(ConflictError):
                return _Check(redis, pseudonym).run(limited)

    if any(isinstance(each.event, PlacementEvent) for each in limited.values()):
        return check()
    # While Redis is down, a stop that does not fit is left for a worker to make a dead letter of.
    return breaker.call(check, otherwise={}) if limited else {}


class _Check:
    """Counts one request's events on top of what is stored, and of what other requests had accepted."""

    def __init__(self, redis: Redis, pseudonym: Callable[[str], bytes]) -> None:
        self._pseudonym = pseudonym
        # Only the second is committed, so a user's clicks cause no conflict.
        self._store = Transaction(redis, idle_days=1)
        self._accepted = Transaction(redis, idle_days=1, epoch=self._store.epoch)
        self._stored: dict[str, dict[Hashable, int]] = {}
        self._usage: dict[str, Usage] = {}
        self._changed: set[str] = set()

    def run(self, sent: dict[int, Sent]) -> dict[int, Rejection]:
        events = [each.event for each in sent.values() if isinstance(each.event, _OF_USERS)]
        user_ids = [event.previous_id if isinstance(event, Alias) else event.user_id for event in events]
        self._store.fetch(USERS, user_ids)
        self._accepted.fetch(_ACCEPTED, map(self._row_of, user_ids))
        rejected = {}
        for place, each in sent.items():
            try:
                self._add(each.event)
            except InvalidError as error:
                rejected[place] = Rejection(each.number, str(error))
        for holder in self._changed:
            stored = self._stored[holder]
            sizes = self._usage[holder].sizes
            news = {
                key: size for key in {*stored, *sizes} if (size := sizes.get(key, 0)) != stored.get(key, 0)
            }
            self._accepted.put(_ACCEPTED, self._row_of(holder), news or None)  # type: ignore[misc]
        if self._changed:
            self._accepted.commit(draining=True)
        return rejected

    def _add(self, event: Event) -> None:
        match event:
            case Feedback() | SiteFeedback():
                user_id = event.user_id if isinstance(event, Feedback) else _SITE
                capacity = USER_CAPACITY if user_id else SITE_CAPACITY
                self._changing(user_id).take(self._sizes([choice_of(event, b"")]), capacity)
            case Alias():
                # The first alias of an id wins, so a later one brings nothing.
                is_free = self._holder(event.previous_id) == event.previous_id
                if is_free and (brought := self._usage_of(event.previous_id).sizes):
                    self._changing(event.user_id).take(brought, JOINED_CAPACITY)
            case EraseUser():
                if self._holder(event.user_id) == event.user_id and self._usage_of(event.user_id).sizes:
                    usage = self._changing(event.user_id)
                    usage.take(dict.fromkeys(usage.sizes, 0), USER_CAPACITY)
            case _:
                assert isinstance(event, PlacementEvent)
                self._placements.check(event)
                self._placements.apply(event, 0)

    def _changing(self, user_id: str) -> Usage:
        self._changed.add(holder := self._holder(user_id))
        return self._usage_of(holder)

    def _holder(self, user_id: str) -> str:
        return user_id and ids_of(self._store, user_id)[0]

    def _usage_of(self, holder: str) -> Usage:
        if holder not in self._usage:
            accepted = self._accepted.get(_ACCEPTED, self._row_of(holder)) or {}
            if holder == _SITE:
                choices = latest(self._store.get(SITE_FEEDBACK, SITE_ROW) or ())
            else:
                choices = list(choices_of(self._store, holder).by_subject.values())
            self._stored[holder] = self._sizes(choices)
            self._usage[holder] = Usage(self._stored[holder] | accepted)
        return self._usage[holder]

    def _sizes(self, choices: list[Choice]) -> dict[Hashable, int]:
        return {self._pseudonym(repr(choice.subject)): choice.size_in_force for choice in choices}

    def _row_of(self, holder: str) -> str:
        return self._pseudonym(f"choices of {holder}").hex()

    @cached_property
    def _placements(self) -> Placements:
        return read_placements(self._store.redis)
