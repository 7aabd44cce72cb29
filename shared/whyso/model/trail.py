"""A user's trail: their latest clicks and contexts, oldest first, from which their activation follows."""

import struct
from bisect import bisect, bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from operator import attrgetter
from zlib import crc32

import cramjam
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from whyso.events import Click, Context
from whyso.events.stamps import LIVE_MS, Stamp, append_time, event_time, was_ahead

TRAIL_LENGTH = 100
PAGE_OPENS_WITHIN = 120_000
"""The milliseconds that may lie between a click in a list and the view of the page that it opens."""
SEARCH_PREFIX = ":"
"""Begins the start of a context that is a search. No node's name does, since each has a type."""


class Cause(IntEnum):
    VIEW = 0
    CART = 1
    PURCHASE = 2
    CONTEXT = 3


VIEW = Cause.VIEW
PURCHASE = Cause.PURCHASE
CONTEXT = Cause.CONTEXT
_BY_NUMBER = tuple(Cause)
_BY_ACTION = {cause.name.lower(): cause for cause in Cause}


class Visit(Struct, frozen=True, array_like=True, gc=False):
    start: str
    """The id that was clicked, the node of a context, or a search after `SEARCH_PREFIX`."""
    time: int
    stamp: Stamp
    cause: Cause
    fingerprint: int
    """A checksum that is the same for every copy of one event; 0 if copies cannot be told from repeats."""
    teaches: bool = True
    opens_page: bool = False

    @property
    def query(self) -> str | None:
        """What was searched for, if this is a search."""
        is_search = self.cause is CONTEXT and self.start.startswith(SEARCH_PREFIX)
        return self.start.removeprefix(SEARCH_PREFIX) if is_search else None


by_time = attrgetter("time", "stamp")


def visit_of(event: Click | Context, stamp: Stamp) -> Visit:
    if isinstance(event, Click):
        start = event.item_id
        cause = _BY_ACTION[event.action]
        teaches = event.teaches
        order_id = event.order_id
        opens_page = event.opens_page
    else:
        start = event.node or f"{SEARCH_PREFIX}{event.query}"
        cause = CONTEXT
        teaches = False
        order_id = None
        opens_page = False
    identity = (
        event.id
        or (event.timestamp and f"{+cause}@{event.timestamp.timestamp()}")
        or (order_id and f"{+cause} in {order_id}")
    )
    fingerprint = (crc32(f"{start}\0{identity}".encode()) or 1) if identity else 0
    return Visit(start, event_time(event.timestamp, stamp), stamp, cause, fingerprint, teaches, opens_page)


_RECORD = struct.Struct(">q15sIB")
"""All of a visit but its start: time, stamp, fingerprint, and the cause with two flags."""
_SIZE = _RECORD.size
_CAUSE = 3
_TEACHES = 4
_OPENS_PAGE = 8
# For `bytes.translate`, by the last byte of a record.
_CAUSES = bytes(flags & _CAUSE for flags in range(256))
_ACTIONS = bytes(1 << c if flags & _TEACHES and c != CONTEXT else 0 for flags, c in enumerate(_CAUSES))
_WAYS_IN = bytes(flags & (_CAUSE | _OPENS_PAGE) for flags in range(256))


@cache
def _times(count: int) -> struct.Struct:
    return struct.Struct(">" + f"q{_SIZE - 8}x" * count)


