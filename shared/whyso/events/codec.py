"""Events to and from JSON. A request body and a record of the log hold the same JSON."""

import codecs
from collections.abc import Mapping
from typing import Any, get_args

import msgspec

from whyso import limits
from whyso.errors import InvalidError, choose_from, shown
from whyso.events import (
    Alias,
    Click,
    Context,
    Event,
    Experiment,
    Feedback,
    Item,
    Line,
    MarketEntry,
    Order,
    Placement,
    Refund,
    ReturnedLine,
    SiteFeedback,
    UpdateItem,
    name_of,
)
from whyso.events.anonymous import is_nobody
from whyso.events.declared import Reader
from whyso.events.fields import ATTRIBUTE_READERS, READERS, read_id
from whyso.events.lines import lines_reader
from whyso.events.offers import MARKETS, VARIANTS, is_markets, is_variants, names_of_variant

KINDS: dict[str, type[Event]] = {name_of(kind): kind for kind in get_args(Event)}
_READERS = {
    kind: {name: READERS[name] for name in kind.__struct_fields__ if name in READERS}
    for kind in KINDS.values()
}
_READERS[Order]["lines"] = lines_reader(Line, READERS)
_READERS[Refund]["lines"] = lines_reader(ReturnedLine, READERS)
_REQUIRED = {
    kind: [field.name for field in msgspec.structs.fields(kind) if field.required] for kind in KINDS.values()
}
_WITH_RULES = frozenset({Feedback, SiteFeedback, Alias, Context, Experiment, Placement, Order, Refund})
_IGNORED_IF_UNREADABLE = frozenset({"order_id", "price", "quantity", "verified", "opens_page"})
"""On a view or a cart, where sites pass on a product's fields as they have them and nothing is paid."""
MALFORMED = (msgspec.DecodeError, UnicodeError, RecursionError)
"""All that msgspec raises on bad JSON."""
_one_or_many = msgspec.json.Decoder(list[msgspec.Raw])


def split(body: bytes) -> list[bytes]:
    """The JSON of each event in a body that holds one object, an array or JSON Lines."""
    body = body.removeprefix(codecs.BOM_UTF8).strip()
    is_array = body.startswith(b"[")
    try:
        return [bytes(part) for part in _one_or_many.decode(body if is_array else b"[%b]" % body)]
    except MALFORMED:
        # A broken array has no boundaries to trust; a broken line spares the other lines.
        return [body] if is_array else [line for line in body.split(b"\n") if line.strip()]


def decode(json: bytes) -> Event:
    """One event from its JSON. Raises InvalidError, and nothing else, whatever the bytes are."""
    return read(parse(json))


def parse(json: bytes) -> object:
    """Any JSON within the limits of one event."""
    check_size(json)
    try:
        fields = msgspec.json.decode(json)
    except MALFORMED as error:
        raise InvalidError(f"{error}; send well-formed JSON, in UTF-8") from None
    if json.count(b"{") + json.count(b"[") > limits.EVENT_DEPTH and _deeper(fields, limits.EVENT_DEPTH):
        raise InvalidError(f"the event is nested more than {limits.EVENT_DEPTH} deep; flatten it")
    return fields


def check_size(json: bytes) -> None:
    if len(json) > limits.EVENT_BYTES:
        raise InvalidError(f"the event has {len(json):,} bytes; the limit is {limits.EVENT_BYTES:,}")


def read(fields: object) -> Event:
    """One event from parsed JSON. Raises InvalidError naming the field, the value and the cure."""
    if not isinstance(fields, dict):
        raise InvalidError(f"an event is a JSON object, not {shown(fields)}")
    name = fields.get("event")
    if not isinstance(name, str) or (kind := KINDS.get(name)) is None:
        raise InvalidError(f"event is {shown(name)}: send one of {', '.join(KINDS)}")
    values = {}
    readers = _READERS[kind]
    for field, value in fields.items():
        if field in readers and value is not None and value != "":
            try:
                values[field] = read_field(field, value, readers[field])
            except InvalidError:
                if kind is not Click or field not in _IGNORED_IF_UNREADABLE or _is_purchase(fields):
                    raise
    for field in _REQUIRED[kind]:
        if field not in values:
            raise InvalidError(f"{field} is missing: every {name} event needs one")
    if kind is Item or kind is UpdateItem:
        values["attributes"] = _attributes(fields, ("event", "id"))
    elif kind is MarketEntry:
        values["attributes"] = _attributes(fields, ("event", "id", "market", MARKETS))
    event = kind(**values)
    if kind in _WITH_RULES or "price" in values:
        _check_rules(event, fields)
    return event


