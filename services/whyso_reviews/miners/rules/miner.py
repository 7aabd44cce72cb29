"""The default miner: reads each sentence as clauses, and gives each verdict to the aspect it is about."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from whyso.events import Review
from whyso.model.domain import Domain
from whyso.settings import Opinions
from whyso_reviews.miners.lexicon import load_lexicon
from whyso_reviews.miners.opinion import Mined, Opinion, fingerprint_of
from whyso_reviews.miners.rules.grammar import parse
from whyso_reviews.miners.rules.polarity import opinions_in
from whyso_reviews.miners.rules.sentence import Sentence, opening_mood
from whyso_reviews.miners.rules.targets import assign_targets
from whyso_reviews.miners.rules.tokens import TOKEN
from whyso_reviews.miners.rules.vocabulary import Vocabulary
from whyso_reviews.text import ENGLISH, Plain, Span, language_of, sentences, text_of

VERSION = "rules 10"
"""Raise it whenever the output changes, so that stored reviews are mined again."""
_QUOTABLE = 0.48
"""The confidence of a domain's own phrases of praise. Fainter wording votes, but is not shown."""


class RuleMiner:
    def __init__(self, domain: Domain, settings: Opinions) -> None:
        lexicon = load_lexicon(settings)
        self._vocabulary = Vocabulary(domain, lexicon)
        self.fingerprint = fingerprint_of(VERSION, list(domain.aspects.items()), domain.neutral, lexicon)

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        return [self._mine(review) for review in reviews]

    def _mine(self, review: Review) -> Mined:
        parts, language = text_of(review)
        if language != ENGLISH:
            return Mined(foreign=True)
        opinions: list[Opinion] = []
        is_foreign = False
        for part in parts:
            spans = sentences(part.text)
            english = [span for span in spans if language_of(part.text[slice(*span)], ENGLISH) == ENGLISH]
            is_foreign |= len(english) < len(spans)
            opinions += self._opinions(part, english, review.rating)
        return Mined(opinions, is_foreign)

    def _opinions(self, plain: Plain, spans: list[Span], rating: float | None) -> Iterator[Opinion]:
        about_other = False
        for start, end in spans:
            pieces = TOKEN.split(plain.text[start:end])
            written = pieces[1::2]
            words = list(map(self._vocabulary.word, written))
            terms = self._vocabulary.find(words)
            mood = opening_mood(words, pieces[-1], about_other)
            about_other = False
            if mood != "other" and not any(term.aspect or term.role == "other" for _, _, term in terms):
                continue
            clauses = parse(terms, Sentence(words, written, mood))
            about_other = clauses[0].mood == clauses[-1].mood == "other" and not clauses[0].personal
            assign_targets(clauses)
            edges = list(accumulate(map(len, pieces), initial=start))  # token n runs from edge 2n+1 to 2n+2
            sentence = plain.verbatim(start, end)
            for found in opinions_in(clauses, words, rating):
                first, last = found.quote
                quote = plain.verbatim(
                    edges[2 * first + 1] if first else start, edges[2 * last] if last < len(words) else end
                )
                gist = plain.verbatim(edges[2 * found.gist[0] + 1], edges[2 * found.gist[1]])
                quotable = found.confidence >= _QUOTABLE
                yield Opinion(found.aspect, found.polarity, quote, found.confidence, gist, sentence, quotable)
