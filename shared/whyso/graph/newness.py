"""Which items are new, and so get a way into lists before anybody has clicked them."""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled_in_place
from whyso.graph.counts import DAY_MS, MIN_USERS
from whyso.graph.rows import Floats

NEW_DAYS = 30
_IMPORT_MS = 3_600_000
"""Items that arrive within this long of each other may be of one import."""


class NewItems(NamedTuple):
    """The times between which an item counts as new, in Unix milliseconds."""

    created_since: float
    arrived_since: float
    """For an item that has no `created`, and goes by its first arrival."""
    until: float


def first_import_end(arrivals: Floats) -> float:
    """When the import that brought most of the catalogue was over. What came with it may be of any age."""
    if not len(arrivals):
        return 0.0
    middle = len(arrivals) // 2
    return float(np.partition(arrivals, middle)[middle]) + _IMPORT_MS


def new_items_at(now: float, import_end: float) -> NewItems:
    since = now - NEW_DAYS * DAY_MS
    return NewItems(since, max(since, import_end), now + DAY_MS)


@compiled_in_place
def newness(new_items: NewItems, node: np.record, viewers: float) -> float:
    """1 for a new item that nobody has clicked, falling to 0 once it has enough viewers for a link."""
    since = new_items.created_since if node.is_dated else new_items.arrived_since
    if viewers >= MIN_USERS or not since < node.created <= new_items.until:
        return 0.0
    return float((1 + viewers) ** -6)
