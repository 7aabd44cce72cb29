"""Keeps Python's garbage collector from pausing over objects that live as long as the catalogue."""

import ctypes
import gc
import platform
from weakref import ref

_ROWS_UNFROZEN = 5_000


class Freezer:
    """Puts a mirror's objects out of the collector's sight, after it is built and after many changes.

    A frozen object is still freed when its last reference goes, unless it is part of a cycle.
    """

    def __init__(self) -> None:
        self._state: ref[object] | None = None
        self._rows = 0

    def note(self, state: object, rows: int) -> None:
        """`rows` counts all the rows that the state has been patched with."""
        if self._state is not None and self._state() is not state:
            gc.unfreeze()  # the old state refers to itself
        elif self._state is not None and rows - self._rows < _ROWS_UNFROZEN:
            return
        self._state = ref(state)
        self._rows = rows
        gc.collect()
        gc.freeze()
        _return_freed_memory()


def free_dropped_mirrors() -> None:
    """Frees the mirrors that this process no longer refers to, although they were frozen."""
    gc.unfreeze()
    gc.collect()
    _return_freed_memory()


def _return_freed_memory() -> None:
    """Has glibc give back the memory of the arrays that a mirror has outgrown, which it would keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
