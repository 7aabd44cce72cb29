"""Branch-and-bound spreading activation (Hussein and Neuhaus), compiled by numba over CSR arrays.

A run costs only what it touches: `slots` maps nodes to places in the run's own arrays, and is
handed back as it came, all -1.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from whyso.graph.constraints import Constraints
from whyso.graph.heap import Indexes, Records, pop, rise
from whyso.graph.learned import SHOWN_LINKS
from whyso.graph.rows import LINK, Csr, Floats, Mask

ACTIVATED = np.dtype(
    [
        ("node", np.int32),
        ("turn", np.int32),  # when it was processed; -1 if it never was
        ("key", np.int64),
        ("energy", np.float64),  # all that it received in this run
        ("priority", np.float64),
        ("place", np.int64),  # in the queue
        ("strongest", np.float64, 2),  # the strongest path of each kind that reached it in time to go on
        ("sender", np.int32, 2),  # the turn of the node before it on that path
        ("code", np.int32, 2),
    ]
)
TRANSFER = np.dtype([("sender", np.int32), ("slot", np.int32), ("code", np.int64), ("share", np.float64)])


class Network(NamedTuple):
    catalogue: Csr
    learned: Csr
    keys: NDArray[np.int64]
    is_item: Mask
    is_open: Mask
    damping: Floats


class Controls(NamedTuple):
    injected: float
    attenuation: float
    parabolic: bool
    max_processed: int
    max_activated: int
    max_fan_out: int
    learned_share: float
    half_trust: float


@njit(cache=True, nogil=True)
def spread(
    network: Network, constraints: Constraints, controls: Controls, start: int, prior: Floats, slots: Indexes
) -> tuple[Records, Indexes, Records]:
    """One run. Returns the activated nodes, the slot processed in each turn, and every transfer.

    The queue is ordered by energy plus `prior`, if that is not empty, and then by key.
    """
    is_open, factors, cuts = constraints
    keys = network.keys
    outgoing = np.empty(controls.max_fan_out + SHOWN_LINKS, LINK)
    capacity = min(len(slots), controls.max_activated + len(outgoing))
    activated = np.empty(capacity, ACTIVATED)
    queue = np.empty(capacity, np.int32)
    turns = np.empty(min(capacity, controls.max_processed), np.int32)
    transfers = np.empty(16 * len(outgoing), TRANSFER)

    _activate(activated[0], start, keys[start], prior[start] if len(prior) else 0.0)
    activated[0].energy = controls.injected
    activated[0].strongest[:] = controls.injected
    slots[start], queue[0] = 0, 0
    count, queued, turn, sent = 1, 1, 0, 0

    while queued and turn < len(turns) and count < controls.max_activated:
        turns[turn] = pop(queue, queued, activated)
        queued -= 1
        i = activated[turns[turn]]
        i.turn = turn
        output = i.energy
        if controls.parabolic:
            output = min(output, 1.0) * (2 - min(output, 1.0))
        if sent + len(outgoing) > len(transfers):
            transfers = np.concatenate((transfers, transfers))

        for n in range(_outgoing(network, controls, i.node, keys[start], outgoing)):
            target, code = outgoing[n].target, outgoing[n].code
            share = outgoing[n].weight * factors[code // 2] * controls.attenuation
            if share <= 0 or not is_open[target] or (len(cuts) and _is_cut(cuts, i.node, target)):
                continue
            if slots[target] < 0:
                _activate(activated[count], target, keys[target], prior[target] if len(prior) else 0.0)
                slots[target], activated[count].place = count, queued
                count, queued = count + 1, queued + 1
            slot = slots[target]
            j = activated[slot]
            j.energy += output * share  # A_j += O_i * w_ij * a
            transfer = transfers[sent]
            transfer.sender, transfer.slot, transfer.code, transfer.share = turn, slot, code, share
            sent += 1
            if j.turn < 0:
                j.priority += output * share
                rise(queue, slot, activated)
                for kind in range(kinds_of(code, len(factors))):
                    if i.strongest[kind] * share > j.strongest[kind]:
                        j.strongest[kind], j.sender[kind], j.code[kind] = (
                            i.strongest[kind] * share,
                            turn,
                            code,
                        )
        turn += 1

    for slot in range(count):
        slots[activated[slot].node] = -1
    return activated[:count], turns[:turn], transfers[:sent]


@njit(cache=True)
def kinds_of(code: int, relations: int) -> int:
    """How many kinds of path a link can be on. The last relation is the learned one."""
    return 1 if code // 2 == relations - 1 else 2


@njit(cache=True)
def _activate(record: np.record, node: int, key: int, prior: float) -> None:
    record.node, record.key, record.turn, record.energy = node, key, -1, 0.0
    record.priority = prior
    for kind in range(2):
        record.strongest[kind], record.sender[kind], record.code[kind] = 0.0, -1, 0


@njit(cache=True)
def _outgoing(network: Network, controls: Controls, node: int, seed: int, out: Records) -> int:
    """Fills `out` with a node's links, each with its weight w_ij, and returns how many there are."""
    is_open, damping = network.is_open, network.damping
    learned = network.learned.links[network.learned.start[node] : network.learned.end[node]]
    total = controls.half_trust
    for n in range(len(learned)):
        _copy(learned[n], out[n], damping[learned[n].target] if is_open[learned[n].target] else 0.0)
        total += out[n].weight
    for n in range(len(learned)):
        out[n].weight *= controls.learned_share / total

    # A hub passes energy along its strongest few links, and a stretch of the rest that the start picks.
    links = network.catalogue.links[network.catalogue.start[node] : network.catalogue.end[node]]
    crossed = min(len(links), controls.max_fan_out)
    head = crossed if crossed == len(links) else crossed // 10
    share = 1 - controls.learned_share if network.is_item[node] else 1.0
    for n in range(crossed):
        link = links[n if n < head else head + (seed % len(links) + n) % (len(links) - head)]
        _copy(link, out[len(learned) + n], share)
    return len(learned) + crossed


@njit(cache=True)
def _copy(link: np.record, copy: np.record, factor: float) -> None:
    """Field by field, since numba is slow to assign a whole record."""
    copy.target, copy.code, copy.weight = link.target, link.code, link.weight * factor


@njit(cache=True)
def _is_cut(cuts: NDArray[np.int64], source: int, target: int) -> bool:
    pair = np.int64(source) << 32 | target
    place = np.searchsorted(cuts, pair)
    return bool(place < len(cuts) and cuts[place] == pair)
