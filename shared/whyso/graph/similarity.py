"""How alike two items are: the cosine of vectors that hold their attributes' values and their words.

A value counts its relation's weight times its rarity, and a class above it half of that. A word counts its
field's weight times its rarity. A word that only one item has stays in that item's norm, or Star Wars would
match Star Maps perfectly.
"""

import numpy as np

from whyso.graph.compiling import compiled_helper, compiled_in_place, int64
from whyso.graph.constraints import Constraints, is_cut
from whyso.graph.network import Catalogue, Network
from whyso.graph.rows import Mask, Nodes, Records, best
from whyso.graph.word_index import Postings

COMPARED = 600
"""The most items that one is compared with. Those that share a rare value or word come first."""
_BY_COMMON_VALUES = 200
"""A value with more items than are compared adds only a sample of them, until there are this many."""
_BY_WORDS = 200
"""Words find candidates only until there are about this many. The best matches share the rarest words."""
_MOST_SCANNED = 100 * COMPARED
_CLASS_WEIGHT = 0.5
LEAST_COSINE = 0.2
"""Words alone link no items that are less alike than this."""

SIMILARITY = np.dtype(
    [
        ("whole", np.float64),  # the squared cosine, plus the weight of a direct link in the catalogue
        ("squared_cosine", np.float64),
        ("by_values", np.float64),  # `whole` without the words
        ("word_share", np.float64),  # how much of `whole` the words give; 0 if they are too weak to name
    ]
)
SHARED = np.dtype([("weight", np.float64), ("own", np.int64), ("theirs", np.int64)])
"""A way by which the catalogue joins two nodes: the place of a link of each. `own` is -1 if it is direct."""