class Trail:
    """Visits by time, held in columns: reading or adding a click builds no object for the others."""

    __slots__ = ("_records", "starts")

    def __init__(self, visits: Iterable[Visit] = ()) -> None:
        self.starts: list[str] = []
        self._records = b""
        for visit in visits:
            self._insert(visit)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, place: int) -> Visit:
        start = self.starts[place]
        time, stamp, fingerprint, flags = _RECORD.unpack_from(self._records, place * _SIZE)
        teaches = flags & _TEACHES > 0
        opens_page = flags & _OPENS_PAGE > 0
        return Visit(start, time, stamp, _BY_NUMBER[flags & _CAUSE], fingerprint, teaches, opens_page)

    def __iter__(self) -> Iterator[Visit]:
        return map(self.__getitem__, range(len(self.starts)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trail) and (self.starts, self._records) == (other.starts, other._records)

    @property
    def causes(self) -> bytes:
        """Each visit's `Cause`."""
        return self._records[_SIZE - 1 :: _SIZE].translate(_CAUSES)

    @property
    def actions(self) -> bytes:
        """The bit of each visit's cause, or 0 for a visit that teaches nothing."""
        return self._records[_SIZE - 1 :: _SIZE].translate(_ACTIONS)

    def times(self, first: int, end: int) -> Sequence[int]:
        return _times(end - first).unpack_from(self._records, first * _SIZE)

    def add(self, visit: Visit) -> int | None:
        """Puts a visit in its place and returns that, or None for a copy or one too old for a full trail."""
        starts = self.starts
        place = -1
        for _ in range(starts.count(visit.start) if visit.fingerprint else 0):
            _, stamp, fingerprint, _ = self._record(place := starts.index(visit.start, place + 1))
            if fingerprint == visit.fingerprint:
                # The copy that the log took first stands, whichever partition was read first.
                if visit.stamp < stamp:
                    self._remove(place)
                    self._insert(visit)
                return None
        if starts and was_ahead(self._order(-1)[1], visit.stamp):
            self._redate(visit.stamp)
        if len(starts) >= TRAIL_LENGTH:
            # A copy of a visit that has left the trail has a later stamp, but no later time.
            oldest = self._order(0)
            is_dated = visit.time != append_time(visit.stamp)
            if visit.time <= oldest[0] if is_dated else by_time(visit) < oldest:
                return None
            self._remove(0)
        return self._insert(visit)

    def discard(self, visits: Container[tuple[str, Stamp]]) -> None:
        """Removes the visits that have these starts and stamps."""
        for place in reversed(range(len(self.starts))):
            if (self.starts[place], self._order(place)[1]) in visits:
                self._remove(place)

    def has_other_half(self, view: Visit, resolve: Callable[[str], str]) -> bool:
        """Whether it holds the rest of this view: the click in a list, or the page that it opened."""
        ways_in = self._records[_SIZE - 1 :: _SIZE].translate(_WAYS_IN)
        if (other := VIEW | (0 if view.opens_page else _OPENS_PAGE)) not in ways_in:
            return False
        times = self.times(0, len(ways_in))
        near = bisect_left(times, view.time - PAGE_OPENS_WITHIN), bisect(times, view.time + PAGE_OPENS_WITHIN)
        return resolve(view.start) in [resolve(self.starts[n]) for n in range(*near) if ways_in[n] == other]

    def packed(self) -> tuple[list[str], bytes]:
        """The trail as it is stored. Records differ in few bytes, so they compress well once transposed."""
        planes = np.ndarray((len(self.starts), _SIZE), np.uint8, self._records).tobytes("F")
        return self.starts, bytes(cramjam.snappy.compress_raw(planes))

    @staticmethod
    def unpacked(starts: list[str], data: bytes) -> "Trail":
        trail = Trail()
        planes = bytes(cramjam.snappy.decompress_raw(data))
        trail.starts = starts
        trail._records = np.ndarray((_SIZE, len(starts)), np.uint8, planes).tobytes("F")
        return trail

    def _redate(self, stamp: Stamp) -> None:
        """Moves the visits of a clock that ran ahead into the past, or they would stay the latest."""
        while (latest := self[-1]).time > append_time(stamp):
            self._remove(len(self) - 1)
            self._insert(replace(latest, time=append_time(stamp) - LIVE_MS))

    def _record(self, place: int) -> tuple[int, Stamp, int, int]:
        return _RECORD.unpack_from(self._records, place * _SIZE)

    def _order(self, place: int) -> tuple[int, Stamp]:
        return _RECORD.unpack_from(self._records, place * _SIZE)[:2]

    def _insert(self, visit: Visit) -> int:
        flags = visit.cause + _TEACHES * visit.teaches + _OPENS_PAGE * visit.opens_page
        record = _RECORD.pack(visit.time, visit.stamp, visit.fingerprint, flags)
        place = len(self.starts)
        order = (visit.time, visit.stamp)
        if place and order < self._order(-1):
            place = bisect(range(place), order, key=self._order)
        self.starts.insert(place, visit.start)
        self._records = self._records[: place * _SIZE] + record + self._records[place * _SIZE :]
        return place

    def _remove(self, place: int) -> None:
        del self.starts[place]
        self._records = self._records[: place * _SIZE] + self._records[(place + 1) * _SIZE :]


def merged(trails: Iterable[Trail]) -> Trail:
    """The trails of one person's ids, read as one. The longest becomes the result."""
    whole, *others = sorted(trails, key=len, reverse=True) or [Trail()]
    for trail in others:
        for visit in trail:
            whole.add(visit)
    return whole
