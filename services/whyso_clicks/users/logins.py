"""Logins: joining a visitor to their account."""

from whyso.events import Alias
from whyso.events.stamps import Stamp
from whyso.model.feedback import JOINED_CAPACITY, USER_CAPACITY, to_store
from whyso.model.users import PREVIOUS_IDS, User
from whyso.store import keys
from whyso.store.dead_letters import erase_dead_letters
from whyso.store.per_user import USER_TABLES
from whyso.store.users import TOMBSTONES, USERS, choices_of
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.orders.erasure import pass_orders_on
from whyso_clicks.users.erasure import erase, leave_account


def join(book: OrderBook, alias: Alias, stamp: Stamp) -> bool:
    """Points a visitor's id at an account. The first alias of an id wins.

    Raises InvalidError, and changes nothing, if the account has no room for the visitor's stops.
    """
    transaction = book.transaction
    visitor = transaction.get(USERS, alias.previous_id) or User()
    account = transaction.get(USERS, alias.user_id) or User()
    # An idle account expires, while a visitor who points at it may live on and must join it again.
    is_joined = alias.previous_id in account.previous_ids
    if visitor.account and visitor.account[1] <= stamp and (is_joined or visitor.account[0] != alias.user_id):
        return False
    if (erased := transaction.get(TOMBSTONES, alias.previous_id)) and stamp < erased.stamp:
        return False
    if (erased := transaction.get(TOMBSTONES, alias.user_id)) and stamp < erased.stamp:
        return erase(book, alias.previous_id, erased.stamp)
    if brought := choices_of(transaction, alias.previous_id).usage.sizes:
        choices_of(transaction, alias.user_id).usage.take(brought, JOINED_CAPACITY)
    is_full = len(account.previous_ids.keys() - {alias.previous_id}) >= PREVIOUS_IDS
    if is_full and not _drop_oldest(book, alias.user_id, account):
        return False
    leave_account(transaction, alias.previous_id, visitor)
    visitor.account = alias.user_id, stamp
    transaction.put(USERS, alias.previous_id, visitor)
    account.previous_ids[alias.previous_id] = stamp
    transaction.put(USERS, alias.user_id, account)
    return True


def _drop_oldest(book: OrderBook, account_id: str, account: User) -> bool:
    """Deletes an earlier id, whose stops pass to the account.

    It spares those that an erasure must follow to find a review or another id.
    """
    transaction = book.transaction
    oldest_first = sorted(account.previous_ids, key=account.previous_ids.__getitem__)
    counting = transaction.redis.pipeline(transaction=False)
    for name in oldest_first:
        counting.scard(keys.written(name))
    for name, reviews in zip(oldest_first, counting.execute(), strict=True):
        if not reviews and not (earlier := transaction.get(USERS, name) or User()).previous_ids:
            transaction.expect(0, "SCARD", keys.written(name))
            del account.previous_ids[name]
            account.feedback = to_store([*account.feedback, *earlier.feedback], USER_CAPACITY)
            pass_orders_on(book, name, account_id)
            for table in USER_TABLES:
                transaction.put(table, name, None)
            erase_dead_letters(transaction, name)
            return True
    return False
