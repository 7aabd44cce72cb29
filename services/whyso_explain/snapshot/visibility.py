"""Which of an item's attributes an answer holds."""

from collections.abc import Set

from whyso.events.offers import MARKETS, VARIANTS
from whyso.model.catalogue import Attributes, entries_of, variants_of

_NOT_ATTRIBUTES = frozenset({"label", "aliases", "hidden"})
_ALWAYS_IN_A_VARIANT = frozenset({"id", "label", "available"})


def for_owner(attributes: Attributes) -> Attributes:
    return {name: value for name, value in attributes.items() if name not in _NOT_ATTRIBUTES}


def for_browser(attributes: Attributes, public: Set[str]) -> Attributes:
    """A shop's export also holds its purchase costs, so browsers see only what the domain names.

    That holds inside a variant and an entry too.
    """
    shown = {name: value for name, value in attributes.items() if name in public}
    if VARIANTS in shown and (variants := variants_of(shown)):
        shown[VARIANTS] = [for_browser(each, public | _ALWAYS_IN_A_VARIANT) for each in variants]
    if MARKETS in shown and (entries := entries_of(shown)):
        shown[MARKETS] = {market: for_browser(entry, public) for market, entry in entries.items()}
    return shown
