"""Splits a text in any language into the sentences that the encoder reads, and finds their clauses."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from whyso_reviews.text import ENGLISH, Plain, ReviewText, Span, language_of, sentences
from whyso_reviews.text.word_lists import function_words

if TYPE_CHECKING:
    from spacy.language import Language

_LINE = re.compile(r"[^\n\r•|]+")
_PIECE = re.compile(r"\S(?:.{0,299}$|.{100,298}[,;，、]|.{100,299}(?=\s)|.{299})")
"""A sentence, or as much of a long one as the encoder reads well: up to a comma, or else a space."""
_PAUSE = re.compile(r"[,:](?!\d)|[;()，；、،]| [-–—] ")
_UNSPACED = {"ja": "zh"}
"""spaCy splits Chinese by character, which finds Japanese full stops without a dictionary."""


class Sentence(NamedTuple):
    part: Plain
    """The title or the body that holds it."""
    start: int
    end: int
    language: str

    @property
    def text(self) -> str:
        return self.part.text[self.start : self.end]


def sentences_of(review: ReviewText) -> Iterator[Sentence]:
    """A review's sentences, each with its own language."""
    for part in review.parts:
        for start, end in _whole_sentences(part.text, review.language):
            language = language_of(part.text[start:end], review.language)
            for piece in _PIECE.finditer(part.text, start, end):
                if any(map(str.isalpha, piece[0])):
                    yield Sentence(part, piece.start(), piece.start() + len(piece[0].rstrip()), language)


def clause_at(sentence: str, place: int, language: str) -> Span:
    """The part of a sentence around one character, from one punctuation mark or "but" to the next."""
    words = function_words(language)
    breaks = [*_PAUSE.finditer(sentence), *(words.contrast.finditer(sentence) if words else ())]
    start = max((found.end() for found in breaks if found.end() <= place), default=0)
    end = min((found.start() for found in breaks if found.start() > place), default=len(sentence))
    clause = sentence[start:end]
    return end - len(clause.lstrip()), start + len(clause.rstrip())


def _whole_sentences(text: str, language: str) -> list[Span]:
    """English is split as the rules split it, and other languages by spaCy."""
    if language == ENGLISH:
        return sentences(text)
    pipeline = _pipeline(_UNSPACED.get(language, language))
    with pipeline.memory_zone():  # or spaCy would keep every word that it has seen
        return [
            (line.start() + sentence.start_char, line.start() + sentence.end_char)
            for line in _LINE.finditer(text)
            for sentence in pipeline(line[0]).sents
        ]


@cache
def _pipeline(language: str) -> "Language":
    import spacy

    try:
        pipeline = spacy.blank(language)
    except ImportError:  # spaCy lacks the language, or needs another package for its words
        return _pipeline("xx")
    pipeline.add_pipe("sentencizer")
    return pipeline
