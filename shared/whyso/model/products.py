"""Turns a shop platform's product into an item's event, whether it came from an export or a webhook."""

from collections.abc import Callable
from dataclasses import dataclass, field

from whyso import limits
from whyso.events import DeleteItem, Item, MarketEntry, UpdateItem
from whyso.events.offers import MARKETS, VARIANTS
from whyso.model.catalogue import Attributes
from whyso.model.offers import NOT_OPTIONS, PRICE, TRACKED


@dataclass
class Variant:
    """One thing that can be put in a cart. None stands for what the platform does not say."""

    id: str | None = None
    sku: str | None = None
    price: float | None = None
    """The price with any sale applied."""
    available: bool | None = None
    options: Attributes = field(default_factory=dict)
    """By the attribute's name, such as {"size": "M"}."""
    tracked: bool | None = None


@dataclass
class Product:
    id: str
    attributes: Attributes = field(default_factory=dict)
    """All but its aliases and what its variants say: label, url, image, brand, category and so on."""
    aliases: list[str] = field(default_factory=list)
    """Its other names in the store, such as its SKU or its number."""
    variants: list[Variant] = field(default_factory=list)
    """A product without any choice has one, for its price and stock. An unpublished one is not available."""

    @property
    def names(self) -> list[str]:
        """Every name by which the store may mean it, its id first."""
        of_variants = (name for variant in self.variants for name in (variant.sku, variant.id) if name)
        return list(dict.fromkeys([self.id, *self.aliases, *of_variants]))


def attributes_of(product: Product) -> Attributes:
    """A product's attributes as an item or an entry states them."""
    variants = product.variants
    attributes = product.attributes | summed_offer(variants)
    if aliases := product.names[1:]:
        attributes["aliases"] = aliases
    if len(variants) > 1 and any(each.id or each.sku or each.options for each in variants):
        # The item says nothing of its own stock, or a variant that came back would not bring it back.
        attributes.pop("available", None)
        attributes[VARIANTS] = list(map(_stated, variant_ids(product), variants))
    elif len(variants) == 1:
        attributes |= {
            name: [value] for name, value in _options_of(variants[0]).items() if not isinstance(value, list)
        }
        if variants[0].tracked is not None:
            attributes[TRACKED] = variants[0].tracked
    return attributes


def summed_offer(variants: list[Variant]) -> Attributes:
    """Whether any variant can be bought, and the lowest price of those that can, as far as they say."""
    offer: Attributes = {}
    in_stock = [variant for variant in variants if variant.available is not False]
    if any(variant.available is not None for variant in variants):
        offer["available"] = bool(in_stock)
    if prices := [variant.price for variant in in_stock or variants if variant.price is not None]:
        offer[PRICE] = min(prices)
    return offer


def variant_ids(product: Product) -> list[str]:
    """Each variant's id, or else its SKU. One with neither is named by its options: `tee#M/Red`."""
    half = limits.ID_CHARACTERS // 2 - 1
    ids = []
    for number, variant in enumerate(product.variants, 1):
        choice = "/".join(str(value) for _, value in sorted(variant.options.items())) or str(number)
        ids.append(variant.id or variant.sku or f"{product.id[:half]}#{choice[:half]}")
    return ids


def joined_item(product: Product, items_named: Callable[[str], list[str]]) -> str | None:
    """The item that another market's product is, if the catalogue has it.

    A SKU counts for more than an id, since two stores may give one number to different products.
    `items_named` is that of `Names`.
    """
    numbers = {variant.id for variant in product.variants if variant.id != variant.sku}
    skus = [variant.sku for variant in product.variants if variant.sku]
    codes = [*skus, *(alias for alias in product.aliases if alias not in numbers and alias != product.id)]
    by_code = [item_id for code in codes for item_id in items_named(code)]
    by_id = items_named(product.id)
    by_number = [item_id for number in product.names for item_id in items_named(number)]
    agreed = [item_id for item_id in by_id if item_id in by_code]
    return next(iter([*agreed, *by_code, *by_id, *by_number]), None)


def event_of(product: Product, market: str | None = None, item_id: str | None = None) -> Item | MarketEntry:
    """The event that states a published product. `item_id` is the item that it joins, if any."""
    attributes = attributes_of(product)
    item_id = item_id or product.id
    if item_id != product.id:
        attributes["aliases"] = [name for name in product.names if name != item_id]
    return Item(item_id, attributes) if market is None else MarketEntry(item_id, market, attributes)


def removal_of(item_id: str, market: str | None = None) -> DeleteItem | UpdateItem:
    """The event that takes an item out of one store, and leaves it in the others.

    It does not hide the item: `hidden` is the operator's to set, and must outlast what stores send.
    """
    if market is None:
        return DeleteItem(item_id, keeps_hidden=True, keeps_markets=True)
    return UpdateItem(item_id, {MARKETS: {market: None}})


def update_of(name: str, changes: Attributes, market: str | None = None) -> UpdateItem:
    """The event that changes single fields of an item or a variant, in one store."""
    return UpdateItem(name, changes if market is None else {MARKETS: {market: changes}})


def _stated(variant_id: str, variant: Variant) -> Attributes:
    fields = {
        "id": variant_id,
        "sku": variant.sku,
        "available": variant.available,
        PRICE: variant.price,
        TRACKED: variant.tracked,
    }
    return {name: value for name, value in fields.items() if value is not None} | _options_of(variant)


def _options_of(variant: Variant) -> Attributes:
    return {
        name: value
        for name, value in variant.options.items()
        if name not in NOT_OPTIONS and value is not None
    }
