"""Finds the phrase that a reason quotes of two items which their words link."""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_in_place, int64
from whyso.graph.rows import Floats, Mask, Records
from whyso.graph.word_index import NAME, UNCOUNTED, WordIndex, text_of
from whyso.graph.words import spelt, tokens_of
from whyso.model.catalogue import Attributes

_MOST_WORDS = 4


class SharedPhrase(NamedTuple):
    text: str
    """As the second item spells it."""
    is_in_names: bool


def shared_phrase(index: WordIndex, one: int, other: int, attributes: Attributes) -> SharedPhrase | None:
    """The weightiest run of up to four words that both items have, in texts that browsers may see.

    `attributes` are the second item's. None if most of what the two share is in private texts.
    """
    (bounds, tokens), words, weights = index.texts
    first, count, field, own_field = _heaviest_run(
        bounds, tokens, words, weights, index.is_public, one, other
    )
    if not count:
        return None
    text = spelt(text_of(index.fields[field], attributes), first, count)
    return SharedPhrase(text, field == own_field == NAME)


def phrase_in_both(
    index: WordIndex, phrase: SharedPhrase, one: Attributes, other: Attributes
) -> SharedPhrase | None:
    """The phrase as the second of two other texts spells it, if both have it where browsers may see."""
    wanted = tokens_of(phrase.text)
    first = _find(index, wanted, one)
    second = _find(index, wanted, other)
    if first is None or second is None:
        return None
    return SharedPhrase(second.text, first.is_in_names and second.is_in_names)


def _find(index: WordIndex, wanted: list[str], attributes: Attributes) -> SharedPhrase | None:
    for number, field in enumerate(index.fields):
        text = text_of(field, attributes) if field.is_public and field.weight else ""
        tokens = tokens_of(text)
        for place in range(len(tokens)):
            if tokens[place : place + len(wanted)] == wanted:
                return SharedPhrase(spelt(text, place, len(wanted)), number == NAME)
    return None


@compiled
def _heaviest_run(
    bounds: np.typing.NDArray[np.intp],
    tokens: Records,
    words: Records,
    weights: Floats,
    is_public: Mask,
    one: int,
    other: int,
) -> tuple[int, int, int, int]:
    """The run's place in the second item's field, its tokens, that field, and the first item's field."""
    own = tokens[bounds[one, 0] : bounds[one, 1]]
    theirs = tokens[bounds[other, 0] : bounds[other, 1]]
    found = 0, 0, 0, 0
    heaviest = 0.0
    public_weight = 0.0
    private_weight = 0.0
    field_start = 0
    for j in range(len(theirs)):
        field = int64(theirs[j].field) % UNCOUNTED
        if j and field != theirs[j - 1].field % UNCOUNTED:
            field_start = j
        for i in range(len(own)):
            if own[i].word != theirs[j].word:
                continue
            own_field = int64(own[i].field) % UNCOUNTED
            product = words[own[i].word].rarity ** 2 * weights[own[i].field] * weights[theirs[j].field]
            if not (is_public[field] and is_public[own_field]):
                private_weight += product
                continue
            public_weight += product
            count, rarity = _run_from(own[i:], theirs[j:], words)
            weight = rarity * weights[field] * weights[own_field]
            if weight > heaviest:
                heaviest = weight
                found = j - field_start, count, field, own_field
    return found if public_weight >= private_weight else (0, 0, 0, 0)


@compiled_in_place
def _run_from(own: Records, theirs: Records, words: Records) -> tuple[int, float]:
    """How many tokens two fields have in common from their first on, and the rarity of those words."""
    count = 0
    word_count = 0
    rarity = 0.0
    while count < min(len(own), len(theirs)) and own[count].word == theirs[count].word:
        is_in_fields = own[count].field % UNCOUNTED == own[0].field % UNCOUNTED
        is_in_fields &= theirs[count].field % UNCOUNTED == theirs[0].field % UNCOUNTED
        word_count += words[own[count].word].rarity > 0
        if word_count > _MOST_WORDS or not is_in_fields:
            break
        rarity += words[own[count].word].rarity
        count += 1
    return count, rarity
