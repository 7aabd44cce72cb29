"""Turns what the model reads in each sentence into opinions, in the light of the review's stars or tone."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from whyso.events import Review
from whyso.model.cases import Polarity
from whyso.model.domain import Aspect, Domain
from whyso_reviews.miners.model.download import tuning_digest
from whyso_reviews.miners.model.reading import Finding, Reader, Reading, Wording
from whyso_reviews.miners.model.sentences import Sentence, sentences_of
from whyso_reviews.miners.opinion import HIGH_STARS, LOW_STARS, Mined, Opinion, fingerprint_of
from whyso_reviews.text import ENGLISH, text_of

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

VERSION = "model 6"
"""Raise it whenever the output changes under the same weights, so that stored reviews are mined again."""
_ACCEPTED = {"positive": 0.55, "negative": 0.5, "neutral": 0.7}
"""The least confidence of an opinion that the rest of its review does not go against."""
_AGAINST_THE_TONE = 0.8
"""The least confidence of one that it goes clearly against."""
_AGAINST_THE_STARS = 0.95
"""The least confidence of a plain sentence that its review's stars go against."""
_IMPLIED = {"positive": 0.65, "negative": 0.7, "neutral": 0.7}
"""Fainter opinions that do not name their aspect are often about another."""
_PLAIN_WORDS = 7
_PLAIN_CHARACTERS = 50
"""A sentence this short that names its aspect is plain: "The fit is poor"."""
_QUOTABLE = 0.85
_QUOTABLE_IF_NAMED = 0.8
_BACKS_UP = 0.7
_WORDS_BESIDE_RULES = 4
"""The model reads worse with all the names of parts that a domain lists for the rules."""

LoadEncoder = Callable[[], "Encoder | None"]


class ModelMiner:
    """Asks for the encoder only when a review has words. If it gets none, that review is left unread.

    With `beside_rules` it leaves out the sentences that the rules read: the English of English reviews.
    """

    def __init__(self, domain: Domain, load_encoder: LoadEncoder, beside_rules: bool = False) -> None:
        self._domain = domain
        self._load_encoder = load_encoder
        self._beside_rules = beside_rules
        self._reader: Reader | None = None
        aspects = list(domain.aspects.items())
        self.fingerprint = fingerprint_of(VERSION, tuning_digest(), aspects, domain.polarity)

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        split = list(map(self._sentences, reviews))
        wordings = list(dict.fromkeys(_wording(sentence) for sentences in split for sentence in sentences))
        if not wordings or not self._domain.aspects:
            return [Mined(foreign=_is_foreign(sentences)) for sentences in split]
        if (encoder := self._load_encoder()) is None:
            return [Mined(foreign=_is_foreign(sentences), unread=bool(sentences)) for sentences in split]
        self._reader = self._reader or Reader(encoder, self._aspects_to_find(), self._domain.polarity)
        readings = self._reader.read(wordings)
        return [
            Mined(list(self._opinions(sentences, readings, review.rating)), _is_foreign(sentences))
            for review, sentences in zip(reviews, split, strict=True)
        ]

    def _sentences(self, review: Review) -> list[Sentence]:
        text = text_of(review)
        if self._beside_rules and text.language == ENGLISH:
            return [sentence for sentence in sentences_of(text) if sentence.language != ENGLISH]
        return list(sentences_of(text))

    def _aspects_to_find(self) -> dict[str, Aspect]:
        most = _WORDS_BESIDE_RULES if self._beside_rules else None
        return {name: Aspect(a.label, a.words[:most]) for name, a in self._domain.aspects.items()}

    def _opinions(
        self, sentences: list[Sentence], readings: dict[Wording, Reading], rating: float | None
    ) -> Iterator[Opinion]:
        """The opinions, at most one for each sentence and aspect.

        An opinion's gist is the clause that matched.
        """
        read = [readings[_wording(sentence)] for sentence in sentences]
        # Dividing by one more makes the tone of a short review count for less.
        tone = sum(reading.tone for reading in read) / (len(read) + 1)
        for sentence, reading in zip(sentences, read, strict=True):
            part, start, end, language = sentence
            named = [finding for finding in reading.findings if self._is_named(finding, sentence)]
            for finding in reading.findings:
                is_named = finding in named
                is_plain = is_named and _is_short(sentence.text)
                is_clear = is_named or self._is_clearly_implied(finding, named)
                if is_clear and _is_accepted(finding, rating, tone, is_plain):
                    yield Opinion(
                        finding.aspect,
                        finding.polarity,
                        part.verbatim(start, end),
                        round(finding.confidence, 2),
                        part.verbatim(start + finding.clause[0], start + finding.clause[1]),
                        quotable=finding.confidence >= (_QUOTABLE_IF_NAMED if is_named else _QUOTABLE),
                        backs_up=finding.confidence >= _BACKS_UP and is_named,
                        language=language,
                    )

    def _is_named(self, finding: Finding, sentence: Sentence) -> bool:
        clause = sentence.text[slice(*finding.clause)].lower()
        return any(word.lower() in clause for word in self._domain.aspects[finding.aspect].words)

    def _is_clearly_implied(self, finding: Finding, named: list[Finding]) -> bool:
        """Whether to trust a finding whose clause does not name its aspect. It may name another one."""
        if any(other.clause == finding.clause and other.confidence > finding.confidence for other in named):
            return finding.confidence >= _QUOTABLE
        # Beside the rules every sentence is in another language than the words, so naming tells nothing.
        return self._beside_rules or finding.confidence >= _IMPLIED[finding.polarity]


def _is_accepted(finding: Finding, rating: float | None, tone: float, is_plain: bool) -> bool:
    """Whether a finding is sure enough. Most that go against the rest of their review are misread."""
    least = _ACCEPTED[finding.polarity]
    if rating is None or LOW_STARS <= rating <= HIGH_STARS:
        against = max(0, _opposition(finding.polarity, tone))
        return finding.confidence >= min(least + against, _AGAINST_THE_TONE)
    if _opposition(finding.polarity, 1 if rating > HIGH_STARS else -1) > 0:
        return is_plain and finding.confidence >= _AGAINST_THE_STARS
    return finding.confidence >= least


def _opposition(polarity: Polarity, tone: float) -> float:
    """How far a tone goes against an opinion, from -1 where it agrees to 1."""
    return {"positive": -tone, "negative": tone, "neutral": 0}[polarity]


def _is_short(sentence: str) -> bool:
    return len(sentence) <= _PLAIN_CHARACTERS and len(sentence.split()) <= _PLAIN_WORDS


def _wording(sentence: Sentence) -> Wording:
    return Wording(sentence.text, sentence.language)


def _is_foreign(sentences: list[Sentence]) -> bool:
    return any(sentence.language != ENGLISH for sentence in sentences)
