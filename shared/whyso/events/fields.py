"""Readers of single fields. Each returns the canonical value or raises ValueError with the cure."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

import msgspec

from whyso import limits
from whyso.events import Action, CorrectVote, Experiment, Order, Placement, Stop, StoreProduct, Weight
from whyso.events.declared import Reader, reader_for
from whyso.events.field_types import Id, Stars

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MARKET_PATTERN = f"^[A-Za-z0-9_-]{{1,{limits.NAME_BYTES}}}$"
_ACTIONS = get_args(Action)
# Unix seconds reach this in the year 5138; Unix milliseconds passed it in 1973.
_MILLISECONDS_FROM = 1e11
# Below this, a number is more likely a year or a spreadsheet's day count than a moment of 1970.
_SECONDS_FROM = 1e5


def read_id(value: object) -> str:
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        value = str(int(value))
    if not isinstance(value, str) or not value.strip():
        raise ValueError("send a string that is not blank, or a whole number")
    if len(value) > limits.ID_CHARACTERS:
        raise ValueError(f"an id has at most {limits.ID_CHARACTERS} characters")
    return value


def read_timestamp(value: object) -> datetime:
    try:  # `suppress` would take as long as the rest, for every click of an import
        if isinstance(value, str):
            text = value.strip()
            # Eight digits are an ISO date; any other run of digits is Unix time.
            if len(text) == 8 or not text.replace(".", "", 1).isdecimal():
                moment = datetime.fromisoformat(text.upper())
                return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            value = float(text)
        if isinstance(value, int | float) and value >= _SECONDS_FROM:
            return _EPOCH + timedelta(milliseconds=value if value >= _MILLISECONDS_FROM else value * 1000)
    except (ValueError, OverflowError):
        pass
    raise ValueError("send ISO 8601, such as 2024-03-01T04:00:00Z, or Unix seconds or milliseconds")


def _number_within(value: object, low: float, high: float) -> float | None:
    """The number that a value is or spells, if it lies within these bounds."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    with suppress(ValueError, OverflowError):
        if low <= float(value) <= high:
            return float(value)
    return None


def read_stars(value: object) -> float:
    if (stars := _number_within(value, 1, 5)) is None:
        raise ValueError("send a number of stars from 1 to 5")
    return stars


def read_price(value: object) -> float:
    if (price := _number_within(value, 0, limits.AMOUNT)) is None:
        raise ValueError(f"send a number from 0 to {limits.AMOUNT:,}, with no currency")
    return price


def read_quantity(value: object) -> float:
    if not (quantity := _number_within(value, 0, limits.AMOUNT)):
        raise ValueError("send a number above 0; a return or a cancellation is no purchase")
    return quantity


