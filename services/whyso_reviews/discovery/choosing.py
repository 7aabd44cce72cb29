"""Chooses the kinds of product that a site sells, then the aspects of those kinds that its reviews judge.

Some aspect of any long list matches a stray sentence. Choosing kinds first keeps a phone from having a taste.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from whyso_reviews.discovery.catalogue import Catalogue

SURE = 0.5
"""The confidence from which a sentence counts as judging an aspect."""
MIN_REVIEWS = 3
_EVIDENT = 0.8
_FEWEST_SHOWING = 2
"""So many of a category's reviews, each this sure, show that it has an aspect that cannot be presumed."""
MIN_SHARE = 0.01
"""Of the reviews of an aspect's categories, the share that must judge it."""
_KIND_JUDGEMENTS = 10
_KIND_SHARE = 0.25
"""What a kind must add to the judgements that are covered without it: so many, and such a share."""


@dataclass(frozen=True)
class Judgements:
    """How surely some sentences praise or fault each aspect."""

    confidence: Mapping[str, NDArray[np.float32]]
    """By aspect, then by sentence."""
    reviews: NDArray[np.intp]
    """The number of each sentence's review."""

    def within(self, sentences: NDArray[np.bool_]) -> "Judgements":
        return Judgements({n: c[sentences] for n, c in self.confidence.items()}, self.reviews[sentences])

    def count(self, sentences: NDArray[np.bool_] | slice = slice(None)) -> int:
        """The reviews that these sentences are from."""
        return len(np.unique(self.reviews[sentences]))

    def best(self, aspects: Iterable[str]) -> NDArray[np.float32]:
        """For each sentence, the confidence of the aspect that it judges most surely, if it is sure."""
        best = np.max([self.confidence[name] for name in aspects], axis=0)
        return np.where(best >= SURE, best, np.float32(0))


def choose(
    by_category: Mapping[str, Judgements], items_themselves: Mapping[str, set[str]], catalogue: Catalogue
) -> dict[str, list[str]]:
    """Each chosen aspect with its categories, which are never those where it is the item itself."""
    own = {
        category: _kinds([judged], items_themselves[category], _KIND_JUDGEMENTS, catalogue)
        for category, judged in by_category.items()
    }
    overall = _kinds(list(by_category.values()), set(), MIN_REVIEWS, catalogue)
    sold = list(dict.fromkeys(chain(overall, *own.values())))
    offered = {
        category: _offered(judged, own[category], sold, catalogue) - items_themselves[category]
        for category, judged in by_category.items()
    }
    homes = {
        name: homes for name in catalogue.aspects if (homes := [c for c in offered if name in offered[c]])
    }
    # Alike aspects share their sentences, so the weakest goes first and leaves its own to the others.
    while homes:
        strength = _strengths(by_category, homes)
        weakest = min(strength, key=strength.__getitem__)
        if strength[weakest] >= 1:
            break
        del homes[weakest]
    return homes


def _offered(judged: Judgements, own_kinds: list[str], sold: list[str], catalogue: Catalogue) -> set[str]:
    """The aspects that may suit one category, which has no kinds of its own if its reviews are too few."""
    of_kinds = [set(catalogue.kinds[kind]) for kind in own_kinds or sold]
    of_any = set[str]().union(*of_kinds)
    if len(sold) <= 1:
        return of_any.union(catalogue.general)
    # Where a site sells several kinds, a guess at a category's kind would give its books a battery.
    presumed = of_any.intersection(catalogue.common) if own_kinds else set.intersection(*of_kinds)
    presumed -= set(catalogue.parts)
    shown = {name for name in of_any if judged.count(judged.confidence[name] >= _EVIDENT) >= _FEWEST_SHOWING}
    return presumed.union(shown, catalogue.general)


def _kinds(groups: list[Judgements], itself: set[str], least: int, catalogue: Catalogue) -> list[str]:
    """The few kinds that cover the most judgements, by greedy set cover. The first covers `least`."""

    def best(aspects: list[str]) -> NDArray[np.float32]:
        return np.concatenate([judged.best(set(aspects) - itself) for judged in groups])

    left = {kind: best(aspects) for kind, aspects in catalogue.kinds.items()}
    covered = best(catalogue.general)
    kinds: list[str] = []
    while left:
        gains = {kind: float(np.maximum(left[kind] - covered, 0).sum()) for kind in left}
        kind = max(gains, key=gains.__getitem__)
        if gains[kind] < (max(_KIND_JUDGEMENTS, _KIND_SHARE * covered.sum()) if kinds else least):
            break
        kinds.append(kind)
        covered = np.maximum(covered, left.pop(kind))
    return kinds


def _strengths(by_category: Mapping[str, Judgements], homes: Mapping[str, list[str]]) -> dict[str, float]:
    """The reviews with a sentence that judges each aspect more surely than any other, over those needed."""
    wins = dict.fromkeys(homes, 0)
    reviews = dict.fromkeys(homes, 0)
    for category, judged in by_category.items():
        if names := [name for name in homes if category in homes[name]]:
            best = np.maximum(judged.best(names), SURE)
            total = judged.count()
            for name in names:
                wins[name] += judged.count(judged.confidence[name] >= best)
                reviews[name] += total
    return {name: wins[name] / max(MIN_REVIEWS, MIN_SHARE * reviews[name]) for name in homes}