@compiled_helper
def candidates(net: Network, node: int, wanted: Mask) -> Nodes:
    """The wanted items that are worth comparing with a node: they share a value or a word with it."""
    links = net.catalogue.links
    is_item = net.catalogue.is_item
    found = np.empty(COMPARED, np.intp)
    values = links.data[links.bounds[node, 0] : links.bounds[node, 1]][: COMPARED if is_item[node] else 0]
    tokens = net.texts.rows.data[net.texts.rows.bounds[node, 0] : net.texts.rows.bounds[node, 1]]
    weights = np.zeros(len(values) + len(tokens))
    for n in range(len(values)):
        if not is_item[values[n].target]:
            rarity = net.catalogue.nodes[values[n].target].rarity
            weights[n] = rarity * net.catalogue.weights[values[n].code // 2]
    for n in range(len(tokens)):
        weights[len(values) + n] = net.texts.words[tokens[n].word].rarity * net.texts.weights[tokens[n].field]
    count = _add_linked(net, node, wanted, node, found, int64(0))
    # Once the words that are left weigh too little, an item that shares only those cannot be linked.
    words_left = np.sum(weights[len(values) :] ** 2)
    too_little = LEAST_COSINE**2 * (words_left + np.sum(weights[: len(values)] ** 2))
    for n in best(weights, np.arange(len(weights)), len(weights)):
        if count >= COMPARED:
            break
        if n < len(values):
            count = _add_linked(net, node, wanted, int64(values[n].target), found, count)
        elif words_left >= too_little and count < _BY_WORDS:
            count = _add_holders(net, node, wanted, int64(tokens[n - len(values)].word), found, count)
            words_left -= weights[n] ** 2
    for target in found[:count]:
        net.slots[target] = -1
    return found[:count]


@compiled_in_place
def _add_linked(net: Network, node: int, wanted: Mask, value: int, found: Nodes, count: int) -> int:
    """Adds the items that are linked to a value. Of a common value's, each node takes another stretch."""
    bounds, links = net.catalogue.links
    length = bounds[value, 1] - bounds[value, 0]
    at = net.keys[node] % max(length, 1)
    most = COMPARED if length <= COMPARED or value == node else _BY_COMMON_VALUES
    for _ in range(min(length, _MOST_SCANNED)):
        if count >= most:
            break
        count = _add(net, node, wanted, int64(links[bounds[value, 0] + at].target), found, count)
        at = at + 1 if at + 1 < length else 0
    return count


@compiled_helper
def _add_holders(net: Network, node: int, wanted: Mask, word: int, found: Nodes, count: int) -> int:
    """Adds the items that have a word, or a sample of them if they are too many.

    The sample goes by keys, since the order of the postings differs from one process to another.
    """
    settled = holders_of(net.holders.settled, word)
    edited = holders_of(net.holders.edited, word)
    if len(settled) + len(edited) > _MOST_SCANNED:
        return count
    holders = len(edited)
    for item in settled:
        holders += not net.holders.is_edited[item]
    sampled = 1 << 16 if holders <= 2 * _BY_WORDS - count else (1 << 16) * (2 * _BY_WORDS - count) // holders
    for n in range(len(settled) + len(edited)):
        item = int64(settled[n] if n < len(settled) else edited[n - len(settled)])
        is_current = n >= len(settled) or not net.holders.is_edited[item]
        if is_current and count < len(found) and (net.keys[item] + net.keys[node]) & 0xFFFF < sampled:
            count = _add(net, node, wanted, item, found, count)
    return count


@compiled_helper
def holders_of(postings: Postings, word: int) -> np.typing.NDArray[np.int32]:
    if word + 1 >= len(postings.starts):
        return postings.items[:0]
    return postings.items[postings.starts[word] : postings.starts[word + 1]]


@compiled_in_place
def _add(net: Network, node: int, wanted: Mask, item: int, found: Nodes, count: int) -> int:
    if not (wanted[item] and net.catalogue.is_item[item] and net.is_open[item]):
        return count
    if net.slots[item] >= 0 or item == node:
        return count
    found[count] = item
    net.slots[item] = count
    return count + 1


@compiled_helper
def similarities(net: Network, node: int, targets: Nodes) -> Records:
    """A `SIMILARITY` for each target: its likeness to a node with and without words, and the words' share."""
    catalogue = net.catalogue
    bounds, links = catalogue.links
    token_bounds, tokens = net.texts.rows
    words = net.texts.words
    field_weights = net.texts.weights
    vector = net.vector

    own_links = links[bounds[node, 0] : bounds[node, 1] if catalogue.is_item[node] else bounds[node, 0]]
    own_tokens = tokens[token_bounds[node, 0] : token_bounds[node, 1]]
    value_norm = 0.0
    for link in own_links:
        if not catalogue.is_item[link.target]:
            weight = _coordinate(catalogue, link)
            vector[link.target] += weight
            value_norm += weight**2
    word_norm = 0.0
    for token in own_tokens:
        weight = words[token.word].rarity * field_weights[token.field]
        words[token.word].own += weight
        word_norm += weight**2

    found = np.zeros(len(targets), SIMILARITY)
    for n in range(len(targets)):
        target = targets[n]
        direct = 0.0
        value_dot = 0.0
        their_value_norm = 0.0
        word_dot = 0.0
        their_word_norm = 0.0
        for at in range(bounds[target, 0], bounds[target, 1]):
            link = links[at]
            if link.target == node:
                direct += catalogue.weights[link.code // 2] * (1 if link.via < 0 else _CLASS_WEIGHT)
            elif not catalogue.is_item[link.target]:
                weight = _coordinate(catalogue, link)
                value_dot += weight * vector[link.target]
                their_value_norm += weight**2
        for at in range(token_bounds[target, 0], token_bounds[target, 1] if word_norm else 0):
            word = words[tokens[at].word]
            weight = word.rarity * field_weights[tokens[at].field]
            word_dot += weight * word.own
            their_word_norm += weight**2

        dot = value_dot + word_dot
        squared = dot**2 / ((value_norm + word_norm) * (their_value_norm + their_word_norm)) if dot else 0.0
        if value_dot == 0 and squared < LEAST_COSINE**2:
            squared = 0.0
        found[n].whole = direct + squared
        found[n].squared_cosine = squared
        found[n].by_values = direct + (value_dot**2 / (value_norm * their_value_norm) if value_dot else 0.0)
        are_words_alike = word_dot**2 >= LEAST_COSINE**2 * word_norm * their_word_norm
        if squared and word_dot and (word_dot > value_dot or are_words_alike):
            found[n].word_share = word_dot / dot * squared / (direct + squared)

    for link in own_links:
        vector[link.target] = 0.0
    for token in own_tokens:
        words[token.word].own = 0.0
    return found


@compiled_in_place
def _coordinate(catalogue: Catalogue, link: np.record) -> float:
    """An item's coordinate on the value or class that this link of it leads to."""
    weight = catalogue.weights[link.code // 2] * catalogue.nodes[link.target].rarity
    return float(weight if link.via < 0 else weight * _CLASS_WEIGHT)


@compiled_in_place
def shared_values(
    catalogue: Catalogue, constraints: Constraints, node: int, target: int, out: Records
) -> tuple[int, float]:
    """Fills `out` with the ways through the catalogue that the constraints leave from a node to an item.

    Returns their number, and the share of the two's likeness by values that the constraints leave.
    """
    bounds, links = catalogue.links
    count = 0
    whole = 0.0
    left = 0.0
    # Both rows are in the order of keys, so one pass over each finds the values that they share.
    at = bounds[node, 0]
    own_end = bounds[node, 1] if catalogue.is_item[node] else at
    for theirs in range(bounds[target, 0], bounds[target, 1]):
        link = links[theirs]
        while at < own_end and catalogue.keys[links[at].target] < catalogue.keys[link.target]:
            at += 1
        first = at
        end = at
        if link.target == node:
            first = -1
            end = 0
        elif not catalogue.is_item[link.target]:
            while end < own_end and links[end].target == link.target:
                end += 1
        for own in range(first, end):
            weight = _coordinate(catalogue, link)
            factor = _factor(constraints, target, link)
            if own >= 0:
                weight *= _coordinate(catalogue, links[own])
                factor *= _factor(constraints, node, links[own]) * constraints.is_open[link.target]
            whole += weight
            left += weight * factor
            if weight * factor > 0 and count < len(out):
                out[count].weight = weight * factor
                out[count].own = own
                out[count].theirs = theirs
                count += 1
    return count, left / whole if whole else 0.0


@compiled_in_place
def _factor(constraints: Constraints, item: int, link: np.record) -> float:
    """What the constraints multiply an item's link by, on its way to the value or class that it ends at."""
    factor = constraints.factors[link.code // 2]
    if link.via < 0:
        return float(factor * (not is_cut(constraints.cuts, item, link.target)))
    is_whole = not (
        is_cut(constraints.cuts, item, link.via) or is_cut(constraints.cuts, link.via, link.target)
    )
    by_kind_of = constraints.factors[-1]
    return float(factor * by_kind_of * (is_whole and constraints.is_open[link.via]))
