"""Finds the items whose words match a shopper's query."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.rows import Floats, Mask, Nodes, Records
from whyso.graph.similarity import holders_of
from whyso.graph.word_index import NAME, UNCOUNTED, Holders, Texts, WordIndex, text_of
from whyso.graph.words import is_unspaced, is_word, spelt, tokens_of
from whyso.model.catalogue import Attributes

_AFFIX_LETTERS = 4
"""A word of this many letters also matches as the beginning or the end of a longer one."""
_LEAST_DICE = 0.6
_SLIPS_MENDED = 4
"""How many unknown words of one query are looked up as slips of the finger."""
_MOST_VARIANTS = 50
_INEXACT = 0.8
"""What a plural, a part of a word or a slip counts, where the word itself counts 1."""
_OUTSIDE_NAME = 0.6
_LEAST_COVERAGE = 0.4
"""An item must match this share of a query's words, by their rarity."""
_NEAR_BEST = 0.75
"""It must also match this share of what the best item does."""


class Matches(NamedTuple):
    query: str
    items: Nodes
    scores: Floats
    """From 0 to 1, by how much of the query an item matches, where, and how much of its name that is."""
    tokens: frozenset[str]
    """The catalogue's words that the query's words stand for."""


class Search:
    def __init__(self, index: WordIndex) -> None:
        self._index = index
        self._forwards: list[str] = []
        """The vocabulary in alphabetical order."""
        self._backwards: list[str] = []
        """The same, of each word spelt backwards."""

    def matches(self, query: str, is_owner: bool, listed: Mask) -> Matches:
        """The `listed` items that match.

        A browser's query is matched as if the texts that browsers may not see did not exist.
        """
        index = self._index
        self._take_up_new_words()
        counts = index.holder_counts if is_owner else index.public_counts
        variants: list[dict[str, float]] = []
        weights = []
        slips = 0
        for word in filter(is_word, dict.fromkeys(tokens_of(query))):
            found = self._variants(word, counts)
            if not found and len(word) >= _AFFIX_LETTERS and slips < _SLIPS_MENDED:
                slips += 1
                found = self._nearest(word, counts)
            holders = sum(int(counts[index.vocabulary[variant]]) for variant in found)
            # A short word is often "for" or "the". So it counts half, and not at all if no item has it.
            if found or len(word) >= _AFFIX_LETTERS or is_unspaced(word):
                variants.append(found)
                rarity = np.log1p(index.catalogue_size / max(holders, 1))
                weights.append(rarity if len(word) >= _AFFIX_LETTERS else rarity / 2)
        wanted = np.array(
            [
                (index.vocabulary[variant], number, quality)
                for number, found in enumerate(variants)
                for variant, quality in found.items()
            ],
            _VARIANT,
        )
        wanted.sort(order="word")
        shares = np.array(weights) / (sum(weights) or 1)
        is_visible = index.is_public | is_owner
        items, coverage, scores = _match(index.texts, index.holders, wanted, shares, is_visible)
        coverage *= listed[items]
        is_kept = coverage >= max(_LEAST_COVERAGE, _NEAR_BEST * coverage.max(initial=0))
        return Matches(query, items[is_kept], scores[is_kept], frozenset().union(*variants))

    def quoted(self, matches: Matches, attributes: Attributes) -> list[str]:
        """The phrases by which an item matched, as it spells them. Private texts are never quoted."""
        phrases = []
        unquoted = set(matches.tokens)
        for field in self._index.fields:
            text = text_of(field, attributes) if field.is_public else ""
            tokens = tokens_of(text)
            first = 0
            for end, token in enumerate([*tokens, ""]):
                if token in unquoted:
                    unquoted.remove(token)
                else:
                    if end > first:
                        phrases.append(spelt(text, first, end - first))
                    first = end + 1
        return phrases

    def _variants(self, word: str, counts: np.typing.NDArray[np.int32]) -> dict[str, float]:
        """The catalogue's words that a query's word matches, with what each counts."""
        similar = [f"{word}s"]
        if len(word) >= _AFFIX_LETTERS or is_unspaced(word):
            # A stem that short would let "fork" match "for", so only a plural may leave one.
            shortest = _AFFIX_LETTERS - word.endswith("s")
            similar += [stem for stem in (word[:-1], word[:-2]) if len(stem) >= shortest]
            similar += _beginning_with(self._forwards, word)
            similar += [backwards[::-1] for backwards in _beginning_with(self._backwards, word[::-1])]
        held = sorted(
            (each for each in set(similar) if self._is_held(each, counts)), key=lambda w: (len(w), w)
        )
        variants = dict.fromkeys(held[:_MOST_VARIANTS], _INEXACT)
        return variants | {word: 1.0} if self._is_held(word, counts) else variants

    def _nearest(self, word: str, counts: np.typing.NDArray[np.int32]) -> dict[str, float]:
        """The words that are most like a misspelt one, among those that begin or end as it does."""
        ending_alike = (each[::-1] for each in _beginning_with(self._backwards, word[:-3:-1]))
        own = _trigrams(word)
        likeness = {}
        for other in {*_beginning_with(self._forwards, word[:2]), *ending_alike}:
            if (
                len(other) >= _AFFIX_LETTERS
                and abs(len(other) - len(word)) <= 3
                and self._is_held(other, counts)
            ):
                theirs = _trigrams(other)
                likeness[other] = 2 * len(own & theirs) / (len(own) + len(theirs))
        least = max([_LEAST_DICE, *likeness.values()])
        return {other: _INEXACT for other, dice in likeness.items() if dice >= least}

    def _is_held(self, word: str, counts: np.typing.NDArray[np.int32]) -> bool:
        number = self._index.vocabulary.get(word)
        return number is not None and counts[number] > 0

    def _take_up_new_words(self) -> None:
        if new := self._index.vocabulary.tokens[len(self._forwards) :]:
            self._forwards = sorted(self._forwards + new)
            self._backwards = sorted(self._backwards + [word[::-1] for word in new])


