"""Mining review features: the things that reviews talk about, such as "shower screen" or "carpet"."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from whyso.model.domain import Domain
from whyso_reviews.miners.paper.tagging import Sentence, split_words

# The paper gives no numbers for these two.
MIN_MENTIONS = 5
MIN_OPINIONATED = 0.5
"""A noun is "rarely associated with sentiment words" if fewer of its sentences than this hold one."""


class Mention(NamedTuple):
    """A feature, and the words `start:end` of a sentence that name it."""

    feature: str
    start: int
    end: int


def bigram_features(sentence: Sentence, lexicon: Container[str]) -> list[str]:
    """A noun after a noun (NN), or after an adjective that is not a sentiment word (AN)."""
    return [
        _joined([first.text, second.lemma])
        for first, second in pairwise(sentence)
        if second.is_noun and (first.is_noun or (first.is_adjective and first.text not in lexicon))
    ]


def single_noun_features(sentences: Iterable[Sentence], lexicon: Container[str]) -> Counter[str]:
    """Nouns with their counts, less those that are rarely associated with sentiment words."""
    nouns: Counter[str] = Counter()
    opinionated: Counter[str] = Counter()
    for sentence in sentences:
        sentiment_words = {word.text for word in sentence if word.text in lexicon}
        for word in sentence:
            if word.is_noun:
                noun = _joined([word.lemma])
                nouns[noun] += 1
                opinionated[noun] += len(sentiment_words) > (word.text in sentiment_words)
    return Counter({noun: n for noun, n in nouns.items() if opinionated[noun] >= MIN_OPINIONATED * n})


def review_features(sentences: list[Sentence], lexicon: Container[str]) -> dict[str, int]:
    """Both kinds of feature with their counts, commonest first."""
    found = single_noun_features(sentences, lexicon)
    found.update(feature for sentence in sentences for feature in bigram_features(sentence, lexicon))
    return {
        feature: count
        for feature, count in found.most_common()
        if count >= MIN_MENTIONS and feature.replace(" ", "").isalpha()
    }


def as_features(phrase: str) -> list[str]:
    """A domain's phrase as features are spelled: "Walk-in shower/bath" gives two, without the hyphen."""
    choices = product(*(place.split("/") for place in phrase.split()))
    return [_joined(split_words(" ".join(words))) for words in choices]


class Finder:
    """Finds given features in sentences."""

    def __init__(self, features: Iterable[str]) -> None:
        self._features = set(features)
        self._longest = max((len(feature.split()) for feature in self._features), default=0)

    def mentions(self, sentence: Sentence) -> Iterator[Mention]:
        """The features in a sentence, the longest first: "room service" is no mention of "room"."""
        start = 0
        while start < len(sentence):
            mention = self._longest_at(sentence, start)
            if mention:
                yield mention
            start = mention.end if mention else start + 1

    def _longest_at(self, sentence: Sentence, start: int) -> Mention | None:
        for end in range(min(start + self._longest, len(sentence)), start, -1):
            *modifiers, head = sentence[start:end]
            for form in (head.text, head.lemma):
                if (feature := _joined([*(word.text for word in modifiers), form])) in self._features:
                    return Mention(feature, start, end)
        return None


def _joined(words: list[str]) -> str:
    return " ".join(words).replace("-", " ")


def aspects_by_feature(domain: Domain, clusters: dict[str, list[str]]) -> dict[str, str]:
    """Each feature's aspect. The domain overrules the clusters, so that editing it moves a feature."""
    clustered = [(name, features) for name, features in clusters.items() if name in domain.aspects]
    seeds = [(name, aspect.words) for name, aspect in domain.aspects.items()]
    return {
        feature: name for name, words in clustered + seeds for word in words for feature in as_features(word)
    }
