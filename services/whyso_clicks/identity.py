"""Joining a visitor to their account, and erasing a person under all their ids."""

from msgspec.structs import replace

from whyso.events import Alias
from whyso.stamps import Stamp, append_time
from whyso.store import keys
from whyso.store.dead_letters import erase_dead_letters
from whyso.store.reviews import READS, REVIEWS, replace_review
from whyso.store.step import Step
from whyso.store.users import PREVIOUS_IDS, TOMBSTONES, USERS, Tombstone, User
from whyso.trail import TRAIL_LENGTH


def join(step: Step, alias: Alias, stamp: Stamp) -> bool:
    """Points a visitor's id at an account. The first alias of an id wins."""
    visitor = step.get(USERS, alias.previous_id) or User()
    account = step.get(USERS, alias.user_id) or User()
    # An idle account expires, while a visitor who points at it may live on and must join it again.
    is_joined = alias.previous_id in account.previous_ids
    if visitor.account and visitor.account[1] <= stamp and (is_joined or visitor.account[0] != alias.user_id):
        return False
    if (erased := step.get(TOMBSTONES, alias.previous_id)) and stamp < erased.stamp:
        return False
    if (erased := step.get(TOMBSTONES, alias.user_id)) and stamp < erased.stamp:
        return erase(step, alias.previous_id, erased.stamp)
    is_full = len(account.previous_ids.keys() - {alias.previous_id}) >= PREVIOUS_IDS
    if is_full and not _drop_oldest(step, account):
        return False
    _leave_account(step, alias.previous_id, visitor)
    visitor.account = alias.user_id, stamp
    step.put(USERS, alias.previous_id, visitor)
    account.previous_ids[alias.previous_id] = stamp
    step.put(USERS, alias.user_id, account)
    return True


def _drop_oldest(step: Step, account: User) -> bool:
    """Deletes an earlier id, but none that an erasure must follow to find a review or another id."""
    oldest_first = sorted(account.previous_ids, key=account.previous_ids.__getitem__)
    counting = step.redis.pipeline(transaction=False)
    for name in oldest_first:
        counting.scard(keys.written(name))
    for name, reviews in zip(oldest_first, counting.execute(), strict=True):
        if not reviews and not (step.get(USERS, name) or User()).previous_ids:
            step.expect(0, "SCARD", keys.written(name))
            del account.previous_ids[name]
            step.put(USERS, name, None)
            step.put(READS, name, None)
            erase_dead_letters(step, name)
            return True
    return False


def erase(step: Step, user_id: str, stamp: Stamp) -> bool:
    """Removes all that a person did before the stamp, under this id and those joined to it.

    Their reviews go in the same step, although they are the review service's: an erasure that
    took two steps could be seen, or lost, half done.
    """
    changed, waiting = False, [user_id]
    while waiting:
        name = waiting.pop()
        earlier = step.get(TOMBSTONES, name)
        if earlier and earlier.stamp >= stamp:
            continue
        user = step.get(USERS, name) or User()
        waiting += [previous for previous, joined in user.previous_ids.items() if joined < stamp]
        tombstone = _erase_clicks(step, name, user, stamp, earlier.fingerprints if earlier else [])
        step.put(TOMBSTONES, name, tombstone)
        _erase_reviews(step, name, tombstone)
        erase_dead_letters(step, name)
        changed = True
    return changed


def _erase_clicks(step: Step, user_id: str, user: User, stamp: Stamp, fingerprints: list[int]) -> Tombstone:
    erased = [
        visit.fingerprint for visit in user.trail if visit.fingerprint and Tombstone(stamp).covers(visit)
    ]
    tombstone = Tombstone(stamp, [*fingerprints, *erased][-2 * TRAIL_LENGTH :])
    if user.account and user.account[1] < stamp:
        _leave_account(step, user_id, user)
    user.trail = [visit for visit in user.trail if not tombstone.covers(visit)]
    user.feedback = [choice for choice in user.feedback if choice.stamp > stamp]
    user.previous_ids = {previous: joined for previous, joined in user.previous_ids.items() if joined > stamp}
    step.put(USERS, user_id, None if user == User() else user)
    return tombstone


def _erase_reviews(step: Step, user_id: str, tombstone: Tombstone) -> None:
    review_ids = sorted(member.decode() for member in step.redis.smembers(keys.written(user_id)))
    step.expect(len(review_ids), "SCARD", keys.written(user_id))
    step.fetch(REVIEWS, review_ids)
    for review_id in review_ids:
        stored = step.get(REVIEWS, review_id)
        if (
            stored
            and stored.live
            and stored.live.review.user_id == user_id
            and tombstone.covers_time(stored.live.time)
        ):
            erased = tombstone.outlasting(stored.live.review.timestamp)
            erasure = append_time(tombstone.stamp)
            replace_review(step, review_id, replace(stored, live=None, erased=erased, erasure=erasure))
    reads = step.get(READS, user_id) or {}
    later = {
        review: stamp for review, stamp in reads.items() if not tombstone.covers_time(append_time(stamp))
    }
    step.put(READS, user_id, later or None)


def _leave_account(step: Step, user_id: str, user: User) -> None:
    if user.account and (account := step.get(USERS, user.account[0])):
        account.previous_ids.pop(user_id, None)
        step.put(USERS, user.account[0], None if account == User() else account)
    user.account = None
