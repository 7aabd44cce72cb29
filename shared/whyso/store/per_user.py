"""Every table that holds a row for each user id. Erasure, logins, exports, backups and answers all read this.

To hold something new on users, add its table to `PER_USER`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic

from msgspec import Struct

from whyso.events import Event, ReviewRead
from whyso.events.stamps import Stamp, append_time
from whyso.model.exported import events_of_user
from whyso.model.purchases import Purchase
from whyso.model.users import Tombstone, User
from whyso.store.orders import ORDERS_OF
from whyso.store.reports import EXPOSURES
from whyso.store.reviews import READS
from whyso.store.table import Row, Table
from whyso.store.users import PURCHASES, USERS


class UserRows(Struct, frozen=True):
    """One id's rows as Redis holds them. Only those that are asked for are decoded."""

    user_id: str
    encoded: Mapping[Table[Any], bytes | None]

    def get(self, table: Table[Row]) -> Row | None:
        return table.decode(self.encoded[table])


@dataclass(frozen=True)
class PerUser(Generic[Row]):
    """A table whose rows are named by user id."""

    table: Table[Row]
    left_by_erasure: Callable[[Row, Tombstone], Row | None] = lambda _row, _tombstone: None
    """The part of a row that came after an erasure, which may be applied late. By default, nothing."""
    as_events: Callable[[UserRows], Iterable[Event]] = lambda _rows: ()
    """What an export writes for the row. By default, nothing."""
    is_read: bool = True
    """Whether an export, and each request that names the user, fetches the row."""


def _later_purchases(history: list[Purchase], tombstone: Tombstone) -> list[Purchase] | None:
    return [line for line in history if not tombstone.covers(line)] or None


def _later_reads(reads: dict[str, Stamp], tombstone: Tombstone) -> dict[str, Stamp] | None:
    return {
        review_id: stamp
        for review_id, stamp in reads.items()
        if not tombstone.covers_time(append_time(stamp), stamp)
    } or None


def _user_events(rows: UserRows) -> Iterable[Event]:
    """The purchases go with the trail, since a recent one is in both."""
    return events_of_user(rows.user_id, rows.get(USERS) or User(), rows.get(PURCHASES) or [])


def _read_events(rows: UserRows) -> Iterable[Event]:
    reads = rows.get(READS) or {}
    return [ReviewRead(rows.user_id, review_id) for review_id in sorted(reads, key=reads.__getitem__)]


PER_USER: tuple[PerUser[Any], ...] = (
    PerUser(USERS, User.after, _user_events),
    PerUser(PURCHASES, _later_purchases),
    PerUser(READS, _later_reads, _read_events),
    PerUser(EXPOSURES),
    # An erasure goes through the records in it, and so takes out what it must. Exports read the records too.
    PerUser(ORDERS_OF, lambda listed, _tombstone: listed, is_read=False),
)
USER_TABLES = tuple(each.table for each in PER_USER)
READ_TABLES = tuple(each.table for each in PER_USER if each.is_read)


def keys_of(user_id: str) -> list[str]:
    """The keys of the rows that answers and exports read. `rows_of` takes their values in the same order."""
    return [table.prefix + user_id for table in READ_TABLES]


def rows_of(user_id: str, values: Iterable[bytes | None]) -> UserRows:
    return UserRows(user_id, dict(zip(READ_TABLES, values, strict=True)))
