"""Identifies a text's language with py3langid, helped on short texts by lists of common words."""

import re
from functools import cache
from typing import TYPE_CHECKING

from whyso_reviews.text.phrases import words_in
from whyso_reviews.text.word_lists import common_words, languages, personal_names

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

ENGLISH = "en"
_SAMPLE = 600
_NO_WORD = re.compile("[a-zA-Z]{50,}")
_LATIN_LETTER = re.compile("[a-zA-Z]")
_NEARLY_ALL = 0.8
"""A text with this share of common English words is English, and the detector is not asked."""

# What a language adds to its log-likelihood for...
_BEING_LISTED = 6  # having word lists, as the commonest languages of reviews do,
_BEING_ENGLISH = 4
_BEING_THE_REVIEWS = 8  # being that of the review around a sentence,
_PER_COMMON_WORD = 5  # and each word that is on its list.
_PER_ENGLISH_WORD = 3  # The English list is far longer, and shares many words with other languages.


def language_of(text: str, review_language: str | None = None) -> str:
    """The ISO 639 code of the language that most of a text without markup is in.

    For one sentence of a review, give the review's language: a few words seldom outweigh it.
    """
    sample = text[:_SAMPLE]
    if _is_english(words_in(sample.lower())):
        return ENGLISH
    if review_language == ENGLISH and sample.isascii() and not _has_unknown_lower_case_word(sample):
        return ENGLISH
    words = _without_names(words_in(_NO_WORD.sub(" ", sample)))
    if review_language and len(words) < 2 and sample.isascii():
        return review_language
    if _is_english(words):
        return ENGLISH
    # The codes of three letters are dialects and creoles, which would win short texts from their neighbours.
    scores: dict[str, float] = {
        code: score for code, score in _detector().rank(" ".join(words)) if len(code) == 2
    }
    for language in languages():
        per_word = _PER_ENGLISH_WORD if language == ENGLISH else _PER_COMMON_WORD
        scores[language] += _BEING_LISTED + per_word * _count_common(words, language)
    scores[ENGLISH] += _BEING_ENGLISH
    if review_language in scores:
        scores[review_language] += _BEING_THE_REVIEWS
    if not _LATIN_LETTER.search(sample):
        del scores[ENGLISH]
    # The detector gives every language the same score where it recognises nothing.
    return max(scores, key=lambda language: (scores[language], language == ENGLISH))


def _is_english(words: list[str]) -> bool:
    return _count_common(words, ENGLISH) >= _NEARLY_ALL * len(words)


def _has_unknown_lower_case_word(text: str) -> bool:
    """Spares the detector the many English sentences whose only uncommon words are names."""
    return any(word.islower() and word not in common_words() for word in words_in(text))


def _count_common(words: list[str], language: str) -> int:
    return sum(map(common_words(language).__contains__, words))


def _without_names(words: list[str]) -> list[str]:
    """The words in lower case, less the names of people, places and brands, which tell no language."""
    kept = []
    for place, word in enumerate(words):
        lower = word.lower()
        may_be_name = lower in personal_names() or (place > 0 and word.istitle())
        if not may_be_name or lower in _words_of_any_language():
            kept.append(lower)
    return kept


@cache
def _words_of_any_language() -> frozenset[str]:
    return frozenset[str]().union(*map(common_words, languages()))


@cache
def _detector() -> "LanguageIdentifier":
    """Loaded on first use, since it takes half a second and 100 MB."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
