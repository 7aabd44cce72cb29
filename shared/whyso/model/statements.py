"""Which of several statements of one order is believed on each point, in whatever order they arrive."""

from typing import Generic, TypeVar

from msgspec import Struct

from whyso.events.anonymous import BY_EMAIL, BY_ORDER, is_anonymous
from whyso.events.stamps import Stamp, append_time, was_ahead

IDS_KEPT = 5
"""How many buyers, and how many visitors, are kept of those that an order's statements name."""

Value = TypeVar("Value")


class Version(Struct, frozen=True, array_like=True, gc=False):
    """How new a statement is."""

    updated: int | None
    stamp: Stamp

    @property
    def time(self) -> int:
        """When the statement was made, which is never after its arrival."""
        arrival = append_time(self.stamp)
        return arrival if self.updated is None else min(self.updated, arrival)

    def is_newer_than(self, other: "Version") -> bool:
        if self.updated is not None and other.updated is not None:
            return (self.updated, self.stamp) > (other.updated, other.stamp)
        if was_ahead(self.stamp, other.stamp) or was_ahead(other.stamp, self.stamp):
            return self.stamp > other.stamp
        return (self.time, self.stamp) > (other.time, other.stamp)


class Stated(Struct, Generic[Value], frozen=True, array_like=True, omit_defaults=True):
    """The value that one copy of an order gave for one field, such as its discount, with its version."""

    value: Value
    version: Version
    rank: int = 0
    """A richer value has a higher rank, and beats a poorer one however new that is."""

    def beats(self, other: "Stated[Value]") -> bool:
        return (
            self.rank > other.rank if self.rank != other.rank else self.version.is_newer_than(other.version)
        )


def believed(
    held: Stated[Value] | None, value: Value | None, version: Version, rank: int = 0
) -> Stated[Value] | None:
    """What is believed once a statement has given this value. One that gives None changes nothing."""
    if value is None:
        return held
    offered = Stated(value, version, rank)
    return offered if held is None or offered.beats(held) else held


def with_id(held: list[Stated[str]], offered: Stated[str]) -> list[Stated[str]]:
    """Adds an id to those that statements have named, which are kept with the most believed first."""
    if any(each.value == offered.value and not offered.beats(each) for each in held):
        return held
    others = [each for each in held if each.value != offered.value]
    place = sum(each.beats(offered) for each in others)
    return [*others[:place], offered, *others[place:]][:IDS_KEPT]


def rank_of_buyer(user_id: str) -> int:
    """A customer's id beats an email address, that a browser's id, and that an id made up for one order."""
    if user_id.startswith(BY_ORDER):
        return 0
    if is_anonymous(user_id):
        return 1
    return 2 if user_id.startswith(BY_EMAIL) or "@" in user_id else 3
