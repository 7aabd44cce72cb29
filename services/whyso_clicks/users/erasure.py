"""Erasing a person under all their ids."""

from msgspec.structs import replace

from whyso.events.stamps import Stamp, log_time
from whyso.model.purchases import Purchase
from whyso.model.users import Tombstone, User
from whyso.store import keys
from whyso.store.dead_letters import erase_dead_letters
from whyso.store.per_user import PER_USER, USER_TABLES
from whyso.store.reviews import REVIEWS, replace_review
from whyso.store.transaction import Transaction
from whyso.store.users import PURCHASES, TOMBSTONES, USERS
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.erasure import erase_from_orders


def erase(book: OrderBook, user_id: str, stamp: Stamp) -> bool:
    """Removes all that a person did before the stamp, under this id and those joined to it.

    Their reviews go in the same transaction, although they are the review service's: an erasure that
    took two transactions could be seen, or lost, half done.
    """
    transaction = book.transaction
    tombstones = _tombstones(transaction, user_id, stamp)
    erase_from_orders(book, tombstones)
    for name, tombstone in tombstones.items():
        user = transaction.get(USERS, name)
        if user and user.account and user.account[1] < stamp:
            leave_account(transaction, name, user)
        transaction.put(TOMBSTONES, name, tombstone)
        for per_user in PER_USER:
            row = transaction.get(per_user.table, name)
            left = per_user.left_by_erasure(row, tombstone) if row else None
            transaction.put(per_user.table, name, left)
        _erase_reviews(transaction, name, tombstone)
        erase_dead_letters(transaction, name)
    return bool(tombstones)


def _tombstones(transaction: Transaction, user_id: str, stamp: Stamp) -> dict[str, Tombstone]:
    """One for this id and for each that had been joined to it, unless a later erasure has reached it."""
    tombstones: dict[str, Tombstone] = {}
    waiting = [user_id]
    while waiting:
        name = waiting.pop()
        transaction.fetch_all({table: [name] for table in (TOMBSTONES, *USER_TABLES)})
        earlier = transaction.get(TOMBSTONES, name)
        if name in tombstones or (earlier and earlier.stamp >= stamp):
            continue
        user = transaction.get(USERS, name) or User()
        waiting += [previous for previous, joined in user.previous_ids.items() if joined < stamp]
        tombstones[name] = _tombstone(user, transaction.get(PURCHASES, name) or [], stamp, earlier)
    return tombstones


def _tombstone(user: User, purchases: list[Purchase], stamp: Stamp, earlier: Tombstone | None) -> Tombstone:
    """Notes the fingerprints of the clicks that are erased, which keep their copies out."""
    blank = Tombstone(stamp)
    erased = [
        visit.fingerprint for visit in (*purchases, *user.trail) if visit.fingerprint and blank.covers(visit)
    ]
    return replace(earlier or blank, stamp=stamp).noting(list(dict.fromkeys(erased)), user.imported)


def _erase_reviews(transaction: Transaction, user_id: str, tombstone: Tombstone) -> None:
    review_ids = sorted(member.decode() for member in transaction.redis.smembers(keys.written(user_id)))
    transaction.expect(len(review_ids), "SCARD", keys.written(user_id))
    transaction.fetch(REVIEWS, review_ids)
    for review_id in review_ids:
        stored = transaction.get(REVIEWS, review_id)
        if (
            stored
            and stored.live
            and stored.live.review.user_id == user_id
            and tombstone.covers_time(stored.live.time, stored.stamp)
        ):
            erased = tombstone.outlasting(stored.live.review.timestamp)
            erasure = log_time(tombstone.stamp)
            replace_review(transaction, review_id, replace(stored, live=None, erased=erased, erasure=erasure))


def leave_account(transaction: Transaction, user_id: str, user: User) -> None:
    if user.account and (account := transaction.get(USERS, user.account[0])):
        account.previous_ids.pop(user_id, None)
        transaction.put(USERS, user.account[0], None if account == User() else account)
    user.account = None
