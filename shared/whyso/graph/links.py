"""Weighs an item's links to other items, from its counts, attributes and words. Compiled by numba.

With n an item's viewers, and `sim` two items' similarity:

    learned     L_ij ∝ (strength - chance) * (n_j + 300)^-damping * (1 + 4 sim), summing to s / (s + 8)
    catalogue   A_ij ∝ sim² * √(n_j + 1), the best 50 summing to 1
    the link    M_ij = L_ij + attribute_share * f_i * A_ij, where f_i = (1 + n_i / 20)^-0.75

A pair that fewer than three people made is *rare*. An item has two rows of links. Its *public* row, which
visitors steer and reasons name, is chosen as if no rare pair existed. Its *pooling* row has them too.
"""

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place
from whyso.graph.counts import BY_ATTRIBUTES, MIN_USERS, head_count, kind_of, together
from whyso.graph.network import Controls, Network
from whyso.graph.newness import newness
from whyso.graph.rows import Csr, Floats, Mask, Nodes, Records, best, node_of
from whyso.graph.similarity import similarities

KEPT = 100
NEW_ITEMS_KEPT = 10
"""Beside the strongest, a row and a run keep this many new items, which would seldom be among those."""
WIDTH = KEPT + NEW_ITEMS_KEPT
FAN_OUT = 20
"""Each of a run's two steps follows this many of a node's links."""
_BY_CATALOGUE_KEPT = 50

WEIGHED = np.dtype(
    [
        ("people", np.int64),  # those who made a rare pair; otherwise 0
        ("target", np.int32),
        ("learned", np.float32),
        ("by_catalogue", np.float32),  # from shared values and words
        ("sim", np.float32),  # the similarity that `learned` was multiplied for
        ("word_share", np.float32),  # of `by_catalogue`
        ("kind", np.int32),  # of the learned part
    ]
)
"""One link of a row. A row ends in links of no weight."""
_PAIRED = np.dtype(
    [("target", np.int64), ("people", np.int64), ("users", np.int64), ("strength", np.float64)]
)


@compiled
def weigh_links(
    net: Network,
    controls: Controls,
    node: int,
    alike: Nodes,
    wanted: Mask,
    scale: float,
    public: Records,
    pooling: Records,
) -> tuple[int, float]:
    """Fills a node's two rows with its strongest links to wanted items, the strongest first.

    The catalogue may link it to the items that are `alike`, and to those that it is paired with.
    Returns the length of the public row, and the sum that links by the catalogue were divided by. That sum is
    `scale` if it is given, so that a link weighs the same whichever other items are wanted.
    """
    pairs = paired(net, net.pairs, node)
    links = np.zeros(len(pairs) + len(alike), WEIGHED)
    # A rare pair must not bring its target into the comparison, or the public row would betray it.
    is_compared = np.zeros(len(links), np.bool_)
    count = len(pairs)
    for n in range(len(pairs)):
        links[n].target = pairs[n].target
        is_compared[n] = pairs[n].users >= MIN_USERS
        net.slots[pairs[n].target] = n
    for target in alike:
        if net.slots[target] >= 0:
            is_compared[net.slots[target]] = True
        elif target != node:
            links[count].target = target
            is_compared[count] = True
            count += 1
    for pair in pairs:
        net.slots[pair.target] = -1
    links = links[:count]

    targets = np.empty(count, np.intp)
    keys = np.empty(count, np.int64)
    for n in range(count):
        targets[n] = links[n].target
        # Mixed with the node's own key, so that equal items take turns in winning a tie.
        keys[n] = net.keys[targets[n]] ^ net.keys[node]
    sims = similarities(net, node, targets)
    by_catalogue = np.zeros(count)
    for n in range(count):
        links[n].kind = BY_ATTRIBUTES
        # Names that mean nothing, such as "Product 123", lower the similarity but must not weaken a pair.
        links[n].sim = max(sims[n].whole, sims[n].by_values)
        links[n].word_share = sims[n].word_share
        if is_compared[n] and wanted[targets[n]] and sims[n].squared_cosine >= controls.least_similarity:
            popularity = net.levels[targets[n]].popularity * controls.popularity_scale
            by_catalogue[n] = sims[n].whole ** 2 * np.sqrt(popularity + 1)
    learned = _learned(net, controls, node, pairs, links)

    closest = best(by_catalogue, keys, _BY_CATALOGUE_KEPT)
    if not scale:
        for n in closest:
            scale += by_catalogue[n]
    share = controls.attribute_share * need(controls, net.levels[node].viewers) / scale if scale else 0.0
    strengths = np.zeros(count)
    for n in closest:
        strengths[n] = share * by_catalogue[n]
        links[n].by_catalogue = strengths[n]
    with_rare = strengths.copy()
    for n in range(len(pairs)):
        if wanted[targets[n]] and controls.learned_kinds >> links[n].kind & 1:
            links[n].learned = learned[n]
            with_rare[n] += learned[n]
            strengths[n] += 0.0 if links[n].people else learned[n]
    _fill(pooling, node, links, best(with_rare, keys, len(pooling)))

    for n in range(len(pairs)):
        if links[n].people:
            links[n].people = 0
            links[n].learned = 0.0
            links[n].kind = BY_ATTRIBUTES
    strongest = best(strengths, keys, KEPT)
    for_new_items = np.zeros(count)
    for n in range(count):
        item = net.catalogue.nodes[targets[n]]
        for_new_items[n] = by_catalogue[n] * newness(controls.new_items, item, net.levels[targets[n]].viewers)
    for n in strongest:
        for_new_items[n] = 0.0
    new_items = best(for_new_items, keys, NEW_ITEMS_KEPT)
    for n in new_items:
        links[n].by_catalogue = share * by_catalogue[n]
    _fill(public, node, links, strongest)
    _fill(public[len(strongest) :], node, links, new_items)
    return len(strongest) + len(new_items), scale


