"""A transaction: reads and writes that take effect together, or not at all if anything read has changed."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from more_itertools import chunked
from prometheus_client import Counter as Metric
from redis import Redis

from whyso.events.stamps import Stamped
from whyso.store import keys
from whyso.store.epochs import COMMITS_LISTED, LUA_FUNCTIONS, Commit, last_seen, read_epoch, remember
from whyso.store.mirror import Versions, parse_versions
from whyso.store.round_trips import round_trip
from whyso.store.scripts import Script
from whyso.store.table import Row, Table

Argument = str | bytes | int | float
_LUA = LUA_FUNCTIONS + Path(__file__).with_suffix(".lua").read_bytes()
_SCRIPT = Script(b"#!lua\n" + _LUA)
"""The script that commits. Its first line makes a full Redis refuse the script whole, never half way."""
_DRAINING_SCRIPT = Script(b"#!lua flags=allow-oom\n" + _LUA)
_KEYS = keys.SNAPSHOT, keys.VERSIONS, keys.COMMITS, keys.LATEST_TIME
_SECONDS_IN_DOUBT = 30 * 86_400
"""For so long after Redis's clock was set back, expiries are counted from the latest time that it showed."""
_ROWS_A_GUARD = 1_000
"""Lua cannot pass many thousands of arguments."""


class ConflictError(Exception):
    """Another transaction changed what this one had read. Nothing was written; start again."""


