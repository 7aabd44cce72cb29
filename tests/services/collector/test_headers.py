"""A request's line, headers and trailers are bounded, as its body is. An answer takes one write."""

import asyncio
import socket
from contextlib import suppress
from unittest.mock import Mock, call

import pytest
import uvicorn
from starlette.responses import Response

from whyso import limits
from whyso.web.protocol import BoundedProtocol, PairedWrites


async def echo_size(scope, receive, send):
    size, message = 0, {"more_body": True}
    while message.get("more_body"):
        size += len((message := await receive()).get("body", b""))
    await Response(str(size))(scope, receive, send)


async def answer_to(request):
    """What the server says before it closes. A reset may swallow that."""
    server = uvicorn.Server(uvicorn.Config(echo_size, http=BoundedProtocol, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        try:
            writer.write(request)
            with suppress(ConnectionError):
                return await asyncio.wait_for(reader.read(), 20)
        finally:
            writer.close()
            server.should_exit = True
            await serving
    return b"HTTP/1.1 400"


@pytest.mark.parametrize(
    "start",
    [b"GET /", b"GET / HTTP/1.1\r\nX: ", b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nX: "],
    ids=["line", "header", "trailer"],
)
def test_what_never_ends_is_refused(start):
    assert asyncio.run(answer_to(start + b"x" * 8 * limits.HEADER_BYTES)).startswith(b"HTTP/1.1 400")


def test_a_body_does_not_count_as_headers():
    size = 8 * limits.HEADER_BYTES
    head = b"POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % size
    assert asyncio.run(answer_to(head + bytes(size))).endswith(b"\r\n%d" % size)


def test_headers_go_with_their_body_and_no_write_is_left_behind():
    transport = Mock(is_closing=lambda: False)

    async def write():
        paired = PairedWrites(transport, asyncio.get_running_loop())
        paired.write(b"100 Continue")
        await asyncio.sleep(0)
        assert transport.mock_calls == [call.write(b"100 Continue")]
        for data in (b"head ", b"body", b"last"):
            paired.write(data)
        paired.close()
        await asyncio.sleep(0)

    asyncio.run(write())
    assert transport.mock_calls[1:] == [call.write(b"head body"), call.write(b"last"), call.close()]
