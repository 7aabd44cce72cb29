"""Adds to FastAPI's OpenAPI document what it cannot see: msgspec types, credentials and problem details."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from fastapi.openapi.utils import get_openapi
from fastapi.routing import RouteContext, iter_route_contexts
from starlette.routing import BaseRoute

from whyso.web.access import Admits
from whyso.web.credentials import Role
from whyso.web.generated_clients import suit_generators
from whyso.web.problems import Problem

Json = dict[str, Any]

_SCHEMA = "#/components/schemas/{name}"
_BEARER = {"type": "http", "scheme": "bearer"}
_SCHEMES = {
    "secretKey": _BEARER | {"description": "The site's backend and ops."},
    "writeKey": _BEARER | {"description": "An analytics pipeline."},
    "viewerKey": _BEARER | {"description": "A colleague who reads reports."},
    "userToken": _BEARER | {"bearerFormat": "JWT", "description": "One browser."},
    "metricsKey": _BEARER | {"description": "Prometheus."},
    "keyAsUserName": {"type": "http", "scheme": "basic", "description": "As Segment's libraries send a key."},
}
_SECURITY: dict[Role, list[Json]] = {
    Role.OWNER: [{"secretKey": []}],
    Role.WRITER: [{"writeKey": []}, {"keyAsUserName": []}],
    Role.VIEWER: [{"viewerKey": []}],
    Role.USER: [{"userToken": []}],
    Role.NOBODY: [{}],
}
_ERRORS = {
    400: "The body cannot be read.",
    401: "The credential is missing or wrong.",
    403: "The credential may not do this.",
    404: "There is no such item or experiment.",
    413: "The body is past a limit.",
    415: "The body is not plain or gzip.",
    422: "A field is wrong.",
    429: "The address is past its rate limit. Retry-After has the seconds to wait.",
    503: "Storage is unreachable or full. Retry-After has the seconds to wait.",
}


def schema(kind: Any) -> Json:
    """The JSON Schema of a type that msgspec encodes. `document` moves its `$defs` to the components."""
    return msgspec.json.schema(kind, ref_template=_SCHEMA)


def ref(name: str) -> Json:
    return {"$ref": _SCHEMA.format(name=name)}


def responses(answer: Any, *errors: int, status: int = 200, or_csv: bool = False) -> dict[int | str, Json]:
    """For a route's `responses`: its answer's type, and any errors beyond those of every such route."""
    success = {"content": {"application/json": {"schema": schema(answer)}}}
    if or_csv:
        success["content"]["text/csv"] = {"schema": {"type": "string"}}
    return {status: success, **{error: _error(error) for error in errors}}


def request_body(body: Json, example: object, required: bool = True) -> Json:
    """For the `openapi_extra` of a route that reads its body by itself."""
    content = {"application/json": {"schema": body, "example": example}}
    return {"requestBody": {"required": required, "content": content}}


def admitted(route: RouteContext) -> tuple[Role, ...]:
    """The roles that may call a route; none if it does not ask for a caller."""
    calls = (dependency.call for dependency in route.dependant.dependencies)
    return next((call.roles for call in calls if isinstance(call, Admits)), ())


def document(routes: Sequence[BaseRoute]) -> Json:
    summary = "A self-hosted recommender that says why."
    whole = get_openapi(title="Whyso", version=version("whyso"), summary=summary, routes=routes)
    components = whole.setdefault("components", {})
    schemas = {n: s for n, s in components.get("schemas", {}).items() if "ValidationError" not in n}
    schemas |= schema(Problem)["$defs"]
    for route in iter_route_contexts(routes):
        for method, operation in whole["paths"].get(route.path, {}).items():
            if route.include_in_schema and method.upper() in (route.methods or ()):
                operation["operationId"] = route.name
                _add_security_and_errors(operation, admitted(route))
                _move_definitions(operation, schemas)
    components |= {"schemas": dict(sorted(schemas.items())), "securitySchemes": _SCHEMES}
    suit_generators(whole)
    return whole


def _add_security_and_errors(operation: Json, roles: Sequence[Role]) -> None:
    operation.setdefault("security", [scheme for role in roles for scheme in _SECURITY[role]])
    errors = [401] if operation["security"] else []
    errors += [403, 429, 503] if roles else []
    errors += [400, 413, 422] if "requestBody" in operation else [422] if "parameters" in operation else []
    operation["responses"] |= {str(status): _error(status) for status in errors}


def _move_definitions(operation: Json, schemas: Json) -> None:
    for part in (operation.get("requestBody", {}), *operation["responses"].values()):
        for content in part.get("content", {}).values():
            for name, definition in content["schema"].pop("$defs", {}).items():
                if schemas.setdefault(name, definition) != definition:
                    raise TypeError(f"two types in the API are named {name}: rename one")


def _error(status: int) -> Json:
    return {
        "description": _ERRORS[status],
        "content": {"application/problem+json": {"schema": ref("Problem")}},
    }
