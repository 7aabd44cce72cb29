"""Writes the sample's reviews from sentences.toml, following each product's strengths and weaknesses."""

import itertools
import re
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random

from whyso_demo.sample.catalogue import Event, Product, catalogue

_CHOICE = re.compile(r"\[(.*?)]")
_OWN_SENTENCES = 6
"""How many sentences a product's reviews draw from, for one aspect and side. So products' quotes differ."""
_RECENT_DAYS = 55
_RECENT_COMPLAINTS = 14


@cache
def sentences() -> dict[tuple[str, str], list[str]]:
    """Every wording of each sentence, by its aspect and its polarity."""
    written = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text(encoding="utf-8"))
    return {
        (aspect, polarity): [wording for pattern in patterns for wording in _wordings(pattern)]
        for aspect, sides in written.items()
        for polarity, patterns in sides.items()
    }


def _wordings(pattern: str) -> Iterator[str]:
    choices = [part.split("|") for part in _CHOICE.split(pattern)]
    return map("".join, itertools.product(*choices))


def review_events(today: datetime) -> list[Event]:
    return [review for product in catalogue().products for review in _reviews_of(product, today)]


def _reviews_of(product: Product, today: datetime) -> Iterator[Event]:
    random = Random(product.id)
    own = {topic: random.sample(wordings, _OWN_SENTENCES) for topic, wordings in sentences().items()}
    count = random.randint(2, 4) if product.is_new else random.randint(32, 48)
    complaints = _RECENT_COMPLAINTS if product.lately_poor else 0
    for number in range(count + complaints):
        is_praised = _verdicts(product, random)
        days_ago = random.randint(1, 14 if product.is_new else 320)
        if product.lately_poor and number >= count:
            days_ago = random.randint(1, _RECENT_DAYS)
        if product.lately_poor and days_ago <= _RECENT_DAYS:
            is_praised[product.lately_poor] = False
        topics = [(aspect, "positive" if verdict else "negative") for aspect, verdict in is_praised.items()]
        yield {
            "event": "review",
            "review_id": f"{product.id}-review-{number}",
            "item_id": product.id,
            "timestamp": (today - timedelta(days=days_ago)).isoformat(),
            "rating": round(1.6 + 3.4 * sum(is_praised.values()) / len(is_praised)),
            "text": " ".join(random.choice(own[topic]) for topic in topics),
        }


def _verdicts(product: Product, random: Random) -> dict[str, bool]:
    """The aspects that one review speaks of, and whether it praises each."""
    aspects = catalogue().categories[product.category].aspects
    notable = product.strengths + product.weaknesses
    weights = [2 if aspect in notable else 1 for aspect in aspects]
    chance_of_praise = dict.fromkeys(product.strengths, 0.98) | dict.fromkeys(product.weaknesses, 0.35)
    return {
        aspect: random.random() < chance_of_praise.get(aspect, 0.7)
        for aspect in random.choices(aspects, weights, k=6)
    }
