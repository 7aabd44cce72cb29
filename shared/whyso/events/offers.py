"""The shapes that give `variants` and `markets` a meaning. In any other they are plain attributes."""

from collections.abc import Mapping
from typing import Any, TypeGuard

VARIANTS = "variants"
MARKETS = "markets"


def is_variants(value: object) -> TypeGuard[list[dict[str, Any]]]:
    """Whether a value is a list of objects that each have an id."""
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(each, dict) and _is_id(each.get("id")) for each in value)


def is_markets(value: object) -> TypeGuard[dict[str, dict[str, Any] | None]]:
    """Whether a value is an object of objects. Null stands for no entry."""
    return isinstance(value, dict) and all(each is None or isinstance(each, dict) for each in value.values())


def names_of_variant(variant: Mapping[str, Any]) -> list[str]:
    """A variant's id and, if it has one, its SKU."""
    return [str(name) for name in (variant["id"], variant.get("sku")) if _is_id(name)]


def _is_id(value: object) -> bool:
    return type(value) is int or (type(value) is str and bool(value.strip()))