class Transaction:
    """Collects writes until `commit`. Rows read through it show its own earlier `put`s."""

    def __init__(self, redis: Redis, idle_days: int, epoch: int | None = None) -> None:
        """It commits only in the epoch in which it began, or in `epoch` if its reading began earlier."""
        self.redis = redis
        self.epoch = epoch or read_epoch(redis)
        self.refused: list[tuple[Stamped, str]] = []
        """The events that a handler found to be past a limit, with the reasons. They become dead letters."""
        self.versions: Versions | None = None
        """The feeds' versions when rows were last read, which spares a mirror a round trip."""
        self._idle_seconds = idle_days * 86_400
        self._guards: list[tuple[Argument, ...]] = []
        self._writes: list[tuple[Argument, ...]] = []
        self._rows: defaultdict[Table[Any], dict[str, Any]] = defaultdict(dict)
        self._changed: defaultdict[Table[Any], dict[str, Any]] = defaultdict(dict)
        self._found: dict[str, bytes] = {}
        self._absent: list[str] = []
        """The keys that were read and held no row. `_found` has the others, with their values."""
        self._counts: Counter[tuple[str, str]] = Counter()
        self._touched: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._increments: Counter[Metric] = Counter()
        self.expect(self.epoch, "HGET", keys.VERSIONS, "epoch")

    def expect(self, reply: Argument | None, *read: Argument) -> None:
        """Lets the transaction commit only if this read still gives this reply, or a list of this length."""
        self._guards.append(("" if reply is None else reply, *read))

    def fetch(self, table: Table[Any], names: Iterable[str]) -> None:
        """Reads many rows in one round trip, ahead of `get`."""
        self.fetch_all({table: names})

    def fetch_all(self, names: Mapping[Table[Any], Iterable[str]]) -> None:
        """Reads many rows of several tables in one round trip."""
        wanted = {table: set(given).difference(self._rows[table]) for table, given in names.items()}
        unread = [table.prefix + name for table, new in wanted.items() for name in new]
        if not unread:
            return
        versions, found = round_trip(self.redis, [("HGETALL", keys.VERSIONS), ("MGET", *unread)])
        self.versions = parse_versions(dict(zip(versions[::2], versions[1::2], strict=True)))
        replies = zip(unread, found, strict=True)
        for table, new in wanted.items():
            rows = self._rows[table]
            for name, (key, data) in zip(new, replies, strict=False):
                if data is None:
                    rows[name] = None
                    self._absent.append(key)
                else:
                    rows[name] = table.decode(data)
                    self._found[key] = data

    def get(self, table: Table[Row], name: str) -> Row | None:
        rows: dict[str, Row | None] = self._rows[table]
        if name not in rows:
            self.fetch(table, [name])
        return rows[name]

    def put(self, table: Table[Row], name: str, row: Row | None) -> None:
        """Stores a row, or deletes it if None."""
        self._rows[table][name] = row
        self._changed[table][name] = row

    def edit(self, table: Table[Row], name: str, blank: Callable[[], Row]) -> Row:
        """A row to change in place, which is stored as it stands at the commit."""
        if (row := self.get(table, name)) is None:
            row = blank()
        self.put(table, name, row)
        return row

    def write(self, *command: Argument) -> None:
        """Queues a Redis command on one key. It must not fail, and takes a few thousand arguments at most."""
        self._writes.append(command)

    def add(self, key: str, field: str, amount: int) -> None:
        """Adds to a count in a hash. Sums commute, so workers never conflict over them."""
        self._counts[key, field] += amount

    def touch(self, feed: str, *names: str) -> None:
        """Gives a feed a new version, and tells its followers that these names changed."""
        self._touched[feed].update(dict.fromkeys(names))

    def increment_metric(self, metric: Metric, amount: int) -> None:
        """Adds to a metric if the transaction commits, so that a retry counts nothing twice."""
        if amount:
            self._increments[metric] += amount

    def script_arguments(self) -> list[Argument]:
        """Encodes the guards and writes as the Lua script's arguments."""
        guards = [*self._guards, *self._row_guards()]
        arguments: list[Argument] = [len(guards)]
        for command in chain(guards, self._row_writes(), self._other_writes()):
            arguments.append(len(command))
            arguments += command
        return arguments

    def commit(self, draining: bool = False, restoring: bool = False) -> None:
        """Applies the writes. Raises ConflictError, or a RedisError after which they may have happened.

        A full Redis refuses the transaction, unless it is `draining` a queue that takes up its own memory.
        A store that is being restored refuses it too, unless it is the transaction that is `restoring`.
        """
        script = _DRAINING_SCRIPT if draining else _SCRIPT
        token = secrets.token_bytes(8)
        first_words = int(restoring), token, COMMITS_LISTED, _SECONDS_IN_DOUBT, *last_seen(self.redis)
        committed = script.run(self.redis, _KEYS, [*first_words, *self.script_arguments()])
        if committed is None:
            read_epoch(self.redis)  # begins a new one, if the cause is a commit that Redis has lost
            raise ConflictError
        epoch, number = committed
        remember(self.redis, Commit(epoch, number, token))
        for metric, amount in self._increments.items():
            metric.inc(amount)

    def _row_guards(self) -> Iterator[tuple[Argument, ...]]:
        for found in chunked(self._found, _ROWS_A_GUARD):
            yield "", "rows", *found, *map(self._found.__getitem__, found)
        for absent in chunked(self._absent, _ROWS_A_GUARD):
            yield 0, "EXISTS", *absent

    def _row_writes(self) -> Iterator[tuple[Argument, ...]]:
        lasting: list[Argument] = []
        expiring: list[Argument] = []
        for table, rows in self._changed.items():
            for name, row in rows.items():
                if row is None:
                    yield "DEL", table.prefix + name
                else:
                    pairs = lasting if table.lasting(row) else expiring
                    pairs += table.prefix + name, table.encode(row)
        for seconds, words in (("", lasting), (self._idle_seconds, expiring)):
            if words:
                yield "put", seconds, *words

    def _other_writes(self) -> Iterator[tuple[Argument, ...]]:
        yield from self._writes
        for (key, field), amount in self._counts.items():
            if amount:
                yield "add", key, field, amount
        for feed, names in self._touched.items():
            yield "touch", keys.VERSIONS, feed, keys.feed(feed), *names