def _beginning_with(words: list[str], prefix: str) -> Iterator[str]:
    for place in range(bisect_left(words, prefix), len(words)):
        if not words[place].startswith(prefix):
            return
        yield words[place]


def _trigrams(word: str) -> set[str]:
    padded = f"  {word} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


_VARIANT = np.dtype([("word", np.int64), ("query_word", np.int64), ("quality", np.float64)])


@compiled
def _match(
    texts: Texts, holders: Holders, variants: Records, shares: Floats, is_visible: Mask
) -> tuple[Nodes, Floats, Floats]:
    """The items that have any of the variants, the share of the query that each matches, and its score.

    The variants are in the order of their words. `shares` are those of the query's words in its weight.
    """
    is_found = np.zeros(len(holders.is_edited), np.bool_)
    for place, variant in enumerate(variants):
        if not texts.words[variant.word].own:
            texts.words[variant.word].own = 1.0 + place  # where the word's variants begin
        for item in holders_of(holders.settled, variant.word):
            is_found[item] = True
        for item in holders_of(holders.edited, variant.word):
            is_found[item] = True
    items = np.flatnonzero(is_found)
    coverage = np.zeros(len(items))
    scores = np.zeros(len(items))
    qualities = np.zeros(len(shares))
    for n, item in enumerate(items):
        qualities[:] = 0.0
        name_words = 0
        name_matches = 0
        for token in texts.rows.data[texts.rows.bounds[item, 0] : texts.rows.bounds[item, 1]]:
            name_words += token.field == NAME
            if token.field >= UNCOUNTED or not is_visible[token.field] or not texts.words[token.word].own:
                continue
            name_matches += token.field == NAME
            for place in range(int(texts.words[token.word].own) - 1, len(variants)):
                variant = variants[place]
                if variant.word != token.word:
                    break
                quality = variant.quality * (1.0 if token.field == NAME else _OUTSIDE_NAME)
                qualities[variant.query_word] = max(qualities[variant.query_word], quality)
        for k in range(len(shares)):
            coverage[n] += shares[k] * (qualities[k] > 0)
            scores[n] += shares[k] * qualities[k]
        scores[n] *= 0.8 + 0.2 * name_matches / max(name_words, 1)
    for variant in variants:
        texts.words[variant.word].own = 0.0
    return items, coverage, scores
