"""Stops in words, for feedback forms and for the list of a user's own."""

from collections.abc import Callable

from whyso.events import Stop
from whyso.graph.semantics import item_id_of
from whyso.model.domain import OWN_RELATIONS
from whyso_explain.wording.grammar import phrase
from whyso_explain.wording.language import Language


def stop_text(language: Language, stop: Stop, label_of: Callable[[str], str]) -> str:
    """A stop as a person's choice: "Nothing in Lisbon". `label_of` gives a node's label for its name."""
    say = language.fill

    def label(name: str) -> str:
        return language.standing_alone(name, label_of(name))

    if stop.node:
        return say("stop_value" if item_id_of(stop.node) is None else "stop_item", label=label(stop.node))
    if stop.relation in OWN_RELATIONS:
        return say(f"stop_{stop.relation}")
    if stop.relation:
        return say("stop_relation", name=language.word(stop.relation))
    if stop.link:
        one, other = sorted(stop.link, key=lambda name: item_id_of(name) is None)
        return say("stop_link", one=label(one), other=label(other))
    if not stop.all:
        return say("stop_type", name=language.word(stop.type or ""))
    first, *others = stop.all
    if not others and item_id_of(first) is None and (words := language.relation_to(first)):
        value = language.band(first) or label_of(first)
        if words.nothing:
            return phrase(words.nothing, value)
        return say("stop_related", predicate=phrase(words.singular, value), value=label(first))
    return say("stop_all", labels=language.listed([*map(label, stop.all)]), count=len(stop.all))
