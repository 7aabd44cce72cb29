"""Learned "viewed together" links, as one item holds them."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

MIN_USERS = 3
"""A link shows only once this many different users have made it, so that it is nobody's history."""
SHOWN_LINKS = 100

PAIR = np.dtype(
    [("target", "<i8"), ("strength", "<f4"), ("users", "<u4"), ("fingerprints", "<u2", MIN_USERS - 1)]
)
"""The count of one pair. It keeps its users' fingerprints only until it has enough users."""

Pairs = NDArray[np.void]


class Learned(Struct, frozen=True, array_like=True):
    viewers: int = 0
    packed: bytes = b""

    @property
    def pairs(self) -> Pairs:
        return np.frombuffer(self.packed, PAIR)

    def shown(self) -> Pairs:
        """The strongest of the pairs that enough users have made."""
        pairs = self.pairs
        pairs = pairs[pairs["users"] >= MIN_USERS]
        return pairs[np.lexsort((pairs["target"], -pairs["strength"]))[:SHOWN_LINKS]]
