"""Runs one server in several forks of this process, which share the memory that none of them changes."""

import logging
import multiprocessing
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from whyso.memory import free_dropped_mirrors
from whyso_runtime.up.children import RESTART_SECONDS, tie_to_parent

logger = logging.getLogger(__name__)

Serve = Callable[[int], None]
"""Answers requests until SIGTERM, as the web process with this number."""


def run_in_forks(loaded: Callable[[], AbstractContextManager[Serve]], count: int) -> None:
    """Serves in `count` forks, numbered from 1, and starts any that dies again, until SIGTERM."""
    if count == 1 or sys.platform != "linux":  # elsewhere, system libraries do not survive a fork
        with loaded() as serve:
            return serve(1)
    # On its way out, Python ends the daemons with SIGTERM and waits for them.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    forks: dict[int, BaseProcess] = {}
    missing = list(range(1, count + 1))
    while True:
        with loaded() as serve:
            forks |= _start(serve, missing)
        # As the forks change their catalogues, the one that was loaded here would become a further copy.
        free_dropped_mirrors()
        wait([fork.sentinel for fork in forks.values()])
        time.sleep(RESTART_SECONDS)
        missing = [number for number, fork in forks.items() if fork.exitcode is not None]
        for number in missing:
            logger.error(
                "Web process %d ended with code %d; starting it again", number, forks[number].exitcode
            )


def _start(serve: Serve, numbers: list[int]) -> dict[int, BaseProcess]:
    def run(number: int) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        tie_to_parent()
        serve(number)

    context = multiprocessing.get_context("fork")
    forks: dict[int, BaseProcess] = {}
    for number in numbers:
        forks[number] = context.Process(target=run, args=[number], daemon=True)
        forks[number].start()
    return forks
