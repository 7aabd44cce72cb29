"""A run: one pass of spreading activation from a node, with the paths that carried the energy."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from whyso.graph.graph import Graph
from whyso.graph.rows import Floats, Nodes

ANY, CATALOGUE = 0, 1
"""The two kinds of path that are tracked: over any links, and over catalogue links alone."""
LAST_LINKS = 4
"""The first ends the strongest path of any kind; the rest end the strongest catalogue paths."""

PROCESSED = np.dtype([("key", "<i8"), ("sender", "<i2", 2), ("code", "<i2", 2)])
"""A node that passed energy on, and the link by which each kind of path reached it."""
REACHED = np.dtype(
    [("key", "<i8"), ("energy", "<f4"), ("sender", "<i2", LAST_LINKS), ("code", "<i2", LAST_LINKS)]
)
"""A kept item. A sender is a place among the processed nodes, or -1 for none."""


class Run(Struct, frozen=True, array_like=True):
    """Names nodes by key, so any process whose graph has this shape can read it."""

    shape: int
    processed: bytes = b""
    reached: bytes = b""


class Path(NamedTuple):
    """From a run's start to an item. `codes[n]` is the link between `nodes[n]` and the next."""

    nodes: tuple[int, ...]
    codes: tuple[int, ...]


class Spread:
    """A run, read with one process's node numbers."""

    def __init__(self, run: Run, graph: Graph) -> None:
        self._graph = graph
        self._paths: dict[int, tuple[Path, ...]] = {}
        self._processed = np.frombuffer(run.processed, PROCESSED)
        self._reached = np.frombuffer(run.reached, REACHED)
        self.items: Nodes = graph.numbers(self._reached["key"].tolist())
        self.energies: Floats = self._reached["energy"].astype(np.float64)
        self.is_cut = len(self.items) >= graph.settings.run_items
        """Whether the run may have reached more items than it kept."""

    def paths(self, row: int) -> tuple[Path, ...]:
        """The strongest path to `items[row]`, then the strongest direct catalogue paths."""
        if row not in self._paths:
            self._paths[row] = tuple(self._trace_back(row))
        return self._paths[row]

    def _trace_back(self, row: int) -> list[Path]:
        key, _, senders, codes = self._reached[row].item()
        ends = enumerate(zip(senders.tolist(), codes.tolist(), strict=True))
        found = [self._path(key, *end, CATALOGUE if place else ANY) for place, end in ends if end[0] >= 0]
        if not found:
            return [Path((int(self.items[row]),), ())]
        short = (path for path in found[1:] if len(path.nodes) <= len(found[1].nodes))
        # Beside the strongest path, a detour through other items says little in many sentences.
        is_item = self._graph.is_item
        direct = (path for path in short if not any(is_item[node] for node in path.nodes[1:-1]))
        return list(dict.fromkeys([found[0], *direct]))

    def _path(self, key: int, sender: int, code: int, kind: int) -> Path:
        keys, codes = [key], []
        while sender >= 0:
            codes.append(code)
            key, senders, sender_codes = self._processed[sender].item()
            keys.append(key)
            sender, code = int(senders[kind]), int(sender_codes[kind])
        return Path(tuple(self._graph.numbers(keys[::-1]).tolist()), tuple(codes[::-1]))
