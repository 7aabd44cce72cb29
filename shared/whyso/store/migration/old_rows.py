"""Reads the users' rows that a migration has yet to convert."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import msgspec

from whyso.store.table import Table
from whyso.store.transaction import Transaction

_Old = TypeVar("_Old")


def unconverted(
    transaction: Transaction, table: Table[_Old], user_ids: Sequence[str]
) -> Iterator[tuple[str, _Old, int]]:
    """Each row that still has its old shape, with when it expires. No converted row reads as an old one."""
    asking = transaction.redis.pipeline(transaction=False)
    for key in map(table.key, user_ids):
        asking.get(key).pexpiretime(key)
    replies = asking.execute()
    for user_id, data, expiry in zip(user_ids, replies[::2], replies[1::2], strict=True):
        try:
            row = table.decode(data)
        except msgspec.ValidationError:
            continue
        if row:
            transaction.expect(data, "GET", table.key(user_id))
            yield user_id, row, expiry
