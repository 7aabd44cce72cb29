"""Dates and times in their common spellings."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import combinations
from typing import Any, get_args

from dateutil import parser

from whyso.errors import shown
from whyso.events.fields import read_timestamp
from whyso_import.options import DateOrder
from whyso_import.stops import StopError, doubt
from whyso_import.vocabulary import VOCABULARY

_NUMERIC = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)", re.ASCII)
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SPELT = re.compile(
    rf"(19|20)\d\d([./-])\d\d?\2\d\d?(?!\d)|(\w+,? )?({_MONTH}\w*\.? \d|\d\d?\w*[ -]{_MONTH}).*(19|20)\d\d"
    rf"|({_MONTH}\w*-\d\d?|\d\d?[ -]{_MONTH}\w*)[ -]\d\d(\d\d)?\b"
)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")
_ZONE_NOISE = re.compile(r"(GMT|UTC) ?(?=[+-]\d)| \(.*\)$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = (20_000, 80_000)  # 1954 to 2119
_MICROSECONDS_FROM = 1e14
_NO_YEAR = datetime.fromisoformat("0004-01-01")
_LONGEST = 80
_CURE = "write a date such as 2024-03-01 or 2024-03-01 14:30, or Unix seconds"


class Dates:
    """A column of dates, which has one order of day, month and year throughout."""

    def __init__(self, given: DateOrder | None) -> None:
        self._given = given
        self._fits: list[DateOrder] = list(get_args(DateOrder))
        self._ambiguous: dict[tuple[DateOrder, ...], tuple[int, str]] = {}
        self._days: dict[DateOrder, set[date]] = defaultdict(set)
        self._conflict: tuple[int, str] | None = None
        self.order: DateOrder = given or "dmy"

    def observe(self, line: int, value: Any) -> None:
        if not isinstance(value, str) or not (numeric := _NUMERIC.match(value)):
            return
        days = {order: day for order in get_args(DateOrder) if (day := _day(numeric, order))}
        if numeric[2] == "." and len(days) > 1:
            return  # those who write dots put the day first, unless another row shows otherwise
        if days and not days.keys() & self._fits:
            self._conflict = self._conflict or (line, value)
        elif days:
            self._fits = [order for order in self._fits if order in days]
        for order, day in days.items():
            self._days[order].add(day)
        for one, other in combinations(days, 2):
            if days[one] != days[other]:
                self._ambiguous.setdefault((one, other), (line, value))

    def decide(self, unit: str) -> None:
        if self._given:
            return
        self.order = self._fits[0]
        if self._conflict:
            line, value = self._conflict
            text = f"{unit} {line}: the date {shown(value)} has its day and month in another order"
            text += " than those above it. Correct it, or have such rows rejected"
            raise StopError(doubt(text, {"date_order": self.order}))
        for pair in combinations(self._fits, 2):
            if pair in self._ambiguous:
                line, value = self._ambiguous[pair]
                text = (
                    f"{unit} {line}: no row shows which part of {shown(value)} is the day and which the month"
                )
                # An export covers a stretch of time, so the order that keeps its days together is likelier.
                orders = sorted(pair, key=lambda order: max(self._days[order]) - min(self._days[order]))
                raise StopError(doubt(text, *({"date_order": order} for order in orders)))

    def read(self, value: Any) -> datetime:
        if isinstance(value, bool) or len(text := str(value).strip()) > _LONGEST:
            raise ValueError(_CURE)
        if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
            return _from_number(float(text.replace(",", ".")))
        if numeric := _NUMERIC.match(text):
            if not (day := _day(numeric, self.order)):
                raise ValueError(f"there is no such day in the order {self.order}; {_CURE}")
            text = f"{day}{text[numeric.end() :]}"
        if not text.isdecimal():
            with suppress(ValueError):
                return read_timestamp(text)
        try:
            moment = parser.parse(_ZONE_NOISE.sub("", text), default=_NO_YEAR, tzinfos=_offset)
            if moment.year > 1000:
                return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, ArithmeticError, KeyError):
            pass
        raise ValueError(_CURE)


def is_date(text: str) -> bool:
    """Whether a text is spelt as a date, with a day, a month and a year."""
    return len(text) <= _LONGEST and bool(_NUMERIC.match(text) or _SPELT.match(text))


def _day(numeric: re.Match[str], order: DateOrder) -> date | None:
    if order == "ymd" and (numeric[2] != "-" or len(numeric[4]) == 4):
        return None
    parts = dict(zip(order, map(int, numeric.group(1, 3, 4)), strict=True))
    century = 0 if len(numeric[4]) == 4 else 2000 if parts["y"] < 69 else 1900
    try:
        return date(century + parts["y"], parts["m"], parts["d"])
    except ValueError:
        return None


def _from_number(number: float) -> datetime:
    if _SPREADSHEET_DAYS[0] <= number <= _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    return read_timestamp(number / 1000 if number >= _MICROSECONDS_FROM else number)


def _offset(name: str | None, seconds: int | None) -> int | None:
    """A zone's seconds east of UTC. The machine's own zone is never used, so a file means one thing."""
    return seconds if seconds is not None or name is None else VOCABULARY["zones"][name] * 3600
