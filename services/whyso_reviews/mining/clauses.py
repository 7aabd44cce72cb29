"""The default miner: finds each clause's aspects and sums its sentiment."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from whyso.cases import Polarity
from whyso.domain import Domain
from whyso.events import Review
from whyso.settings import Opinions
from whyso_reviews.mining.attachment import attach
from whyso_reviews.mining.grammar import P, parse
from whyso_reviews.mining.lexicon import load_lexicon
from whyso_reviews.mining.opinion import Mined, Opinion, fingerprint_of
from whyso_reviews.mining.text import Plain, is_foreign, sentences, strip_markup
from whyso_reviews.mining.tokens import TOKEN, spelling
from whyso_reviews.mining.vocabulary import Vocabulary


class ClauseMiner:
    def __init__(self, domain: Domain, settings: Opinions) -> None:
        lexicon = load_lexicon(settings)
        self._vocabulary = Vocabulary(domain, lexicon)
        self.fingerprint = fingerprint_of(1, domain.aspects, lexicon)

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        return [self._mine(review) for review in reviews]

    def _mine(self, review: Review) -> Mined:
        parts = strip_markup(review.title), strip_markup(review.text)
        if is_foreign(" ".join(part.text for part in parts)):
            return Mined(foreign=True)
        return Mined([opinion for part in parts for opinion in self._opinions(part, review.rating)])

    def _opinions(self, plain: Plain, stars: float | None) -> Iterator[Opinion]:
        for start, end in sentences(plain.text):
            pieces = TOKEN.split(plain.text[start:end])
            words = list(map(spelling, pieces[1::2]))
            clauses = parse(self._vocabulary.find(words), words)
            attach(clauses)
            edges = list(accumulate(map(len, pieces), initial=start))
            for clause in clauses:
                for m in clause.mentions:
                    if m.aspect:
                        score = m.score + (0.15 * (stars - 3.4) if stars else 0)
                        polarity: Polarity = "positive" if score > P["thr"] else "negative" if score < -P["nthr"] else "neutral"
                        first, last = min(m.first, clause.start), max(m.last, clause.end)
                        quote = plain.verbatim(edges[2 * first + 1], edges[2 * last])
                        yield Opinion(m.aspect, polarity, quote, min(1, abs(score) / 2))
