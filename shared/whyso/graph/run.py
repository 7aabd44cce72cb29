"""A run: activation spread two steps from a node, with the strongest path to each item. Compiled by numba.

    W_ij = (M_ij + second_step * f_i * Σ_k M_ik * M_kj) ^ 0.8

A rare pair is never a step of its own. The two-step paths to an item that hold a rare pair form its *pool*,
which counts only if three people made its rare pairs. A visitor's steering acts on a pool as a whole, as if
it were one link from the start to the item. So no steering can tell which steps are in it.
"""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place, int64
from whyso.graph.constraints import Constraints, is_cut
from whyso.graph.counts import (
    BOTH_BOUGHT,
    BY_ATTRIBUTES,
    BY_WORDS,
    MIN_USERS,
    ORDERED,
    POOLED_PURCHASES,
    POOLED_VIEWS,
    head_count,
    is_of_purchases,
    together,
)
from whyso.graph.link_cache import FOLLOWED, LinkCache, copy_followed
from whyso.graph.links import FAN_OUT, KEPT, NEW_ITEMS_KEPT, WEIGHED, WIDTH, need, paired
from whyso.graph.network import Controls, Network
from whyso.graph.newness import newness
from whyso.graph.rows import Mask, Records, best
from whyso.graph.similarity import SHARED, shared_values

_MOST_REACHED = WIDTH + FAN_OUT * (FAN_OUT + FOLLOWED)
_DIRECT_PREFERENCE = 4
"""A direct link is the reason that is shown, unless another path carried this many times as much."""
_ORDER_DAMPING = 0.25
_SUBSTITUTE_SHARE = 0.3

SHARES_VALUES = 1
SHARES_WORDS = 2
REACHED = np.dtype(
    [
        ("target", np.int32),
        ("energy", np.float32),
        ("via", np.int32),  # the item between the two steps of the strongest path, or -1 if it has one step
        ("first", np.int8),  # the kind of that path's first link
        ("second", np.int8),
        ("shares", np.int8),  # SHARES_VALUES and SHARES_WORDS, if those joined it directly to the start too
    ],
    align=True,
)
_SUM = np.dtype(
    [
        ("energy", np.float64),
        ("strongest", np.float64),  # the energy of its strongest public path
        ("pooled", np.float64),
        ("people", np.int64),  # up to three of those who made the rare pairs in its pool
        ("buyers", np.int64),  # up to three of them who bought both ends of their pair
    ]
)


class _Sums(NamedTuple):
    """The items that a run has reached so far. `Network.slots` holds each one's place."""

    reached: Records
    sums: Records
    size: np.typing.NDArray[np.intp]
    """One number, in an array so that helpers can change it."""


@compiled
def spread(
    net: Network,
    controls: Controls,
    rows: LinkCache,
    site: Constraints,
    constraints: Constraints,
    start: int,
    direct: Records,
    wanted: Mask,
    out: Records,
) -> int:
    """Fills `out` with the most activated of the wanted items, and returns their number.

    `rows` must be up to date for the start, and for the first `FAN_OUT` targets in both of its rows. `direct`
    are the links that the first step follows on its own. `constraints` include the `site`'s.
    """
    run = _Sums(np.zeros(_MOST_REACHED, REACHED), np.zeros(_MOST_REACHED, _SUM), np.zeros(1, np.intp))
    direct = direct.copy()
    _steer(net, controls, constraints, start, direct, True)
    for link in direct:
        if link.learned + link.by_catalogue > 0 and wanted[link.target]:
            place = _place_of(net, run, int64(link.target))
            run.sums[place].energy = link.learned + link.by_catalogue
            run.sums[place].strongest = _DIRECT_PREFERENCE * run.sums[place].energy
            run.reached[place].first = (
                link.kind if link.learned > link.by_catalogue else _catalogue_kind(link)
            )
            if link.by_catalogue > 0 or link.sim > 0:
                run.reached[place].shares = SHARES_VALUES * (link.word_share < 1) + SHARES_WORDS * (
                    link.word_share > 0
                )
    onward = controls.second_step * need(controls, net.levels[start].viewers)
    if onward > 0:
        _add_second_steps(net, controls, rows, constraints, start, onward, wanted, run)
    if onward > 0 and constraints.by_views > 0 and constraints.by_purchases > 0:
        _gather_pools(net, controls, rows, site, start, onward, wanted, run)
    for n in range(run.size[0]):
        net.slots[run.reached[n].target] = -1
        _add_pool(constraints, start, run.reached[n], run.sums[n])
    return _keep(net, controls, start, run.reached[: run.size[0]], run.sums[: run.size[0]], out)


