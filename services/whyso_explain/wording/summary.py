"""The brief explanation (Hussein and Neuhaus, figure 2): what led to an item, in a sentence."""

from whyso_explain.schema.answers import Origin
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.language import Language

_ACTIONS = "view", "cart", "purchase"


def brief(language: Language, origin: Origin, label: str) -> str:
    """You viewed A."""
    if origin in _ACTIONS:
        return sentence(language.template("you_did")(action=language.template(origin)(items=label)))
    return sentence(language.template("searched" if origin == "search" else "related")(items=label))


def because(language: Language, starts: list[tuple[Origin, str]]) -> str:
    """Because you viewed A and bought B. `starts` holds each start's origin and label."""
    clicked: dict[Origin, list[str]] = {}
    related = []
    queries = []
    for origin, label in starts:
        if origin in _ACTIONS:
            clicked.setdefault(origin, []).append(label)
        elif origin == "search":
            queries.append(language.template("quoted")(words=label))
        else:
            related.append(label)
    sentences = [language.template("because_searched")(queries=language.listed(queries))] if queries else []
    if clicked:
        actions = [
            language.template(origin)(items=language.listed(labels)) for origin, labels in clicked.items()
        ]
        sentences.append(language.template("because")(actions=language.listed(actions)))
    if related:
        sentences.append(language.template("related")(items=language.listed(related)))
    return " ".join(map(sentence, sentences))


def fallback(language: Language, rating: float | None, ratings: int) -> str:
    """States the rating and calls nothing popular or good, which the last items of a list may not be."""
    if rating is None:
        return language.say("suggestion")
    return language.say("rated_suggestion", stars=language.number(rating, "0.0"), count=ratings)
