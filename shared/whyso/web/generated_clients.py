"""Rewrites the OpenAPI document so that generators make good clients of it. What is valid stays the same."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

_HOLD_ONE_SCHEMA = ("items", "additionalProperties")
_HOLD_SCHEMAS = ("anyOf", "oneOf", "prefixItems")


def suit_generators(document: Json) -> None:
    """Changes the document in place."""
    components = document["components"]["schemas"]
    for name, component in components.items():
        component["title"] = name  # classes are named by title, and an event may share one with an answer
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    requests = [schema for operation in operations for schema in _request_schemas(operation)]
    for schema in list(_within([*components.values(), *requests], components)):
        _spell_out(schema)
    for schema in list(_within(requests, components)):
        _describe_default(schema)


def _request_schemas(operation: Json) -> list[Json]:
    bodies = operation.get("requestBody", {}).get("content", {}).values()
    return [part["schema"] for part in (*operation.get("parameters", ()), *bodies)]


def _within(schemas: list[Json], components: Json) -> Iterator[Json]:
    """These schemas, and all that they hold or refer to, each once."""
    waiting = list(schemas)
    seen = set()
    while waiting:
        schema = waiting.pop()
        if not isinstance(schema, dict) or id(schema) in seen:
            continue
        seen.add(id(schema))
        yield schema
        waiting += schema.get("properties", {}).values()
        waiting += [schema[key] for key in _HOLD_ONE_SCHEMA if key in schema]
        waiting += [part for key in _HOLD_SCHEMAS for part in schema.get(key, ())]
        if "$ref" in schema:
            waiting.append(components[schema["$ref"].rpartition("/")[2]])


def _spell_out(schema: Json) -> None:
    """Says what JSON Schema implies, where generators would guess otherwise."""
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        schema.setdefault("type", "string")
    if len(schema.get("enum", ())) == 1:
        [schema["const"]] = schema.pop("enum")
    if schema.get("type") == "object" and "properties" not in schema:
        schema.setdefault("additionalProperties", True)
    if schema.get("items") is False and "maxItems" in schema:
        del schema["items"]


def _describe_default(schema: Json) -> None:
    """Gives a request's default in words, since clients would send it and so overrule a placement's."""
    default = schema.pop("default", None)
    if default not in (None, "", [], {}):
        schema["description"] = f"{schema.get('description', '')} By default {json.dumps(default)}.".lstrip()
