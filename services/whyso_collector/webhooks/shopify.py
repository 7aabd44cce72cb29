"""Turns Shopify's deliveries into events."""

from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Struct

from whyso.errors import InvalidError
from whyso.events.anonymous import BY_ORDER, id_of_email
from whyso.events.codec import read_field
from whyso.events.fields import read_timestamp
from whyso.markup import plain_text, unescaped
from whyso_collector.webhooks.deliveries import Delivery, Fields, Image, Sender, guest_id, visitor_in

_ORDER_TOPICS = frozenset(
    f"orders/{change}"
    for change in ("create", "updated", "paid", "cancelled", "fulfilled", "partially_fulfilled")
)
_UNPAID = frozenset({"pending", "voided", "expired", "unpaid"})


class _Option(Struct):
    name: str


class _Variant(Struct):
    id: int
    sku: str | None = None
    price: float | None = None
    inventory_quantity: int | None = None
    old_inventory_quantity: int | None = None
    inventory_policy: str | None = None
    inventory_management: str | msgspec.UnsetType | None = msgspec.UNSET
    option1: str | None = None
    option2: str | None = None
    option3: str | None = None
    updated_at: str | None = None


class _Product(Struct):
    id: int
    handle: str
    title: str
    variants: list[_Variant] = []
    variant_gids: list[Any] = []
    """The ids of all its variants. `variants` describes only the first 100."""
    status: str | None = None
    published_at: str | msgspec.UnsetType | None = msgspec.UNSET
    created_at: str | None = None
    updated_at: str | None = None
    body_html: str | None = None
    vendor: str | None = None
    product_type: str | None = None
    tags: str | list[str] | None = None
    options: list[_Option] = []
    images: list[Image] = []
    image: Image | None = None


class _Deletion(Struct, forbid_unknown_fields=True):
    """The body of a deletion, with no other fields.

    The topic is not signed, so a whole product that is sent again under it must not pass.
    """

    id: int
    admin_graphql_api_id: str | None = None


class _Amount(Struct):
    amount: float = 0
    kind: str | None = None
    status: str | None = "success"


class _Line(Struct):
    id: int | None = None
    product_id: int | None = None
    variant_id: int | None = None
    sku: str | None = None
    quantity: float = 1
    price: float | None = None
    discount_allocations: list[_Amount] = []

    @property
    def item_id(self) -> str | int | None:
        """The SKU comes first, as in an export of orders. A tip or a custom line has none of these."""
        return (self.sku or "").strip() or self.variant_id or self.product_id


class _RefundedLine(Struct):
    quantity: float
    line_item_id: int | None = None
    line_item: _Line | None = None


class _Refund(Struct):
    id: int
    order_id: int | None = None
    refund_line_items: list[_RefundedLine] = []
    order_adjustments: list[_Amount] = []
    refund_shipping_lines: list[Any] = []
    transactions: list[_Amount] = []


class _Customer(Struct):
    id: int | None = None
    email: str | None = None


class _Attribute(Struct):
    name: Any = None
    value: Any = None


class _Order(Struct):
    id: int
    line_items: list[_Line]
    name: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    cancelled_at: str | None = None
    financial_status: str | None = None
    test: bool | None = None
    currency: str | None = None
    email: str | None = None
    customer: _Customer | None = None
    note_attributes: list[_Attribute] | None = None
    refunds: list[_Refund] | None = None


class _Redaction(Struct):
    customer: _Customer
    orders_to_redact: list[int] = []
    # An order and a request for a customer's data name a customer too.
    line_items: Any = None
    orders_requested: Any = None


def _events_of(delivery: Delivery) -> list[Fields]:
    if delivery.topic in _ORDER_TOPICS:
        return _order_events(delivery.parsed(_Order), delivery.market)
    if delivery.topic == "refunds/create":
        refund = delivery.parsed(_Refund)
        return _refund_events(refund, refund.order_id, {}, delivery.market)
    if delivery.headers.get("x-shopify-test") == "true":
        return []  # "Send test" makes up a product or a customer
    match delivery.topic:
        case "products/create" | "products/update":
            return [_product_event(delivery)]
        case "products/delete":
            return [delivery.store_product(delivery.parsed(_Deletion).id, "deleted")]
        case "customers/redact":
            return _erasures(delivery.parsed(_Redaction))
        case _:
            return []


def _product_event(delivery: Delivery) -> Fields:
    product = delivery.parsed(_Product)
    is_published = product.status in (None, "active") and product.published_at is not None
    # "Title" is Shopify's stand-in for a product without options.
    option_names = [
        None if each.name == "Title" else delivery.option_name(each.name) for each in product.options
    ]
    variants = [_variant(each, option_names) for each in product.variants]
    tags = product.tags if isinstance(product.tags, list) else (product.tags or "").split(",")
    images = [*product.images, product.image or Image()]
    details: Fields = {
        "label": unescaped(product.title),
        "description": plain_text(product.body_html or "") or None,
        "brand": unescaped(product.vendor or "") or None,
        "tags": [unescaped(tag.strip()) for tag in tags if tag.strip()] or None,
        "image": images[0].src,
    }
    if product.product_type:  # without one, an export falls back on a column that webhooks lack
        details["category"] = unescaped(product.product_type)
    if product.created_at:
        details["created"] = read_field("created_at", product.created_at, read_timestamp).isoformat()
    for name in filter(None, option_names):
        values = (each["options"][name] for each in variants if name in each["options"])
        details[name] = list(dict.fromkeys(values))
    # A change of stock may move only its variant's time.
    times = filter(None, (product.updated_at, *(each.updated_at for each in product.variants)))
    return delivery.store_product(product.id, "published" if is_published else "unpublished") | {
        "updated": max((read_field("updated_at", time, read_timestamp) for time in times), default=None),
        "digest": blake2b(delivery.body, digest_size=8).hexdigest(),
        "handle": product.handle,
        "details": details,
        "variants": variants,
        "has_more_variants": len(product.variant_gids) > len(variants),
    }


