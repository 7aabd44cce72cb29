"""JSON Schemas of the events, for producers. `python -m whyso.events.schemas FOLDER` writes them.

Their shape comes from the event types. What a field may hold is as wide as its reader.
"""

import json
import sys
from pathlib import Path
from typing import Any, get_args

import msgspec

from whyso import limits
from whyso.events import (
    Boost,
    Context,
    Event,
    Feedback,
    Item,
    ItemEvent,
    Line,
    MarketEntry,
    Order,
    Placement,
    ReturnedLine,
    ReviewEvent,
    SiteFeedback,
    StoreVariant,
    UpdateItem,
    UserEvent,
)
from whyso.events import fields as readers
from whyso.events.declared import Reader, taken_apart
from whyso.events.field_types import Id

Schema = dict[str, Any]

_TOPICS = {"items": ItemEvent, "reviews": ReviewEvent, "clicks": UserEvent}
ID: Schema = {"type": ["string", "integer"], "pattern": r"\S", "maxLength": limits.ID_CHARACTERS}
_NODE: Schema = {"type": "string", "pattern": r"^[^:]+:[\s\S]", "maxLength": limits.NODE_CHARACTERS}
_NAME: Schema = ID | {"type": "string"}
_STARS: Schema = {
    "type": ["number", "string"],
    "minimum": 1,
    "maximum": 5,
    "pattern": r"^([1-4](\.[0-9]+)?|5(\.0+)?)$",
}


def _exactly_one(*names: str) -> Schema:
    return {"oneOf": [{"required": [n], "properties": {n: {"not": {"type": "null"}}}} for n in names]}


def _closed(properties: dict[str, Schema], *one_of: str) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False} | _exactly_one(*one_of)


_STOPS: dict[str, Schema] = {
    "node": _NODE,
    "type": _NAME,
    "relation": _NAME,
    "link": {"type": "array", "items": _NODE, "minItems": 2, "maxItems": 2},
    "all": {"type": "array", "items": _NODE, "minItems": 1, "maxItems": 10},
}
_FACTOR: Schema = {"type": "number", "minimum": 0, "maximum": 100}
_READ_BY: dict[Reader, Schema] = {
    readers.read_id: ID,
    readers.read_text: {"type": ["string", "number"], "maxLength": limits.REVIEW_CHARACTERS},
    readers.read_stars: _STARS,
    readers.read_price: {"type": "number", "minimum": 0, "maximum": limits.AMOUNT},
    readers.read_quantity: {"type": "number", "exclusiveMinimum": 0, "maximum": limits.AMOUNT},
    readers.read_aspect_ratings: {"type": "object", "additionalProperties": _STARS},
    readers.read_timestamp: {
        "description": "ISO 8601, or Unix seconds or milliseconds",
        "type": ["string", "number"],
        "minimum": 100_000,
        "pattern": r"^([0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{9,13}(\.[0-9]+)?$)",
    },
    readers.read_currency: {"type": "string", "pattern": "^[A-Za-z]{3}$"},
    readers.read_market: {"type": "string", "pattern": readers.MARKET_PATTERN},
    readers.read_flag: {"type": "boolean"},
    readers.read_ids: {"type": "array", "items": ID},
    readers.read_node: _NODE,
    readers.read_name: ID | {"maxLength": limits.NAME_BYTES},
    readers.READERS["boost"]: {
        "type": "array",
        "items": msgspec.json.schema(Boost)["$defs"]["Boost"],
        "maxItems": 20,
    },
    readers.READERS["variants"]: {
        "type": "array",
        "items": msgspec.json.schema(StoreVariant)["$defs"]["StoreVariant"],
    },
    readers.READERS["buyer_aliases"]: {"type": "array", "items": ID, "maxItems": 2},
    readers.read_stop: _closed(_STOPS, *_STOPS),
    readers.read_weight: _closed(
        {"factor": _FACTOR, "relation": _NAME, "aspect": _NAME}, "relation", "aspect"
    )
    | {"required": ["factor"]},
}


def schema_of(kind: type[Event | Line | ReturnedLine]) -> Schema:
    schema: Schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
    properties = schema["properties"]
    read_by = readers.READERS
    if kind in (Item, UpdateItem, MarketEntry):
        del properties["attributes"]
        properties |= {name: {} for name in readers.ATTRIBUTE_READERS}
        read_by = read_by | readers.ATTRIBUTE_READERS
        schema["additionalProperties"] = {"description": "Any other field is an attribute of the item"}
    if kind is Placement:
        schema["additionalProperties"] = False
    id_lists = [f.name for f in msgspec.structs.fields(kind) if taken_apart(f.type).base == list[Id]]
    for name, typed in properties.items():
        if name != "event":
            said = {key: typed.pop(key) for key in ("description", "default") if typed.get(key) is not None}
            if name == "lines":
                line = schema_of(Line if kind is Order else ReturnedLine)
                field = {"type": "array", "items": line, "minItems": 1, "maxItems": limits.ORDER_LINES}
            else:
                otherwise = _READ_BY[readers.read_ids] if name in id_lists else typed
                field = _READ_BY.get(read_by[name], otherwise)
            properties[name] = said | (
                field if name in schema["required"] else {"anyOf": [field, {"type": "null"}]}
            )
    if kind is Context:
        return schema | _exactly_one("node", "query")
    return schema | (_exactly_one("stop", "unstop", "weight") if kind in (Feedback, SiteFeedback) else {})


def topic_schemas() -> dict[str, str]:
    """The text of each topic's schema, by the name of its file."""
    files = {}
    for topic, kinds in _TOPICS.items():
        events = {kind.__name__: schema_of(kind) for kind in get_args(kinds)}
        schema = {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": f"An event on Whyso's topic {topic}",
            "oneOf": [{"$ref": f"#/$defs/{name}"} for name in events],
            "$defs": events,
        }
        files[f"{topic}.schema.json"] = json.dumps(schema, indent=2) + "\n"
    return files


if __name__ == "__main__":
    for name, text in topic_schemas().items():
        (Path(sys.argv[1]) / name).write_text(text, encoding="utf-8")
