"""Evaluating feature sentiment: the nearest sentiment word, its opinion pattern, and negation."""

from bisect import bisect_left
from collections.abc import Mapping
from statistics import fmean

from whyso.model.cases import Polarity
from whyso_reviews.miners.paper.features import Mention
from whyso_reviews.miners.paper.tagging import Sentence

NEGATION_DISTANCE = 4
NEGATION_TERMS = frozenset(
    """not n't no never none nothing nobody nowhere neither nor without hardly barely scarcely cannot
    aint arent cant couldnt didnt doesnt dont isnt wasnt werent wont wouldnt""".split()  # noqa: SIM905
)
LONGEST_PATTERN = 20
"""Longer patterns do not recur, and spelling them out would take quadratic time in an endless sentence."""


def sentiment_words(sentence: Sentence, lexicon: Mapping[str, float]) -> list[int]:
    """The places of the sentiment words. A negation term is not one, though some lexicons list "no"."""
    return [
        place
        for place, word in enumerate(sentence)
        if lexicon.get(word.text) and word.text not in NEGATION_TERMS
    ]


def nearest_sentiment_word(places: list[int], mention: Mention) -> int | None:
    """The place of w_min, the earlier of two that are as near. A feature such as "noise" is its own."""
    after = bisect_left(places, mention.start)
    around = places[max(after - 1, 0) : after + 1]
    return min(around, key=lambda place: max(mention.start - place, place - mention.end + 1), default=None)


def opinion_pattern(sentence: Sentence, mention: Mention, w_min: int) -> str | None:
    """The parts of speech from the feature to w_min: "FEATURE VBD RB JJ" for "bed was very good"."""
    if abs(w_min - mention.start) > LONGEST_PATTERN:
        return None
    before = sentence[w_min : mention.start]
    after = sentence[mention.end : w_min + 1]
    return " ".join([*(word.tag for word in before), "FEATURE", *(word.tag for word in after)])


def valid_patterns(frequencies: Mapping[str, int]) -> dict[str, int]:
    """A pattern is valid if it occurs more than average."""
    average = fmean(frequencies.values()) if frequencies else 0
    return {pattern: count for pattern, count in frequencies.items() if count > average}


def is_negated(sentence: Sentence, w_min: int) -> bool:
    """Whether a negation term stands within four words of w_min, on either side."""
    near = sentence[max(w_min - NEGATION_DISTANCE, 0) : w_min + NEGATION_DISTANCE + 1]
    return any(word.text in NEGATION_TERMS for word in near)


def polarity(sentence: Sentence, w_min: int, lexicon: Mapping[str, float]) -> Polarity:
    """The polarity of w_min in the lexicon, reversed by negation."""
    return "positive" if (lexicon[sentence[w_min].text] > 0) != is_negated(sentence, w_min) else "negative"
