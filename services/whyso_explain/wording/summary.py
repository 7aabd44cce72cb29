"""The brief explanation (Hussein and Neuhaus, figure 2): what led to an item, in a sentence."""

from collections.abc import Iterable
from functools import lru_cache

from whyso_explain.schema.answers import Origin
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.language import KEPT_TEXTS, Language

_ACTIONS = "view", "cart", "purchase"


@lru_cache(KEPT_TEXTS)
def brief(language: Language, origin: Origin, label: str) -> str:
    """You viewed A."""
    if origin in _ACTIONS:
        return sentence(language.fill("you_did", action=language.fill(origin, items=label)))
    return sentence(language.fill("related", items=label))


@lru_cache(KEPT_TEXTS)
def because(language: Language, starts: Iterable[tuple[Origin, str]]) -> str:
    """Because you viewed A and bought B. `starts` is a tuple of each start's origin and label."""
    clicked: dict[Origin, list[str]] = {}
    related = []
    for origin, label in starts:
        if origin in _ACTIONS:
            clicked.setdefault(origin, []).append(label)
        else:
            related.append(label)
    sentences = []
    if clicked:
        actions = [language.fill(origin, items=language.listed(labels)) for origin, labels in clicked.items()]
        sentences.append(language.fill("because", actions=language.listed(actions)))
    if related:
        sentences.append(language.fill("related", items=language.listed(related)))
    return " ".join(map(sentence, sentences))


def fallback(language: Language, rating: float | None, ratings: int) -> str:
    """States the rating and calls nothing popular or good, which the last items of a list may not be."""
    if rating is None:
        return language.say("suggestion")
    return language.say("rated_suggestion", stars=language.number(rating, "0.0"), count=ratings)
