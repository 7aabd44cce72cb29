"""A run: activation spread two steps from a node, with the strongest path to each item. Compiled by numba.

    W_ij = (M_ij + second_step * f_i * Σ_k M_ik * M_kj) ^ 0.8

A pair that fewer than three people made is never a step of its own. It counts only inside two-step paths,
and only where the rare pairs on the paths to one item were made by three people in all.
"""

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place, int64
from whyso.graph.constraints import Constraints, is_cut
from whyso.graph.counts import (
    BOTH_BOUGHT,
    BY_ATTRIBUTES,
    MIN_USERS,
    ORDERED,
    POOLED_PURCHASES,
    POOLED_VIEWS,
    head_count,
    together,
)
from whyso.graph.links import (
    KEPT,
    NEWCOMERS_KEPT,
    SHARED,
    WEIGHED,
    WIDTH,
    Controls,
    Network,
    need,
    newness,
    paired,
    shared_values,
)
from whyso.graph.rows import Mask, Records, best

FAN_OUT = 20
"""Each of two steps follows this many of a node's links."""
_NEW_FAN_OUT = 3
"""The second step also follows this many links to items that nobody has clicked."""
_DIRECT_PREFERENCE = 4
"""A direct link is the reason that is shown, unless another path carried this many times as much."""
_ORDER_DAMPING = 0.25
_SUBSTITUTE_SHARE = 0.3

REACHED = np.dtype(
    [
        ("target", np.int32),
        ("energy", np.float32),
        ("via", np.int32),  # the item between the two steps of the strongest path, or -1 if it has one
        ("first", np.int8),  # the kind of that path's first link
        ("second", np.int8),
        ("is_alike", np.bool_),  # whether attributes in common with the start carried energy too
    ],
    align=True,
)
_SUM = np.dtype(
    [
        ("energy", np.float64),
        ("strongest", np.float64),
        ("pooled", np.float64),
        ("pooled_purchases", np.float64),
        ("people", np.int64),
    ]
)


@compiled
def spread(
    net: Network,
    controls: Controls,
    links: Records,
    constraints: Constraints,
    start: int,
    direct: Records,
    wanted: Mask,
    out: Records,
) -> int:
    """Fills `out` with the most activated of the wanted items, and returns their number.

    `links` has a row for each node, and must be up to date for the start and its first `FAN_OUT` targets.
    `direct` are the links that the first step follows on its own.
    """
    ways = np.empty(0, SHARED)
    second = np.empty(FAN_OUT + _NEW_FAN_OUT, WEIGHED)
    first = links[start, :FAN_OUT].copy()
    direct = direct.copy()
    _steer(net, controls, constraints, start, first, ways)
    _steer(net, controls, constraints, start, direct, ways)
    slots = net.slots
    is_open = constraints.is_open
    reached = np.zeros(WIDTH + FAN_OUT * (FAN_OUT + _NEW_FAN_OUT), REACHED)
    sums = np.zeros(WIDTH + FAN_OUT * (FAN_OUT + _NEW_FAN_OUT), _SUM)
    count = 0
    for link in direct:
        energy = _public(link)
        if energy > 0 and wanted[link.target]:
            slots[link.target] = count
            entry = reached[count]
            sum_ = sums[count]
            sum_.energy = energy
            sum_.strongest = _DIRECT_PREFERENCE * energy
            entry.target = link.target
            entry.via = -1
            entry.first = _kind(link)
            entry.is_alike = link.sim > 0
            count += 1
    onward = controls.second_step * need(controls, net.levels[start].viewers)
    for one in first:
        if one.learned + one.by_attributes <= 0:
            continue
        followed = second[: _onward(net.levels, links[one.target], second)]
        _steer(net, controls, constraints, int64(one.target), followed, ways)
        for two in followed:
            energy = onward * (one.learned + one.by_attributes) * (two.learned + two.by_attributes)
            if energy <= 0 or two.target == start or not (wanted[two.target] and is_open[two.target]):
                continue
            if slots[two.target] < 0:
                slots[two.target] = count
                reached[count].target = two.target
                count += 1
            entry = reached[slots[two.target]]
            sum_ = sums[slots[two.target]]
            public = onward * _public(one) * _public(two)
            sum_.energy += public
            if public > sum_.strongest:
                sum_.strongest = public
                entry.via = one.target
                entry.first = _kind(one)
                entry.second = _kind(two)
            if one.people or two.people:
                sum_.people = together(sum_.people, together(one.people, two.people))
                sum_.pooled += energy - public
                if (one.kind if one.people else two.kind) == BOTH_BOUGHT:
                    sum_.pooled_purchases += energy - public
    for n in range(count):
        slots[reached[n].target] = -1
        if head_count(sums[n].people) >= MIN_USERS:
            sums[n].energy += sums[n].pooled
            if sums[n].pooled > sums[n].strongest:
                is_purchases = 2 * sums[n].pooled_purchases > sums[n].pooled
                reached[n].via = -1
                reached[n].first = POOLED_PURCHASES if is_purchases else POOLED_VIEWS
    return _keep(net, controls, start, reached[:count], sums[:count], out)


