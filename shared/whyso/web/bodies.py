"""Request bodies reach every route inflated, and never past the limit."""

import zlib

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyso import limits
from whyso.errors import shown

_GZIP = zlib.MAX_WBITS | 16


class BoundedBodies:
    """Reads nothing until a route asks, so that a refusal of the caller comes first and costs least."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_read = scope["type"] != "http"

        async def receive_whole() -> Message:
            nonlocal is_read
            if is_read:
                return await receive()
            is_read = True
            return {"type": "http.request", "body": await _body(Request(scope, receive))}

        await self._app(scope, receive_whole, send)


async def _body(request: Request) -> bytes:
    is_gzip = _is_gzip(request.headers)
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body))
    except ClientDisconnect:
        raise HTTPException(400, "the connection closed before the body ended: send it again") from None
    return _inflated(body) if is_gzip else bytes(body)


def _is_gzip(headers: Headers) -> bool:
    encoding = headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip"):
        raise HTTPException(415, f"Content-Encoding is {shown(encoding)}: send gzip, or an uncompressed body")
    return encoding == "gzip"


def _inflated(body: bytearray) -> bytes:
    inflater = zlib.decompressobj(_GZIP)
    try:
        inflated = inflater.decompress(body, limits.REQUEST_BYTES + 1)
    except zlib.error:
        raise HTTPException(400, "the body is not gzip: compress it, or drop Content-Encoding") from None
    _check_size(len(inflated))
    if not inflater.eof or inflater.unused_data:
        raise HTTPException(400, "the body is cut short or runs on: send it as one whole gzip stream")
    return inflated


def _check_size(size: int) -> None:
    if size > limits.REQUEST_BYTES:
        raise HTTPException(413, f"the body is over {limits.REQUEST_BYTES:,} bytes, once inflated: split it")
