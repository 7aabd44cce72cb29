"""The paper's miner: applies the steps of section 3.1 to one review at a time."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from whyso.events import Review
from whyso.model.domain import Domain
from whyso.settings import Opinions
from whyso_reviews.miners.lexicon import load_lexicon
from whyso_reviews.miners.opinion import Mined, Opinion, fingerprint_of
from whyso_reviews.miners.paper.features import Finder, Mention, aspects_by_feature
from whyso_reviews.miners.paper.fitting import read_fitted
from whyso_reviews.miners.paper.sentiment import (
    nearest_sentiment_word,
    opinion_pattern,
    polarity,
    sentiment_words,
)
from whyso_reviews.miners.paper.tagging import Sentence, model_identity, tag
from whyso_reviews.text import ENGLISH, Plain, text_of

logger = logging.getLogger(__name__)

VERSION = "paper 5"
"""Raise it whenever the output changes, so that stored reviews are mined again."""
_QUOTED_WORDS = 30
"""How far a quote reaches on each side of the feature, in a sentence that goes on and on."""


class PaperMiner:
    def __init__(self, domain: Domain, settings: Opinions) -> None:
        fitted = read_fitted(Path(domain.folder)) if domain.folder else None
        if fitted is None:
            logger.warning(
                "The domain has no clusters or opinion patterns, so the paper's miner uses its seed words "
                "and accepts every pattern. `whyso learn` finds both"
            )
        self._model = settings.spacy_model
        lexicon = load_lexicon(settings)
        self._lexicon = {word: lexicon[word] for word in lexicon.keys() - domain.neutral}
        self._patterns = frozenset(fitted.patterns) if fitted else None
        self._aspect_of = aspects_by_feature(domain, fitted.clusters if fitted else {})
        self._finder = Finder(self._aspect_of)
        self.fingerprint = fingerprint_of(
            VERSION, model_identity(self._model), self._lexicon, self._patterns, self._aspect_of
        )

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        return [self._mine(review) for review in reviews]

    def _mine(self, review: Review) -> Mined:
        parts, language = text_of(review)
        if language != ENGLISH:
            return Mined(foreign=True)
        tagged = ((part, sentence) for part in parts for sentence in tag(part.text, self._model))
        return Mined([opinion for part, sentence in tagged for opinion in self._opinions(part, sentence)])

    def _opinions(self, plain: Plain, sentence: Sentence) -> Iterator[Opinion]:
        places = sentiment_words(sentence, self._lexicon)
        for mention in self._finder.mentions(sentence):
            aspect = self._aspect_of[mention.feature]
            first = max(mention.start - _QUOTED_WORDS, 0)
            end = mention.end + _QUOTED_WORDS
            quote = _verbatim(plain, sentence[first:end])
            w_min = nearest_sentiment_word(places, mention)
            if w_min is None or not self._is_valid(sentence, mention, w_min):
                yield Opinion(aspect, "neutral", quote)
                continue
            gist = range(max(min(mention.start, w_min), first), min(max(mention.end, w_min + 1), end))
            yield Opinion(
                aspect,
                polarity(sentence, w_min, self._lexicon),
                quote,
                gist=_verbatim(plain, sentence[gist.start : gist.stop]),
            )

    def _is_valid(self, sentence: Sentence, mention: Mention, w_min: int) -> bool:
        return self._patterns is None or opinion_pattern(sentence, mention, w_min) in self._patterns


def _verbatim(plain: Plain, words: Sentence) -> str:
    return plain.verbatim(words[0].start, words[-1].end)
