"""Stops in words, for feedback forms and for the list of a user's own."""

from collections.abc import Callable

from whyso.events import Stop
from whyso.graph.semantics import item_id_of
from whyso.model.domain import OWN_RELATIONS
from whyso_explain.wording.catalogue import RelationWords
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
    relations = [None if item_id_of(name) else language.relation_to(name) for name in stop.all]
    values = [language.band(name) or label_of(name) for name in stop.all]
    predicates = [
        _predicate(language, words, value, is_band=bool(language.band(name)))
        for words, value, name in zip(relations, values, stop.all, strict=True)
        if words
    ]
    if len(predicates) < len(stop.all):
        return say("stop_all", labels=language.listed([*map(label, stop.all)]), count=len(stop.all))
    if len(predicates) > 1:
        return say("stop_combined", predicates=language.listed(predicates))
    if relations[0] and relations[0].nothing:
        return phrase(relations[0].nothing, values[0])
    return say("stop_related", predicate=predicates[0], value=label(stop.all[0]))


def _predicate(language: Language, words: RelationWords, value: str, is_band: bool) -> str:
    """What is said of the items with a value, such as "is in Lisbon".

    A common noun lacks its article, so it is quoted: offers “bar”.
    """
    is_common_noun = value[:1].islower() and not is_band
    return phrase(words.singular, language.fill("quoted", words=value) if is_common_noun else value)
