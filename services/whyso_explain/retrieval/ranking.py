"""Ranks the items that were chosen by a blend of their activation and their strength."""

import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.rows import Floats, Nodes
from whyso_explain.schema.queries import RankBy


def rank(
    levels: Floats, strengths: Floats, boosts: Floats, pinned: int, by: RankBy, strength_share: float
) -> tuple[Floats, Nodes]:
    """Scores from 0 to 1, and the order. The first so many are pinned, and ties keep the order of choice."""
    share = strength_share if by == "blend" else 0.0 if by == "activation" else 1.0
    return _ranked(levels, strengths, boosts, pinned, share, by != "given")


@compiled
def _ranked(
    levels: Floats, strengths: Floats, boosts: Floats, pinned: int, share: float, is_sorted: bool
) -> tuple[Floats, Nodes]:
    scores, order, greatest = np.ones(len(levels)), np.arange(len(levels)), 0.0
    for n in range(pinned, len(levels)):
        greatest = max(greatest, levels[n] * boosts[n])
    for n in range(pinned, len(levels)):
        relative = (1 - share) * (levels[n] * boosts[n]) / greatest if greatest else 0.0
        scores[n], at = relative + share * (strengths[n] + 1) / 2, n
        while (
            is_sorted
            and at > pinned
            and (scores[order[at - 1]], levels[order[at - 1]]) < (scores[n], levels[n])
        ):
            order[at], at = order[at - 1], at - 1
        order[at] = n
    return scores, order