@compiled_helper
def _add_second_steps(
    net: Network,
    controls: Controls,
    rows: LinkCache,
    constraints: Constraints,
    start: int,
    onward: float,
    wanted: Mask,
    run: _Sums,
) -> None:
    """Adds the paths of two public links."""
    first = rows.public[rows.heads[start].place, :FAN_OUT].copy()
    second = np.empty(FOLLOWED, WEIGHED)
    _steer(net, controls, constraints, start, first, True)
    for one in first:
        if one.learned + one.by_catalogue <= 0:
            continue
        their_row = rows.public[rows.heads[one.target].place]
        followed = second[: copy_followed(net, controls, their_row, second)]
        _steer(net, controls, constraints, int64(one.target), followed, True)
        for two in followed:
            # Words that lead to other words drift from a cake stand to a cake fork, and on to a garden fork.
            drifts = _catalogue_kind(one) == BY_WORDS and _catalogue_kind(two) == BY_WORDS
            energy = (one.learned + one.by_catalogue) * two.learned + one.learned * two.by_catalogue
            energy = onward * (energy + (0.0 if drifts else one.by_catalogue * two.by_catalogue))
            if energy <= 0 or two.target == start or not wanted[two.target]:
                continue
            place = _place_of(net, run, int64(two.target))
            run.sums[place].energy += energy
            if energy > run.sums[place].strongest:
                is_first_learned = one.learned > one.by_catalogue
                is_second_learned = two.learned > two.by_catalogue
                if drifts and not (is_first_learned or is_second_learned):
                    is_first_learned = one.learned * two.by_catalogue > one.by_catalogue * two.learned
                    is_second_learned = not is_first_learned
                run.sums[place].strongest = energy
                run.reached[place].via = one.target
                run.reached[place].first = one.kind if is_first_learned else _catalogue_kind(one)
                run.reached[place].second = two.kind if is_second_learned else _catalogue_kind(two)


@compiled_helper
def _gather_pools(
    net: Network,
    controls: Controls,
    rows: LinkCache,
    site: Constraints,
    start: int,
    onward: float,
    wanted: Mask,
    run: _Sums,
) -> None:
    """Sums the two-step paths that hold a rare pair. Only the site's own stops reach into them."""
    first = rows.pooling[rows.heads[start].place].copy()
    second = first.copy()
    _steer(net, controls, site, start, first, False)
    for one in first:
        if one.learned + one.by_catalogue <= 0:
            continue
        for n in range(len(second)):
            second[n] = rows.pooling[rows.heads[one.target].place, n]
        _steer(net, controls, site, int64(one.target), second, False)
        rare_one = one.learned if one.people else 0.0
        public_one = one.by_catalogue + (0.0 if one.people else one.learned)
        for two in second:
            rare_two = two.learned if two.people else 0.0
            energy = onward * (rare_one * (two.learned + two.by_catalogue) + public_one * rare_two)
            if energy <= 0 or two.target == start or not wanted[two.target]:
                continue
            pool = run.sums[_place_of(net, run, int64(two.target))]
            pool.pooled += energy
            _count_in(pool, one)
            _count_in(pool, two)


@compiled_in_place
def _count_in(pool: np.record, link: np.record) -> None:
    if link.people and link.learned > 0 and head_count(pool.buyers) < MIN_USERS:
        pool.people = together(pool.people, link.people)
        if link.kind == BOTH_BOUGHT:
            pool.buyers = together(pool.buyers, link.people)


@compiled_in_place
def _add_pool(constraints: Constraints, start: int, entry: np.record, total: np.record) -> None:
    """Adds an item's pool to its energy, if enough people made it and the steering lets it pass."""
    is_allowed = constraints.is_open[entry.target] and not is_cut(constraints.cuts, start, entry.target)
    if head_count(total.people) < MIN_USERS or not is_allowed:
        return
    are_buyers = head_count(total.buyers) >= MIN_USERS
    pooled = total.pooled * (constraints.by_purchases if are_buyers else constraints.by_views)
    total.energy += pooled
    if pooled > total.strongest:
        entry.via = -1
        entry.first = POOLED_PURCHASES if are_buyers else POOLED_VIEWS


