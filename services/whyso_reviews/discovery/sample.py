"""Draws a repeatable sample of a site's reviews, so that a file of any size takes the same time to learn."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

from whyso.events import Review

MOST_REVIEWS = 20_000
MOST_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Sample:
    reviews: list[Review]
    """Reviews with text, no two alike, in a random order that does not depend on the file's."""
    total: int
    """The reviews in the file."""


def draw(reviews: Iterable[Review]) -> Sample:
    """Keeps the reviews whose texts have the lowest hashes."""
    kept: dict[int, Review] = {}
    highest_first: list[int] = []
    total = 0
    characters = 0
    cut = 1 << 64
    for review in reviews:
        total += 1
        rank = _hash(review)
        if rank >= cut or rank in kept or not _length(review):
            continue
        kept[rank] = review
        heapq.heappush(highest_first, -rank)
        characters += _length(review)
        while len(kept) > MOST_REVIEWS or characters > MOST_CHARACTERS:
            cut = -heapq.heappop(highest_first)
            characters -= _length(kept.pop(cut))
    return Sample([kept[rank] for rank in sorted(kept)], total)


def _length(review: Review) -> int:
    return len(review.title.strip()) + len(review.text.strip())


def _hash(review: Review) -> int:
    text = f"{review.title}\n{review.text}".encode(errors="replace")
    return int.from_bytes(blake2b(text, digest_size=8).digest())
