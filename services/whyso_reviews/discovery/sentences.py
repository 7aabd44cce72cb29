"""Chooses the sentences of a sample that the model reads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from whyso.events import Review
from whyso_reviews.miners.model.sentences import Sentence, sentences_of
from whyso_reviews.miners.opinion import LOW_STARS
from whyso_reviews.text import text_of

MOST_SENTENCES = 10_000
_SENTENCES_A_REVIEW = 12
"""So that a few long reviews cannot fill the sample."""


@dataclass(frozen=True)
class Sentences:
    """The reviews that are read. Every other field has one entry for each of their sentences."""

    read: list[Review]
    texts: list[str]
    languages: list[str]
    reviews: NDArray[np.intp]
    """The place of its review in `read`."""
    categories: NDArray[np.str_]
    """The category of each sentence's item, or an empty text."""

    def count(self, chosen: NDArray[np.bool_] | list[int]) -> int:
        """The reviews that some of the sentences are from."""
        return len(np.unique(self.reviews[chosen]))


def sentences_to_read(reviews: list[Review], category_of: Mapping[str, str]) -> Sentences:
    taken = list(_in_turn(reviews, category_of))
    read = [review for review, _ in taken]
    sentences = [sentence for _, of_review in taken for sentence in of_review]
    places = np.repeat(np.arange(len(taken)), [len(of_review) for _, of_review in taken])
    return Sentences(
        read,
        texts=[sentence.text for sentence in sentences],
        languages=[sentence.language for sentence in sentences],
        reviews=places,
        categories=np.array([category_of.get(review.item_id, "") for review in read])[places],
    )


def _in_turn(
    reviews: list[Review], category_of: Mapping[str, str]
) -> Iterator[tuple[Review, list[Sentence]]]:
    """Reviews with their first sentences. Categories take turns, as do low stars, so that each is heard."""
    groups: defaultdict[tuple[str, bool], list[Review]] = defaultdict(list)
    for review in reviews:
        is_low = review.rating is not None and review.rating < LOW_STARS
        groups[category_of.get(review.item_id, ""), is_low].append(review)
    count = 0
    for review in filter(None, chain.from_iterable(zip_longest(*groups.values()))):
        first = list(islice(sentences_of(text_of(review)), _SENTENCES_A_REVIEW))
        yield review, first
        count += len(first)
        if count >= MOST_SENTENCES:
            return
