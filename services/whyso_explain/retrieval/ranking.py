"""Ranks the items that were chosen by a blend of their activation and their strength."""

from whyso_explain.schema.queries import RankBy


def rank(
    activations: list[float],
    strengths: list[float],
    boosts: list[float],
    pinned: int,
    by: RankBy,
    strength_share: float,
) -> tuple[list[float], list[int]]:
    """Each item's score from 0 to 1, and the items' places from the best to the worst.

    The first `pinned` items keep their places and score 1. Ties keep the order of choice.
    """
    share = {"blend": strength_share, "activation": 0.0}.get(by, 1.0)
    places = range(pinned, len(activations))
    greatest = max([activations[n] * boosts[n] for n in places], default=0.0) or 1.0
    scores = [1.0] * pinned
    scores += [
        (1 - share) * (activations[n] * boosts[n]) / greatest + share * (strengths[n] + 1) / 2 for n in places
    ]
    if by == "given":
        return scores, list(range(len(scores)))
    return scores, [*range(pinned), *sorted(places, key=lambda n: (-scores[n], -activations[n]))]