def _is_purchase(fields: Mapping[str, Any]) -> bool:
    return bool(read_field("action", fields.get("action") or "view", READERS["action"]) == "purchase")


def _check_rules(event: Event, fields: Mapping[str, Any]) -> None:
    """Refuses fields that are each sound, but not together."""
    if (
        isinstance(event, Feedback | SiteFeedback)
        and (event.stop, event.unstop, event.weight).count(None) != 2
    ):
        raise InvalidError(f"a {fields['event']} event needs exactly one of stop, unstop and weight")
    if isinstance(event, Context) and not (
        event.query is None if event.node else (event.query or "").strip()
    ):
        raise InvalidError("a context event needs exactly one of node and query")
    if isinstance(event, Alias) and event.user_id == event.previous_id:
        raise InvalidError(
            f"previous_id is {shown(event.previous_id)}, the same as user_id: send the earlier id"
        )
    if isinstance(event, Experiment) and event.control not in event.arms:
        raise InvalidError(f"control is {shown(event.control)}, which is not among the arms: give it a share")
    if isinstance(event, Click) and event.action == "purchase":
        _check_value((event.price or 0) * event.quantity)
    if isinstance(event, Order):
        if not event.partial and any(line.price is None for line in event.lines):
            raise InvalidError("a line has no price: send that of one unit")
        _check_value(sum((line.price or 0) * line.quantity for line in event.lines))
    if isinstance(event, Order | Refund) and is_nobody(event.order_id):
        raise InvalidError(
            f"order_id is {shown(event.order_id)}, which names no order: send the order's own id"
        )
    if isinstance(event, Refund) and event.lines and event.amount is not None:
        raise InvalidError("a refund has lines or an amount, not both: send the rest as a second refund")
    if isinstance(event, Placement):
        # A misspelt filter or boost would otherwise be a silently wrong list.
        for unknown in fields.keys() - {"event", *Placement.__struct_fields__}:
            cure = choose_from(unknown, Placement.__struct_fields__)
            raise InvalidError(f"a placement has no option {shown(unknown)}: {cure}")


def _check_value(value: float) -> None:
    """Sums of greater values would not be exact, so not even a correction could mend them."""
    if value > limits.AMOUNT:
        raise InvalidError(f"price times quantity comes to {value:,.0f}; the limit is {limits.AMOUNT:,}")


def encode(event: Event) -> bytes:
    """JSON that `decode` reads back as the same event."""
    if isinstance(event, (Item, UpdateItem)):
        return msgspec.json.encode({"event": name_of(type(event)), "id": event.id, **event.attributes})
    if isinstance(event, MarketEntry):
        head = {"event": name_of(MarketEntry), "id": event.id, "market": event.market}
        return msgspec.json.encode(head | event.attributes | head)
    return msgspec.json.encode(event)


def _attributes(fields: Mapping[str, Any], left_out: tuple[str, ...], path: str = "") -> dict[str, Any]:
    """The attributes of an item, of one of its entries or of a variant. `path` names those in a message."""
    attributes = {name: value for name, value in fields.items() if name not in left_out}
    for name, value in attributes.items():
        if name in ATTRIBUTE_READERS:
            is_empty = value in (None, "")
            attributes[name] = None if is_empty else read_field(path + name, value, ATTRIBUTE_READERS[name])
        elif name == VARIANTS and is_variants(value):
            attributes[name] = [_variant(each, f"{path}{name}[{n}].") for n, each in enumerate(value)]
        elif name == MARKETS and is_markets(value):
            attributes[name] = {
                market: entry and _attributes(entry, (MARKETS,), f"{name}.{market}.")
                for market, entry in value.items()
            }
    return attributes


def _variant(fields: Mapping[str, Any], path: str) -> dict[str, Any]:
    for name in names_of_variant(fields):
        read_field(f"{path}id or sku", name, read_id)
    return _attributes(fields, (), path)


def read_field(field: str, value: object, reader: Reader) -> Any:
    try:
        return reader(value)
    except (ValueError, msgspec.ValidationError) as cure:
        raise InvalidError(f"{field} is {shown(value)}: {cure}") from None


def _deeper(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper(child, depth - 1) for child in children)
