"""Makes a whole product of what a store's webhook says, what its item holds and what came before.

A webhook says less than an export does, so an item keeps what the webhook does not speak of.
"""

from itertools import accumulate

from msgspec import Struct

from whyso.events import StoreProduct, StoreVariant
from whyso.events.offers import MARKETS, VARIANTS, names_of_variant
from whyso.events.stamps import milliseconds
from whyso.model.catalogue import Attributes, listed_aliases, variants_of
from whyso.model.domain import CATEGORY
from whyso.model.offers import NOT_OPTIONS, PRICE, TRACKED, number_of
from whyso.model.products import Product, Variant

_DIGESTS_KEPT = 20
_PRODUCT_PATH = "/products/"
_OF_THE_OFFER = frozenset({"aliases", "available", "hidden", PRICE, TRACKED, VARIANTS, MARKETS})


class Listing(Struct, omit_defaults=True):
    """What is remembered of one product of one store, also while it is not published."""

    item_id: str | None = None
    handle: str | None = None
    updated: int | None = None
    digests: list[str] = []
    """The digests of the deliveries with that same `updated`, which counts only whole seconds."""
    is_deleted: bool = False
    skus: list[str] = []
    stocked: list[str] = []
    """The variants that have had stock, and so are tracked."""
    variations: dict[str, StoreVariant | None] = {}
    """Each variant that was sent apart, by its id. None if it is not on sale."""
    parent_id: str | None = None

    def takes(self, event: StoreProduct) -> bool:
        """Notes an event, and returns whether it is news: neither a copy nor older than what is known."""
        if event.state == "deleted":
            is_news = not self.is_deleted
            self.is_deleted = True
            return is_news
        if self.is_deleted and event.platform == "shopify":
            return False  # it has no bin to bring a product back from
        if event.updated is not None:
            updated = milliseconds(event.updated)
            if self.updated is None or updated > self.updated:
                self.updated = updated
                self.digests = []
            elif updated < self.updated or self.is_deleted or event.digest in self.digests:
                return False
            if event.digest:
                self.digests = [*self.digests, event.digest][-_DIGESTS_KEPT:]
        self.is_deleted = False
        self.parent_id = event.parent_id
        self.stocked = [
            each.id
            for each in event.variants
            if each.tracked or (each.tracked is None and each.id in self.stocked)
        ]
        return True


def product_of(event: StoreProduct, listing: Listing, held: Attributes) -> Product:
    """The product that an event publishes. `held` are its item's fields in that store, if it has one."""
    product = _held_product(event.handle or event.id, held)
    product.aliases = [event.id, *(alias for alias in product.aliases if alias not in listing.skus)]
    product.attributes |= event.details
    if categories := event.details.get(CATEGORY):
        product.attributes[CATEGORY] = _with_paths(categories, held.get(CATEGORY))
    if event.handle:
        product.attributes["url"] = _address(event.handle, held.get("url"))
    if event.variation_ids and event.variants:
        _add_variations(product, event, listing, held)
    elif event.platform == "shopify":
        product.variants = [_with_stock(each, listing, held) for each in event.variants]
    else:
        product.variants = list(map(_variant, event.variants))
    if event.has_more_variants:
        listed = set(product.names)
        product.variants += [each for each in _held_variants(held).values() if each.id not in listed]
    product.attributes = {name: value for name, value in product.attributes.items() if value is not None}
    return product


def with_variation(item_id: str, held: Attributes, variation_id: str, stated: StoreVariant | None) -> Product:
    """An item's product, with one variant that was sent apart. None takes that variant off sale."""
    product = _held_product(item_id, held)
    # The product's own event lists the options, and a variant says nothing of that list.
    product.attributes = {name: value for name, value in held.items() if name not in _OF_THE_OFFER}
    variants = _held_variants(held)
    variants[variation_id] = _variant(stated) if stated else Variant(variation_id, available=False)
    product.variants = list(variants.values())
    return product


