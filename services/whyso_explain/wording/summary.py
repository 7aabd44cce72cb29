"""The brief explanation (Hussein and Neuhaus, figure 2): what led to an item, in a sentence."""

from collections.abc import Iterable

from whyso_explain.schema.answers import Origin
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.language import Language

_ACTIONS = "view", "cart", "purchase"


def brief(language: Language, origin: Origin, label: str) -> str:
    if origin in _ACTIONS:
        return sentence(language.say("you_did", action=language.say(origin, items=label)))
    return sentence(language.say("related", items=label))


def because(language: Language, starts: Iterable[tuple[Origin, str]]) -> str:
    labels: dict[Origin, list[str]] = {}
    for origin, label in starts:
        labels.setdefault(origin, []).append(label)
    say, listed = language.say, language.listed
    did = [say(origin, items=listed(names)) for origin, names in labels.items() if origin in _ACTIONS]
    related = [name for origin, names in labels.items() if origin not in _ACTIONS for name in names]
    sentences = [say("because", actions=listed(did))] if did else []
    sentences += [say("related", items=listed(related))] if related else []
    return " ".join(map(sentence, sentences))


def fallback(language: Language, rating: float | None, ratings: int) -> str:
    """States the rating and calls nothing popular or good, which the last items of a list may not be."""
    if rating is None:
        return language.say("suggestion")
    return language.say("rated_suggestion", stars=language.number(rating, "0.0"), count=ratings)
