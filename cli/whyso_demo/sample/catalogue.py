"""The sample shop's products, read from catalogue.toml, and the events that put them in Whyso."""

from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

Event = dict[str, Any]


class Category(Struct):
    german: str
    aspects: list[str]
    """What its reviews speak of."""
    sizes: list[str] = []
    german_sizes: list[str] = []


class GermanOffer(Struct):
    label: str
    description: str
    price: int


class Product(Struct):
    label: str
    description: str
    category: str
    brand: str
    material: str
    price: int
    colour: str
    strengths: list[str]
    """The aspects that nearly all its reviewers praise."""
    weaknesses: list[str]
    """The aspects that most of them criticise."""
    goes_with: str
    """The id of the product that its buyers often add to their order."""
    german: GermanOffer | None = None
    """None if it is not sold in Germany."""
    sold_out: list[str] = []
    """The sizes that the home market has run out of."""
    is_new: bool = False
    """A new product has few reviews, and nobody has clicked it."""
    lately_poor: str | None = None
    """An aspect that has gone wrong in the last two months, for the report of rising complaints."""

    @property
    def id(self) -> str:
        return self.label.lower().replace(" ", "-")


class Catalogue(Struct):
    german_materials: dict[str, str]
    categories: dict[str, Category]
    products: list[Product]


@cache
def catalogue() -> Catalogue:
    return msgspec.toml.decode(Path(__file__).with_name("catalogue.toml").read_bytes(), type=Catalogue)


def item_events(today: datetime) -> list[Event]:
    return [_item_event(product, today) for product in catalogue().products]


def _item_event(product: Product, today: datetime) -> Event:
    sizes = catalogue().categories[product.category].sizes
    created = today - timedelta(days=20 if product.is_new else 400)
    event: Event = {
        "event": "item",
        "id": product.id,
        "label": product.label,
        "description": product.description,
        "category": product.category,
        "brand": product.brand,
        "material": product.material,
        "price": product.price,
        "image": f"/shop/pictures/{product.id}.svg",
        "created": created.date().isoformat(),
    }
    if sizes:
        event["variants"] = [
            {"id": f"{product.id}-{size}", "size": size, "available": size not in product.sold_out}
            for size in sizes
        ]
    if product.german:
        event["markets"] = {"de": _german_entry(product, product.german)}
    return event


def _german_entry(product: Product, offer: GermanOffer) -> Event:
    """A variant has the same id in both markets, so a cart can move between them."""
    category = catalogue().categories[product.category]
    entry = msgspec.structs.asdict(offer)
    entry["category"] = category.german
    entry["material"] = catalogue().german_materials[product.material]
    if category.sizes:
        entry["variants"] = [
            {"id": f"{product.id}-{size}", "size": german_size}
            for size, german_size in zip(category.sizes, category.german_sizes, strict=True)
        ]
    return entry
