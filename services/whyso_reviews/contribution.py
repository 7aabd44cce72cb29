"""From a review's opinions to its votes and quotes."""

import re
from collections import defaultdict
from datetime import datetime

from whyso.events import Review
from whyso.model.cases import POLARITIES, Contribution, Polarity, Quote
from whyso.model.domain import Domain
from whyso.settings import Opinions
from whyso_reviews.miners import Mined, Opinion
from whyso_reviews.miners.opinion import CLEAR, HIGH_STARS, LOW_STARS, MIDDLING_STARS
from whyso_reviews.miners.quotes import Quoter

VERSION = "votes 9"
"""Raise it whenever the same opinions give other votes or quotes, so that reviews are mined again."""
_COMPLAINT_WEIGHT = 1.6
"""How much more a complaint weighs than praise, which people also give in passing."""
_STAR_WEIGHT = 0.7


def contribution(
    review: Review, mined: Mined, domain: Domain, settings: Opinions, written_at: datetime
) -> Contribution:
    """What a review adds to its item's case. The same arguments always give the same answer."""
    rated = _aspect_ratings(review, domain)
    mentions = defaultdict(list)
    for opinion in mined.opinions:
        if opinion.aspect not in rated:
            mentions[opinion.aspect].append(opinion)

    votes = {aspect: _counts([polarity]) for aspect, polarity in rated.items()}
    quotes: list[Quote] = []
    quoter = Quoter(review, mined, written_at)
    for aspect, opinions in mentions.items():
        cast = [_vote(opinions, review.rating)] if settings.one_vote else [o.polarity for o in opinions]
        votes[aspect] = _counts(cast)
        for side in "positive", "negative":
            if side in cast and (quote := quoter.best(opinions, domain.aspects[aspect], side)):
                quotes.append(quote)
    return Contribution(votes, quotes, mined.foreign)


def _aspect_ratings(review: Review, domain: Domain) -> dict[str, Polarity]:
    """The review's own stars for aspects, each named by the aspect's name or label in any spelling."""
    if not review.aspect_ratings:
        return {}
    names = {_folded(aspect.label): name for name, aspect in domain.aspects.items()}
    names |= {_folded(name): name for name in domain.aspects}
    return {
        names[_folded(given)]: _side_of(stars)
        for given, stars in review.aspect_ratings.items()
        if _folded(given) in names
    }


def _side_of(stars: float) -> Polarity:
    return "positive" if stars > HIGH_STARS else "negative" if stars < LOW_STARS else "neutral"


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _vote(opinions: list[Opinion], stars: float | None) -> Polarity:
    """The side that a review takes. If it takes both, its stars help to settle which it means more."""
    praise = [o.confidence for o in opinions if o.polarity == "positive"]
    blame = [o.confidence for o in opinions if o.polarity == "negative"]
    balance = sum(praise) - _COMPLAINT_WEIGHT * sum(blame)
    if praise and blame:
        if (max(praise) >= CLEAR) != (max(blame) >= CLEAR):
            balance = max(praise) - max(blame)
        elif stars:
            balance += _STAR_WEIGHT * (stars - MIDDLING_STARS)
    return "positive" if balance > 0 else "negative" if balance < 0 else "neutral"


def _counts(cast: list[Polarity]) -> tuple[int, int, int]:
    positive, negative, neutral = map(cast.count, POLARITIES)
    return positive, negative, neutral
