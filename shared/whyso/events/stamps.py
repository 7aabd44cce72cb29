"""Stamps: an event's place in the log, which orders events the same way on every replay."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from whyso.events import Event

Stamp = bytes
"""Era, append time, partition, offset and index within the record, packed so that later compares greater."""

_TIME_BITS = 42
LAST_TIME = (1 << _TIME_BITS) - 1
"""The latest time that a stamp can hold, which is in the year 2109."""
LAST_ERA = 63
"""The last era that a stamp can hold. One ends when the log's clock is set back by over `SMALL_STEP_MS`."""
SMALL_STEP_MS = 60_000
LIVE_MS = 3_600_000
"""An event that is dated this close to its arrival is live, rather than part of a history."""

DAY_MS = 86_400_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class Stamped(NamedTuple):
    event: Event
    stamp: Stamp


def stamp_of(time: int, partition: int, offset: int, index: int, era: int = 0) -> Stamp:
    return ((era << _TIME_BITS | time) << 72 | partition << 56 | offset << 16 | index).to_bytes(15)


def append_time(stamp: Stamp) -> int:
    return int.from_bytes(stamp[:6]) & LAST_TIME


def log_time(stamp: Stamp) -> int:
    """The era and the append time as one number, which never goes back."""
    return int.from_bytes(stamp[:6])


def place_of(stamp: Stamp) -> tuple[int, int]:
    """The partition and the offset."""
    return int.from_bytes(stamp[6:8]), int.from_bytes(stamp[8:13])


def was_ahead(earlier: Stamp, stamp: Stamp) -> bool:
    """Whether a stamp came from a clock that ran ahead, and had been set back by the time of another."""
    # The first byte holds the era, and comparing it spares the rest for nearly every click.
    return earlier[0] < stamp[0] and append_time(earlier) > append_time(stamp)


def event_time(timestamp: datetime | None, stamp: Stamp) -> int:
    """When an event happened, in Unix milliseconds: the log supplies a missing time and caps a future one."""
    appended = append_time(stamp)
    return appended if timestamp is None else min(milliseconds(timestamp), appended)


def milliseconds(timestamp: datetime) -> int:
    return (timestamp - _EPOCH) // _MILLISECOND


def as_datetime(time: int) -> datetime:
    return _EPOCH + time * _MILLISECOND
