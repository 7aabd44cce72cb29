"""Logins: joining a visitor to their account."""

from whyso.events import Alias
from whyso.stamps import Stamp
from whyso.store import keys
from whyso.store.dead_letters import erase_dead_letters
from whyso.store.reviews import READS
from whyso.store.step import Step
from whyso.store.users import PREVIOUS_IDS, TOMBSTONES, USERS, User
from whyso_clicks.erasure import erase, leave_account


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
    leave_account(step, alias.previous_id, visitor)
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
