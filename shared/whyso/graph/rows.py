"""Arrays that grow with a graph: sparse rows that can be replaced, and a table from keys to nodes."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from whyso.graph.compiling import compiled, compiled_in_place, int64

Records = NDArray[np.void]
Nodes = NDArray[np.intp]
Keys = NDArray[np.int64]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
_Array = TypeVar("_Array", bound=NDArray[Any])
_FEW = 12
_BUCKETS = 1024


def grown(array: _Array, size: int, fill: float = 0) -> _Array:
    """Gives an array at least `size` rows: the array itself if it has them, or else a longer copy."""
    if len(array) >= size:
        return array
    longer: _Array = np.zeros((size, *array.shape[1:]), array.dtype)  # type: ignore[assignment]
    longer[: len(array)] = array
    if fill:
        longer[len(array) :] = fill
    return longer


def joined(packed: Sequence[bytes], dtype: np.dtype[np.void]) -> tuple[Records, Nodes]:
    """Reads many byte strings of records as one array. Also gives the number of records in each."""
    lengths = np.fromiter(map(len, packed), np.intp, len(packed)) // dtype.itemsize
    return np.frombuffer(bytearray().join(packed), dtype), lengths


def ranges(starts: Nodes, lengths: Nodes) -> Nodes:
    """Joins several ranges: starts 3 and 9 with lengths 2 and 3 give 3, 4, 9, 10, 11."""
    places: Nodes = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return places


def opaque(records: Records) -> Records:
    """A view of records as plain bytes. numpy copies those whole, but a record field by field."""
    return records.view(f"V{records.itemsize}")


class Csr(NamedTuple):
    """Compressed sparse rows: node n's row is `data[bounds[n, 0] : bounds[n, 1]]`."""

    bounds: Nodes
    data: Records