def _variant(variant: _Variant, option_names: list[str | None]) -> Fields:
    count = variant.inventory_quantity
    tracked = None
    if variant.inventory_management is not msgspec.UNSET:  # only versions before 2024-07 send it
        tracked = bool(variant.inventory_management)
    elif max(count or 0, variant.old_inventory_quantity or 0) > 0:
        tracked = True
    can_be_bought = count is None or count > 0 or variant.inventory_policy == "continue"
    values = (variant.option1, variant.option2, variant.option3)
    return {
        "id": str(variant.id),
        "sku": (variant.sku or "").strip() or None,
        "price": variant.price,
        "available": can_be_bought or None,
        "tracked": tracked,
        "options": {name: value for name, value in zip(option_names, values, strict=False) if name and value},
    }


def _order_events(order: _Order, market: str | None) -> list[Fields]:
    """An order's statement and its refunds.

    An order goes by its name, as it does in an export. Refunds know only its number.
    """
    order_id = order.name or order.id
    is_unpaid = order.financial_status in _UNPAID
    lines = [
        {
            "item_id": line.item_id,
            "price": line.price,
            "quantity": line.quantity,
            "discount": round(sum(each.amount for each in line.discount_allocations), 6),
        }
        for line in order.line_items
        if line.item_id and line.quantity > 0
    ]
    # The order that "Send test" makes up is voided, and its name may one day be a real order's.
    if not lines or (order.test and (is_unpaid or order.cancelled_at)):
        return []
    customer = order.customer or _Customer()
    email = order.email or customer.email
    as_imported = guest_id(email, order_id)
    statement = {
        "event": "order",
        "order_id": order_id,
        "order_alias": order.id,
        "market": market,
        "user_id": customer.id or as_imported,
        "buyer_aliases": [*([as_imported] if customer.id else []), _buyer_of(order.id)],
        "visitor_id": visitor_in((each.name, each.value) for each in order.note_attributes or ()),
        "lines": lines,
        "timestamp": order.created_at,
        "updated": order.updated_at,
        "currency": order.currency,
        "cancelled": bool(order.cancelled_at or order.test),
        "unpaid": is_unpaid,
    }
    if order.test:
        # An export lists a test order as paid, and only a refund outlasts that.
        return [statement, {"event": "refund", "order_id": order_id, "refund_id": "test", "market": market}]
    lines_by_id = {line.id: line for line in order.line_items}
    refunds = (_refund_events(each, order_id, lines_by_id, market) for each in order.refunds or ())
    return [statement, *(event for events in refunds for event in events)]


def _refund_events(
    refund: _Refund, order_id: str | int | None, lines_by_id: dict[int | None, _Line], market: str | None
) -> list[Fields]:
    """Units that came back, and money beyond them. A refund of shipping alone changes nothing."""
    head = {"event": "refund", "order_id": order_id, "market": market}
    lines = []
    for refunded in refund.refund_line_items:
        line = refunded.line_item or lines_by_id.get(refunded.line_item_id)
        if line and line.item_id and refunded.quantity > 0:
            lines.append({"item_id": line.item_id, "quantity": refunded.quantity})
    events = [head | {"refund_id": refund.id, "lines": lines}] if lines else []
    if (amount := _beyond_lines(refund)) > 0:
        events.append(head | {"refund_id": f"{refund.id} amount", "amount": amount})
    return events


def _beyond_lines(refund: _Refund) -> float:
    """The money that a refund paid back besides its lines and shipping.

    Adjustments come first, since they are in the shop's currency and transactions in the buyer's.
    """
    if refund.order_adjustments or refund.refund_line_items or refund.refund_shipping_lines:
        return -sum(each.amount for each in refund.order_adjustments if each.kind == "refund_discrepancy")
    paid_back = (each for each in refund.transactions if each.kind in (None, "refund"))
    return sum(each.amount for each in paid_back if each.status in ("success", "pending"))


def _erasures(redaction: _Redaction) -> list[Fields]:
    if redaction.line_items is not None or redaction.orders_requested is not None:
        raise InvalidError("the body is another topic's: a redaction has customer and orders_to_redact")
    customer = redaction.customer
    user_ids = [customer.id, customer.email and id_of_email(customer.email)]
    user_ids += map(_buyer_of, redaction.orders_to_redact)
    return [{"event": "erase_user", "user_id": user_id} for user_id in user_ids if user_id]


def _buyer_of(order_number: int) -> str:
    """An id for whoever placed an order, by which a redaction reaches it under any email address."""
    return f"{BY_ORDER}{order_number}"


SHOPIFY = Sender("X-Shopify-Hmac-Sha256", "X-Shopify-Topic", _events_of)
