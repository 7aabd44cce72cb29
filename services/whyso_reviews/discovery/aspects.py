"""Finds what suits a site in a sample of its reviews: aspects, its own words for them, and their polarity."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from whyso.errors import InvalidError
from whyso.events import Review
from whyso.model.domain import SHOP, Aspect, Domain, FittedPolarity, load_domain
from whyso.settings import Opinions
from whyso_reviews.discovery.candidates import Candidates
from whyso_reviews.discovery.choosing import SURE
from whyso_reviews.discovery.features import map_features
from whyso_reviews.discovery.polarity import fit_polarity
from whyso_reviews.discovery.sample import Sample
from whyso_reviews.discovery.sentences import Sentences, sentences_to_read
from whyso_reviews.miners import Miner, miner_for
from whyso_reviews.miners.model.loading import load_encoder
from whyso_reviews.text import ENGLISH

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

FEWEST_REVIEWS = 20
_SELDOM = 0.01
"""The share of reviews that must judge an aspect of a built-in domain for it to be kept."""
_JUDGE_NOTHING = 'too few of the reviews judge an aspect, as "the fabric is thin" would'


class TooFewReviewsError(InvalidError):
    """The reviews do not say enough to choose aspects from."""


@dataclass(frozen=True)
class Found:
    base: str
    """The built-in domain of this sort of site."""
    language: str
    """The language of the labels."""
    aspects: dict[str, Aspect]
    """The most judged first."""
    own_words: dict[str, list[str]]
    """Those of each aspect's words that come from the reviews."""
    polarity: FittedPolarity | None
    votes: dict[str, tuple[int, int]]
    """How many of the reviews read praise each aspect, and how many fault it."""
    read: int
    suggested: list[str]
    """The labels of the catalogue's aspects that the reviews judge and the given ones do not cover."""
    proposed: dict[str, int]
    """Features that might be aspects of their own, each with the reviews that mention it."""
    english: list[tuple[str, list[str]]]
    """The English sentences that were read, each with the aspects that it is about."""


def find_aspects(
    sample: Sample,
    settings: Opinions,
    categories: Mapping[str, Sequence[str]] = {},
    like: str | None = None,
    given: Domain | None = None,
    translations: Mapping[str, Mapping[str, str]] = {},
) -> Found:
    """Chooses aspects and fits them to the reviews, or only counts those of the `given` domain if it has any.

    `categories` are those of each item id. `translations` give, for each language that answers can be worded
    in, its label for each English one.
    """
    if len(sample.reviews) < FEWEST_REVIEWS:
        raise TooFewReviewsError(
            f"choosing aspects takes at least {FEWEST_REVIEWS} different reviews with text, and the file has "
            f"{len(sample.reviews)} among its {sample.total:,}"
        )
    # Reviews of items that are gone would pass for those of items without a category.
    reviews = [review for review in sample.reviews if review.item_id in categories]
    if len(reviews) < FEWEST_REVIEWS:
        reviews = sample.reviews
        categories = {}
    category_of = _narrowest(categories)
    sentences = sentences_to_read(reviews, category_of)
    encoder = load_encoder(settings.encoder).remembering()  # every step reads the same sentences
    kept = given.aspects if given else {}
    candidates = Candidates(sentences, kept, encoder)
    base = like or candidates.sort_of_site()
    language = given.language if given else _language_of_site(sentences, translations)
    labels = translations.get(language.lower().partition("-")[0], {})

    domain = given if given and kept else load_domain(base)
    of_shop = candidates.for_a_shop() if base == SHOP else {}
    suggested = [aspect.label for name, aspect in of_shop.items() if kept and candidates.is_new(name)]
    own_words: dict[str, list[str]] = {}
    proposed: dict[str, int] = {}
    if not kept:
        chosen = of_shop if base == SHOP else domain.aspects
        domain.aspects = {name: replace(a, label=labels.get(a.label, a.label)) for name, a in chosen.items()}
        if not domain.aspects:
            raise TooFewReviewsError(_JUDGE_NOTHING)
        if base == SHOP:
            own_words, proposed = map_features(sentences, domain.aspects, set(category_of.values()), encoder)
            for name, words in own_words.items():
                domain.aspects[name].words = domain.aspects[name].words + words
        domain.polarity = fit_polarity(sentences, domain.aspects, encoder)

    miner = miner_for(domain, settings.model_copy(update={"miner": "clauses"}), lambda: encoder)
    votes = _votes(domain, sentences.read, category_of, miner)
    least = 0 if base == SHOP else _SELDOM * len(sentences.read)
    names = sorted((n for n in votes if kept or sum(votes[n]) > least), key=lambda n: -sum(votes[n]))
    if not names:
        raise TooFewReviewsError(_JUDGE_NOTHING)
    aspects = {name: domain.aspects[name] for name in names}
    return Found(
        base=base,
        language=language,
        aspects=aspects,
        own_words=own_words,
        polarity=domain.polarity,
        votes=votes,
        read=len(sentences.read),
        suggested=suggested,
        proposed=proposed,
        english=_english_sentences(sentences, aspects, encoder),
    )


def _language_of_site(sentences: Sentences, worded: Collection[str]) -> str:
    """The language of most of the reviews, if answers can be worded in it. Otherwise English."""
    commonest = Counter(sentences.languages).most_common(1)
    return next((language for language, _ in commonest if language in worded), ENGLISH)


def _english_sentences(
    sentences: Sentences, aspects: dict[str, Aspect], encoder: "Encoder"
) -> list[tuple[str, list[str]]]:
    pairs = zip(sentences.texts, sentences.languages, strict=True)
    texts = [text for text, language in pairs if language == ENGLISH]
    presence = encoder.score(texts, encoder.queries(aspects.values())).confidence.sum(axis=2)
    names = np.array(list(aspects))
    return [(text, names[row >= SURE].tolist()) for text, row in zip(texts, presence, strict=True)]


def _votes(
    domain: Domain, reviews: list[Review], category_of: Mapping[str, str], miner: Miner
) -> dict[str, tuple[int, int]]:
    """The reviews that praise each aspect and those that fault it."""
    counts: Counter[tuple[str, str]] = Counter()
    for review, mined in zip(reviews, miner.mine(reviews), strict=True):
        for name, polarity in {(opinion.aspect, opinion.polarity) for opinion in mined.opinions}:
            limit = domain.aspects[name].categories if category_of else []
            counts[name, polarity] += not limit or category_of.get(review.item_id, "") in limit
    return {name: (counts[name, "positive"], counts[name, "negative"]) for name in domain.aspects}


def _narrowest(categories: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each item's category with the fewest items, which says most about it: "Boots" before "Footwear"."""
    sizes = Counter(name for names in categories.values() for name in names)
    return {item: min(names, key=lambda n: (sizes[n], n)) for item, names in categories.items() if names}
