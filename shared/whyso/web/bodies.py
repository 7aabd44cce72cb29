"""Reads a request's body once its caller is admitted, within that caller's limits on size and rate."""

import asyncio
import zlib
from collections.abc import Callable
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyso import limits
from whyso.errors import shown
from whyso.web.access import Admits, authenticator_of
from whyso.web.credentials import Role
from whyso.web.rate_limit import RateLimit

BYTES_A_REQUEST = 8 * 1024
"""So much of a visitor's body counts as one more request."""
_VISITOR_SECONDS = 30
_DISCARDING_SECONDS = 5
_ADMITS_ANYONE = Admits(*Role)
_GZIP = zlib.MAX_WBITS | 16
_READING = "whyso.reading_body"
_ENDED = "whyso.body_ended"
"""Marks in a request's scope."""


async def read_body(
    request: Request, rate_limit: RateLimit, address: str | None, *, limit: int = 0, inflate: bool = False
) -> bytes:
    """The body of a visitor at `address`, or with None that of the site's own servers.

    A visitor pays for each part before it is read, so bodies sent side by side cannot pass the rate limit.
    Raises 400, 408, 413, 415 or 429.
    """
    limit = limit or (limits.REQUEST_BYTES if address is None else limits.VISITOR_BYTES)
    paid = 0

    def count(size: int) -> None:
        nonlocal paid
        if address is not None and (due := min(size, limit) // BYTES_A_REQUEST - paid) > 0:
            paid += due
            rate_limit.admit(address, due)
        check_size(size, limit)

    request.scope[_READING] = True
    try:
        check_size(declared := int(request.headers.get("content-length", 0)), limit)
        count(declared)
        body = await _whole(request, count, None if address is None else _VISITOR_SECONDS)
    except HTTPException:
        await discard_body(request)
        raise
    return _inflated(body, request.headers.get("content-encoding", ""), limit, count) if inflate else body


async def body_of(request: Request) -> bytes:
    """The body, which is read only once the route's dependency has admitted the caller."""
    calls = (dependency.call for dependency in request.scope["route"].dependant.dependencies)
    admit = next((call for call in calls if isinstance(call, Admits)), _ADMITS_ANYONE)
    caller = await admit(request)
    return await read_body(request, authenticator_of(request).rate_limit, caller.address)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"the body is over {limit:,} bytes, as sent or once inflated: split it")


async def discard_body(request: Request) -> None:
    """Passes over the rest of a refused body, if the connection closes after the answer.

    Closing on unread bytes would reset it, and the sender would never see the refusal.
    """
    scope = request.scope
    if scope.get(_ENDED):
        return
    headers = request.headers
    closes = headers.get("connection", "").lower() == "close" or scope["http_version"] == "1.0"
    if not closes or "expect" in headers:
        return
    scope[_READING] = True
    left = 2 * limits.REQUEST_BYTES
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARDING_SECONDS):
            while left > 0 and not scope.get(_ENDED):
                message = await request.receive()
                left -= len(message.get("body", b""))
                scope[_ENDED] = not message.get("more_body")
    scope[_ENDED] = True


class BoundedBodies:
    """Middleware for routes that do not call `read_body`: FastAPI parses a body before its credential."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] == "GET":
            await self._app(scope, receive, send)
            return

        async def receive_whole() -> Message:
            if scope.get(_READING):
                return await receive()
            return {"type": "http.request", "body": await body_of(Request(scope, receive))}

        async def send_after_body(message: Message) -> None:
            await discard_body(Request(scope, receive))
            await send(message)

        await self._app(scope, receive_whole, send_after_body)


async def _whole(request: Request, count: Callable[[int], None], seconds: float | None) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            while not request.scope.get(_ENDED):
                message = await request.receive()
                request.scope[_ENDED] = not message.get("more_body")
                if message["type"] == "http.disconnect":
                    raise HTTPException(400, "the connection closed before the body ended: send it again")
                body += message.get("body", b"")
                count(len(body))
    except TimeoutError:
        raise HTTPException(
            408, f"the body took over {seconds} s to arrive", {"Connection": "close"}
        ) from None
    return bytes(body)


def _inflated(body: bytes, encoding: str, limit: int, count: Callable[[int], None]) -> bytes:
    if encoding.lower() in ("", "identity"):
        return body
    if encoding.lower() != "gzip":
        raise HTTPException(415, f"Content-Encoding is {shown(encoding)}: send gzip, or an uncompressed body")
    inflater = zlib.decompressobj(_GZIP)
    try:
        body = inflater.decompress(body, limit + 1)
    except zlib.error:
        count(limit)  # the fault may have come at the very end
        raise HTTPException(400, "the body is not gzip: compress it, or drop Content-Encoding") from None
    count(len(body))
    if not inflater.eof or inflater.unused_data:
        raise HTTPException(400, "the body is cut short or runs on: send it as one whole gzip stream")
    return body
