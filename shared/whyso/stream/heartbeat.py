"""A worker's health. It means progress: a process that is merely alive is not healthy."""

import logging
import os
import struct
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Literal, NamedTuple

logger = logging.getLogger(__name__)

Status = Literal["starting", "idle", "working", "waiting", "blocked", "stuck"]
_BEAT = struct.Struct("d16p232p")
"""The time, the status and the detail."""


class Health(NamedTuple):
    status: Status
    """`waiting` is for Redis or the log, `blocked` for ops; `stuck` has shown no sign of life."""
    detail: str = ""

    @property
    def is_healthy(self) -> bool:
        return self.status not in ("blocked", "stuck")

    @property
    def is_ready(self) -> bool:
        return self.status in ("idle", "working")


class Heartbeat:
    """When a worker last got on with a batch, found nothing to do, or met an outage.

    Given a file that `reset` has written, it is shared with other processes, even while Redis is down.
    """

    def __init__(
        self, stuck_seconds: float, clock: Callable[[], float] = time.monotonic, file: Path | None = None
    ) -> None:
        self._stuck_seconds = stuck_seconds
        self._clock = clock
        self._latest = _BEAT.pack(clock(), b"starting", b"")
        # Not mapped into memory: on a full disk, writing to a mapped file ends the process with SIGBUS.
        self._file = None if file is None else os.open(file, os.O_RDWR)
        if self._file is not None:
            weakref.finalize(self, os.close, self._file).atexit = False

    @staticmethod
    def reset(file: Path) -> None:
        file.write_bytes(_BEAT.pack(time.monotonic(), b"starting", b""))

    def beat(self, status: Status, detail: str = "") -> None:
        self._latest = _BEAT.pack(self._clock(), status.encode(), detail.encode())
        if self._file is not None:
            with suppress(OSError):
                os.pwrite(self._file, self._latest, 0)

    def health(self) -> Health:
        latest = self._latest if self._file is None else os.pread(self._file, _BEAT.size, 0)
        beaten_at, status, detail = _BEAT.unpack(latest)
        # Starting may mean fetching a model. Seen from outside, though, it may mean dying at every start.
        is_excused = status == b"starting" and self._file is None
        if not is_excused and (silence := self._clock() - beaten_at) > self._stuck_seconds:
            return Health("stuck", f"no progress for {silence:.0f} s")
        return Health(status.decode(), detail.decode(errors="replace"))

    def exit_when_stuck(self) -> None:
        """Ends the process once it has been stuck for as long again, so that it is started anew."""

        def watch() -> None:
            stuck_for = 0
            while stuck_for <= self._stuck_seconds:
                time.sleep(1)
                stuck_for = stuck_for + 1 if self.health().status == "stuck" else 0
            logger.error("Exiting: %s", self.health().detail)
            os._exit(1)

        Thread(target=watch, name="watchdog", daemon=True).start()
