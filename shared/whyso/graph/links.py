"""Weighs an item's links to other items, from its counts and its attributes. Compiled by numba.

With n an item's viewers, and `sim` the squared cosine of two items' attributes:

    learned     L_ij ∝ (strength - chance) * (n_j + 300)^-damping * (1 + 4 sim), summing to s / (s + 8)
    attributes  A_ij ∝ sim² * √(n_j + 1), the best 50 summing to 1
    the link    M_ij = L_ij + attribute_share * f_i * A_ij, where f_i = (1 + n_i / 20)^-0.75
"""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place
from whyso.graph.constraints import Constraints, is_cut
from whyso.graph.counts import BY_ATTRIBUTES, MIN_USERS, head_count, kind_of, together
from whyso.graph.graph import Chains
from whyso.graph.rows import Csr, Floats, Keys, Mask, Nodes, Records, best, node_of

KEPT = 100
NEWCOMERS_KEPT = 10
"""Beside the strongest, a row and a run keep this many items that have too few viewers for a link."""
WIDTH = KEPT + NEWCOMERS_KEPT
_BY_ATTRIBUTES_KEPT = 50
_COMPARED = 600
"""The most items that one is compared with by attributes. Those that share a rare value come first."""
_CLASS_WEIGHT = 0.5

WEIGHED = np.dtype(
    [
        ("people", np.int64),  # of a rare pair; 0 if the pair has enough users, or there is none
        ("target", np.int32),
        ("learned", np.float32),
        ("by_attributes", np.float32),
        ("sim", np.float32),
        ("kind", np.int32),
    ]
)
_CANDIDATE = np.dtype(
    [("target", np.int64), ("people", np.int64), ("users", np.int64), ("strength", np.float64)]
)


class Network(NamedTuple):
    """A graph's arrays, and room to work in. `slots` is all -1 and `vector` all 0 between calls."""

    catalogue: Csr
    pairs: Csr
    order_pairs: Csr
    chains: Chains
    nodes: Records
    levels: Records
    keys: Keys
    table: Keys
    meanings: Nodes
    is_item: Mask
    is_open: Mask
    weights: Floats
    slots: Nodes
    vector: Floats


class Controls(NamedTuple):
    attribute_share: float
    second_step: float
    damping: float
    total_incoming: float
    popularity_scale: float
    """Brings faded popularity back to the scale of viewers, so that a quiet spell changes no weight."""
    chance: float = 0.5
    damping_prior: float = 300.0
    likeness: float = 4.0
    half_trust: float = 8.0
    half_known: float = 20.0
    activation_power: float = 0.8


@compiled
def weigh_links(
    net: Network, controls: Controls, node: int, wanted: Mask, scale: float, row: Records
) -> tuple[int, float]:
    """Fills `row` with a node's strongest links to wanted items, strongest first.

    Returns their number and the sum that attribute links were divided by, which is `scale` if that is given.
    """
    found, count = paired(net, net.pairs, node, _COMPARED)
    mass = _subtract_chance(net.levels, controls, found[:count])
    count = _add_alike(net, node, wanted, found, count)
    targets = np.empty(count, np.intp)
    for n in range(count):
        targets[n] = found[n].target
    sims = _similarities(net, node, targets)

    learned = np.zeros(count)
    alike = np.zeros(count)
    keys = np.empty(count, np.int64)
    levels = net.levels
    own_key = net.keys[node]
    surplus = 0.0
    damped = 0.0
    for n in range(count):
        level = levels[targets[n]]
        # Mixed with the start's key, so that equal items take turns in winning a tie.
        keys[n] = net.keys[targets[n]] ^ own_key
        alike[n] = sims[n] ** 2 * np.sqrt(level.popularity * controls.popularity_scale + 1)
        if found[n].strength > 0:
            damping = (level.viewers + controls.damping_prior) ** -controls.damping
            learned[n] = found[n].strength * damping * (1 + controls.likeness * sims[n])
            surplus = surplus + found[n].strength
            damped = damped + learned[n]
    evidence = _evidence(net.nodes, node) * surplus / mass if mass else 0.0
    trust = evidence / (evidence + controls.half_trust) / damped if damped else 0.0

    is_kept = np.zeros(count)
    by_attributes = np.zeros(count)
    for n in range(count):
        by_attributes[n] = alike[n] if wanted[targets[n]] else 0.0
    total = 0.0
    for n in best(by_attributes, keys, _BY_ATTRIBUTES_KEPT):
        is_kept[n] = 1.0
        total = total + alike[n]
    scale = scale or total
    share = controls.attribute_share * need(controls, levels[node].viewers) / scale if scale else 0.0

    strengths = np.zeros(count)
    for n in range(count):
        learned[n] *= trust
        strengths[n] = learned[n] + share * alike[n] * is_kept[n] if wanted[targets[n]] else 0.0
    kept = best(strengths, keys, KEPT)
    for n in kept:
        by_attributes[n] = 0.0
    for n in range(count):
        by_attributes[n] *= newness(levels[targets[n]].viewers)
    newcomers = best(by_attributes, keys, NEWCOMERS_KEPT)
    for place in range(len(kept) + len(newcomers)):
        n = kept[place] if place < len(kept) else newcomers[place - len(kept)]
        link = row[place]
        link.target = targets[n]
        link.learned = learned[n]
        link.sim = sims[n]
        link.by_attributes = share * alike[n] if is_kept[n] or place >= len(kept) else 0.0
        link.kind = kind_of(found[n].people, found[n].users) if learned[n] else BY_ATTRIBUTES
        link.people = found[n].people if learned[n] and found[n].users < MIN_USERS else 0
    for place in range(len(kept) + len(newcomers), WIDTH):
        row[place].target = node
        row[place].learned = 0.0
        row[place].by_attributes = 0.0
        row[place].sim = 0.0
    return len(kept) + len(newcomers), scale


