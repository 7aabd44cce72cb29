"""The backup file: a zip of a manifest, the store's keys, the waiting records and the domain."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from msgspec import Struct

from whyso.errors import WhysoError
from whyso.store.connection import FORMAT_VERSION
from whyso.store.items import ITEMS, SITE_FEEDBACK
from whyso.store.links import COUNTS
from whyso.store.migration import earlier_tables
from whyso.store.orders import ANONYMOUS_TOTALS, ORDERS
from whyso.store.per_user import USER_TABLES
from whyso.store.reports import PLACEMENTS
from whyso.store.reviews import REVIEWS
from whyso.store.table import Table
from whyso.store.users import TOMBSTONES
from whyso.stream import Topic
from whyso_runtime.backups.drafts import open_draft, publish
from whyso_runtime.backups.dump import Entry, is_backed_up

MANIFEST = "manifest.json"
KEYS = "keys"
WAITING = "waiting"
SECRET_KEY = "secret-key"

_TABLES: tuple[Table[Any], ...] = (
    ITEMS,
    SITE_FEEDBACK,
    COUNTS,
    ORDERS,
    ANONYMOUS_TOTALS,
    PLACEMENTS,
    REVIEWS,
    TOMBSTONES,
    *USER_TABLES,
)
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, msgspec.MsgspecError)
_Frame = TypeVar("_Frame")


class _Versioned(Struct):
    format: int


class Manifest(_Versioned):
    taken: datetime
    release: str
    domain: str
    """A built-in name, or the path of a file or a folder in the zip."""
    keys: int
    memory: int
    """The bytes that the store took in Redis."""
    log: str
    """The identity of the embedded log, if the store has one."""


class Waiting(Struct, frozen=True, array_like=True):
    """A record of the embedded log that had not been applied just before the snapshot."""

    topic: Topic
    offset: int
    time: int
    value: bytes


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Opens a new backup. It appears only once it is verified and on disk, readable by its owner alone."""
    if path.exists() and not _is_backup(path):
        raise WhysoError(f"{path} exists and is not a backup: give the name of a new file")
    try:
        with open_draft(path.parent) as draft:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                yield archive
            draft.flush()
            with verified(path, draft):
                publish(draft, path)
    except OSError as error:
        raise WhysoError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def verified(path: Path, draft: IO[bytes] | None = None) -> Iterator[tuple[ZipFile, Manifest]]:
    """Opens a backup once every checksum has held and every row has been read as this release would."""
    try:
        archive = ZipFile(draft or path)
        manifest = _verify(archive, path)
    except OSError as error:
        raise WhysoError(f"cannot read {path}: {error.strerror}") from None
    except _DAMAGE as error:
        raise WhysoError(f"{path} is damaged, or is not a backup: {error}. Nothing was changed") from None
    with archive:
        yield archive, manifest


def write_frames(archive: ZipFile, name: str, frames: Iterable[Struct]) -> int:
    count = 0
    with archive.open(name, "w", force_zip64=True) as member:
        for frame in map(msgspec.msgpack.encode, frames):
            member.write(len(frame).to_bytes(4) + frame)
            count += 1
    return count


def read_frames(archive: ZipFile, name: str, kind: type[_Frame]) -> Iterator[_Frame]:
    decoder = msgspec.msgpack.Decoder(kind)
    with archive.open(name) as member:
        while length := member.read(4):
            yield decoder.decode(member.read(int.from_bytes(length)))


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return {MANIFEST, KEYS} <= set(archive.namelist())
    except (BadZipFile, OSError):
        return False


def _verify(archive: ZipFile, path: Path) -> Manifest:
    if (
        not 1
        <= (found := msgspec.json.decode(archive.read(MANIFEST), type=_Versioned).format)
        <= FORMAT_VERSION
    ):
        raise WhysoError(
            f"{path} has format {found}, and this release reads format {FORMAT_VERSION}. "
            "Nothing was changed: run the release that wrote it, or a later one"
        )
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    if member := archive.testzip():
        raise ValueError(f"the checksum of {member} is wrong")
    # Of two tables with one prefix, the later has the rows as that format wrote them.
    tables = {table.prefix: table for table in (*_TABLES, *earlier_tables(manifest.format))}.values()
    if (
        count := sum(_is_valid(entry, tables) for entry in read_frames(archive, KEYS, Entry))
    ) != manifest.keys:
        raise ValueError(f"{count:,} of its {manifest.keys:,} keys are Whyso's")
    for _ in read_frames(archive, WAITING, Waiting):
        pass
    return manifest


def _is_valid(entry: Entry, tables: Iterable[Table[Any]]) -> bool:
    for table in tables:
        if entry.key.startswith(table.prefix.encode()):
            table.decode(msgspec.convert(entry.value, bytes))
    return is_backed_up(entry.key)
