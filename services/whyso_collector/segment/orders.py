"""Segment's events about orders, as statements and refunds, or as purchase clicks if a page sent them."""

from collections import Counter
from contextlib import suppress
from hashlib import blake2b
from typing import Any, Literal, NamedTuple, assert_never

import msgspec

from whyso.errors import InvalidError
from whyso.events.fields import read_price, read_quantity
from whyso_collector.segment.properties import Fields, KnownIds, first_given, item_id_of, products_of

Change = Literal["completed", "updated", "refunded", "cancelled"]


class OrderMessage(NamedTuple):
    change: Change
    properties: Fields
    user_id: str
    visitor_id: str | None
    message_id: str | int | None
    timestamp: Any

    @property
    def order_id(self) -> Any:
        """A completed order that has no id of its own goes by its message's."""
        given = first_given(self.properties, "order_id", "orderId")
        return self.message_id if given is None and self.change == "completed" else given


def order_events(message: OrderMessage, known_ids: KnownIds, may_state: bool) -> list[Fields]:
    """The events of a message about an order. A sender that may not state orders gets purchase clicks."""
    products = products_of(message.properties)
    if message.change == "completed" and not (may_state and message.order_id):
        return _purchase_clicks(message, products, known_ids, must_read_amounts=may_state)
    if not may_state:
        return []
    if message.order_id is None:
        raise InvalidError(f"properties.order_id is missing: say which order was {message.change}")
    sold, returned = _lines(products, known_ids)
    match message.change:
        case "completed" | "updated":
            statement = [_statement(message, sold)] if sold else []
            return statement + ([_refund(message, lines=returned)] if returned else [])
        case "cancelled":
            return [_statement(message, sold) | {"cancelled": True} if sold else _refund(message)]
        case "refunded":
            if products:
                return [_refund(message, lines=sold + returned)] if sold or returned else []
            amount = first_given(message.properties, "revenue", "total", "value", "amount")
            return [_refund(message, amount=amount)]
        case _:
            assert_never(message.change)


def _lines(products: list[Fields], known_ids: KnownIds) -> tuple[list[Fields], list[Fields]]:
    """The lines that were sold, and those that a quantity below 0 says were returned."""
    sold = []
    returned = []
    for product in products:
        quantity = first_given(product, "quantity")
        line = {
            "item_id": item_id_of(product, known_ids),
            "price": first_given(product, "price"),
            "quantity": quantity,
        }
        if str(quantity).startswith("-"):
            returned.append(line | {"quantity": str(quantity).removeprefix("-")})
        elif quantity not in (0, "0"):
            sold.append(line)
    return sold, returned


def _statement(message: OrderMessage, lines: list[Fields]) -> Fields:
    properties = message.properties
    return {
        "event": "order",
        "order_id": message.order_id,
        "user_id": message.user_id,
        "visitor_id": message.visitor_id,
        "lines": lines,
        # A later message is dated by its change, and not by the order.
        "timestamp": message.timestamp if message.change == "completed" else None,
        "updated": message.timestamp,
        "discount": first_given(properties, "discount"),
        "currency": first_given(properties, "currency"),
        "market": first_given(properties, "market"),
        "partial": True,
    }


def _refund(message: OrderMessage, **extent: Any) -> Fields:
    """A `refund` event. Its id is its own, or else its message's, or else a digest of what it says."""
    properties = message.properties
    digest = blake2b(msgspec.json.encode([properties, message.timestamp]), digest_size=12).hexdigest()
    refund_id = first_given(properties, "refund_id", "refundId") or message.message_id or digest
    market = first_given(properties, "market")
    return {
        "event": "refund",
        "order_id": message.order_id,
        "refund_id": refund_id,
        "market": market,
        **extent,
    }


def _purchase_clicks(
    message: OrderMessage, products: list[Fields], known_ids: KnownIds, must_read_amounts: bool
) -> list[Fields]:
    """A purchase click for each line. A page's clicks count in no report, so may lack unreadable amounts."""
    clicks = []
    repeats: Counter[str] = Counter()
    order_id = message.order_id
    for line in _lines(products, known_ids)[0]:
        # A reloaded receipt page reports its order again, but a second size of one product is no copy.
        earlier = repeats[str(line["item_id"])]
        repeats[str(line["item_id"])] += 1
        click = {
            "event": "click",
            "action": "purchase",
            "user_id": message.user_id,
            "item_id": line["item_id"],
            "timestamp": message.timestamp,
            "order_id": order_id,
            "id": f"{order_id} {earlier}" if earlier else order_id,
        }
        for name, read in (("price", read_price), ("quantity", read_quantity)):
            with suppress(ValueError):
                click[name] = line[name] if must_read_amounts else read(line[name])
        clicks.append(click)
    return clicks
