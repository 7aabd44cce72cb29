"""What an item offers in each market: the stock, price and options that follow from variants and entries."""

from contextlib import suppress
from math import isfinite

from whyso.events.offers import MARKETS, VARIANTS
from whyso.model.catalogue import Attributes, entries_of, variants_of

PRICE = "price"
TRACKED = "stock_tracked"
"""Whether Shopify counts a variant's stock. Webhooks do not say, and give 0 for what is not counted."""
NOT_AT_HOME = ":not_at_home"
"""Marks an item that the home market lacks, in what `as_offered` gives."""
NOT_INHERITED = frozenset({"available", PRICE, VARIANTS, MARKETS, NOT_AT_HOME})
NOT_OPTIONS = NOT_INHERITED | {
    *("id", "sku", "aliases", "hidden", "type", "created", TRACKED),
    *("label", "description", "url", "image"),
}
"""The fields of a variant that say nothing of what its item comes in."""


def number_of(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and not isinstance(value, bool) and isfinite(float(value)):
            return float(value)
    return None


def is_available(fields: Attributes) -> bool:
    """Whether nothing in a variant or an entry says that it cannot be bought."""
    return fields.get("available") is not False and fields.get("hidden") is not True


def as_offered(stated: Attributes, is_at_home: bool = True) -> Attributes:
    """An item's attributes, with the stock, price and options that follow from its variants.

    Each entry under `markets` has the same done, and holds None for what it must not inherit.
    `in_market` makes a market's attributes of the result.
    """
    if VARIANTS not in stated and MARKETS not in stated:
        return stated
    entries = entries_of(stated)
    derived = _of_variants(stated, stated)
    if not is_at_home:
        # Links are made of an item's own fields, so one that has none takes those of its first entry.
        first = next(iter(entries.values()), {})
        borrowed = first | _of_variants(first, first)
        unlent = {*NOT_INHERITED, *stated, "aliases", "hidden"}
        derived |= {name: value for name, value in borrowed.items() if name not in unlent}
        derived |= {"available": False, NOT_AT_HOME: True}
    offered = stated | derived
    if entries:
        as_stated = {name: stated.get(name) for name in derived if name not in NOT_INHERITED}
        inherited = {name: value for name, value in stated.items() if name not in NOT_INHERITED}
        offered[MARKETS] = {
            market: as_stated | entry | (_of_variants(entry, inherited | entry) if VARIANTS in entry else {})
            for market, entry in entries.items()
        }
    return offered


def in_market(offered: Attributes, entry: Attributes) -> Attributes:
    """An item's attributes in the market of one of its entries."""
    merged = {name: value for name, value in offered.items() if name not in NOT_INHERITED} | entry
    if None in entry.values():
        return {name: value for name, value in merged.items() if value is not None}
    return merged


def _of_variants(fields: Attributes, defaults: Attributes) -> Attributes:
    """What the variants among some fields say of their item. A variant has the `defaults` that it lacks."""
    if not (variants := variants_of(fields)):
        return {}
    names = dict.fromkeys(name for variant in variants for name in variant if name not in NOT_OPTIONS)
    # A price that no variant has is the item's, and stays so.
    has_prices = any(PRICE in variant for variant in variants)
    lent = {name: defaults[name] for name in [*names, *[PRICE] * has_prices] if name in defaults}
    variants = [variant if lent.keys() <= variant.keys() else lent | variant for variant in variants]
    in_stock = list(filter(is_available, variants))
    derived: Attributes = {VARIANTS: variants}
    derived["available"] = bool(in_stock) and fields.get("available") is not False
    counted = in_stock or variants
    prices = (number_of(variant.get(PRICE)) for variant in counted)
    if amounts := [amount for amount in prices if amount is not None]:
        least = min(amounts)
        derived[PRICE] = int(least) if least.is_integer() else least
    values: dict[str, list[object]] = {name: [] for name in names}
    for variant in counted:
        for name in variant.keys() & names.keys():
            values[name] += variant[name] if isinstance(variant[name], list) else [variant[name]]
    for name, held in values.items():
        derived[name] = list(dict.fromkeys(each for each in held if isinstance(each, str | int | float)))
    return derived
