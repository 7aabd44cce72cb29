"""Who may send and read what."""

import re
from ipaddress import ip_network
from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from whyso.errors import shown
from whyso.settings.base import CommaSeparated, FromEnvironment, split_at_commas

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}

Keys = Annotated[
    tuple[SecretStr, ...],
    NoDecode,
    BeforeValidator(lambda keys: keys.replace(",", " ").split() if isinstance(keys, str) else keys),
]
Secrets = Annotated[tuple[SecretStr, ...], NoDecode, BeforeValidator(split_at_commas)]


class Access(FromEnvironment):
    secret_key: SecretStr | None = None
    """The key that may do everything, of 32 characters or more. `whyso up` makes one if none is given."""
    other_secret_keys: Keys = ()
    """Secret keys that also work during a rotation, with their tokens and derived write keys."""
    write_key: SecretStr | None = None
    """The key of analytics pipelines. By default it is derived from the secret key: see `whyso write-key`."""
    other_write_keys: Keys = ()
    """Write keys that also work during a rotation."""
    viewer_key: SecretStr | None = None
    """The key that opens reports. By default it is derived from the secret key: see `whyso viewer-key`."""
    write_key_in_pages: bool = False
    """Lets pages use the write key. That makes it public, so whoever sends it is limited like a visitor."""
    shopify_secret: Secrets = ()
    """What signs Shopify's webhooks. Several stores' secrets have commas between them."""
    woocommerce_secret: Secrets = ()
    """The same for WooCommerce's webhooks."""
    webhook_silent_hours: Annotated[float, Field(gt=0)] = 24
    """How long a store may deliver nothing, or no order, before that counts as a problem."""
    origins: CommaSeparated = ()
    """The sites whose pages may call Whyso and get anonymous tokens, such as `https://shop.example`."""
    trusted_proxies: CommaSeparated = ()
    """The addresses or networks of the proxies whose `X-Forwarded-For` is believed, besides loopback."""
    token_hours: Annotated[float, Field(gt=0, le=100_000)] = 24
    """How long an account's token lasts."""
    anonymous_token_days: Annotated[float, Field(gt=0, le=4_000)] = 90
    """How long an anonymous visitor's token lasts, unless they renew it."""
    requests_per_minute: Annotated[int, Field(ge=1)] = 1_200
    """What the browsers at one address may send. Each event counts as a request."""
    teaching_clicks_per_day: Annotated[int, Field(ge=0)] = 20
    """How many clicks of one visitor, and of one address, count towards learned links and popularity."""
    forget_hours: Annotated[float, Field(gt=0)] = 24
    """How often Redis's append-only file is rewritten, which drops raw events and erased data from it."""

    @field_validator("origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(_origin, origins))

    @field_validator("trusted_proxies")
    @classmethod
    def _as_networks(cls, proxies: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ip_network(proxy, strict=False)) for proxy in proxies)


def _origin(text: str) -> str:
    origin = text.lower().rstrip("/")
    if not _ORIGIN.fullmatch(origin):
        raise ValueError(
            f"{shown(text)} is not an origin: give a scheme and a host in ASCII, with no path or wildcard, "
            "such as https://shop.example"
        )
    return origin.removesuffix(_DEFAULT_PORTS.get(origin.partition(":")[0], ""))
