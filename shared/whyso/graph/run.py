"""A run: one pass of spreading activation from a node, with the paths that carried the energy."""

import struct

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
# The same layouts, for reading one row: numpy takes ten times as long.
_PROCESSED_ROW, _REACHED_ROW = struct.Struct("<q4h"), struct.Struct(f"<qf{2 * LAST_LINKS}h")


class Run(Struct, frozen=True, array_like=True):
    """Names nodes by key, so any process whose graph has this shape can read it."""

    shape: int
    processed: bytes = b""
    reached: bytes = b""


class Path(Struct, frozen=True, gc=False, cache_hash=True):
    """From a run's start to an item. `codes[n]` is the link between `nodes[n]` and the next."""

    nodes: tuple[int, ...]
    codes: tuple[int, ...]


class Spread:
    """A run, read with one process's node numbers."""

    def __init__(self, run: Run, graph: Graph) -> None:
        self._run, self._graph = run, graph
        self._paths: dict[int, tuple[Path, ...]] = {}
        reached = np.frombuffer(run.reached, REACHED)
        self.items: Nodes = graph.numbers(reached["key"].tolist())
        self.energies: Floats = reached["energy"].astype(np.float64)
        self.is_cut = len(self.items) >= graph.settings.run_items
        """Whether the run may have reached more items than it kept."""

    def paths(self, row: int) -> tuple[Path, ...]:
        """The strongest path to `items[row]`, then the strongest direct catalogue paths."""
        if row not in self._paths:
            self._paths[row] = tuple(self._trace_back(row))
        return self._paths[row]

    def _trace_back(self, row: int) -> list[Path]:
        _, _, *last = _REACHED_ROW.unpack_from(self._run.reached, row * REACHED.itemsize)
        item, ends = self.items.item(row), enumerate(zip(last[:LAST_LINKS], last[LAST_LINKS:], strict=True))
        found = [self._path(item, *end, CATALOGUE if place else ANY) for place, end in ends if end[0] >= 0]
        if not found:
            return [Path((item,), ())]
        short = (path for path in found[1:] if len(path.nodes) <= len(found[1].nodes))
        # Beside the strongest path, a detour through other items says little in many sentences.
        direct = (path for path in short if not any(map(self._graph.is_item.item, path.nodes[1:-1])))
        return list(dict.fromkeys([found[0], *direct]))

    def _path(self, item: int, sender: int, code: int, kind: int) -> Path:
        nodes, codes = [item], []
        while sender >= 0:
            codes.append(code)
            key, *link = _PROCESSED_ROW.unpack_from(self._run.processed, sender * PROCESSED.itemsize)
            nodes.append(self._graph.number(key))
            sender, code = link[kind::2]
        return Path(tuple(nodes[::-1]), tuple(codes[::-1]))
