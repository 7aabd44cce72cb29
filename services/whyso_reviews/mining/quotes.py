"""Chooses the words that a shopper sees beside a claim."""

from datetime import datetime

from whyso.cases import Quote
from whyso_reviews.mining.opinion import Opinion
from whyso_reviews.mining.text import is_safe_to_quote

_YEAR = 365.25 * 24 * 3600


def best_quote(opinions: list[Opinion], written_at: datetime) -> Quote | None:
    """The best safe quote among one review's opinions on one aspect and side."""
    safe = [opinion for opinion in opinions if len(opinion.quote) <= 160 and is_safe_to_quote(opinion.quote)]
    if not safe:
        return None
    best = max(safe, key=lambda opinion: opinion.confidence)
    return Quote(
        best.aspect, best.polarity, best.quote, best.confidence + 0.03 * written_at.timestamp() / _YEAR
    )
