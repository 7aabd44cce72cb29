"""Keeps a copy of a large snapshot in a file, so that a restart need only catch up with later changes.

The file is a cache. Redis holds all that is in it, and it is used only by the code, domain and settings that
wrote it.
"""

import fcntl
import functools
import gc
import hashlib
import logging
import os
import pickle
import shutil
import signal
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import msgspec
import numpy as np

import whyso
import whyso_explain
from whyso.graph.garbage import Garbage
from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.store.mirror import Versions
from whyso_explain.snapshot.snapshot import Snapshot, Sources

logger = logging.getLogger(__name__)

LEAST_ROWS = 10_000
"""Fewer changed items, counts and cases than this are read from Redis in about a second."""
_SECONDS_BETWEEN = 600
_FREE_BYTES = 10**9
_FREE_BYTES_AN_ITEM = 10_000
"""Nothing is saved on a disk with less room than these two give, since Redis needs it more."""


class Saved(NamedTuple):
    snapshot: Snapshot
    versions: Versions
    """How far the snapshot had followed each feed."""
    garbage: Garbage | None
    """Knows how many of the graph's nodes were unused when it was built."""


class SnapshotFile:
    """Loads a snapshot, and saves it again once a tenth of it has changed, at most every ten minutes."""

    def __init__(self, path: Path, domain: Domain, settings: Settings) -> None:
        self._path = path
        self._unfinished = path.with_suffix(".new")
        self._settings = settings
        self._digest = _digest(domain, settings)
        self._rows_saved = 0
        self._next_try = 0.0
        self._writer: int | None = None
        """The id of the process that is saving."""

    def load(self, sources: Sources) -> Saved | None:
        """The saved snapshot, if there is one that fits. One that does not is deleted."""
        self._unfinished.unlink(missing_ok=True)
        try:
            with self._path.open("rb") as file:
                saved: Saved | None = pickle.load(file) if file.readline() == self._digest else None
        except FileNotFoundError:
            return None
        except Exception as error:  # a damaged pickle can raise almost anything
            logger.warning("Building the snapshot anew, since %s cannot be read: %r", self._path, error)
            saved = None
        if saved is None:
            self._path.unlink()
            return None
        saved.snapshot.settings = self._settings
        saved.snapshot.connect(sources)
        self._rows_saved = saved.snapshot.rows_patched + saved.snapshot.counts_patched
        return saved

    def save_if_due(self, saved: Saved) -> None:
        """Has a fork of this process write the file, so that answers go on. Hold the snapshot's lock."""
        if self._writer is not None and os.waitpid(self._writer, os.WNOHANG)[0]:
            self._writer = None
        age = self._age()
        if age is not None and age > self._settings.access.forget_hours * 3600:
            self._path.unlink(missing_ok=True)  # it may hold the votes of users who were erased since
            age = None
        rows = saved.snapshot.rows_patched + saved.snapshot.counts_patched
        items = saved.snapshot.graph.open_item_count
        # A snapshot that was built anew has fewer rows than the one before it.
        unsaved_rows = rows if age is None else abs(rows - self._rows_saved)
        has_rested = time.monotonic() > self._next_try and (age is None or age > _SECONDS_BETWEEN)
        if self._writer is not None or not has_rested or unsaved_rows < max(LEAST_ROWS, items // 10):
            return
        self._rows_saved = rows
        self._next_try = time.monotonic() + _SECONDS_BETWEEN
        if shutil.disk_usage(self._path.parent).free > _FREE_BYTES + items * _FREE_BYTES_AN_ITEM:
            self._writer = os.fork() or self._write_and_exit(saved)

    def close(self) -> None:
        if self._writer is not None:
            os.kill(self._writer, signal.SIGKILL)
            os.waitpid(self._writer, 0)
            self._writer = None

    def _age(self) -> float | None:
        """The seconds since any process saved the file, or None if there is none."""
        try:
            return abs(time.time() - self._path.stat().st_mtime)
        except FileNotFoundError:
            return None

    def _write_and_exit(self, saved: Saved) -> NoReturn:
        try:
            gc.disable()
            os.nice(10)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # or the parent's connections would stay open
            # Each web process finds a save due at about the same time, and one is enough.
            fcntl.flock(os.open(self._path.parent, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
            saved.snapshot.connect(Sources())
            saved.snapshot.signing_key = b""
            with self._unfinished.open("wb") as file:
                file.write(self._digest)
                _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(saved)
                file.flush()
                os.fsync(file.fileno())
            self._unfinished.replace(self._path)
        except BlockingIOError:
            pass
        except Exception as error:
            self._unfinished.unlink(missing_ok=True)
            logger.warning("The next start will be slow, since %s cannot be written: %r", self._path, error)
        finally:
            os._exit(0)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Leaves out the settings, which hold secrets, and the results that methods have cached."""
        if isinstance(value, Settings):
            return tuple, ()
        if hasattr(value, "cache_parameters"):
            return _cached, (value.__wrapped__, value.cache_parameters()["maxsize"])
        return NotImplemented


def _cached(method: Any, size: int) -> Any:
    return functools.lru_cache(size)(method)


def _digest(domain: Domain, settings: Settings) -> bytes:
    """The file's first line, which stands for all that a snapshot is made by."""
    groups = settings.spreading, settings.opinions, settings.ranking, settings.showing
    basis = (
        version("whyso"),
        sys.version,
        np.__version__,
        domain,
        [group.model_dump(mode="json") for group in groups],
    )
    digest = hashlib.sha256(msgspec.json.encode(basis, order="deterministic"))
    for package in (whyso, whyso_explain):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.suffix in (".py", ".toml"):
                digest.update(path.read_bytes())
    return f"{digest.hexdigest()}\n".encode()