@compiled_helper
def _learned(net: Network, controls: Controls, node: int, pairs: Records, links: Records) -> Floats:
    """L_ij for each pair. It also notes each pair's kind in its link, and the people of a rare one."""
    mass = 0.0
    for pair in pairs:
        mass += pair.strength
    learned = np.zeros(len(pairs))
    all_surplus = 0.0
    all_learned = 0.0
    for n in range(len(pairs)):
        pair = pairs[n]
        level = net.levels[pair.target]
        by_chance = mass * level.incoming / controls.total_incoming
        # On a site with a handful of items every pair would pass for chance, so a tenth always stays.
        surplus = max(0.1 * pair.strength, pair.strength - controls.chance * by_chance)
        damping = (level.viewers + controls.damping_prior) ** -controls.damping
        learned[n] = surplus * damping * (1 + controls.likeness * links[n].sim)
        all_surplus += surplus
        all_learned += learned[n]
        links[n].kind = kind_of(pair.people, pair.users)
        links[n].people = pair.people if pair.users < MIN_USERS else 0
        if pair.users < MIN_USERS and not pair.people:
            learned[n] = 0.0  # nobody could be counted in its pool
    evidence = _evidence(net.catalogue.nodes, node) * all_surplus / mass if mass else 0.0
    trust = evidence / (evidence + controls.half_trust)
    for n in range(len(pairs)):
        learned[n] *= trust / all_learned if all_learned > 0 else 0.0
    return learned


@compiled_in_place
def _fill(row: Records, node: int, links: Records, places: Nodes) -> None:
    """Copies some of the links to the start of a row, and leaves the rest of the row without weight."""
    for n in range(len(places)):
        row[n] = links[places[n]]
    blank(row[len(places) :], node)


@compiled_in_place
def blank(links: Records, node: int) -> None:
    """Makes these links of a node lead nowhere, with no weight."""
    for link in links:
        link.target = node
        link.people = 0
        link.learned = 0.0
        link.by_catalogue = 0.0
        link.sim = 0.0
        link.word_share = 0.0


@compiled_helper
def need(controls: Controls, viewers: float) -> float:
    """f_i: how much an item leans on the catalogue and on a second step. 1 if nobody has clicked it."""
    return float((1 + viewers / controls.half_known) ** -0.75)


@compiled_helper
def paired(net: Network, pairs: Csr, node: int) -> Records:
    """The open items that are paired with one. Pairs of the two items' aliases are summed with their own."""
    nodes = net.catalogue.nodes
    size = 0
    newest = -np.inf
    source = node
    while source >= 0:
        size += pairs.bounds[source, 1] - pairs.bounds[source, 0]
        newest = max(newest, nodes[source].landmark)
        source = nodes[source].next_alias
    found = np.zeros(size, _PAIRED)
    count = 0
    source = node
    while source >= 0:
        fade = 2.0 ** (nodes[source].landmark - newest)
        for pair in pairs.data[pairs.bounds[source, 0] : pairs.bounds[source, 1]]:
            target = node_of(net.table, pair.target)
            target = net.meanings[target] if target >= 0 else node
            if target == node or not net.is_open[target]:
                continue
            if net.slots[target] < 0:
                net.slots[target] = count
                count += 1
            total = found[net.slots[target]]
            total.target = target
            total.strength += (pair.strength - pair.error) * fade
            # One person may have made the pair under two ids, so users are not added up.
            total.people = together(total.people, pair.people) if total.people else pair.people
            total.users = max(total.users, pair.users, head_count(total.people))
        source = nodes[source].next_alias
    for n in range(count):
        net.slots[found[n].target] = -1
    return found[:count]


@compiled_in_place
def _evidence(nodes: Records, node: int) -> float:
    """The unfaded strength of all the pairs of an item and its aliases."""
    total = 0.0
    while node >= 0:
        total += nodes[node].evidence
        node = nodes[node].next_alias
    return total