@compiled
def newness(viewers: float) -> float:
    """1 for an item that nobody has clicked, and 0 once it has enough viewers for a learned link."""
    return float((viewers < MIN_USERS) / (1 + viewers) ** 6)


@compiled_helper
def need(controls: Controls, viewers: float) -> float:
    """f_i: how much an item leans on its attributes and on a second step. 1 if nobody has clicked it."""
    return float((1 + viewers / controls.half_known) ** -0.75)


@compiled_helper
def paired(net: Network, pairs: Csr, node: int, spare: int) -> tuple[Records, int]:
    """The open items that are paired with one, summed over the ids of both, and room for `spare` more."""
    nodes = net.nodes
    slots = net.slots
    table = net.table
    meanings = net.meanings
    is_open = net.is_open
    size = spare
    newest = -np.inf
    source = node
    while source >= 0:
        size += pairs.bounds[source, 1] - pairs.bounds[source, 0]
        newest = max(newest, nodes[source].landmark)
        source = nodes[source].next_alias
    found = np.zeros(size, _CANDIDATE)
    count = 0
    source = node
    while source >= 0:
        fade = 2.0 ** (nodes[source].landmark - newest)
        for pair in pairs.data[pairs.bounds[source, 0] : pairs.bounds[source, 1]]:
            target = node_of(table, pair.target)
            target = meanings[target] if target >= 0 else node
            if target == node or not is_open[target]:
                continue
            if slots[target] < 0:
                slots[target] = count
                count += 1
            sum_ = found[slots[target]]
            sum_.target = target
            sum_.strength = sum_.strength + (pair.strength - pair.error) * fade
            # One person may have made the pair under two ids, so users are not added up.
            sum_.people = together(sum_.people, pair.people) if sum_.people else pair.people
            sum_.users = max(sum_.users, pair.users, head_count(sum_.people))
        source = nodes[source].next_alias
    for n in range(count):
        slots[found[n].target] = -1
    return found, count


@compiled_in_place
def _evidence(nodes: Records, node: int) -> float:
    total = 0.0
    while node >= 0:
        total = total + nodes[node].evidence
        node = nodes[node].next_alias
    return total


@compiled_in_place
def _subtract_chance(levels: Records, controls: Controls, found: Records) -> float:
    """Takes from each pair a share of what its target's popularity alone would give. Returns the old sum."""
    mass = 0.0
    for pair in found:
        mass += pair.strength
    for pair in found:
        # On a site with a handful of items, every pair would pass for chance.
        expected = mass * levels[pair.target].incoming / controls.total_incoming
        pair.strength = max(0.1 * pair.strength, pair.strength - controls.chance * expected)
    return mass


