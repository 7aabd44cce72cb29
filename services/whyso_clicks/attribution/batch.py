"""Attributes one batch of users' events, within its transaction."""

from collections import Counter, defaultdict
from functools import cached_property

from whyso.events import Click, Impression
from whyso.events.stamps import DAY_MS, Stamp, append_time, event_time
from whyso.model.attribution import (
    ArmSums,
    Enrolment,
    Exposure,
    PlacementSums,
    credit_arm,
    credit_placements,
    discount_copies,
)
from whyso.model.catalogue import Names
from whyso.model.placements import Placements
from whyso.model.recommendation_ids import Served, read_id, subject_of
from whyso.observability import metrics
from whyso.store import keys
from whyso.store.reports import EXPOSURES, add_arm_sums, add_placement_sums, read_placements
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES, TOMBSTONES, ids_of

VALID_DAYS = 30
"""How long after an answer its id counts."""


class Attribution:
    def __init__(self, transaction: Transaction, names: Names) -> None:
        self._transaction, self._names = transaction, names
        self._placement_sums: PlacementSums = Counter()
        self._arm_sums: defaultdict[str, ArmSums] = defaultdict(Counter)
        self._changed: dict[str, list[Enrolment]] = {}
        """The ids whose purchases may now be credited otherwise, each with the arms that it is joining."""

    def see(self, impression: Impression, stamp: Stamp) -> bool:
        """False for a copy, and for an id that is made up, too old or from no placement."""
        served, user_id = self._served(impression, stamp), impression.user_id
        if not (served and served.placement and self._exposure(user_id).see(served)):
            return False
        time = event_time(impression.timestamp, stamp)
        self._placement_sums[time // DAY_MS, served.placement, "impressions"] += 1
        # Nobody joins before their arm was chosen, whatever time the impression claims.
        time = max(time, served.time)
        for name, run in self._placements.experiments.items() if served.arm else ():
            if served.arm and served.subject == subject_of(name, user_id) and time <= (run.ended or time):
                self._changed.setdefault(user_id, []).append(Enrolment(name, (time, stamp), served.arm))
        return True

    def click(self, click: Click, time: int, stamp: Stamp, is_new: bool) -> bool:
        """Counts a click on a list. A copy of a click may be the first to say which list it was on."""
        if not (served := self._served(click, stamp)):
            return False
        time = time if click.verified else append_time(stamp)
        self._transaction.increment_metric(metrics.RECOMMENDED_CLICKS, is_new)
        if not (served.placement and self._exposure(click.user_id).click(served, click.item_id, time)):
            return False
        self._placement_sums[time // DAY_MS, served.placement, "clicks"] += 1
        self.reconsider(click.user_id)
        return True

    def reconsider(self, user_id: str) -> None:
        """Notes that a user has bought something, or has gained an id."""
        self._changed.setdefault(user_id, [])

    def finish(self) -> None:
        """Credits the purchases of all who changed, and writes the sums. It may be called again."""
        people = {ids[0]: ids for ids in (ids_of(self._transaction, each) for each in self._changed)}
        self._transaction.fetch(EXPOSURES, (user_id for ids in people.values() for user_id in ids))
        exposed = [ids for ids in people.values() if any(self._transaction.get(EXPOSURES, i) for i in ids)]
        self._transaction.fetch(PURCHASES, (user_id for ids in exposed for user_id in ids))
        for ids in exposed:
            self._credit(ids)
        add_placement_sums(self._transaction, self._placement_sums)
        for name, sums in self._arm_sums.items():
            add_arm_sums(self._transaction, name, sums)
        for gathered in (self._changed, self._placement_sums, self._arm_sums):
            gathered.clear()

    def _credit(self, ids: list[str]) -> None:
        exposures = list(map(self._exposure, ids))
        histories = [self._transaction.get(PURCHASES, user_id) or [] for user_id in ids]
        before = [history.copy() for history in histories]
        discount_copies(histories, self._names, self._placement_sums)
        credit_placements(exposures, histories, self._names, self._placement_sums)
        joining = [enrolment for user_id in ids for enrolment in self._changed.get(user_id, ())]
        joined = {each.experiment for each in (*joining, *(e.enrolment for e in exposures)) if each}
        # A person is followed in one experiment at a time: the latest that they have joined.
        if name := next((name for name in reversed(self._placements.experiments) if name in joined), None):
            joining = [enrolment for enrolment in joining if enrolment.experiment == name]
            credit_arm(
                self._placements.experiments[name], exposures, histories, joining, self._arm_sums[name]
            )
        for user_id, history, old in zip(ids, histories, before, strict=True):
            if history != old:
                self._transaction.put(PURCHASES, user_id, history)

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