@compiled
def spread_over_orders(
    net: Network, constraints: Constraints, start: int, wanted: Mask, related: Records, out: Records
) -> int:
    """Fills `out` with the items that were ordered with the start, and then with `related` ones."""
    found, count = paired(net, net.order_pairs, start, 0)
    weights = np.zeros(count)
    keys = np.empty(count, np.int64)
    total = 0.0
    for n in range(count):
        keys[n] = net.keys[found[n].target]
        if found[n].users >= MIN_USERS:
            weights[n] = found[n].strength * (net.levels[found[n].target].orders + 1) ** -_ORDER_DAMPING
            total += weights[n]
    for n in range(count):
        target = found[n].target
        is_allowed = (
            wanted[target] and constraints.is_open[start] and not is_cut(constraints.cuts, start, target)
        )
        weights[n] *= constraints.factors[-1] / total if is_allowed and total else 0.0
    size = 0
    weakest = 1e-2
    slots = net.slots
    for n in best(weights, keys, KEPT):
        entry = out[size]
        slots[found[n].target] = size
        weakest = min(weakest, weights[n])
        entry.target = found[n].target
        entry.energy = weights[n]
        entry.via = -1
        entry.first = ORDERED
        entry.is_alike = False
        size += 1
    ordered = size
    strongest = 1.0
    for entry in related:
        strongest = max(strongest, entry.energy)
    for entry in related:
        if size < len(out) and slots[entry.target] < 0:
            out[size] = entry
            # Whoever has a kettle in the cart wants no second kettle.
            out[size].energy *= weakest / strongest * (_SUBSTITUTE_SHARE if entry.is_alike else 1)
            size += 1
    for n in range(ordered):
        slots[out[n].target] = -1
    return size


@compiled_in_place
def _onward(levels: Records, row: Records, out: Records) -> int:
    """Copies the links that a second step follows, and returns their number."""
    count = 0
    for n in range(len(row)):
        if count == len(out) or row[n].learned + row[n].by_attributes <= 0:
            break
        if n < FAN_OUT or levels[row[n].target].viewers == 0:
            out[count] = row[n]
            count += 1
    return count


@compiled_helper
def _public(link: np.record) -> float:
    """The part of a link's weight that rests on the catalogue or on enough people."""
    return float(link.by_attributes + (0.0 if link.people else link.learned))


@compiled_helper
def _kind(link: np.record) -> int:
    return int(link.kind if not link.people and link.learned > link.by_attributes else BY_ATTRIBUTES)


@compiled_in_place
def _steer(
    net: Network, controls: Controls, constraints: Constraints, node: int, links: Records, ways: Records
) -> None:
    """Gives each link the weight that the constraints leave it. What a stop takes goes nowhere else."""
    for link in links:
        if not constraints.is_open[link.target] or is_cut(constraints.cuts, node, link.target):
            link.learned = link.by_attributes = 0.0
        elif constraints.alters_links:
            left = 1.0
            if link.sim > 0:
                _, left = shared_values(
                    net.catalogue,
                    net.nodes,
                    net.weights,
                    net.is_item,
                    constraints,
                    node,
                    int(link.target),
                    ways,
                )
            # The last two relations are viewed_together and bought_together.
            link.learned *= constraints.factors[-1 if link.kind >= BOTH_BOUGHT else -2]
            link.learned *= (1 + controls.likeness * link.sim * left) / (1 + controls.likeness * link.sim)
            link.by_attributes = link.by_attributes * left
            link.sim = link.sim * left
        if not link.learned:
            link.people = 0


@compiled_helper
def _keep(net: Network, controls: Controls, start: int, reached: Records, sums: Records, out: Records) -> int:
    """Copies the most activated items, and then the best newcomers, who would seldom be among those."""
    energies = np.empty(len(sums))
    keys = np.empty(len(sums), np.int64)
    for n in range(len(sums)):
        energies[n] = sums[n].energy
        keys[n] = net.keys[reached[n].target] ^ net.keys[start]
    size = 0
    for count in (KEPT, NEWCOMERS_KEPT):
        for n in best(energies, keys, count):
            out[size] = reached[n]
            out[size].energy = sums[n].energy ** controls.activation_power
            energies[n] = 0.0
            size += 1
        for n in range(len(sums)):
            energies[n] = sums[n].energy * newness(net.levels[reached[n].target].viewers) * (energies[n] > 0)
    return size
