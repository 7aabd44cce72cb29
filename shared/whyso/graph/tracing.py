"""What a run keeps: its most activated items, and the last links of each one's strongest paths."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from whyso.graph.heap import Indexes, Records, pop, rise
from whyso.graph.kernel import kinds_of
from whyso.graph.learned import MIN_USERS
from whyso.graph.rows import Mask
from whyso.graph.run import ANY, CATALOGUE, LAST_LINKS, PROCESSED, REACHED


@njit(cache=True, nogil=True)
def keep(activated: Records, wanted: Mask, viewers: NDArray[np.int64], items: int, newcomers: int) -> Indexes:
    """The slots of the most activated items, and then of newcomers, who would seldom be among those."""
    queue, queued = np.empty(len(activated), np.int32), 0
    for slot in range(len(activated)):
        if wanted[activated[slot].node]:
            activated[slot].priority, activated[slot].place = activated[slot].energy, queued
            rise(queue, slot, activated)
            queued += 1
    kept, count = np.empty(min(queued, items + newcomers), np.int32), 0
    while queued and count < len(kept):
        kept[count] = pop(queue, queued, activated)
        queued -= 1
        count += count < items or viewers[activated[kept[count]].node] < MIN_USERS
    return kept[:count]


@njit(cache=True, nogil=True)
def trace(
    activated: Records, turns: Indexes, transfers: Records, kept: Indexes, relations: int
) -> tuple[Records, Records]:
    """The processed nodes and the kept slots, in the form that is stored."""
    processed = np.empty(len(turns), PROCESSED)
    for turn in range(len(turns)):
        node = activated[turns[turn]]
        processed[turn].key = node.key
        for kind in (ANY, CATALOGUE):
            processed[turn].sender[kind], processed[turn].code[kind] = node.sender[kind], node.code[kind]

    reached = np.zeros(len(kept), REACHED)
    rows = np.full(len(activated), -1, np.int32)
    for row in range(len(kept)):
        rows[kept[row]] = row
        reached[row].key, reached[row].energy = activated[kept[row]].key, activated[kept[row]].energy
        for place in range(LAST_LINKS):
            reached[row].sender[place] = -1

    energies = np.zeros((len(kept), LAST_LINKS))
    for n in range(len(transfers)):
        transfer = transfers[n]
        row = rows[transfer.slot]
        if row < 0:
            continue
        for kind in range(kinds_of(transfer.code, relations)):
            energy = activated[turns[transfer.sender]].strongest[kind] * transfer.share
            place = 0 if kind == ANY else LAST_LINKS - 1
            if energy <= energies[row, place] or _loops(
                processed, transfer.sender, kind, activated[transfer.slot].turn
            ):
                continue
            item = reached[row]
            while place > 1 and energy > energies[row, place - 1]:
                energies[row, place] = energies[row, place - 1]
                item.sender[place], item.code[place] = item.sender[place - 1], item.code[place - 1]
                place -= 1
            energies[row, place], item.sender[place], item.code[place] = (
                energy,
                transfer.sender,
                transfer.code,
            )
    return processed, reached


@njit(cache=True)
def _loops(processed: Records, sender: int, kind: int, turn: int) -> bool:
    """Whether the path to a sender already passes the node that was processed in this turn."""
    while sender > turn >= 0:
        sender = processed[sender].sender[kind]
    return sender == turn
