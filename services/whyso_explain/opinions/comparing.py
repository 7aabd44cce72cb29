"""Pros, cons and strength ("Great Explanations", equations 4-15), for a whole set of items at once.

Arrays run over items and then aspects. Every item's alternatives are all the others. Compiled by numba.
"""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place
from whyso.graph.rows import Mask
from whyso.model import cases
from whyso.model.cases import COMPLAINTS_FOR_A_CON, NEGATIVE, POSITIVE, Floats, Votes
from whyso.settings import Opinions
from whyso_explain.schema.answers import Opinion

sentiment_variance = compiled_in_place(cases.sentiment_variance)
exceeds = compiled_in_place(cases.exceeds)


class Thresholds(NamedTuple):
    """Thresholds for pros and cons, copied from the settings so that compiled code can read them."""

    pro_above: float
    min_votes: int
    standard_errors: float

    @classmethod
    def of(cls, settings: Opinions) -> "Thresholds":
        return cls(settings.pro_above, settings.min_votes, settings.standard_errors)


@compiled_helper
def compare(
    votes: Votes, importance: Floats, thresholds: Thresholds, only_compelling: bool
) -> tuple[Mask, Floats, Floats]:
    """Compares some items on every aspect.

    Returns the array of `beats`; by item and aspect, a pro's better-than or a con's worse-than with a minus
    sign; and each item's strength.
    """
    beating = beats(votes, thresholds)
    shares = np.zeros(votes.shape[:2])
    strengths = np.zeros(len(votes))
    for i in range(len(votes)):
        for a in range(len(importance)):
            liked = _sentiment(votes[i, a], thresholds)
            if np.isnan(liked):
                continue
            better = share_of(beating[a, i])
            worse = share_of(beating[a, :, i])
            may_accuse = votes[i, a, NEGATIVE] >= min(COMPLAINTS_FOR_A_CON, thresholds.min_votes)
            if pro(liked, better, importance[a], thresholds):
                shares[i, a] = better
            elif con(liked, worse, importance[a], thresholds) and may_accuse:
                shares[i, a] = -worse
            if only_compelling and not compelling(abs(shares[i, a])):
                shares[i, a] = 0
        strengths[i] = strength(shares[i], importance)
    return beating, shares, strengths


@compiled
def beats(votes: Votes, thresholds: Thresholds) -> Mask:
    """Whether item i beats item j on aspect a, at [a, i, j]."""
    items, aspects, _ = votes.shape
    beating = np.zeros((aspects, items, items), np.bool_)
    liked = np.empty(items)
    variance = np.empty(items)
    for a in range(aspects):
        for i in range(items):
            liked[i], variance[i] = _estimate(votes[i, a], thresholds)
        for i in range(items):
            for j in range(0 if np.isnan(liked[i]) else items):
                beating[a, i, j] = exceeds(
                    liked[i] - liked[j], variance[i] + variance[j], thresholds.standard_errors
                )
    return beating


@compiled_in_place
def _estimate(votes: Votes, thresholds: Thresholds) -> tuple[float, float]:
    """Sentiment and its variance."""
    return _sentiment(votes, thresholds), sentiment_variance(votes[POSITIVE], votes[NEGATIVE])


@compiled_in_place
def _sentiment(votes: Votes, thresholds: Thresholds) -> float:
    """The share of the votes that are positive (equation 2), or NaN without enough votes."""
    count = votes[POSITIVE] + votes[NEGATIVE]
    return float(votes[POSITIVE] / count if count >= thresholds.min_votes else np.nan)


@compiled
def is_stray(votes: int, reviews: int) -> bool:
    """Whether so few of the reviews say a thing that it is no finding: 1 of 5, 4 of 97 or 15 of 1,000."""
    return 4 * votes * votes < reviews or not votes


def opinion_of(positive: int, negative: int, reviews: int, settings: Opinions) -> Opinion | None:
    """Whether an aspect is praised, criticised or mixed. None if its votes are too few to say."""
    if (most := max(positive, negative)) < COMPLAINTS_FOR_A_CON or is_stray(most, reviews):
        return None
    if positive > settings.pro_above * (positive + negative):
        return "praised"
    if negative < COMPLAINTS_FOR_A_CON:
        return None
    return "criticised" if negative >= 1.5 * positive else "mixed"


@compiled_in_place
def share_of(alternatives: Mask) -> float:
    """The share of an item's alternatives that are marked: its better-than or worse-than (equations 5 and 7).

    An alternative without votes still counts in the whole.
    """
    count = 0
    for is_one in alternatives:
        count += is_one
    return count / max(len(alternatives) - 1, 1)


@compiled_in_place
def pro(liked: float, better_than: float, importance: float, thresholds: Thresholds) -> bool:
    """Whether an aspect is a pro: liked, better than at an alternative, and important (equations 4, 11)."""
    return liked > thresholds.pro_above and better_than > 0 and importance > 0


@compiled_in_place
def con(liked: float, worse_than: float, importance: float, thresholds: Thresholds) -> bool:
    """Whether an aspect is a con: not liked, worse than at some alternative, and important.

    Equations 6 and 12 differ at the threshold itself. This follows equation 6.
    """
    return liked <= thresholds.pro_above and worse_than > 0 and importance > 0


@compiled_in_place
def compelling(share: float) -> bool:
    """Whether a claim is compelling: it holds against most of the alternatives (section 4.3)."""
    return share > 0.5


@compiled_in_place
def strength(shares: Floats, importance: Floats) -> float:
    """An explanation's strength: its pros' better-than less its cons' worse-than, by importance (equation
    15).
    """
    total = 0.0
    for a in range(len(shares)):
        total += shares[a] * importance[a]
    # Rounded, so that equal strengths tie whatever order they were summed in.
    return float(np.floor(total * 1e12 + 0.5) / 1e12)
