"""Converts format 1 to format 2, but writes its purchases as they are stored today."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np
from msgspec.structs import astuple
from redis import Redis

from whyso.events.stamps import Stamp
from whyso.graph.counts import DAY_MS, MIN_USERS, PAIR, SUMMARY, Counts
from whyso.model.cases import review_counts
from whyso.model.feedback import Choice
from whyso.model.purchases import Purchase, add_purchase
from whyso.model.sightings import FINGERPRINTS, Sighting
from whyso.model.trail import Cause, Trail, Visit
from whyso.model.users import User
from whyso.store import keys
from whyso.store.links import COUNTS, COUNTS_FEED, RUNS_FEED, queue_evidence
from whyso.store.migration.old_rows import unconverted
from whyso.store.reviews import REVIEWS, count_in_case
from whyso.store.table import Table
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES, USERS

_LEARNED = Table("learned", tuple[int, bytes])


class _User(msgspec.Struct, array_like=True):
    trail: list[Visit] = []
    feedback: list[Choice] = []
    previous_ids: dict[str, Stamp] = {}
    account: tuple[str, Stamp] | None = None


FORMAT_1_USERS = Table("user", _User)
_LEARNED_PAIR = np.dtype(
    [("target", "<i8"), ("strength", "<f4"), ("users", "<u4"), ("fingerprints", "<u2", 2)]
)
_SIGHTINGS = f"{keys.PREFIX}sightings"
_UNKNOWN_ACTION = b"\0"
"""Format 1 did not say whether people viewed or bought, so its links claim neither."""


def convert_format_1(
    redis: Redis, begin: Callable[[], Transaction], commit: Callable[[Transaction], None]
) -> None:
    for table, convert in ((_LEARNED, _convert_links), (USERS, _convert_users), (REVIEWS, _date_votes)):
        for names in filter(None, table.pages(redis)):
            convert(transaction := begin(), names)
            commit(transaction)
    while redis.xlen(_SIGHTINGS):
        _convert_sightings(transaction := begin())
        commit(transaction)
    transaction = begin()
    for key in (_SIGHTINGS, keys.RUNS, keys.SWEPT, keys.feed(RUNS_FEED)):
        transaction.write("DEL", key)
    commit(transaction)


def _convert_links(transaction: Transaction, item_ids: Sequence[str]) -> None:
    """The clicks of format 1 have no times, so they count as made when their item last learned."""
    transaction.fetch(_LEARNED, item_ids)
    changed = transaction.redis.zmscore(keys.feed(COUNTS_FEED), item_ids)
    for item_id, version in zip(item_ids, changed, strict=True):
        if (learned := transaction.get(_LEARNED, item_id)) is None:
            continue
        viewers = learned[0]
        old = np.frombuffer(learned[1], _LEARNED_PAIR)
        pairs = np.zeros(len(old), PAIR)
        for field in ("target", "strength", "users"):
            pairs[field] = old[field]
        # Format 1 kept no fingerprints of a pair that had enough users, so those stay empty.
        for place in range(MIN_USERS - 1):
            people = (old["fingerprints"][:, place].astype(np.int64) % FINGERPRINTS + 1) << 6
            pairs["people"] |= people * ((place < old["users"]) & (old["users"] < MIN_USERS)) << 21 * place
        summary = np.zeros(1, SUMMARY)
        summary["day"] = (version or 0) / 1000 // DAY_MS
        summary["viewers"] = viewers
        summary["popularity"] = viewers
        summary["evidence"] = old["strength"].sum()
        summary["incoming"] = summary["evidence"]
        transaction.put(COUNTS, item_id, Counts(summary.tobytes(), pairs.tobytes()))
        transaction.put(_LEARNED, item_id, None)
        transaction.touch(COUNTS_FEED, item_id)


def _convert_users(transaction: Transaction, user_ids: Sequence[str]) -> None:
    """Packs each trail, starts a purchase history from it, and lets the two expire together."""
    for user_id, old, expiry in unconverted(transaction, FORMAT_1_USERS, user_ids):
        user = User(Trail(old.trail), *astuple(old)[1:])
        history = list[Purchase]()
        transaction.write("SET", USERS.key(user_id), USERS.encode(user), "KEEPTTL")
        for visit in old.trail:
            if visit.cause is Cause.PURCHASE:
                add_purchase(history, Purchase(*astuple(visit)))
        if history and expiry > 0:
            transaction.write("SET", PURCHASES.key(user_id), PURCHASES.encode(history), "PXAT", expiry)


def _date_votes(transaction: Transaction, review_ids: Sequence[str]) -> None:
    """Moves each review's counts from its case's totals to its month. One that its item lists has moved."""
    rows = REVIEWS.read(transaction.redis, list(set(review_ids)))
    reviews = [row.live for row in rows if row and row.live]
    asking = transaction.redis.pipeline(transaction=False)
    for live in reviews:
        asking.zscore(keys.reviewed(live.review.item_id), live.review.review_id)
    for live, listed in zip(reviews, asking.execute(), strict=True):
        if listed is None:
            review = live.review
            transaction.expect(None, "ZSCORE", keys.reviewed(review.item_id), review.review_id)
            for field, count in review_counts(live.contribution, review.rating).items():
                transaction.add(keys.case(review.item_id), field, -count)
            count_in_case(transaction, live, +1)


def _convert_sightings(transaction: Transaction) -> None:
    for entry_id, fields in transaction.redis.xrange(_SIGHTINGS, count=20):
        time = int(entry_id.partition(b"-")[0])
        converted = []
        for item_id, fingerprint, before, after in msgspec.msgpack.decode(fields[b"sightings"]):
            item_ids = [*reversed(before), item_id, *after]
            person = fingerprint % FINGERPRINTS + 1
            actions = _UNKNOWN_ACTION * len(item_ids)
            times = [time] * len(item_ids)
            converted.append(Sighting(person, True, len(before), item_ids, actions, times))
        queue_evidence(transaction, converted)
        transaction.expect(1, "XRANGE", _SIGHTINGS, entry_id, entry_id)
        transaction.write("XDEL", _SIGHTINGS, entry_id)