@compiled_in_place
def _place_of(net: Network, run: _Sums, item: int) -> int:
    """An item's place among those that the run has reached, which is a new one the first time."""
    if net.slots[item] < 0:
        net.slots[item] = run.size[0]
        run.reached[run.size[0]].target = item
        run.reached[run.size[0]].via = -1
        run.size[0] += 1
    return int(net.slots[item])


@compiled_helper
def _catalogue_kind(link: np.record) -> int:
    return BY_WORDS if link.word_share > 0.5 else BY_ATTRIBUTES


@compiled_helper
def _steer(
    net: Network, controls: Controls, constraints: Constraints, node: int, links: Records, by_kind: bool
) -> None:
    """Gives each link the weight that the constraints leave it. What a stop takes goes nowhere else.

    `by_kind` also applies the weights of viewed_together and bought_together.
    """
    for link in links:
        if not constraints.is_open[link.target] or is_cut(constraints.cuts, node, link.target):
            link.learned = 0.0
            link.by_catalogue = 0.0
    if not constraints.alters_links:
        return
    no_ways = np.empty(0, SHARED)
    for link in links:
        if by_kind:
            link.learned *= constraints.by_purchases if is_of_purchases(link.kind) else constraints.by_views
        if link.sim > 0 and not (constraints.is_intact[node] and constraints.is_intact[link.target]):
            _, values_left = shared_values(net.catalogue, constraints, node, int64(link.target), no_ways)
            words_left = link.word_share * constraints.by_words
            left = (1 - link.word_share) * values_left + words_left
            link.learned *= (1 + controls.likeness * link.sim * left) / (1 + controls.likeness * link.sim)
            link.by_catalogue *= left
            link.sim *= left
            link.word_share = words_left / left if left else 0.0


@compiled_helper
def _keep(net: Network, controls: Controls, start: int, reached: Records, sums: Records, out: Records) -> int:
    """Copies the most activated items to `out`, and then the best of the new items among the rest."""
    energies = np.empty(len(sums))
    keys = np.empty(len(sums), np.int64)
    for n in range(len(sums)):
        energies[n] = sums[n].energy
        keys[n] = net.keys[reached[n].target] ^ net.keys[start]
    size = 0
    for count in (KEPT, NEW_ITEMS_KEPT):
        for n in best(energies, keys, count):
            out[size] = reached[n]
            out[size].energy = sums[n].energy ** controls.activation_power
            energies[n] = 0.0
            size += 1
        for n in range(len(sums)):
            item = reached[n].target
            energies[n] *= newness(controls.new_items, net.catalogue.nodes[item], net.levels[item].viewers)
    return size


@compiled
def spread_over_orders(
    net: Network, constraints: Constraints, start: int, wanted: Mask, related: Records, out: Records
) -> int:
    """Fills `out` with the items that were ordered with the start, and then with the `related` ones."""
    pairs = paired(net, net.order_pairs, start)
    weights = np.zeros(len(pairs))
    keys = np.empty(len(pairs), np.int64)
    total = 0.0
    for n in range(len(pairs)):
        keys[n] = net.keys[pairs[n].target]
        if pairs[n].users >= MIN_USERS:
            weights[n] = pairs[n].strength * (net.levels[pairs[n].target].orders + 1) ** -_ORDER_DAMPING
            total += weights[n]
    for n in range(len(pairs)):
        is_allowed = wanted[pairs[n].target] and not is_cut(constraints.cuts, start, pairs[n].target)
        weights[n] *= constraints.by_purchases / total if is_allowed and total else 0.0

    ordered = best(weights, keys, KEPT)
    weakest = 0.01
    for place, n in enumerate(ordered):
        out[place].target = pairs[n].target
        out[place].energy = weights[n]
        out[place].via = -1
        out[place].first = ORDERED
        out[place].shares = 0
        net.slots[pairs[n].target] = place
        weakest = min(weakest, weights[n])
    strongest = 1.0
    for entry in related:
        strongest = max(strongest, entry.energy)
    size = len(ordered)
    for entry in related:
        if size < len(out) and net.slots[entry.target] < 0:
            out[size] = entry
            # Whoever has a kettle in the cart wants no second kettle.
            out[size].energy *= weakest / strongest * (_SUBSTITUTE_SHARE if entry.shares else 1)
            size += 1
    for n in ordered:
        net.slots[pairs[n].target] = -1
    return size
