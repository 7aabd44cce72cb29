"""Restores a backup. The services may be running: they wait, and then start afresh."""

import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from more_itertools import chunked
from redis import Redis

from whyso.errors import WhysoError
from whyso.limits import FULL_AT
from whyso.model.domain import load_domain
from whyso.model.users import Tombstone
from whyso.settings import Settings
from whyso.store import keys
from whyso.store.checkpoints import read_checkpoints
from whyso.store.connection import FORMAT_VERSION
from whyso.store.epochs import new_epoch, read_epoch, within_one_epoch
from whyso.store.links import COUNTS_FEED
from whyso.store.migration import migrate
from whyso.store.mirror import Versions, read_versions
from whyso.store.transaction import ConflictError, Transaction
from whyso.store.users import TOMBSTONES
from whyso.stream import TOPICS, Offsets, Partition, Record
from whyso.stream.consumer import Consumer
from whyso.stream.redis_streams import HEAD, IN_REDIS
from whyso_clicks.orders.book import OrderBook
from whyso_clicks.users.erasure import erase
from whyso_runtime.backups.archive import KEYS, WAITING, Manifest, Waiting, read_frames
from whyso_runtime.backups.domain_and_key import restore_domain, restore_key, unpack_domain
from whyso_runtime.backups.dump import Entry
from whyso_runtime.backups.location import Location
from whyso_runtime.wiring import worker

_ERASED = f"{keys.PREFIX}restoring:erased"
"""Hash: the old store's tombstones, which outlast a restore that is cut short."""
# The embedded log goes on from where it is: it no longer holds what was applied since the backup.
_KEPT = tuple(
    key.encode()
    for key in (
        keys.FORMAT,
        keys.SIGNING_KEY,
        keys.VERSIONS,
        keys.COMMITS,
        keys.LATEST_TIME,
        _ERASED,
        HEAD,
        keys.checkpoints(IN_REDIS),
    )
)
_AT_ONCE = 1_000
_LOG = "restored"


def restore_backup(archive: ZipFile, manifest: Manifest, location: Location, settings: Settings) -> list[str]:
    """Replaces the store with a verified backup, and returns what the operator should know."""
    _check_room(location.redis, manifest)
    advice = [*restore_domain(archive, manifest, location), *restore_key(archive, location)]
    restoration = Restoration(location.redis, settings.service.idle_days)
    restoration.run(read_frames(archive, KEYS, Entry), manifest.log, manifest.format)
    _apply_waiting(location.redis, archive, manifest, restoration.unapplied, settings)
    return advice


def _check_room(redis: Redis, manifest: Manifest) -> None:
    if 0 < FULL_AT * (limit := redis.info("memory").get("maxmemory", 0)) < manifest.memory:
        raise WhysoError(
            f"the backup needs {manifest.memory / 1e6:,.0f} MB, over {FULL_AT:.0%} of Redis's "
            f"{limit / 1e6:,.0f} MB. Nothing was changed: raise WHYSO_REDIS_MAX_MEMORY"
        )


def holds_data(redis: Redis) -> bool:
    return bool(redis.exists(keys.OUTCOMES)) and not redis.hexists(keys.VERSIONS, keys.RESTORING)


