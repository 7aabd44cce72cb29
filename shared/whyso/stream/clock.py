"""Gives records times that keep their order, even if the log's clock is set back.

The latest stamp wins, so a stamp from a clock that ran ahead would beat every event until its time had come.
A small step back is evened out. A large one begins a new era, whose stamps beat all earlier ones.
"""

from collections.abc import Iterable

from whyso.events.stamps import LAST_ERA, LAST_TIME, SMALL_STEP_MS
from whyso.store import keys
from whyso.store.checkpoints import scope
from whyso.store.transaction import Transaction
from whyso.stream import Partition, Record


class Clock:
    """The store's era, and each partition's latest time. Both are cached, and guarded in each transaction."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], bytes | None] = {}

    def timed(
        self, transaction: Transaction, log: str, partition: Partition, records: Iterable[Record]
    ) -> list[Record]:
        """The records with the era and the time of their stamps. The clock moves on with the transaction."""
        era_field = keys.VERSIONS, keys.ERA
        latest_field = keys.clock(scope(log, partition)), str(partition)
        latest_era, latest = map(int, (self._read(transaction, latest_field) or b"0 0").split())
        first_era = min(max(int(self._read(transaction, era_field) or 0), latest_era), LAST_ERA)
        era = first_era
        timed = []
        for record in records:
            time = min(record.time, LAST_TIME)
            if era == latest_era < LAST_ERA and time < latest - SMALL_STEP_MS:
                era += 1
            if era > latest_era or time > latest:
                latest_era = era
                latest = time
            is_as_logged = latest == record.time and era == record.era
            timed.append(record if is_as_logged else Record(record.offset, latest, record.value, era))
        self._write(transaction, latest_field, b"%d %d" % (latest_era, latest))
        if era > first_era:
            self._write(transaction, era_field, b"%d" % era)
        return timed

    def forget(self) -> None:
        """Empties the cache, as after a transaction that did not commit."""
        self._known.clear()

    def _read(self, transaction: Transaction, field: tuple[str, str]) -> bytes | None:
        if field not in self._known:
            self._known[field] = transaction.redis.hget(*field)
        transaction.expect(self._known[field], "HGET", *field)
        return self._known[field]

    def _write(self, transaction: Transaction, field: tuple[str, str], value: bytes) -> None:
        transaction.write("HSET", *field, value)
        self._known[field] = value
