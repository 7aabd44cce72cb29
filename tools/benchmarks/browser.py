"""Requests as a visitor's browser sends them, over a client that costs far less than the server."""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from ipaddress import IPv4Address
from random import Random
from statistics import quantiles
from urllib.parse import urlsplit
from zlib import crc32

import jwt
import msgspec

from tests.services.collector.stores import signed_headers
from tests.support.site import KEY
from tools.benchmarks.rig import ORIGIN

_AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


def from_browser(user_id, path, body=None):
    """The bytes of a request with the user's token, as a proxy passes it on from the user's own address."""
    token = jwt.encode({"sub": user_id, "exp": time.time() + 3600}, KEY, "HS256")
    address = IPv4Address("10.0.0.0") + crc32(user_id.encode()) % 2**24
    headers = {"Origin": ORIGIN, "User-Agent": _AGENT, "Accept-Encoding": "gzip", "X-Forwarded-For": address}
    return _request(path, body, headers | {"Authorization": f"Bearer {token}"})


def from_backend(path, body=None):
    """The bytes of a request with the secret key."""
    return _request(path, body, {"Authorization": f"Bearer {KEY}"})


def from_store(platform, topic, body):
    """The bytes of a webhook's delivery, with its signature."""
    return _request(f"webhooks/{platform}", body, signed_headers(platform, topic, msgspec.json.encode(body)))


def top_ten(user_id, **options):
    """The widget's request for a list."""
    return from_browser(user_id, "recommendations", {"user_id": user_id, "detail": "brief"} | options)


def explained(user_id, item_ids):
    """The widget's request to explain the site's own search results."""
    return from_browser(user_id, "explanations", {"user_id": user_id, "item_id": item_ids, "detail": "brief"})


def _request(path, body, headers):
    method, content = ("GET", b"") if body is None else ("POST", msgspec.json.encode(body))
    if content:
        headers = headers | {"Content-Type": "application/json", "Content-Length": len(content)}
    lines = [f"{method} /v1/{path} HTTP/1.1", "Host: localhost", *(f"{k}: {v}" for k, v in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + content


@asynccontextmanager
async def connection(url, is_refusable=False):
    """Gives a function that sends one request on a kept connection, and returns the body of a success.

    If it `is_refusable`, a 429 counts as one too.
    """
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=2**24)

    async def ask(request):
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        length = _LENGTH.search(head)
        body = await (reader.readexactly(int(length[1])) if length else _read_chunks(reader))
        assert head.startswith(b"HTTP/1.1 20") or (is_refusable and b" 429 " in head[:13]), head + body
        return body

    try:
        yield ask
    finally:
        writer.close()


async def _read_chunks(reader):
    """A body in chunked encoding, as a proxy sends what it compresses."""
    body = b""
    while size := int(await reader.readline(), 16):
        body += (await reader.readexactly(size + 2)).removesuffix(b"\r\n")
    await reader.readline()
    return body


async def in_turn(url, requests):
    """Sends each request once the last is answered. Returns their bodies, and the seconds that each took."""
    bodies, seconds = [], []
    async with connection(url) as ask:
        for request in requests:
            began = time.perf_counter()
            bodies.append(await ask(request))
            seconds.append(time.perf_counter() - began)
    return bodies, seconds


async def on_schedule(url, requests, rate):
    """Sends requests at random moments, so many a second, each on a new connection.

    None waits for another, so a stall counts against every request that meets it. Returns as `in_turn`.
    """

    async def send(request, delay):
        await asyncio.sleep(delay)
        [body], [seconds] = await in_turn(url, [request])
        return body, seconds

    chance = Random(len(requests))
    delays = sorted(chance.uniform(0, len(requests) / rate) for _ in requests)
    answers = await asyncio.gather(*map(send, requests, delays))
    return tuple(zip(*answers, strict=True))


async def without_pause(url, requests, stopping, is_refusable=False):
    """Keeps one connection busy until it is told to stop. Returns how many requests were answered."""
    answered = 0
    async with connection(url, is_refusable) as ask:
        while not stopping.is_set():
            await ask(next(requests))
            answered += 1
    return answered


async def keep_writing(url, writes, seconds):
    """Sends ten batches of events a second with the secret key."""
    await on_schedule(url, [from_backend("events", next(writes)) for _ in range(10 * seconds)], 10)


def percentile_ms(seconds, percent):
    return 1000 * quantiles(seconds, n=1000, method="inclusive")[round(10 * percent) - 1]
