"""An event on its way to the log."""

from typing import NamedTuple

from whyso.events import Event


class Sent(NamedTuple):
    """An event, with what is known of the browser behind it."""

    event: Event
    agent: str = ""
    address: str | None = None
    number: int = 0
    """The index in the request of the event, or of the message that it came from."""
