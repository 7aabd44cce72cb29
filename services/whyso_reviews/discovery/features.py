"""Mines a site's review features, and maps them to aspects, after section 3.1 of "Great Explanations".

As in the paper, a feature is a frequent word or pair of words that comes with opinions and is none itself.
The encoder stands in for the paper's tagger, lexicon and k-means, so that any language can be read.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from whyso.model.cases import Floats
from whyso.model.domain import Aspect
from whyso_reviews.discovery.catalogue import load_catalogue
from whyso_reviews.discovery.choosing import MIN_REVIEWS, SURE
from whyso_reviews.discovery.sentences import Sentences
from whyso_reviews.text.phrases import words_in
from whyso_reviews.text.word_lists import function_words, personal_names, stop_words

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

_FEWEST_REVIEWS = 5
_MOST_FEATURES = 1_000
_SHORTEST_WORD = 3
_WORD = re.compile(r"[^\W\d_]+")
POINTED_AT = 0.08
"""The share of a feature's mentions that follow "this" where the feature is the item itself."""

# A feature is an aspect's own word if it...
_IN_CONTEXT = 0.52  # matches that aspect best in its sentences, with this mean cosine,
_ALONE = 0.65  # does so by itself too,
_CO_OCCURRENCE = 0.5  # and this share of its sentences are about the aspect.
_VERDICT = 0.85
"""The tone from which a word is an opinion, as "sturdy" is, and so no feature."""
_MOST_OWN_WORDS = 3

_WITH_AN_OPINION = 0.5
"""The share of a feature's sentences that must hold an opinion."""
_AS_SUBJECT = 0.1
"""The share of a feature's sentences that must start with it, "The neck ...", for it to be proposed."""
_MOST_PROPOSED = 5


class Mapped(NamedTuple):
    own_words: dict[str, list[str]]
    """For each aspect, what the reviews call it beyond its words. The commonest come first."""
    proposed: dict[str, int]
    """The commonest features that are of no aspect, each with the reviews that mention it."""


class _Mention(NamedTuple):
    phrase: str
    start: int
    end: int
    before: list[str]
    """The two words before it."""


@dataclass
class _Feature:
    phrase: str
    mentions: dict[int, _Mention] = field(default_factory=dict)
    """The first in each sentence, by the sentence's number."""
    cosines: list[Floats] = field(default_factory=list)
    """For each mention, how well it matches each aspect."""


def map_features(
    sentences: Sentences, aspects: Mapping[str, Aspect], categories: Collection[str], encoder: "Encoder"
) -> Mapped:
    """Finds the features, less those that name the items themselves, and gives each to an aspect or none."""
    names_of_items = {word.removesuffix("s") for name in categories for word in words_in(name.lower())}
    features = [
        feature
        for feature in _frequent_features(sentences)
        if not _is_pointed_at(feature) and feature.phrase.removesuffix("s") not in names_of_items
    ]
    queries = encoder.queries(aspects.values())
    _add_cosines(features, sentences, aspects, encoder)
    scores = encoder.score(sentences.texts, queries)
    is_about = scores.confidence.sum(axis=2) >= SURE
    has_opinion = np.abs(scores.tones) >= SURE
    tones = encoder.score([feature.phrase for feature in features], queries).tones

    names = list(aspects)
    own_words: dict[str, list[str]] = {name: [] for name in names}
    proposed: dict[str, int] = {}
    for feature, tone in zip(features, tones, strict=True):
        numbers = list(feature.mentions)
        if abs(tone) >= _VERDICT or has_opinion[numbers].mean() < _WITH_AN_OPINION:
            continue
        in_context = np.mean(feature.cosines, axis=0)
        best = int(in_context.argmax())
        if in_context[best] < _IN_CONTEXT:
            if len(proposed) < _MOST_PROPOSED and _is_subject(feature, sentences):
                proposed[feature.phrase] = sentences.count(numbers)
            continue
        found = own_words[names[best]]
        known = [word.lower() for aspect in aspects.values() for word in aspect.words] + found
        is_new = not any(word in feature.phrase or feature.phrase.startswith(word[:-1]) for word in known)
        if is_new and len(found) < _MOST_OWN_WORDS and is_about[numbers, best].mean() >= _CO_OCCURRENCE:
            alone = encoder.similarities(feature.phrase, queries)
            if alone.argmax() == best and alone[best] >= _ALONE:
                found.append(feature.phrase)
    return Mapped(own_words, proposed)


def _frequent_features(sentences: Sentences) -> list[_Feature]:
    """The commonest first, and a pair before a word that is as common."""
    features: dict[str, _Feature] = {}
    for number, (text, language) in enumerate(zip(sentences.texts, sentences.languages, strict=True)):
        for mention in _mentions(text, language):
            features.setdefault(mention.phrase, _Feature(mention.phrase)).mentions.setdefault(number, mention)
    counts = {
        phrase: sentences.count(list(feature.mentions))
        for phrase, feature in features.items()
        if len(feature.mentions) >= _FEWEST_REVIEWS
    }
    ordered = sorted(counts, key=lambda phrase: (-counts[phrase], -len(phrase), phrase))
    return [features[phrase] for phrase in ordered[:_MOST_FEATURES] if counts[phrase] >= _FEWEST_REVIEWS]


def _mentions(text: str, language: str) -> Iterator[_Mention]:
    """Each word that is neither a stop word nor a name, and each pair of such words."""
    matches = list(_WORD.finditer(text))
    words = [match[0].lower() for match in matches]
    singles = [
        _Mention(word, match.start(), match.end(), words[max(0, place - 2) : place])
        for place, (word, match) in enumerate(zip(words, matches, strict=True))
        if len(word) >= _SHORTEST_WORD and word not in stop_words(language) and word not in personal_names()
    ]
    yield from singles
    for first, second in pairwise(singles):
        if text[first.end : second.start] == " ":
            yield _Mention(f"{first.phrase} {second.phrase}", first.start, second.end, first.before)


def _add_cosines(
    features: list[_Feature], sentences: Sentences, aspects: Mapping[str, Aspect], encoder: "Encoder"
) -> None:
    in_sentence: defaultdict[int, list[_Feature]] = defaultdict(list)
    for feature in features:
        for number in feature.mentions:
            in_sentence[number].append(feature)
    for match in encoder.matches(sentences.texts, encoder.queries(aspects.values()), compete=False):
        for feature in in_sentence[match.sentence]:
            mention = feature.mentions[match.sentence]
            is_within = (match.ends > mention.start) & (match.ends <= mention.end)
            feature.cosines.append(match.cosines[:, is_within].max(axis=1, initial=0).astype(np.float64))


def _is_pointed_at(feature: _Feature) -> bool:
    """Whether reviews say "this pedal" or "this little pedal", as they do of the item."""
    this = set(load_catalogue().demonstratives)
    pointed = sum(not this.isdisjoint(mention.before) for mention in feature.mentions.values())
    return pointed > max(1, POINTED_AT * len(feature.mentions))


def _is_subject(feature: _Feature, sentences: Sentences) -> bool:
    """Whether sentences are often about a feature, as they are not about "way" or "job"."""
    openings = 0
    for number, mention in feature.mentions.items():
        words = function_words(sentences.languages[number])
        openings += bool(words and len(mention.before) == 1 and words.articles.fullmatch(mention.before[0]))
    return openings >= max(MIN_REVIEWS, _AS_SUBJECT * len(feature.mentions))
