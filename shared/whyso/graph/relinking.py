"""Replaces some items' links in the catalogue's rows. Each link is held by both its ends."""

import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.rows import Csr, Keys, Mask, Nodes, Records, Rows

LINK = np.dtype(
    [
        ("target", np.int32),
        ("code", np.int32),  # twice its relation's number, plus 1 if it runs backward
        ("via", np.int32),  # between an item and a class, the item's own value under it; otherwise -1
    ]
)
_MIXER = np.int64(0x2545F4914F6CDD1D)


def checksums(items: Nodes, made: Nodes, keys: Keys) -> Keys:
    """A hash of each item's links that is the same in every process.

    `made` has a row of item, target, code and via for each link.
    """
    makers, targets, codes, _ = made.T
    hashes = (keys[targets] + codes) * _MIXER
    sums = np.zeros(len(keys), np.int64)
    np.add.at(sums, makers, hashes ^ hashes >> 31)
    return (keys[items] + sums[items]) * _MIXER | 1


def relink(catalogue: Rows, keys: Keys, items: Nodes, made: Nodes) -> Nodes:
    """Replaces the links that these items' attributes make with the rows of `made`: item, target, code and
    via.

    Returns the nodes whose rows were written. A row is sorted by its targets' keys, so every process reads it
    in the same order.
    """
    makers, targets, codes, vias = made.T
    is_replaced = np.zeros(len(keys), np.bool_)
    is_touched = np.zeros(len(keys), np.bool_)
    own = catalogue.rows(items)
    is_replaced[items] = True
    for touched in (items, own["target"][own["code"] % 2 == 0], makers, targets):
        is_touched[touched] = True
    nodes = np.flatnonzero(is_touched)
    ranks = np.empty(len(keys), np.int64)
    ranks[nodes[np.argsort(keys[nodes])]] = np.arange(len(nodes))

    holders = np.concatenate([makers, targets])
    links = np.empty(2 * len(made), LINK)
    links["target"] = np.concatenate([targets, makers])
    links["via"] = np.concatenate([vias, vias])
    links["code"] = np.concatenate([codes, codes + 1])
    order = np.argsort(
        (holders * len(nodes) + ranks[links["target"]]) * (codes.max(initial=0) + 2) + links["code"]
    )
    merged = np.empty(catalogue.lengths(nodes).sum() + len(links), LINK)
    lengths = _merge(catalogue.csr, keys, is_replaced, nodes, holders[order], links.take(order), merged)
    catalogue.replace(nodes, merged[: lengths.sum()], lengths)
    return nodes


@compiled
def _merge(
    catalogue: Csr, keys: Keys, is_replaced: Mask, nodes: Nodes, holders: Nodes, new: Records, out: Records
) -> Nodes:
    """Merges each node's new links into those that it keeps, and returns the rows' lengths."""
    (bounds, old) = catalogue
    lengths = np.empty(len(nodes), np.intp)
    size = 0
    n = 0
    for place in range(len(nodes)):
        node = nodes[place]
        first = size
        at = bounds[node, 0]
        end = bounds[node, 1]
        while True:
            has_new = n < len(new) and holders[n] == node
            if at < end and not (
                has_new and (keys[new[n].target], new[n].code) < (keys[old[at].target], old[at].code)
            ):
                out[size] = old[at]
                size = size + (not is_replaced[old[at].target if old[at].code % 2 else node])
                at += 1
            elif not has_new:
                break
            elif size > first and (out[size - 1].target, out[size - 1].code) == (new[n].target, new[n].code):
                # Of several ways to one node, a direct link stands, and otherwise that of the lowest key.
                via = out[size - 1].via
                other = new[n].via
                out[size - 1].via = via if via < 0 or (other >= 0 and keys[via] < keys[other]) else other
                n += 1
            else:
                out[size] = new[n]
                size += 1
                n += 1
        lengths[place] = size - first
    return lengths
