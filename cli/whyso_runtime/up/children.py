"""Child processes that are started again if they die, and that never outlive their parent."""

import ctypes
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

_PR_SET_PDEATHSIG = 1
RESTART_SECONDS = 1.0
_DRAIN_SECONDS = 8


def tie_to_parent() -> None:
    # Ctrl-C reaches the whole process group, but the parent stops its children in order.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class Child:
    """A child process, started at once."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        files: Sequence[int],
        before_start: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self._before_start = before_start
        self._command = command
        self._environment = environment
        self._files = files
        self._start()

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def restart_if_dead(self) -> None:
        if self.exit_code is not None and time.monotonic() - self._started > RESTART_SECONDS:
            logger.error("%s ended with code %d; starting it again", self.name, self.exit_code)
            self._start()

    def _start(self) -> None:
        self._before_start()
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            pass_fds=self._files,
            stdin=subprocess.DEVNULL,
            preexec_fn=tie_to_parent,
        )

    @staticmethod
    def stop(*children: "Child") -> None:
        """Asks them all to finish what they have in hand, and kills those that take too long."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        for child in children:
            child._process.terminate()
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child._process.wait(max(0, deadline - time.monotonic()))
            child._process.kill()
            child._process.wait()