class Rows:
    """One row of records for each node, all in one buffer.

    A changed row is written at the buffer's end, and the buffer is compacted when it is full.
    """

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self.csr = Csr(np.zeros((0, 2), np.intp), np.zeros(1024, dtype))
        self._used = 0

    def __getstate__(self) -> tuple[Nodes, Records, int]:
        """Leaves the buffer's free end out of a pickle, since it would take memory once it was loaded."""
        return self.csr.bounds, self.csr.data[: self._used], len(self.csr.data)

    def __setstate__(self, state: tuple[Nodes, Records, int]) -> None:
        bounds, used, size = state
        self.csr = Csr(bounds, grown(used, size))
        self._used = len(used)

    def make_room(self, nodes: int) -> None:
        self.csr = Csr(grown(self.csr.bounds, nodes), self.csr.data)

    def row(self, node: int) -> Records:
        bounds, data = self.csr
        return data[bounds.item(node, 0) : bounds.item(node, 1)]

    def lengths(self, nodes: Nodes | slice) -> Nodes:
        bounds = self.csr.bounds[nodes]
        return bounds[:, 1] - bounds[:, 0]

    def rows(self, nodes: Nodes) -> Records:
        """The rows of these nodes, one after another."""
        return self.csr.data.take(ranges(self.csr.bounds[nodes, 0], self.lengths(nodes)))

    def replace(self, nodes: Nodes, records: Records, lengths: Nodes) -> None:
        """Replaces these nodes' rows. `records` holds the new rows one after another, and no node comes
        twice.
        """
        self.csr.bounds[nodes] = 0
        if self._used + len(records) > len(self.csr.data):
            self._compact(spare=len(records))
        bounds, data = self.csr
        ends = self._used + np.cumsum(lengths)
        bounds[nodes, 0] = ends - lengths
        bounds[nodes, 1] = ends
        opaque(data)[self._used : self._used + len(records)] = opaque(records)
        self._used += len(records)

    def _compact(self, spare: int) -> None:
        """Moves the rows to a new buffer, with room for `spare` more records and half as many again."""
        bounds, data = self.csr
        self._used = int(self.lengths(slice(None)).sum())
        buffer = np.zeros((self._used + spare) * 3 // 2 + 1024, data.dtype)
        _move_rows(bounds, data.view(np.uint8), buffer.view(np.uint8), data.itemsize)
        self.csr = Csr(bounds, buffer)


@compiled
def _move_rows(bounds: Nodes, old: NDArray[np.uint8], new: NDArray[np.uint8], record_bytes: int) -> None:
    """Copies every row from one buffer to the start of another, and sets its bounds there."""
    used = 0
    for node in range(len(bounds)):
        length = bounds[node, 1] - bounds[node, 0]
        source = old[bounds[node, 0] * record_bytes : bounds[node, 1] * record_bytes]
        target = new[used * record_bytes :]
        for byte in range(len(source)):
            target[byte] = source[byte]
        bounds[node, 0] = used
        bounds[node, 1] = used + length
        used += length


def key_table(size: int) -> Keys:
    """An empty hash table with room for so many nodes, which compiled code can read."""
    return np.full((1 << (2 * size).bit_length(), 2), -1, np.int64)


@compiled
def put_keys(table: Keys, pairs: Keys) -> None:
    """Enters keys in a hash table. Each row of `pairs` is a key and its node."""
    for n in range(len(pairs)):
        place = _place(table, pairs[n, 0])
        table[place, 0] = pairs[n, 0]
        table[place, 1] = pairs[n, 1]


@compiled_in_place
def node_of(table: Keys, key: int) -> int:
    """Looks a key up in a hash table, and gives its node or -1."""
    return int(table[_place(table, key), 1])


@compiled_in_place
def _place(table: Keys, key: int) -> int:
    place = key & (len(table) - 1)
    while table[place, 0] != key and table[place, 0] != -1:
        place = (place + 1) & (len(table) - 1)
    return place


@compiled_in_place
def place_in(keys: Keys, key: int) -> int:
    """The place of a key among sorted keys, or -1."""
    low = 0
    high = len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1


@compiled
def best(values: Floats, keys: Keys, count: int) -> Nodes:
    """The places of the greatest positive values, greatest first. The lower key wins a tie."""
    # A radix sort that stops after `count`. A heap takes five times as long, in mispredicted branches.
    work = np.empty((5, len(values) + 1), np.intp)
    places: Nodes = work[0]
    return places[: _sort_best(values, keys, int64(count), work)]


@compiled_in_place
def _sort_best(values: Floats, keys: Keys, count: int, work: Nodes) -> int:
    """Sorts the indexes of the `count` greatest values into `work[0]`, and returns how many there are.

    The other rows of `work` are scratch space.
    """
    places = work[0]
    ends = work[1]
    size = 0
    for place in range(len(values)):
        places[size] = place
        size = size + (values[place] > 0)
    first = 0
    depth = 1
    ends[0] = size
    while first < min(count, size):
        depth -= 1
        part = places[first : ends[depth]]
        added = _split(part, values, keys, work, ends[depth:]) if len(part) > _FEW else 0
        for _ in range(added):
            ends[depth] = ends[depth] + first
            depth += 1
        if not added:
            _insertion_sort(part, values, keys)
            first += len(part)
    return min(count, size)


@compiled_in_place
def _insertion_sort(places: Nodes, values: Floats, keys: Keys) -> None:
    for n in range(1, len(places)):
        place = places[n]
        at = n
        value = values[place]
        key = keys[place]
        while at > 0:
            other = places[at - 1]
            if values[other] > value or (values[other] == value and keys[other] <= key):
                break
            places[at] = other
            at = at - 1
        places[at] = place


@compiled_in_place
def _split(places: Nodes, values: Floats, keys: Keys, work: Nodes, ends: Nodes) -> int:
    """Sorts places into buckets by value, or by key if their values are equal.

    Fills `ends` with the buckets' ends, the last first, and returns their number: 0 if all the places tie.
    """
    ranks = work[2]
    spare = work[3]
    starts = work[4][: min(len(places) // 2, _BUCKETS) + 1]
    floats = ranks.view(np.float64)
    for n in range(len(places)):
        floats[n] = values[places[n]]
        ranks[n] = -ranks[n]  # positive floats order as their bits do
    low, high = _span(ranks[: len(places)])
    if low == high:
        for n in range(len(places)):
            ranks[n] = keys[places[n]]
        low, high = _span(ranks[: len(places)])
    if low == high:
        return 0
    starts[:] = 0
    shift = 63
    while shift and (high >> shift - 1) - (low >> shift - 1) < len(starts) - 1:
        shift -= 1
    for n in range(len(places)):
        spare[n] = places[n]
        ranks[n] = (ranks[n] >> shift) - (low >> shift)
        starts[ranks[n] + 1] += 1
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    count = 0
    for bucket in range(len(starts) - 1, 0, -1):
        ends[count] = starts[bucket]
        count = count + (starts[bucket] > starts[bucket - 1])
    for n in range(len(places)):
        places[starts[ranks[n]]] = spare[n]
        starts[ranks[n]] += 1
    return count


@compiled_in_place
def _span(numbers: Keys) -> tuple[int, int]:
    low = numbers[0]
    high = numbers[0]
    for n in range(len(numbers)):
        low = min(low, numbers[n])
        high = max(high, numbers[n])
    return low, high
