"""A run's queue: a binary heap of slots, by `priority` and then `key`. Each record knows its `place`."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Records = NDArray[np.void]
Indexes = NDArray[np.int32]


@njit(cache=True)
def _before(one: np.record, other: np.record) -> bool:
    return bool(one.priority > other.priority or (one.priority == other.priority and one.key < other.key))


@njit(cache=True)
def rise(queue: Indexes, slot: int, activated: Records) -> None:
    """Moves a node up after its priority grew, or after it was given the last place."""
    place = activated[slot].place
    while place and _before(activated[slot], activated[queue[(place - 1) // 2]]):
        queue[place] = queue[(place - 1) // 2]
        activated[queue[place]].place = place
        place = (place - 1) // 2
    queue[place], activated[slot].place = slot, place


@njit(cache=True)
def pop(queue: Indexes, queued: int, activated: Records) -> int:
    first, last, place = queue[0], queue[queued - 1], 0
    while 2 * place + 1 < queued - 1:
        child = 2 * place + 1
        if child + 1 < queued - 1 and _before(activated[queue[child + 1]], activated[queue[child]]):
            child += 1
        if not _before(activated[queue[child]], activated[last]):
            break
        queue[place] = queue[child]
        activated[queue[place]].place = place
        place = child
    queue[place], activated[last].place = last, place
    return int(first)
