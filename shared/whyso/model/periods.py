"""Periods of time, and the calendar months (in UTC) by which votes are kept."""

from datetime import UTC, date, datetime
from functools import lru_cache
from time import time_ns
from typing import NamedTuple

from whyso.events.stamps import DAY_MS, as_datetime

Month = int
"""Twelve times the year, plus the month counted from 0."""


def month_of(time: int) -> Month:
    moment = as_datetime(time)
    return 12 * moment.year + moment.month - 1


def latest_credible_time() -> int:
    """A day from now, which allows for time zones. A later date is a mistake, or that of a wrong clock."""
    return time_ns() // 10**6 + DAY_MS


@lru_cache(1_000)
def first_day(month: Month) -> date:
    return date(month // 12, month % 12 + 1, 1)


def start_of(month: Month) -> int:
    """A month's first moment, in Unix milliseconds."""
    return int(datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC).timestamp()) * 1000


def month_name(month: Month) -> str:
    """2024-06."""
    return first_day(month).isoformat()[:7]


@lru_cache(1_000)
def month_named(name: str) -> Month:
    return 12 * int(name[:4]) + int(name[5:]) - 1


EARLIEST = start_of(12)
LATEST = start_of(12 * 9999)


class Period(NamedTuple):
    """From `start` up to but not including `end`, in Unix milliseconds."""

    start: int = EARLIEST
    end: int = LATEST

    @property
    def months(self) -> range:
        """The months that it touches."""
        return range(month_of(self.start), month_of(self.end - 1) + 1)

    def part_in(self, month: Month) -> "Period":
        return Period(max(self.start, start_of(month)), min(self.end, start_of(month + 1)))


ALL_TIME = Period()
