"""Cases: what the reviews of an item say about each aspect ("Great Explanations", equations 1-3)."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from whyso.model.periods import month_name, month_of

Polarity = Literal["positive", "negative", "neutral"]
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)
POSITIVE = 0
NEGATIVE = 1
TENTHS = 10

COMPLAINTS_FOR_A_CON = 3
"""Complaints are misread far more often than praise, and two misread clauses must not accuse an item."""
BACKUP_BELOW = -5.0
"""A quote with a lower score is a backup, which is shown only for a pro or con that has no other."""

Floats = NDArray[np.float64]
Votes = NDArray[np.integer]
"""Counts whose last two axes are aspect and polarity."""


class Quote(Struct, frozen=True, array_like=True):
    aspect: str
    polarity: Polarity
    text: str
    """Verbatim from the review's title or text."""
    score: float
    """Of an item's quotes on one aspect and polarity, those with the highest scores are shown."""
    language: str = "en"
    """An ISO 639 code. Format 1 stored none, and quoted only English."""


class Contribution(Struct, frozen=True, array_like=True):
    """What one review adds to its item's case and its author's profile."""

    votes: dict[str, tuple[int, int, int]] = {}
    """Positive, negative and neutral votes by aspect."""
    quotes: list[Quote] = []
    """At most one for each aspect and polarity."""
    foreign: bool = False
    """Whether the text is not in English."""


Case = Mapping[str, int]
"""Equation 3, as the sums of an item's `case_counts`. Its sentiment and importance follow from them."""


def review_counts(contribution: Contribution, rating: float | None) -> dict[str, int]:
    """What one review adds to `reviews`, `ratings`, `stars` in tenths, and each `ASPECT:POLARITY`."""
    counts = {"reviews": 1} | ({} if rating is None else {"ratings": 1, "stars": round(rating * TENTHS)})
    for aspect, votes in contribution.votes.items():
        counts |= {f"{aspect}:{polarity}": n for polarity, n in zip(POLARITIES, votes, strict=True) if n}
    return counts


def case_counts(contribution: Contribution, rating: float | None, time: int) -> dict[str, int]:
    """A review's counts under the month in which it was written: `2024-06:reviews`."""
    month = month_name(month_of(time))
    return {f"{month}:{field}": n for field, n in review_counts(contribution, rating).items()}


def importance(mentions: Floats) -> Floats:
    """Equations 1 and 10: each aspect's share of the mentions, or zeros if there are none."""
    total = mentions.sum(axis=-1, keepdims=True)
    return mentions / np.where(total > 0, total, 1)


def sentiment(votes: Votes) -> Floats:
    """Equation 2: the positive share of the positive and negative votes, or NaN without any."""
    total = votes[..., POSITIVE] + votes[..., NEGATIVE]
    return votes[..., POSITIVE] / np.where(total > 0, total, np.nan)


def smoothed_sentiment(votes: Votes) -> tuple[Floats, Floats]:
    """The mean and the variance of what the true sentiment may be, from a uniform prior."""
    positive = votes[..., POSITIVE]
    negative = votes[..., NEGATIVE]
    return (positive + 1) / (positive + negative + 2), sentiment_variance(positive, negative)


def sentiment_variance(positive: Any, negative: Any) -> Any:
    """That variance, of single counts or of arrays."""
    mean = (positive + 1) / (positive + negative + 2)
    return mean * (1 - mean) / (positive + negative + 3)


def exceeds(gap: Any, variance: Any, standard_errors: float) -> Any:
    """Whether a gap in sentiment is positive and greater than its uncertainty. It also takes arrays."""
    return (gap > 0) & (gap * gap > standard_errors**2 * variance)
