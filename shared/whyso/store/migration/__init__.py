"""Brings a store of an earlier format to the present one, a format at a time.

Every transaction converts whole rows and is safe to repeat, so a migration may be killed at any time.
"""

from collections.abc import Callable
from typing import Any

from redis import Redis

from whyso.store.migration.fingerprints import mend_fingerprints
from whyso.store.migration.format_1 import FORMAT_1_USERS, convert_format_1
from whyso.store.migration.hidden_quotes import list_hidden_quotes
from whyso.store.migration.purchases import FORMAT_2_EXPOSURES, FORMAT_2_PURCHASES, convert_purchases
from whyso.store.table import Table
from whyso.store.transaction import Transaction


def earlier_tables(format_: int) -> list[Table[Any]]:
    """The tables whose rows had another shape in this format."""
    tables: dict[int, list[Table[Any]]] = {1: [FORMAT_1_USERS], 2: [FORMAT_2_PURCHASES, FORMAT_2_EXPOSURES]}
    return tables.get(format_, [])


def migrate(
    redis: Redis, format_: int, begin: Callable[[], Transaction], commit: Callable[[Transaction], None]
) -> None:
    """Converts a store that has the given format. Nothing but a migration may write meanwhile.

    Raises ConflictError if another process has converted a row first.
    """
    if format_ == 1:
        convert_format_1(redis, begin, commit)
    mend_fingerprints(redis, begin, commit)
    convert_purchases(redis, begin, commit)
    list_hidden_quotes(redis, begin, commit)
