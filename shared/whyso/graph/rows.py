"""Adjacency in compressed sparse rows that can be replaced one at a time."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

LINK = np.dtype([("target", np.int32), ("code", np.int32), ("weight", np.float64)])
"""A link as its source holds it. `code` is twice its relation's number, plus 1 if it runs backward."""

Links = NDArray[np.void]
Nodes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
_Array = TypeVar("_Array", bound=NDArray[Any])


def grown(array: _Array, size: int, fill: float = 0) -> _Array:
    """The array itself if it is long enough, or else a copy of that length."""
    if len(array) >= size:
        return array
    longer: _Array = np.full((size, *array.shape[1:]), fill, array.dtype)  # type: ignore[assignment]
    longer[: len(array)] = array
    return longer


class Csr(NamedTuple):
    """Node n's links are `links[start[n] : end[n]]`."""

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    links: Links


class Rows:
    """A new row goes at the end of the pool, which is compacted only when it is full."""

    def __init__(self) -> None:
        self.csr = Csr(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(1024, LINK))
        self._used = 0

    def make_room(self, nodes: int) -> None:
        start, end, links = self.csr
        self.csr = Csr(grown(start, nodes), grown(end, nodes), links)

    def row(self, node: int) -> Links:
        start, end, links = self.csr
        return links[start[node] : end[node]]

    def replace(self, node: int, row: Links) -> None:
        start, end, links = self.csr
        if len(row) > end[node] - start[node]:
            end[node] = start[node]
            if self._used + len(row) > len(links):
                self._compact(spare=len(row))
                start, end, links = self.csr
            start[node] = self._used
            self._used += len(row)
        end[node] = start[node] + len(row)
        links[start[node] : end[node]] = row

    def _compact(self, spare: int) -> None:
        start, end, links = self.csr
        lengths = end - start
        new_end = np.cumsum(lengths)
        self._used = int(new_end[-1])
        pool = np.zeros(2 * (self._used + spare) + 1024, LINK)
        pool[: self._used] = links[np.repeat(end - new_end, lengths) + np.arange(self._used)]
        self.csr = Csr(new_end - lengths, new_end, pool)
