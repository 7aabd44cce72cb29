"""Where a visitor calls from, as far as limits are concerned."""

import logging
from functools import cache, lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address

from starlette.requests import Request

logger = logging.getLogger(__name__)


def address_of(request: Request) -> str:
    """The peer's address, for which the middleware has put the client's if the peer is a trusted proxy."""
    peer = request.client.host if request.client else ""
    forwarded = ",".join(request.headers.getlist("x-forwarded-for"))
    if peer not in forwarded and forwarded and not is_public(peer):
        _warn_of_proxy(peer)
    return subscriber(peer)


@lru_cache(maxsize=4096)
def subscriber(address: str) -> str:
    """One name for all the addresses of one connection: an IPv6 subscriber has a whole /64."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def is_public(address: str) -> bool:
    try:
        return ip_address(address).is_global
    except ValueError:
        return False


@cache
def _warn_of_proxy(peer: str) -> None:
    logger.warning(
        "All visitors behind %s share one rate limit and one allowance of teaching clicks. "
        "If it is your proxy, add it to WHYSO_TRUSTED_PROXIES",
        peer,
    )
