"""Items' counts, the evidence that waits for them, and stored runs, in Redis."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from more_itertools import chunked
from msgspec.structs import replace
from redis import Redis

from whyso.graph.counts import DAYS_KEPT, SUMMARY, Counts
from whyso.model.sightings import Evidence
from whyso.store import keys
from whyso.store.items import ITEMS_FEED
from whyso.store.mirror import Versions
from whyso.store.reports import today
from whyso.store.round_trips import RoundTrip
from whyso.store.table import Table
from whyso.store.transaction import Transaction

COUNTS = Table("counts", Counts, lasting=lambda _: True)
"""Mirrors would not notice a row expire, so the click service deletes those of strays."""
COUNTS_FEED = "learned"
COUNTS_AT_ONCE = 100
"""A row has up to 14 kB, and Redis serves nobody else while it copies them."""
RUNS_FEED = "runs"
_EVIDENCE_FIELD = b"evidence"
_evidence = msgspec.msgpack.Decoder(list[Evidence])
_EARLIEST_DAY = 20_089
"""The first of 2025. A clock that reads less has been reset, and is itself the wrong one."""
_ENTRIES_AT_ONCE = 16
_ROUND_BYTES = 32 << 20
"""About 200,000 clicks. A round writes each of its items once, so a larger one costs less for each click."""
_ROUND_ENTRIES = 500
"""Half of what the alert on unlearned batches allows."""
_BYTES_A_SECOND = 1_000_000
"""The evidence that a slow worker makes. The gaps between an import's large batches are no lulls."""
_PENDING = f"""
local newest = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1] or {{'0-0', {{'', ''}}}}
local versions = redis.call('HMGET', KEYS[2], '{ITEMS_FEED}', '{COUNTS_FEED}')
local entries, swept = redis.call('XLEN', KEYS[1]), redis.call('GET', KEYS[3])
return {{entries, newest[1], #newest[2][2], versions[1], versions[2], swept, redis.call('TIME')}}
"""


def read_counts(redis: Redis, item_ids: Sequence[str]) -> dict[str, Counts | None]:
    day = today()
    rows = (row for page in chunked(item_ids, COUNTS_AT_ONCE) for row in COUNTS.read(redis, page))
    return {item_id: row and _as_of(day, row) for item_id, row in zip(item_ids, rows, strict=True)}


def _as_of(day: int, counts: Counts) -> Counts:
    """Moves counts that a wrong clock dated after tomorrow to this day, or all others would fade by them."""
    if (ahead := int.from_bytes(counts.summary[:4], "little") - day) <= 1 or day < _EARLIEST_DAY:
        return counts
    summary = np.frombuffer(counts.summary, SUMMARY).copy()
    summary["day"] = day
    summary["daily"] = np.append(summary["daily"][0, ahead:], [0] * DAYS_KEPT)[:DAYS_KEPT]
    return replace(counts, summary=summary.tobytes())


def queue_evidence(transaction: Transaction, evidence: Sequence[Evidence]) -> None:
    if evidence:
        transaction.write("XADD", keys.EVIDENCE, "*", _EVIDENCE_FIELD, msgspec.msgpack.encode(evidence))


class EvidenceRound:
    """The oldest evidence, which is counted over several transactions, each for some of its items.

    Redis notes how far the round is, so that whoever takes it over counts the rest, and nothing twice.
    """

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._progress = redis.get(keys.COUNTING)
        self._ends: list[bytes] = []
        """The ids of its first and last entry."""
        self.items_done = int(self._progress.split()[1]) if self._progress else 0
        self.is_full = False
        """Whether it has left evidence for the next round."""

    def read(self) -> Iterator[Evidence]:
        after = b"-"
        size = 0
        last = self._progress.split()[0] if self._progress else b"+"
        while page := self._redis.xrange(keys.EVIDENCE, after, last, count=_ENTRIES_AT_ONCE):
            self._ends = [self._ends[0] if self._ends else page[0][0], page[-1][0]]
            after = b"(" + page[-1][0]
            for _, fields in page:
                size += len(fields[_EVIDENCE_FIELD])
                yield from _evidence.decode(fields[_EVIDENCE_FIELD])
            self.is_full = self._progress is not None or size >= _ROUND_BYTES
            if len(page) < _ENTRIES_AT_ONCE or (self.is_full and self._progress is None):
                return

    def advance(self, transaction: Transaction, items: int, is_last: bool) -> None:
        """Notes that the transaction counts more items. It fails if another worker has counted any."""
        transaction.expect(self._progress, "GET", keys.COUNTING)
        # Between rounds, the ends show that no other has passed, and that Redis has lost none of the entries.
        for entry_id in () if self._progress else self._ends:
            transaction.expect(1, "XRANGE", keys.EVIDENCE, entry_id, entry_id)
        self.items_done += items
        self._progress = b"%b %d" % (self._ends[1], self.items_done)
        if is_last:
            transaction.write("XTRIM", keys.EVIDENCE, "MINID", self._ends[1])
            transaction.write("XDEL", keys.EVIDENCE, self._ends[1])
            transaction.write("DEL", keys.COUNTING)
        else:
            transaction.write("SET", keys.COUNTING, self._progress)


class Pending(NamedTuple):
    """What the stored links have yet to reflect."""

    is_settled: bool
    fills_round: bool
    """Whether so much evidence waits that more would make a round no cheaper."""
    quiet_seconds: float
    """Since the last evidence or change of the catalogue, less the time that another such batch may take."""


def read_pending(redis: Redis) -> Pending:
    reply = redis.eval(_PENDING, 3, keys.EVIDENCE, keys.VERSIONS, keys.SWEPT)
    entries, newest, its_bytes, items, counts, swept, (seconds, microseconds) = reply
    versions = {ITEMS_FEED: int(items or 0), COUNTS_FEED: int(counts or 0)}
    # An entry's id begins with its time in milliseconds, and a version is a time in microseconds.
    changed = max(int(newest.partition(b"-")[0]) / 1e3, versions[ITEMS_FEED] / 1e6)
    return Pending(
        is_settled=not entries and swept == graph_version(versions),
        fills_round=entries >= _ROUND_ENTRIES or entries * its_bytes >= _ROUND_BYTES,
        quiet_seconds=int(seconds) + int(microseconds) / 1e6 - changed - its_bytes / _BYTES_A_SECOND,
    )


def graph_version(versions: Versions) -> bytes:
    """What `keys.SWEPT` holds once the stored runs reflect these versions."""
    return msgspec.json.encode([versions.get(ITEMS_FEED, 0), versions.get(COUNTS_FEED, 0)])


def swept_versions(swept: bytes | None) -> list[int]:
    """Those of the catalogue and the counts."""
    return msgspec.json.decode((swept or b"").rstrip(keys.UNCHECKED) or b"[0,0]", type=list[int])


def read_runs(trip: RoundTrip, item_ids: Sequence[str]) -> list[bytes]:
    """These items' stored runs. An item without one has an empty string of bytes."""
    [runs] = trip([("HMGET", keys.RUNS, *item_ids)]) if item_ids else [[]]
    return [run or b"" for run in runs]
