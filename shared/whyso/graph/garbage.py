"""Counts the nodes left over from deleted items, to decide when to rebuild the graph."""

import numpy as np

from whyso.graph.graph import Graph

TOLERATED_NODES = 1_000
_WORDS_A_NODE = 10
"""So many words that no item has any more take about the memory of one node."""


class Garbage:
    """Watches how many of a graph's nodes are no longer used.

    Their numbers cannot be reused, since runs, cases and indexes hold them. So only building a new graph
    frees them.
    """

    def __init__(self, graph: Graph) -> None:
        # A new graph would have the nodes that are unused now, so they do not count.
        self.graph = graph
        self._inherent = _unused(graph)
        self._counted_at = graph.rows_patched
        self._unused = self._inherent

    def calls_for_rebuild(self) -> bool:
        """Whether rebuilding would cost about as much as the changes that made the garbage."""
        # Counting reads every node, so it waits until a hundredth as many rows have changed.
        if self.graph.rows_patched - self._counted_at > len(self.graph.node_names) // 100:
            self._counted_at = self.graph.rows_patched
            self._unused = _unused(self.graph)
        return self._unused - self._inherent > max(TOLERATED_NODES, len(self.graph.node_names) // 3)


def _unused(graph: Graph) -> int:
    is_clicked = graph.popularity.summaries["viewers"] > 0
    is_used = (graph.catalogue.lengths(slice(None)) > 0) | is_clicked | (graph.is_item & graph.is_open)
    unused_words = len(graph.words.vocabulary) - int(np.count_nonzero(graph.words.holder_counts))
    return len(graph.node_names) - int(np.count_nonzero(is_used)) + unused_words // _WORDS_A_NODE
