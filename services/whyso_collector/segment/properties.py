"""Reads the properties of Segment's e-commerce events, whose names differ from library to library."""

from collections.abc import Callable, Container
from typing import Any

from whyso.errors import InvalidError, shown

_ITEM_FIELDS = ("product_id", "productId", "id", "sku", "variant_id", "variantId")

Fields = dict[str, Any]
KnownIds = Callable[[], Container[str]]
"""Gives the ids that name an item. Only a message with several ids calls it."""


def products_of(order: Fields) -> list[Fields]:
    """The lines that name a product: an order also lists shipping and gift wrap."""
    products = order.get("products") or []
    if not isinstance(products, list) or not all(isinstance(product, dict) for product in products):
        raise InvalidError(f"properties.products is {shown(products)}: send a list of objects")
    return [product for product in products if first_given(product, *_ITEM_FIELDS) is not None] or products


def item_id_of(product: Fields, known_ids: KnownIds) -> object:
    """The first of a product's ids that the catalogue knows, or else the first."""
    ids = [product[name] for name in _ITEM_FIELDS if _is_given(product.get(name))]
    if not ids:
        raise InvalidError("properties.product_id is missing: send the item's id, or an alias as sku")
    return ids[0] if len(ids) == 1 else next((id_ for id_ in ids if str(id_) in known_ids()), ids[0])


def _is_given(value: object) -> bool:
    return value not in (None, "", "undefined", "null")


def first_given(fields: Fields, *names: str) -> Any:
    return next((fields[name] for name in names if _is_given(fields.get(name))), None)
