"""Reads a request's options into a struct, from its query string or from its JSON body."""

import codecs
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qs

import msgspec
from fastapi import Request

from whyso.errors import InvalidError, choose_from, shown
from whyso.events.codec import MALFORMED, read_field
from whyso.events.declared import Reader, taken_apart
from whyso.events.fields import declared_reader
from whyso.events.options import Options
from whyso.web.bodies import body_of
from whyso.web.openapi import Json, schema

Query = TypeVar("Query", bound=Options)
_GIVEN = "given"
"""A struct's field of this name is no option. It receives the names of the options that the request gave."""


class OptionsReader(Generic[Query]):
    """Reads one kind of query, and describes it for OpenAPI. Any mistake raises InvalidError."""

    def __init__(self, kind: type[Query], ignores_unknown: bool = False) -> None:
        fields = [field for field in msgspec.structs.fields(kind) if field.name != _GIVEN]
        self._kind = kind
        self._ignores_unknown = ignores_unknown
        self._readers = {field.name: _reader_for(field.type) for field in fields}
        self._required = [field.name for field in fields if field.required]
        self._lists = {field.name for field in fields if taken_apart(field.type).is_list}
        self._notes_given = _GIVEN in kind.__struct_fields__

    def from_query_string(self, request: Request) -> Query:
        """A list is an option that is repeated. Of any other repeated option, the last counts."""
        given = parse_qs(request.scope["query_string"].decode("latin-1"), keep_blank_values=True)
        return self.read({name: texts if name in self._lists else texts[-1] for name, texts in given.items()})

    async def from_body(self, request: Request) -> Query:
        body = await body_of(request)
        try:
            given = msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8))
        except MALFORMED as error:
            raise InvalidError(f"the body cannot be read: {error}; send a JSON object, in UTF-8") from None
        return self.read(given)

    def read(self, given: object) -> Query:
        if not isinstance(given, dict):
            raise InvalidError(f"the options are a JSON object, not {shown(given)}")
        values: dict[str, Any] = {}
        for name, value in given.items():
            if name in self._readers:
                values[name] = read_field(name, value, self._readers[name])
            elif not self._ignores_unknown:
                # A misspelt option would otherwise be a silently wrong answer.
                raise InvalidError(f"there is no option {shown(name)}: {choose_from(name, self._readers)}")
        for name in self._required:
            if name not in values:
                raise InvalidError(f"{name} is missing")
        if self._notes_given:
            values[_GIVEN] = frozenset(given)
        query = self._kind(**values)
        query.check()
        return query

    def as_parameters(self) -> Json:
        """For the `openapi_extra` of a route that reads the query string."""
        fields = self._schema()["$defs"][self._kind.__name__]["properties"]
        parameters = [
            {"name": name, "in": "query", "required": name in self._required, "schema": field}
            | ({"description": field["description"]} if "description" in field else {})
            for name, field in fields.items()
        ]
        return {"parameters": parameters}

    def as_body(self) -> Json:
        """For the `openapi_extra` of a route that reads the body."""
        return {
            "requestBody": {"required": True, "content": {"application/json": {"schema": self._schema()}}}
        }

    def _schema(self) -> Json:
        whole = schema(self._kind)
        for definition in whole["$defs"].values():
            definition["properties"].pop(_GIVEN, None)
            definition["additionalProperties"] = False
        return whole


def _reader_for(annotation: Any) -> Reader:
    declared = taken_apart(annotation)
    if isinstance(declared.base, type) and issubclass(declared.base, Options):
        return OptionsReader(declared.base).read
    read = declared_reader(annotation)
    return (lambda value: None if value is None else read(value)) if declared.is_optional else read
