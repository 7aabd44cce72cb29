"""Serves the busiest routes past FastAPI's routing and dependencies, which cost more than their work."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from fastapi import Request, Response
from fastapi.routing import iter_route_contexts
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from whyso.web.access import Caller
from whyso.web.bodies import discard_body
from whyso.web.problems import EXPECTED, problem_for

_Endpoint = TypeVar("_Endpoint", bound=Callable[[Caller, Request], Awaitable[Response]])
_MARK = "is_bare"


def bare(endpoint: _Endpoint) -> _Endpoint:
    """Marks the endpoint of a route whose path is fixed and whose one dependency gives the caller.

    It must read any body through `whyso.web.bodies`, since no middleware bounds it.
    """
    setattr(endpoint, _MARK, True)
    return endpoint


class _BareRoute(NamedTuple):
    route: object
    admit: Callable[[Request], Awaitable[Caller]]
    endpoint: Callable[[Caller, Request], Awaitable[Response]]


class BareRoutes:
    """Middleware that answers the marked routes as FastAPI would, and passes on all other requests."""

    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._routes: dict[tuple[str, str | None], _BareRoute] = {
            (method, route.path): _BareRoute(route, route.dependant.dependencies[0].call, route.endpoint)
            for route in iter_route_contexts(routes)
            if route.endpoint is not None and hasattr(route.endpoint, _MARK)
            for method in route.methods or ()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        found = self._routes.get((scope.get("method", ""), scope.get("path", "")))
        if found is None:
            await self._app(scope, receive, send)
            return
        scope["route"] = found.route
        request = Request(scope, receive)
        try:
            response = await found.endpoint(await found.admit(request), request)
        except EXPECTED as error:
            await discard_body(request)
            response = problem_for(error)
        await response(scope, receive, send)