def _held_product(product_id: str, held: Attributes) -> Product:
    """What an item holds apart from its variants, their names and their options."""
    variants = variants_of(held)
    options = {name for variant in variants for name in variant if name not in NOT_OPTIONS}
    of_variants = {name for variant in variants for name in names_of_variant(variant)}
    return Product(
        product_id,
        {name: value for name, value in held.items() if name not in _OF_THE_OFFER and name not in options},
        [alias for alias in listed_aliases(held.get("aliases")) if alias not in of_variants],
    )


def _held_variants(held: Attributes) -> dict[str, Variant]:
    return {
        str(each["id"]): Variant(
            id=str(each["id"]),
            sku=str(each["sku"]) if each.get("sku") else None,
            price=number_of(each.get(PRICE)),
            available=each.get("available"),
            options={name: value for name, value in each.items() if name not in NOT_OPTIONS},
            tracked=each.get(TRACKED),
        )
        for each in variants_of(held)
    }


def _variant(stated: StoreVariant) -> Variant:
    price = int(stated.price) if stated.price is not None and stated.price.is_integer() else stated.price
    return Variant(stated.id, stated.sku, price, stated.available, dict(stated.options))


def _with_stock(stated: StoreVariant, listing: Listing, held: Attributes) -> Variant:
    """A count of 0 means sold out only for a variant that is known to be tracked."""
    variant = _variant(stated)
    variant.tracked = stated.tracked
    if variant.tracked is None:
        same = (each for each in variants_of(held) if {stated.id, stated.sku} & {*names_of_variant(each)})
        before = next(same, {} if variants_of(held) else held)
        variant.tracked = before.get(TRACKED)
        if variant.tracked is None and (stated.id in listing.stocked or before.get("available") is False):
            variant.tracked = True
    if variant.available is None:
        variant.available = not variant.tracked
    return variant


def _add_variations(product: Product, event: StoreProduct, listing: Listing, held: Attributes) -> None:
    """Gives a product the variants that its event names only by their ids. A disabled one has no price."""
    whole = _variant(event.variants[0])
    product.aliases += [whole.sku] if whole.sku else []
    sent = {
        id_: _variant(each) if each else Variant(id_, available=False)
        for id_, each in listing.variations.items()
    }
    # The item is the newer of the two: it takes every variation's event, and imports as well.
    known = sent | _held_variants(held)
    for variation_id in event.variation_ids:
        variant = known.get(variation_id) or Variant(
            variation_id, price=whole.price, available=whole.available
        )
        is_described = bool(variant.options or variant.sku)
        if variant.price is not None and (not is_described or len(event.variation_ids) == 1):
            # Until a variant has spoken for itself, its product's price and stock are the best guess.
            variant.price = whole.price
            variant.available = whole.available
        if variation_id in known or not variants_of(held):
            product.variants.append(variant)
    product.variants = product.variants or [Variant(price=whole.price, available=whole.available)]
    is_sold_out = all(variant.available is False for variant in product.variants)
    if not whole.available or (event.shares_stock and is_sold_out):
        for variant in product.variants:
            variant.available = whole.available and variant.price is not None


def _with_paths(categories: str | list[str], held: object) -> str | list[str]:
    """Categories with their parents. One that comes without its path keeps the path that the item has."""
    held_paths = (
        {str(path).rpartition(" > ")[2]: str(path) for path in held} if isinstance(held, list) else {}
    )
    names = [categories] if isinstance(categories, str) else categories
    paths = (held_paths.get(str(name), str(name)).split(">") for name in names)
    levels = [level for path in paths for level in accumulate(map(str.strip, path), "{} > {}".format)]
    return categories if levels == names else list(dict.fromkeys(levels))


def _address(handle: str, held: object) -> object:
    """A Shopify product's page. An address that the item has keeps its host, and follows an edited handle."""
    if not held:
        return _PRODUCT_PATH + handle
    start, path, rest = str(held).rpartition(_PRODUCT_PATH)
    _, mark, query = rest.partition("?")
    return start + path + handle + mark + query if path else held
