"""Lets a slow handler show that it is getting on, so that a long batch is not taken for a stuck one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[], None]] = ContextVar("progress", default=lambda: None)


def note_progress() -> None:
    """Shows that a batch is still being applied. Call it after each bounded piece of work, in any thread."""
    _listener.get()()


@contextmanager
def on_progress(listener: Callable[[], None]) -> Iterator[None]:
    """Calls the listener whenever this thread notes progress, until the block ends."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