@compiled_helper
def _add_alike(net: Network, node: int, wanted: Mask, found: Records, count: int) -> int:
    """Adds wanted items that share an attribute with a node or are linked to it, until `found` is full."""
    (bounds, links) = net.catalogue
    slots = net.slots
    is_item = net.is_item
    is_open = net.is_open
    for n in range(count):
        slots[found[n].target] = n
    own = links[bounds[node, 0] : bounds[node, 1]][: _COMPARED if is_item[node] else 0]
    rarities = np.zeros(len(own))
    keys = np.empty(len(own), np.int64)
    for n in range(len(own)):
        keys[n] = n
        if not is_item[own[n].target]:
            rarities[n] = net.nodes[own[n].target].rarity * net.weights[own[n].code // 2]
    values = best(rarities, keys, len(own))
    turns = len(own)
    # In a large catalogue, comparing a few wanted items costs less than finding them through the values.
    if len(wanted) > 10 * _COMPARED and _are_few(wanted, len(found) - count):
        for target in range(len(wanted)):
            if (
                wanted[target]
                and slots[target] < 0
                and is_item[target]
                and is_open[target]
                and target != node
            ):
                found[count].target = target
                count += 1
        turns = -1
    for turn in range(-1, min(turns, len(values))):
        holder = own[values[turn]].target if turn >= 0 else node
        first = bounds[holder, 0]
        length = bounds[holder, 1] - bounds[holder, 0]
        # Of a common value's items, different starts take different stretches.
        at = net.keys[node] % max(length, 1)
        for _ in range(min(length, 100 * _COMPARED)):
            if count == len(found):
                break
            target = links[first + at].target
            at = at + 1 if at + 1 < length else 0
            if (
                slots[target] < 0
                and wanted[target]
                and is_item[target]
                and is_open[target]
                and target != node
            ):
                found[count].target = target
                slots[target] = count
                count += 1
    for n in range(count):
        slots[found[n].target] = -1
    return count


@compiled_in_place
def _are_few(wanted: Mask, most: int) -> bool:
    for is_wanted in wanted:
        most -= is_wanted
        if most < 0:
            return False
    return True


@compiled_in_place
def _weight(nodes: Records, weights: Floats, link: np.record) -> float:
    """An item's coordinate on the attribute's value that this link leads to."""
    return float(weights[link.code // 2] * nodes[link.target].rarity * (1 if link.via < 0 else _CLASS_WEIGHT))


@compiled_helper
def _similarities(net: Network, node: int, targets: Nodes) -> Floats:
    """The squared cosine of a node's attributes with each target's, plus the weight of a direct link."""
    (bounds, links) = net.catalogue
    nodes = net.nodes
    weights = net.weights
    vector = net.vector
    is_item = net.is_item
    own = links[bounds[node, 0] : bounds[node, 1] if is_item[node] else bounds[node, 0]]
    norm = 0.0
    for link in own:
        if not is_item[link.target]:
            weight = _weight(nodes, weights, link)
            vector[link.target] += weight
            norm += weight**2
    sims = np.zeros(len(targets))
    for n in range(len(targets)):
        dot = their_norm = direct = 0.0
        for at in range(bounds[targets[n], 0], bounds[targets[n], 1]):
            link = links[at]
            if link.target == node:
                direct += weights[link.code // 2] * (1 if link.via < 0 else _CLASS_WEIGHT)
            elif not is_item[link.target]:
                weight = _weight(nodes, weights, link)
                dot = dot + weight * vector[link.target]
                their_norm = their_norm + weight**2
        sims[n] = direct + (dot**2 / (norm * their_norm) if dot else 0.0)
    for link in own:
        vector[link.target] = 0.0
    return sims


SHARED = np.dtype([("weight", np.float64), ("own", np.int64), ("theirs", np.int64)])
"""A way by which the catalogue joins two nodes: the places of a link of each, or -1 for a direct link."""


@compiled_in_place
def shared_values(
    catalogue: Csr,
    nodes: Records,
    weights: Floats,
    is_item: Mask,
    constraints: Constraints,
    node: int,
    target: int,
    out: Records,
) -> tuple[int, float]:
    """Fills `out` with the ways that the constraints leave between a node and an item.

    Returns their number, and the share of the two's likeness that the constraints leave.
    """
    (bounds, links) = catalogue
    count = 0
    whole = 0.0
    left = 0.0
    for theirs in range(bounds[target, 0], bounds[target, 1]):
        link = links[theirs]
        if link.target == node:
            first = -1
            end = 0
        elif is_item[node] and not is_item[link.target]:
            first = bounds[node, 0]
            end = bounds[node, 1]
        else:
            continue
        for own in range(first, end):
            if own >= 0 and links[own].target != link.target:
                continue
            weight = _weight(nodes, weights, link) * (_weight(nodes, weights, links[own]) if own >= 0 else 1)
            steered = weight * _factor(constraints, target, link)
            steered *= _factor(constraints, node, links[own]) if own >= 0 else 1
            whole = whole + weight
            left = left + steered
            if steered > 0 and count < len(out):
                out[count].weight = steered
                out[count].own = own
                out[count].theirs = theirs
                count += 1
    return count, left / whole if whole else 0.0


@compiled_in_place
def _factor(constraints: Constraints, item: int, link: np.record) -> float:
    is_open, factors, cuts = constraints[:3]
    value = link.target if link.via < 0 else link.via
    factor = factors[link.code // 2] * (
        is_open[link.target] and is_open[value] and not is_cut(cuts, item, value)
    )
    if link.via >= 0:
        factor *= factors[-3] * (not is_cut(cuts, value, link.target))  # the relation kind_of
    return float(factor)
