"""The default miner: finds each clause's aspects and sums its sentiment."""

import re
from collections.abc import Iterator, Sequence

from whyso.cases import Polarity
from whyso.domain import Domain
from whyso.events import Review
from whyso.settings import Opinions
from whyso_reviews.mining.lexicon import load_lexicon
from whyso_reviews.mining.opinion import Mined, Opinion, fingerprint_of
from whyso_reviews.mining.text import Plain, clauses, is_foreign, sentences, strip_markup


class ClauseMiner:
    def __init__(self, domain: Domain, settings: Opinions) -> None:
        self._lexicon = load_lexicon(settings)
        self._aspects = {
            word.lower(): name for name, aspect in domain.aspects.items() for word in aspect.words
        }
        self.fingerprint = fingerprint_of(0, self._aspects, self._lexicon)

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        return [self._mine(review) for review in reviews]

    def _mine(self, review: Review) -> Mined:
        parts = strip_markup(review.title), strip_markup(review.text)
        if is_foreign(" ".join(part.text for part in parts)):
            return Mined(foreign=True)
        return Mined([opinion for part in parts for opinion in self._opinions(part)])

    def _opinions(self, plain: Plain) -> Iterator[Opinion]:
        for sentence in sentences(plain.text):
            for start, end in clauses(plain.text, sentence):
                words = re.findall(r"[\w']+", plain.text[start:end].lower().replace("’", "'"))
                score = sum(self._lexicon.get(word, 0) for word in words)
                if any(word == "not" or word.endswith("n't") for word in words):
                    score = -score
                polarity: Polarity = "positive" if score > 0 else "negative" if score < 0 else "neutral"
                for aspect in dict.fromkeys(self._aspects[word] for word in words if word in self._aspects):
                    yield Opinion(aspect, polarity, plain.verbatim(start, end), min(1, abs(score)))
