"""Collections that grow with the file, kept in temporary SQLite files so that memory does not grow."""

import math
import pickle
import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from whyso_import.outcomes import Row

_STEPS_TO_TELL = 10


class _Table:
    def __init__(self, definition: str) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute(f"CREATE TABLE t {definition}")
        weakref.finalize(self, self._db.close)


class DiskCounter(_Table):
    """How often each key was seen."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        super().__init__("(key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")
        self._db.executemany("INSERT OR IGNORE INTO t VALUES (?, 1)", zip(keys))

    def add(self, key: str) -> int:
        """Counts the key, and returns how often it has now been seen."""
        if self._db.execute("INSERT OR IGNORE INTO t VALUES (?, 1)", (key,)).rowcount:
            return 1
        self._db.execute("UPDATE t SET times = times + 1 WHERE key = ?", (key,))
        return int(self._db.execute("SELECT times FROM t WHERE key = ?", (key,)).fetchone()[0])

    def __contains__(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM t WHERE key = ?", (key,)).fetchone() is not None

    def __iter__(self) -> Iterator[str]:
        for (key,) in self._db.execute("SELECT key FROM t"):
            yield key

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM t").fetchone()[0])


class DiskMap(_Table):
    """A value for each key."""

    def __init__(self) -> None:
        super().__init__("(key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")

    def put(self, key: str, value: object, replacing: bool = False) -> bool:
        """Stores the value, unless the key has one and `replacing` is false. Returns whether it did."""
        verb = "REPLACE" if replacing else "IGNORE"
        cursor = self._db.execute(f"INSERT OR {verb} INTO t VALUES (?, ?)", (key, pickle.dumps(value)))
        return cursor.rowcount > 0

    def get(self, key: str) -> Any:
        found = self._db.execute("SELECT value FROM t WHERE key = ?", (key,)).fetchone()
        return pickle.loads(found[0]) if found else None


class RowGroups(_Table):
    """Brings together the rows that share a key, however far apart the file has them."""

    def __init__(self) -> None:
        super().__init__("(key TEXT, line INTEGER, cells BLOB)")

    def add(self, key: str, row: Row) -> None:
        self._db.execute("INSERT INTO t VALUES (?, ?, ?)", (key, row.line, pickle.dumps(row.cells)))

    def __iter__(self) -> Iterator[tuple[str, list[Row]]]:
        """Groups in the order of their first rows."""
        found = self._db.execute(
            "SELECT key, line, cells FROM t ORDER BY min(line) OVER (PARTITION BY key), key, line, rowid"
        )
        for key, rows in groupby(found, itemgetter(0)):
            yield key, [Row(line, pickle.loads(cells)) for _, line, cells in rows]


class TimeOrder(_Table):
    """Puts clicks in the order of their times, in which they teach as live clicks would have.

    Clicks of one time keep the file's order, reversed if it runs newest first. Undated clicks come last.
    """

    def __init__(self) -> None:
        super().__init__("(time REAL, line INTEGER, json BLOB)")
        self._last = "", math.inf
        self._steps: Counter[tuple[bool, bool]] = Counter()
        """Counts the changes of time between rows, by whether the user is the same and the time earlier."""

    def add(self, user_id: str, timestamp: datetime | None, line: int, json: bytes = b"") -> None:
        time = timestamp.timestamp() if timestamp else math.inf
        if math.isfinite(step := time - self._last[1]) and step:
            self._steps[user_id == self._last[0], step < 0] += 1
        self._last = user_id, time
        self._db.execute("INSERT INTO t VALUES (?, ?, ?)", (time, line, json))

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        # A file that is grouped by user steps back between users, so those steps count only if all do.
        steps = self._steps
        is_all_back = steps[False, True] >= _STEPS_TO_TELL and not (steps[False, False] or steps[True, False])
        way = "DESC" if is_all_back or steps[True, True] > steps[True, False] else "ASC"
        return self._db.execute(f"SELECT line, json FROM t ORDER BY time, rowid {way}")
