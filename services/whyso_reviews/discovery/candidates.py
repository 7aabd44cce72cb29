"""Scores a site's sentences on every aspect of the catalogue, to tell which of them suit the site."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from whyso.model.cases import NEGATIVE, POSITIVE
from whyso.model.domain import SHOP, Aspect
from whyso_reviews.discovery.catalogue import load_catalogue
from whyso_reviews.discovery.choosing import MIN_REVIEWS, SURE, Judgements, choose
from whyso_reviews.discovery.features import POINTED_AT
from whyso_reviews.discovery.sentences import Sentences

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

_BUILT_IN_SHARE = 0.25
"""The share of reviews that must speak of hotels, restaurants or films for the site to be no shop."""

# Where a candidate aspect is from.
_CATALOGUE = "catalogue"
_SIGNS = "signs"
_GIVEN = "given"


class Candidates:
    """Scores the catalogue's aspects, the signs of each built-in domain and `given` aspects in one pass."""

    def __init__(self, sentences: Sentences, given: Mapping[str, Aspect], encoder: "Encoder") -> None:
        self._sentences = sentences
        self._given = given
        self._encoder = encoder
        candidates = _by_source(given)
        self._columns = {key: column for column, key in enumerate(candidates)}
        self._queries = encoder.queries(candidates.values())
        # Most candidates will not be chosen, so none may take a word from another.
        self._scores = encoder.score(sentences.texts, self._queries, compete=False)

    def sort_of_site(self) -> str:
        """The name of the built-in domain that the site is like."""
        built_in = load_catalogue().built_in
        counts = {base: self._sentences.count(self._mentioned(_SIGNS, base)) for base in built_in}
        likeliest = max(counts, key=counts.__getitem__)
        return likeliest if counts[likeliest] > _BUILT_IN_SHARE * len(self._sentences.read) else SHOP

    def for_a_shop(self) -> dict[str, Aspect]:
        """The catalogue's aspects that the reviews judge, each limited to the categories that it suits."""
        catalogue = load_catalogue()
        confidence = {name: self._judged(_CATALOGUE, name) for name in catalogue.aspects}
        judged = Judgements(confidence, self._sentences.reviews)
        by_category = {}
        items_themselves = {}
        for category in sorted(set(self._sentences.categories.tolist())):
            within = self._sentences.categories == category
            by_category[category] = judged.within(within)
            items_themselves[category] = self._parts_named_by(category) | {
                part for part in catalogue.parts if self._is_pointed_at(part, within)
            }
        return {
            name: replace(catalogue.aspects[name], categories=homes if len(homes) < len(by_category) else [])
            for name, homes in choose(by_category, items_themselves, catalogue).items()
        }

    def is_new(self, name: str) -> bool:
        """Whether most sentences that judge an aspect of the catalogue judge none of the given ones."""
        covered = np.any([self._judged(_GIVEN, other) >= SURE for other in self._given], axis=0)
        return name not in self._given and bool(covered[self._judged(_CATALOGUE, name) >= SURE].mean() < 0.5)

    def _judged(self, source: str, name: str) -> NDArray[np.float32]:
        sides = self._scores.confidence[:, self._columns[source, name], [POSITIVE, NEGATIVE]]
        return np.asarray(sides.max(axis=1))

    def _mentioned(self, source: str, name: str) -> NDArray[np.bool_]:
        return np.asarray(self._scores.confidence[:, self._columns[source, name]].sum(axis=1) >= SURE)

    def _parts_named_by(self, category: str) -> set[str]:
        """The parts that a category's name means, in any language: the camera, for "Kameras"."""
        presence = self._encoder.score([category], self._queries, compete=False).confidence[0].sum(axis=1)
        return {part for part in load_catalogue().parts if presence[self._columns[_CATALOGUE, part]] >= SURE}

    def _is_pointed_at(self, part: str, within: NDArray[np.bool_]) -> bool:
        """Whether reviews call a part "this camera" or "this little camera", as they call the item."""
        places = self._scores.places[:, self._columns[_CATALOGUE, part]]
        mentions = np.flatnonzero(within & self._mentioned(_CATALOGUE, part))
        before = (self._sentences.texts[n][: places[n] + 1].lower().split()[-3:-1] for n in mentions)
        this = set(load_catalogue().demonstratives)
        pointed = sum(not this.isdisjoint(words) for words in before)
        return pointed >= max(MIN_REVIEWS, POINTED_AT * len(mentions))


def _by_source(given: Mapping[str, Aspect]) -> dict[tuple[str, str], Aspect]:
    catalogue = load_catalogue()
    signs = {base: Aspect(words[0], words) for base, words in catalogue.built_in.items()}
    sources = {_CATALOGUE: catalogue.aspects, _SIGNS: signs, _GIVEN: given}
    return {(source, name): aspect for source, aspects in sources.items() for name, aspect in aspects.items()}
