"""Uvicorn's HTTP protocol, with a limit on a request's headers and with one write for each answer."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from whyso import limits


class PairedWrites:
    """A transport that holds a write back until the next one, or until the event loop's next turn.

    Uvicorn writes an answer's headers and its body apart, which sends two packets and wakes the client twice.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport = transport
        self._loop = loop
        self._held = b""
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if self._held:
            self._flush(data)
        else:
            self._held = data
            self._loop.call_soon(self._flush)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _flush(self, more: bytes = b"") -> None:
        if self._held and not self.is_closing():
            self._transport.write(self._held + more)
        self._held = b""


class BoundedProtocol(HttpToolsProtocol):
    """Refuses a request whose line and headers are too long, which uvicorn would gather without end."""

    _gathered = 0
    """The bytes that have arrived since the last complete headers or part of a body."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, PairedWrites(transport, self.loop)))

    def data_received(self, data: bytes) -> None:
        self._gathered += len(data)
        super().data_received(data)
        if self._gathered > limits.HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"the request's line and headers are over {limits.HEADER_BYTES:,} bytes")

    def on_headers_complete(self) -> None:
        self._gathered = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._gathered = 0
        super().on_body(body)
