"""Reads sentences with the encoder, and reads again the clauses that it is apt to get wrong."""

import logging
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from whyso.model.cases import NEGATIVE, POLARITIES, POSITIVE, Polarity
from whyso.model.domain import Aspect, FittedPolarity
from whyso_reviews.miners.model.download import tuning_digest
from whyso_reviews.miners.model.sentences import clause_at
from whyso_reviews.text import Span
from whyso_reviews.text.phrases import words_in
from whyso_reviews.text.word_lists import function_words

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder, Floats, Scores

logger = logging.getLogger(__name__)

_FAINT = 0.3
"""Below this confidence a sentence is taken to say nothing of an aspect."""
_BEYOND_DOUBT = 0.93
"""Below this confidence a clause is also read without the rest of its sentence."""
_DENIED_WORDS = 2
"""The most words that follow a negation which denies a fault: "not too loud"."""
_CLEAR_FAULT = 0.8
_SURER = 0.03
"""How much surer a complaint must be without its negation, for the negation to be a denial."""
_ELIDED_NEGATION = re.compile(r"\bn['’](?=[aeéêiouyh])", re.IGNORECASE)
"""The French "n'", which is no word of its own."""


class Wording(NamedTuple):
    text: str
    language: str


class Finding(NamedTuple):
    """What one sentence seems to say of one aspect."""

    aspect: str
    polarity: Polarity
    confidence: float
    clause: Span
    """The part of the sentence that matched the aspect."""


class Reading(NamedTuple):
    findings: list[Finding]
    tone: float
    """From -1 for a complaint about anything to 1 for praise."""


class _Candidate(NamedTuple):
    sentence: Wording
    aspect: int
    confidences: "Floats"
    """For each of `POLARITIES`."""
    span: Span

    @property
    def clause(self) -> Wording:
        return Wording(self.sentence.text[slice(*self.span)], self.sentence.language)


class Reader:
    """Reads sentences for some aspects. No reading depends on the other sentences."""

    def __init__(
        self, encoder: "Encoder", aspects: dict[str, Aspect], polarity: FittedPolarity | None
    ) -> None:
        self._encoder = encoder
        self._names = list(aspects)
        self._queries = encoder.queries(aspects.values())
        self._site_weights: Sequence[float] = ()
        if polarity and polarity.model == tuning_digest():
            self._site_weights = polarity.weights
        elif polarity:
            logger.warning(
                "The domain's [polarity] was fitted to another release's model, and is not used. Copy a new "
                "one from what `whyso init --reviews` writes"
            )

    def read(self, sentences: Sequence[Wording]) -> dict[Wording, Reading]:
        scores = self._score([sentence.text for sentence in sentences])
        readings = {s: Reading([], tone) for s, tone in zip(sentences, scores.tones.tolist(), strict=True)}
        candidates = []
        for number, aspect in np.argwhere(scores.confidence.max(axis=2) >= _FAINT).tolist():
            sentence = sentences[number]
            span = clause_at(sentence.text, int(scores.places[number, aspect]), sentence.language)
            candidates.append(_Candidate(sentence, aspect, scores.confidence[number, aspect], span))
        candidates = self._with_second_reading(candidates)
        denials = self._denials(candidates)
        for candidate in candidates:
            side = int(candidate.confidences.argmax())
            is_denied = side == NEGATIVE and candidate.clause in denials
            if not (is_denied or (side == POSITIVE and _is_no_praise(candidate.clause))):
                confidence = float(candidate.confidences[side])
                finding = Finding(self._names[candidate.aspect], POLARITIES[side], confidence, candidate.span)
                readings[candidate.sentence].findings.append(finding)
        return readings

    def _with_second_reading(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """Averages a doubtful reading with that of its clause alone, since neighbouring clauses rub off."""
        doubtful = [
            number
            for number, candidate in enumerate(candidates)
            if candidate.confidences.max() < _BEYOND_DOUBT and candidate.clause != candidate.sentence
        ]
        alone = self._confidences([candidates[number].clause.text for number in doubtful])
        settled = list(candidates)
        for number in doubtful:
            candidate = candidates[number]
            mean = (candidate.confidences + alone[candidate.clause.text][candidate.aspect]) / 2
            settled[number] = candidate._replace(confidences=mean)
        return settled

    def _denials(self, candidates: list[_Candidate]) -> set[Wording]:
        """The clauses that deny a fault: those that are a surer complaint without their negation.

        The encoder takes a negation for a sign of a complaint, so it faults a room that was "nicht laut".
        """
        negated = [
            (candidate, affirmed)
            for candidate in candidates
            if candidate.confidences.argmax() == NEGATIVE and (affirmed := _affirmed(candidate.clause))
        ]
        read = self._confidences([text for c, affirmed in negated for text in (c.clause.text, affirmed)])
        return {
            candidate.clause
            for candidate, affirmed in negated
            if read[affirmed][candidate.aspect, NEGATIVE]
            >= max(_CLEAR_FAULT, read[candidate.clause.text][candidate.aspect, NEGATIVE] + _SURER)
        }

    def _confidences(self, texts: list[str]) -> dict[str, "Floats"]:
        """For each text, the confidences by aspect and polarity."""
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._score(distinct).confidence, strict=True))

    def _score(self, texts: list[str]) -> "Scores":
        return self._encoder.score(texts, self._queries, site_weights=self._site_weights)


def _affirmed(clause: Wording) -> str:
    """A clause without its negations, if it ends soon after the last. Otherwise an empty text."""
    words = function_words(clause.language)
    negations = list(words.negation.finditer(clause.text)) if words else []
    if not (words and negations) or len(words_in(clause.text[negations[-1].end() :])) > _DENIED_WORDS:
        return ""
    return " ".join(_ELIDED_NEGATION.sub("", words.negation.pattern.sub("", clause.text)).split())


def _is_no_praise(clause: Wording) -> bool:
    """Whether a clause gives advice on size or tells what the item once was, which read like praise."""
    words = function_words(clause.language)
    return bool(words and words.no_praise and words.no_praise.search(clause.text))