def read_currency(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch("[A-Za-z]{3}", value.strip()):
        raise ValueError("send the three letters of an ISO 4217 code, such as EUR")
    return value.strip().upper()


def read_market(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(MARKET_PATTERN, value):
        raise ValueError(f"name a market with up to {limits.NAME_BYTES} letters, digits, - and _, such as de")
    return value


def read_aspect_ratings(value: object) -> dict[str, float]:
    if not isinstance(value, dict):
        raise ValueError('send an object such as {"breakfast": 4}')
    return {aspect: read_stars(stars) for aspect, stars in sorted(value.items()) if stars not in (None, "")}


def read_text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("send a string")
    if len(text := str(value)) > limits.REVIEW_CHARACTERS:
        raise ValueError(f"a text has at most {limits.REVIEW_CHARACTERS:,} characters")
    return text


def read_flag(value: object) -> bool:
    try:
        return msgspec.convert(value, bool, strict=False)
    except msgspec.ValidationError:
        raise ValueError("send true or false") from None


def read_ids(value: object) -> list[str]:
    return [read_id(alias) for alias in (value if isinstance(value, list) else [value])]


def read_action(value: object) -> str:
    if not isinstance(value, str) or (action := value.strip().lower()) not in _ACTIONS:
        raise ValueError(f"send one of {', '.join(_ACTIONS)}")
    return action


def read_node(value: object) -> str:
    if not isinstance(value, str) or not all(value.partition(":")) or len(value) > limits.NODE_CHARACTERS:
        raise ValueError(
            f"name a node as TYPE:VALUE, such as city:Dublin, in at most {limits.NODE_CHARACTERS} characters"
        )
    return value


def read_stop(value: object) -> Stop:
    stop = msgspec.convert(value, Stop)
    match stop:
        case Stop(str(node), None, None, None, None):
            return Stop(node=read_node(node))
        case Stop(None, str(node_type), None, None, None):
            return Stop(type=read_id(node_type))
        case Stop(None, None, str(relation), None, None):
            return Stop(relation=read_id(relation))
        # Sorted, so that an `unstop` matches whichever way round it names them.
        case Stop(None, None, None, tuple(ends), None):
            one, other = sorted(map(read_node, ends))
            return Stop(link=(one, other))
        case Stop(None, None, None, None, tuple(nodes)):
            return Stop(all=tuple(sorted(set(map(read_node, nodes)))))
    raise ValueError("give exactly one of node, type, relation, link and all")


def read_weight(value: object) -> Weight:
    weight = msgspec.convert(value, Weight, strict=False)
    if (weight.relation is None) == (weight.aspect is None):
        raise ValueError("give a factor and exactly one of relation and aspect")
    read_id(weight.relation or weight.aspect)
    return weight


def read_name(value: object) -> str:
    name = read_id(value).strip()
    if len(name.encode()) > limits.NAME_BYTES or not name.isprintable():
        raise ValueError(f"a name has at most {limits.NAME_BYTES} bytes, all printable")
    return name


def declared_reader(annotation: Any) -> Reader:
    """The reader of a field whose type says it all."""
    return reader_for(annotation, {Id: read_id, Stars: read_stars})


def _as_declared(kind: type[msgspec.Struct], *only: str) -> dict[str, Reader]:
    fields = [field for field in msgspec.structs.fields(kind) if not only or field.name in only]
    return {field.name: declared_reader(field.type) for field in fields}


READERS: dict[str, Reader] = {
    **_as_declared(Placement),
    **_as_declared(Experiment),
    **_as_declared(CorrectVote),
    **_as_declared(StoreProduct, "platform", "state", "details", "variants", "variation_ids"),
    **_as_declared(Order, "buyer_aliases"),
    **dict.fromkeys(["id", "item_id", "user_id", "review_id", "previous_id", "recommendation_id"], read_id),
    **dict.fromkeys(["order_id", "order_alias", "refund_id", "visitor_id"], read_id),
    **dict.fromkeys(["digest", "handle", "parent_id"], read_id),
    **dict.fromkeys(["price", "discount", "refunded", "amount"], read_price),
    **dict.fromkeys(["cancelled", "partial", "unpaid", "shares_stock", "has_more_variants"], read_flag),
    "quantity": read_quantity,
    "currency": read_currency,
    "market": read_market,
    "updated": read_timestamp,
    "title": read_text,
    "text": read_text,
    "rating": read_stars,
    "aspect_ratings": read_aspect_ratings,
    "timestamp": read_timestamp,
    "action": read_action,
    "teaches": read_flag,
    "replaces": read_flag,
    "keeps_hidden": read_flag,
    "keeps_markets": read_flag,
    "opens_page": read_flag,
    "verified": read_flag,
    "name": read_name,
    "node": read_node,
    "stop": read_stop,
    "unstop": read_stop,
    "weight": read_weight,
}

# The attributes of an item that Whyso gives a meaning to. All others are the site's own.
ATTRIBUTE_READERS: dict[str, Reader] = {
    "label": read_text,
    "type": read_id,
    "aliases": read_ids,
    "available": read_flag,
    "hidden": read_flag,
}
