"""Segment's messages, and its e-commerce events, as Whyso's events."""

import re
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from whyso.errors import InvalidError, shown
from whyso.events.anonymous import as_anonymous, is_any_guest, is_nobody
from whyso.events.codec import MALFORMED, check_size, read_field
from whyso.events.fields import read_id
from whyso_collector.segment.orders import Change, OrderMessage, order_events
from whyso_collector.segment.properties import Fields, KnownIds, first_given, item_id_of

TYPES = ("track", "identify", "alias", "page", "screen", "group")
# By their words, in any order: the first version of the specification said "Viewed Product".
_CLICKED = frozenset({"product", "clicked"})
_ACTIONS = {
    frozenset({"product", "viewed"}): "view",
    _CLICKED: "view",
    frozenset({"product", "added"}): "cart",
}
_ORDER_CHANGES: dict[frozenset[str], Change] = {
    **{frozenset({"order", change}): change for change in get_args(Change)},
    frozenset({"order", "canceled"}): "cancelled",
}
_REVIEWED = frozenset({"product", "reviewed"})
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+|[0-9]+")

_AnyId = str | int | None


class Device(Struct, rename="camel"):
    """What Whyso reads of a message's context."""

    user_agent: str | None = None
    ip: str | None = None


class Message(Struct, rename="camel"):
    """One call of an analytics library. Other fields are ignored."""

    type: str | None = None
    user_id: _AnyId = None
    anonymous_id: _AnyId = None
    previous_id: _AnyId = None
    message_id: _AnyId = None
    event: str | None = None
    properties: Fields | None = None
    timestamp: Annotated[Any, Meta(description="ISO 8601, or Unix seconds or milliseconds")] = None
    original_timestamp: Any = None
    context: Device | None = None


def read_message(json: bytes) -> Message:
    check_size(json)
    try:
        return msgspec.json.decode(json, type=Message)
    except MALFORMED as error:
        raise InvalidError(f"{error}; send a JSON object as Segment's HTTP API describes it") from None


def translate(
    message: Message, known_ids: KnownIds, may_join_accounts: bool, may_state_orders: bool
) -> list[Fields]:
    """The events that a message amounts to, yet to be checked: none, if Whyso has no use for it."""
    if message.type not in TYPES:
        raise InvalidError(f"type is {shown(message.type)}: send one of {', '.join(TYPES)}")
    account = _id("userId", message.user_id)
    visitor = _id("anonymousId", message.anonymous_id)
    if account and visitor and is_any_guest(account):
        account = None
    if message.type == "track":
        return _tracked(message, account, visitor and as_anonymous(visitor), known_ids, may_state_orders)
    if message.type == "identify" and account and visitor:
        return _aliases(account, [as_anonymous(visitor)])
    if message.type == "alias":
        if not account or not (previous := _id("previousId", message.previous_id)):
            raise InvalidError("userId or previousId is missing: an alias needs both")
        # Segment does not say whether previousId was an anonymousId or a userId.
        earlier = [as_anonymous(previous), previous] if may_join_accounts else [as_anonymous(previous)]
        return _aliases(account, earlier)
    return []


def _id(field: str, value: object) -> str | None:
    return None if value in (None, "") or is_nobody(str(value)) else str(read_field(field, value, read_id))


def _aliases(account: str, earlier: list[str]) -> list[Fields]:
    return [
        {"event": "alias", "user_id": account, "previous_id": previous}
        for previous in dict.fromkeys(earlier)
        if previous != account
    ]


def _tracked(
    message: Message, account: str | None, visitor_id: str | None, known_ids: KnownIds, may_state_orders: bool
) -> list[Fields]:
    if not message.event:
        raise InvalidError('event is missing: a track call needs a name, such as "Product Viewed"')
    if not (user_id := account or visitor_id):
        raise InvalidError("userId and anonymousId are missing: a track call needs one of them")
    name = frozenset(map(str.lower, _WORD.findall(message.event)))
    properties = message.properties or {}
    common = {"user_id": user_id, "timestamp": message.timestamp or message.original_timestamp}
    if name == _REVIEWED:
        review = {
            "review_id": first_given(properties, "review_id", "reviewId") or message.message_id,
            "item_id": item_id_of(properties, known_ids),
            "text": first_given(properties, "review_body", "reviewBody"),
            "rating": properties.get("rating"),
        }
        return [{"event": "review", **common, **review}]
    if change := _ORDER_CHANGES.get(name):
        order = OrderMessage(change, properties, user_id, visitor_id, message.message_id, common["timestamp"])
        return order_events(order, known_ids, may_state_orders)
    if (action := _ACTIONS.get(name)) is None:
        return []
    click = {"event": "click", **common, "action": action, "id": message.message_id}
    return [click | {"item_id": item_id_of(properties, known_ids), "opens_page": name == _CLICKED}]
