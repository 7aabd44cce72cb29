"""Finds the words and phrases that set some texts apart from others, by Dunning's log-likelihood ratio."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from math import log
from pathlib import Path

from whyso.graph.words import is_unspaced, is_word, spelt, tokens_of

_SHOWN = 5
_LONGEST = 3
_LEAST_SHARE = 0.1
_LEAST_TEXTS = 3
"""A phrase must be in this share of the texts, and in so many."""
_LEAST_RATIO = 6.63
"""Chance gives a greater log-likelihood ratio once in a hundred times."""
_MOSTLY = 0.6
"""A longer phrase takes the place of a part of it, if it is in this share of the part's texts."""
_CHARACTERS_READ = 1_500
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")

Phrase = tuple[str, ...]


def telling_words(texts: Sequence[str], others: Sequence[str], known: Iterable[str]) -> list[str]:
    """Up to five phrases that far more of `texts` hold than of `others`, the most telling first.

    The words of the `known` names, such as the aspect's, tell nothing alone.
    """
    places = [_phrases_of(text) for text in texts]
    counts = Counter(phrase for found in places for phrase in found)
    least = max(_LEAST_TEXTS, _LEAST_SHARE * len(texts))
    untelling = _empty_words().union(*map(tokens_of, known))
    common = {each for each, count in counts.items() if count >= least and not untelling.issuperset(each)}
    elsewhere = Counter(phrase for text in others for phrase in _phrases_of(text) if phrase in common)
    ratios = {
        each: _log_likelihood(counts[each], len(texts), elsewhere[each], len(others)) for each in common
    }
    ranked = sorted((each for each in common if ratios[each] > _LEAST_RATIO), key=lambda p: (-ratios[p], p))

    chosen: list[str] = []
    used: set[str] = set()
    for phrase in ranked:
        if len(chosen) < _SHOWN and used.isdisjoint(_stems(phrase)):
            longer = [p for p in ranked if set(phrase) <= set(p) and counts[p] >= _MOSTLY * counts[phrase]]
            whole = max(longer, key=len)
            used |= _stems(whole)
            text, place = next((t, at[whole]) for t, at in zip(texts, places, strict=True) if whole in at)
            chosen.append(spelt(_plain(text), place, len(whole)).lower())
    return chosen


def _phrases_of(text: str) -> dict[Phrase, int]:
    """A text's runs of words that begin and end with one that says something, each with its place."""
    tokens = tokens_of(_plain(text))
    empty = _empty_words()
    phrases: dict[Phrase, int] = {}
    for first, token in enumerate(tokens):
        if token in empty:
            continue
        for last in range(first, min(first + _LONGEST, len(tokens))):
            if not is_word(tokens[last]):
                break
            if tokens[last] not in empty and (last > first or not token.isdecimal()):
                phrases.setdefault(tuple(tokens[first : last + 1]), first)
    return phrases


def _plain(text: str) -> str:
    return _MARKUP.sub(" | ", text[:_CHARACTERS_READ])


def _stems(phrase: Phrase) -> set[str]:
    """The beginnings of its words, so that "chip" does not follow "chips"."""
    words = (token for token in phrase if token not in _empty_words())
    return {token if is_unspaced(token) else token.removesuffix("s")[:5] for token in words}


def _log_likelihood(count: int, texts: int, other_count: int, others: int) -> float:
    """The ratio G², or 0 unless the first share is over twice the second."""
    if count * others <= 2 * other_count * texts:
        return 0.0

    def likelihood(hits: int, total: int) -> float:
        return sum(part * log(part / total) for part in (hits, total - hits) if part)

    apart = likelihood(count, texts) + likelihood(other_count, others)
    return 2 * (apart - likelihood(count + other_count, texts + others))


@cache
def _empty_words() -> frozenset[str]:
    lines = Path(__file__).with_name("empty-words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(token for line in lines if not line.startswith("#") for token in tokens_of(line))