class Restoration:
    """Replaces a store's keys. After any error the store stays closed, and another can be run."""

    def __init__(self, redis: Redis, idle_days: int) -> None:
        self._redis = redis
        self._idle_days = idle_days
        self._token = secrets.randbits(48)
        self._epoch = read_epoch(redis)
        self._versions: Versions = {}
        self._applied: Offsets = {}
        self.unapplied: dict[Partition, range] = {}
        """The offsets of the backup's embedded log that neither it nor this store's workers apply."""

    def run(self, entries: Iterable[Entry], log: str, format_: int = FORMAT_VERSION) -> None:
        """Closes, replaces and reopens the store. `log` is the identity of the backup's embedded log."""
        closing = Transaction(self._redis, self._idle_days, self._epoch)
        closing.write("HSET", keys.VERSIONS, keys.RESTORING, self._token)
        try:
            self._commit(closing)
            with within_one_epoch(self._redis):
                self._keep_tombstones()
                self._empty()
                self._load(entries)
                if format_ < FORMAT_VERSION:
                    migrate(self._redis, format_, self._transaction, self._commit)
                self._find_unapplied(log)
                self._erase_again()
            self._reopen()
        except ConflictError:
            raise WhysoError(
                "Redis has restarted or failed over, so restore again; or another restore has begun"
            ) from None

    def _transaction(self) -> Transaction:
        transaction = Transaction(self._redis, self._idle_days, self._epoch)
        transaction.expect(self._token, "HGET", keys.VERSIONS, keys.RESTORING)
        return transaction

    def _commit(self, transaction: Transaction) -> None:
        """Commits even to a full Redis: the old store may fill it, and the backup is known to fit."""
        transaction.commit(draining=True, restoring=True)

    def _write(self, commands: Iterable[tuple[Any, ...]]) -> None:
        for page in chunked(commands, _AT_ONCE):
            transaction = self._transaction()
            for command in page:
                transaction.write(*command)
            self._commit(transaction)

    def _keep_tombstones(self) -> None:
        for names in filter(None, TOMBSTONES.pages(self._redis)):
            kept = map(TOMBSTONES.decode, self._redis.hmget(_ERASED, names))
            self._write(
                ("HSET", _ERASED, name, TOMBSTONES.encode(new))
                for name, new, old in zip(names, TOMBSTONES.read(self._redis, names), kept, strict=True)
                if new and (old is None or old.stamp < new.stamp)
            )

    def _empty(self) -> None:
        self._redis.unlink(keys.SNAPSHOT)
        found = self._redis.scan_iter(f"{keys.PREFIX}*", _AT_ONCE)
        self._write(("DEL", key) for key in found if not key.startswith(_KEPT))

    def _load(self, entries: Iterable[Entry]) -> None:
        self._write(chain.from_iterable(map(self._commands, entries)))

    def _commands(self, entry: Entry) -> Iterator[tuple[Any, ...]]:
        key = entry.key
        value = entry.value
        if key == keys.VERSIONS.encode():
            self._versions = _numbers(value)
        elif key.startswith(keys.checkpoints(IN_REDIS).encode()):
            self._applied = {Partition.parse(name): offset for name, offset in _numbers(value).items()}
        elif not key.startswith(_KEPT):
            yield from commands_to_write(entry)

    def _find_unapplied(self, log: str) -> None:
        is_same_log = self._redis.hget(HEAD, "identity") == log.encode()
        ours = read_checkpoints(self._redis, log)
        for partition in (Partition(topic, 0) for topic in TOPICS):
            until = ours.get(partition, 0) if is_same_log else sys.maxsize
            self.unapplied[partition] = range(self._applied.get(partition, 0), until)

    def _erase_again(self) -> None:
        kept = ((name.decode(), TOMBSTONES.decode(data)) for name, data in self._redis.hscan_iter(_ERASED))
        # In their first order, or an account's erasure could take an id that had already left it.
        for user_id, old in sorted(((n, t) for n, t in kept if t), key=lambda pair: pair[1].stamp):
            transaction = self._transaction()
            if (
                not erase(OrderBook(transaction), user_id, old.stamp)
                and transaction.get(TOMBSTONES, user_id) == old
            ):
                continue
            # The old tombstone also knows the clicks that came after the backup.
            if (new := transaction.get(TOMBSTONES, user_id)) and new.stamp == old.stamp:
                fingerprints = list(dict.fromkeys([*new.fingerprints, *old.fingerprints]))
                transaction.put(
                    TOMBSTONES,
                    user_id,
                    Tombstone(old.stamp, fingerprints, max(old.imported, new.imported, key=len)),
                )
            self._commit(transaction)

    def _reopen(self) -> None:
        """Opens the store with a new epoch, so that mirrors start afresh and runs are stored again."""
        versions = read_versions(self._redis)
        transaction = self._transaction()
        for name, version in self._versions.items():
            transaction.write("HSET", keys.VERSIONS, name, max(version, versions.get(name, 0)))
        transaction.write("HSET", keys.VERSIONS, "epoch", new_epoch(self._redis))
        transaction.write("HDEL", keys.VERSIONS, keys.RESTORING)
        transaction.write("DEL", _ERASED)
        transaction.touch(COUNTS_FEED)
        self._commit(transaction)


def commands_to_write(entry: Entry) -> Iterator[tuple[Any, ...]]:
    key = entry.key
    value = entry.value
    if isinstance(value, bytes):
        yield "SET", key, value
    else:
        yield "DEL", key
        if entry.kind == "stream":
            yield from (("XADD", key, entry_id, *fields) for entry_id, fields in value)
        else:
            # ZADD takes each score before its member.
            words = value[::-1] if entry.kind == "zset" else value
            command = {"hash": "HSET", "set": "SADD", "zset": "ZADD"}[entry.kind]
            yield from ((command, key, *page) for page in chunked(words, _AT_ONCE))
    if entry.expires > 0:
        yield "PEXPIREAT", key, entry.expires


def _numbers(fields: Any) -> dict[str, int]:
    return {name.decode(): int(number) for name, number in zip(fields[::2], fields[1::2], strict=True)}


def _apply_waiting(
    redis: Redis,
    archive: ZipFile,
    manifest: Manifest,
    unapplied: Mapping[Partition, range],
    settings: Settings,
) -> None:
    """Applies the backup's waiting records with their first stamps, which another log would replace."""
    with TemporaryDirectory() as folder:
        domain = load_domain(unpack_domain(archive, manifest.domain, Path(folder)))

        @cache
        def consumer(name: str) -> Consumer:
            return Consumer(worker(name, redis, domain, settings), redis, _LOG, settings.service.idle_days)

        for waiting in read_frames(archive, WAITING, Waiting):
            partition = Partition(waiting.topic, 0)
            record = Record(waiting.offset, waiting.time, waiting.value)
            if record.offset in unapplied[partition]:
                applying = consumer("reviews" if partition.topic == "reviews" else "clicks")
                applying.apply(partition, applying.checkpoint(partition), [record])
    redis.delete(keys.checkpoints(_LOG), keys.clock(_LOG))
