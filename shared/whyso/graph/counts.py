"""What clicks have taught of one item: how popular it is, and which items people paired it with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from whyso.graph.compiling import compiled_helper
from whyso.graph.rows import Floats, Keys, Records
from whyso.model.domain import BOUGHT_TOGETHER, SHARED_WORDS, VIEWED_TOGETHER

MIN_USERS = 3
"""No link rests on fewer different people than this, so that it is nobody's own history."""
DAY_MS = 86_400_000
DAYS_KEPT = 35
RECENT_HALF_LIFE = 14
"""The days after which a viewer or an order counts half in an item's recent figures."""

SUMMARY = np.dtype(
    [
        ("day", "<i4"),  # of the newest evidence, counted from 1970
        ("viewers", "<u4"),  # the people who clicked it, however long ago
        ("evidence", "<f4"),  # the strength of all its pairs, without fading
        ("popularity", "<f4"),  # its viewers, faded
        ("incoming", "<f4"),  # the strength of all pairs that lead to it, faded
        ("orders", "<f4"),  # the orders that held it, faded
        ("retractions", "<u4"),  # how often a login has shown a pair to rest on too few people
        ("daily", "<u4", DAYS_KEPT),  # new viewers on `day`, the day before, and so on
    ]
)
PAIR = np.dtype(
    [
        ("target", "<i8"),  # its key
        ("people", "<i8"),  # the latest three who made the pair
        ("strength", "<f4"),  # faded
        ("error", "<f4"),  # how much of the strength was taken over from an evicted pair
        ("users", "<u4"),
    ]
)


class Counts(Struct, frozen=True, array_like=True):
    """One item's counts as they are stored: a `SUMMARY` record, and two arrays of `PAIR` records.

    Old clicks count less. Each faded number is stored as it stood at the `landmark` of the summary's day, so
    that nothing need be rewritten as time passes.
    """

    summary: bytes = bytes(SUMMARY.itemsize)
    pairs: bytes = b""
    """Its pairs with the items that people clicked shortly before or after it."""
    order_pairs: bytes = b""
    """Its pairs with the items that were in the same orders."""
    recent_orders: float | None = None
    """Its orders, fading by half in `RECENT_HALF_LIFE` days, as of the summary's day. Format 2 lacks them."""


def landmark(days: Keys, half_life: float) -> Floats:
    """The time at which an item's faded numbers are stored, in half-lives since 1970 (forward decay).

    It is a whole number, so moving it only halves the stored numbers and adds no rounding error.
    """
    return np.floor(days / half_life)


def recent_orders_of(counts: Sequence[Counts], summaries: Records, half_life: float) -> Floats:
    """Each item's recent orders. Where they were not counted, it takes its orders to have come steadily."""
    days = summaries["day"]
    orders = summaries["orders"] * 2 ** (landmark(days, half_life) - days / half_life)
    counted = np.array([each.recent_orders for each in counts], np.float64)
    return np.where(np.isnan(counted), orders * min(RECENT_HALF_LIFE / half_life, 1), counted)


# A person in a pair is 21 bits: a fingerprint, what they did with the source, and with the target.
VIEWED = 1
CARTED = 2
BOUGHT = 4
_PERSON = (1 << 21) - 1


@compiled_helper
def person_of(fingerprint: int, with_source: int, with_target: int) -> int:
    """Packs a person. `with_source` and `with_target` have a bit for each of VIEWED, CARTED and BOUGHT."""
    return fingerprint << 6 | with_source << 3 | with_target


@compiled_helper
def person_at(people: int, place: int) -> int:
    return people >> 21 * place & _PERSON


@compiled_helper
def find_person(people: int, fingerprint: int) -> int:
    """Finds the person with this fingerprint among a pair's packed `people`. Gives 0 if there is none."""
    found = 0
    for place in range(MIN_USERS):
        if person_at(people, place) >> 6 == fingerprint:
            found = person_at(people, place)
    return found


@compiled_helper
def without_person(people: int, fingerprint: int) -> int:
    rest = 0
    for place in range(MIN_USERS - 1, -1, -1):
        person = person_at(people, place)
        if person and person >> 6 != fingerprint:
            rest = rest << 21 | person
    return rest


@compiled_helper
def with_person(people: int, person: int) -> int:
    """Puts a person at the head of a pair's packed `people`, with all that they are known to have done.

    A pair remembers three people, so the earliest of four is dropped.
    """
    person |= find_person(people, person >> 6)
    return (without_person(people, person >> 6) & (1 << 42) - 1) << 21 | person


@compiled_helper
def together(people: int, others: int) -> int:
    """The different people among two packed groups, of whom it keeps up to three."""
    union = people
    for place in range(MIN_USERS):
        person = person_at(others, place)
        if person != 0 and find_person(people, person >> 6) == 0:
            union = (union & (1 << 42) - 1) << 21 | person
    return union


@compiled_helper
def head_count(people: int) -> int:
    """How many people are packed in a pair's `people`, from 0 to 3."""
    return (people != 0) + (people >> 21 != 0) + (people >> 42 != 0)


class LinkKind(NamedTuple):
    """What a link between two items rests on, and the relation by which feedback names it."""

    name: str
    relation: str


LINK_KINDS = (
    LinkKind("viewed", VIEWED_TOGETHER),
    LinkKind("interested", VIEWED_TOGETHER),
    LinkKind("similar_browsing", VIEWED_TOGETHER),
    LinkKind("bought", BOUGHT_TOGETHER),
    LinkKind("viewed_and_bought", BOUGHT_TOGETHER),
    LinkKind("similar_purchases", BOUGHT_TOGETHER),
    LinkKind("ordered", BOUGHT_TOGETHER),
    LinkKind("words", SHARED_WORDS),
    LinkKind("alike", "shared_values"),
)
BOTH_VIEWED, INTERESTED, POOLED_VIEWS, BOTH_BOUGHT, VIEWED_AND_BOUGHT, POOLED_PURCHASES, ORDERED = range(7)
BY_WORDS = 7
ALIKE = 8
"""In a market, a link through a value that cannot be named there, such as a band of the home prices."""
BY_ATTRIBUTES = -1
"""In place of a kind, for a link through the values that two items share."""


@compiled_helper
def is_of_purchases(kind: int) -> bool:
    return BOTH_BOUGHT <= kind <= ORDERED


@compiled_helper
def kind_of(people: int, users: int) -> int:
    """The kind of link that a pair makes: the most that is true of each of the people whom it remembers.

    If it remembers too few of its users, the kind says only that they were interested.
    """
    common = 63 if head_count(people) >= min(users, MIN_USERS) else 0
    for place in range(head_count(people)):
        common &= person_at(people, place)
    source = common >> 3
    target = common & 7
    if target & BOUGHT and source & (BOUGHT | VIEWED):
        return BOTH_BOUGHT if source & BOUGHT else VIEWED_AND_BOUGHT
    return BOTH_VIEWED if source & target & VIEWED else INTERESTED
