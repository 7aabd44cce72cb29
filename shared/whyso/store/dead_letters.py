"""Dead letters: events from the log that could not be read or were past a limit, kept with the reason."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct
from redis import Redis

from whyso import limits
from whyso.events.stamps import Stamp
from whyso.store import keys
from whyso.store.table import Table
from whyso.store.transaction import Transaction
from whyso.store.users import TOMBSTONES

KEPT = 10_000
_NAMED_USERS = Table("lettered", bytes)
"""Marks the users whom some dead letter names, so that erasure knows when to look."""
# A pattern, not a parser: the letter may be dead because it does not parse.
_USER_FIELD = re.compile(rb'"(?:user_id|previous_id|visitor_id)"\s*:\s*("(?:[^"\\]|\\.){1,1536}"|\d{1,256})')


class DeadLetter(Struct, frozen=True):
    topic: str
    partition: int
    offset: int
    time: int
    reason: str
    value: bytes


def add_dead_letter(transaction: Transaction, letter: DeadLetter, stamp: Stamp) -> None:
    """Stores a dead letter, unless it names a user who has been erased since."""
    users = _users_named(letter.value)
    transaction.fetch(TOMBSTONES, users)
    if any(
        (tombstone := transaction.get(TOMBSTONES, user)) and tombstone.covers_time(letter.time, stamp)
        for user in users
    ):
        return
    for user in users:
        transaction.put(_NAMED_USERS, user, stamp)
    kept = msgspec.structs.replace(letter, value=letter.value[: limits.EVENT_BYTES])
    transaction.write("XADD", keys.DEAD_LETTERS, "MAXLEN", KEPT, "*", "letter", msgspec.msgpack.encode(kept))


def read_dead_letters(redis: Redis, before: str | None = None) -> Iterator[tuple[str, DeadLetter]]:
    """Each letter with its id, newest first; only those older than the id `before`, if it is given."""
    before = f"({before}" if before else "+"
    while page := redis.xrevrange(keys.DEAD_LETTERS, before, "-", count=100):
        for letter_id, fields in page:
            yield letter_id.decode(), msgspec.msgpack.decode(fields[b"letter"], type=DeadLetter)
        before = f"({page[-1][0].decode()}"


def find_dead_letters(redis: Redis, letter_ids: Iterable[str]) -> dict[str, DeadLetter]:
    """Those of the letters that exist, oldest first."""
    reading = redis.pipeline(transaction=False)
    for letter_id in sorted(letter_ids, key=lambda name: [*map(int, name.split("-"))]):
        reading.xrange(keys.DEAD_LETTERS, letter_id, letter_id)
    return {
        letter_id.decode(): msgspec.msgpack.decode(fields[b"letter"], type=DeadLetter)
        for entries in reading.execute()
        for letter_id, fields in entries
    }


def erase_dead_letters(transaction: Transaction, user_id: str) -> None:
    if transaction.get(_NAMED_USERS, user_id):
        transaction.put(_NAMED_USERS, user_id, None)
        for letter_id, letter in read_dead_letters(transaction.redis):
            if user_id in _users_named(letter.value):
                transaction.write("XDEL", keys.DEAD_LETTERS, letter_id)


def _users_named(value: bytes) -> set[str]:
    users = set()
    for json in _USER_FIELD.findall(value[: limits.EVENT_BYTES]):
        with suppress(msgspec.DecodeError, UnicodeError):
            users.add(str(msgspec.json.decode(json)))
    return users
