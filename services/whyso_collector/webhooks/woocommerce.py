"""Turns WooCommerce's deliveries into events."""

import re
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from whyso.events.codec import read_field
from whyso.events.fields import read_price, read_timestamp
from whyso.markup import plain_text, unescaped
from whyso_collector.webhooks.deliveries import Delivery, Fields, Image, Sender, guest_id, visitor_in

_PAID = frozenset({"processing", "completed", "refunded"})
_UNPAID = frozenset({"pending", "on-hold", "failed"})
_CANCELLED = frozenset({"cancelled", "trash"})
_NOT_PLACED = frozenset({"checkout-draft", "auto-draft", "draft"})


class _Named(Struct):
    name: str


class _Attribute(Struct):
    """An attribute such as Size. A product lists all its `options`, and a variation has one `option`."""

    name: str
    options: list[str] = []
    option: str | None = None


class _Product(Struct):
    id: int
    name: str | None = None
    parent_id: int = 0
    type: str = "simple"
    status: str = "publish"
    catalog_visibility: str | None = None
    sku: str | None = None
    price: str | float | None = None
    stock_status: str | None = None
    manage_stock: bool | str = False
    permalink: str | None = None
    description: str | None = None
    short_description: str | None = None
    date_created_gmt: str | None = None
    date_modified_gmt: str | None = None
    categories: list[_Named] = []
    tags: list[_Named] = []
    brands: list[_Named] | UnsetType = UNSET
    images: list[Image] = []
    attributes: list[_Attribute] = []
    variations: list[int] = []


class _Deletion(Struct, forbid_unknown_fields=True):
    """The body of a deletion, with no other fields.

    The topic is not signed, so a whole product or order that is sent again under it must not pass.
    """

    id: int


class _Line(Struct):
    quantity: float
    total: float
    total_tax: str | float | None = None
    product_id: int | None = None
    variation_id: int | None = None
    sku: str | None = None

    def item_id(self, market: str | None) -> str | int | None:
        """A number names the item only at home, since every WordPress counts from 1."""
        return (self.sku or self.product_id) if market else (self.product_id or self.sku)


class _Refund(Struct):
    total: float


class _Billing(Struct):
    email: str | None = None


class _Meta(Struct):
    key: Any = None
    value: Any = None


class _Order(Struct):
    id: int
    status: str
    line_items: list[_Line]
    currency: str | None = None
    customer_id: int | None = None
    billing: _Billing | None = None
    date_created_gmt: str | None = None
    date_modified_gmt: str | None = None
    date_paid_gmt: str | None = None
    meta_data: list[_Meta] = []
    refunds: list[_Refund] = []


def _events_of(delivery: Delivery) -> list[Fields]:
    match delivery.topic:
        case "product.created" | "product.updated":
            return [_product_event(delivery)]
        case "product.restored":
            # A deletion has no time, so only a statement without one is sure to be newer.
            return [_product_event(delivery) | {"updated": None}]
        case "product.deleted":
            return [delivery.store_product(delivery.parsed(_Deletion).id, "deleted")]
        case "order.created" | "order.updated":
            return _order_events(delivery.parsed(_Order), delivery.market)
        case "order.deleted":
            return [_in_bin(delivery.parsed(_Deletion).id, delivery.market)]
        case "order.restored":
            order = delivery.parsed(_Order)
            return [
                *_order_events(order, delivery.market),
                _in_bin(order.id, delivery.market) | {"amount": 0},
            ]
        case _:
            return []


def _product_event(delivery: Delivery) -> Fields:
    product = delivery.parsed(_Product)
    is_variation = product.type == "variation"
    is_shown = product.status == "publish" and (is_variation or product.catalog_visibility != "hidden")
    named = [(name, each) for each in product.attributes if (name := delivery.option_name(each.name))]
    variant = {
        "id": str(product.id),
        "sku": (product.sku or "").strip() or None,
        "price": None if product.price in (None, "") else read_field("price", product.price, read_price),
        "available": product.stock_status != "outofstock",
        "options": {name: unescaped(each.option) for name, each in named if each.option},
    }
    event = delivery.store_product(product.id, "published" if is_shown else "unpublished")
    event |= {"updated": product.date_modified_gmt, "variants": [variant]}
    if is_variation:
        return event | {"parent_id": product.parent_id}
    options = {name: [unescaped(value) for value in each.options] or None for name, each in named}
    return event | {
        "details": options | _details(product),
        "variation_ids": product.variations,
        "shares_stock": product.manage_stock is True,
    }


def _details(product: _Product) -> Fields:
    details: Fields = {
        "label": unescaped(product.name or "") or None,
        "description": plain_text(product.description or product.short_description or "") or None,
        "category": _names(product.categories),
        "tags": _names(product.tags),
        "image": product.images[0].src if product.images else None,
    }
    if product.permalink:
        details["url"] = product.permalink
    if product.brands:
        brands = _names(product.brands) or []
        details["brand"] = brands[0] if len(brands) == 1 else brands
    if product.date_created_gmt:
        details["created"] = read_field(
            "date_created_gmt", product.date_created_gmt, read_timestamp
        ).isoformat()
    return details


def _names(terms: list[_Named]) -> list[str] | None:
    return [unescaped(term.name) for term in terms] or None


def _order_events(order: _Order, market: str | None) -> list[Fields]:
    sold = [line for line in order.line_items if line.item_id(market) and line.quantity > 0]
    if not sold or order.status in _NOT_PLACED:
        return []
    as_imported = guest_id(order.billing.email if order.billing else None, order.id)
    lines = [
        {
            "item_id": line.item_id(market),
            "price": max(line.total, 0) / line.quantity,
            "quantity": line.quantity,
            "refunded": line.quantity if order.status == "refunded" else 0,
        }
        for line in sold
    ]
    statement = {
        "event": "order",
        "order_id": order.id,
        "market": market,
        "user_id": order.customer_id or as_imported,
        "buyer_aliases": [as_imported] if order.customer_id else [],
        "visitor_id": visitor_in((each.key, each.value) for each in order.meta_data),
        "lines": lines,
        "timestamp": order.date_created_gmt,
        "updated": order.date_modified_gmt,
        "currency": order.currency,
        "refunded": _refunded(order, sold),
        "cancelled": order.status in _CANCELLED,
        "unpaid": _is_unpaid(order),
    }
    return [statement]


def _is_unpaid(order: _Order) -> bool:
    """Whether an order awaits payment.

    A plugin's own status, such as `shipped`, goes by whether a payment was made.
    """
    return order.status in _UNPAID or not (order.status in _PAID or order.date_paid_gmt)


def _refunded(order: _Order, sold: list[_Line]) -> float:
    """The refunds' sum, less the share of tax in it, which the lines' totals leave out too."""
    net = sum(line.total for line in sold)
    tax = sum(read_field("total_tax", line.total_tax or 0, read_price) for line in sold)
    refunded = sum(abs(refund.total) for refund in order.refunds)
    return round(refunded * net / (net + tax), 3) if net > 0 else 0


def _in_bin(order_number: int, market: str | None) -> Fields:
    """A refund of the whole of an order that was moved to the bin.

    A deletion gives only the id, so it takes the order back as a refund, which a restore replaces.
    """
    return {"event": "refund", "order_id": order_number, "refund_id": "bin", "market": market}


WOOCOMMERCE = Sender(
    "X-WC-Webhook-Signature", "X-WC-Webhook-Topic", _events_of, re.compile(rb"webhook_id=\d+")
)
