"""What the platforms' deliveries have in common: their signature, and how their parts are read."""

import base64
import hmac
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec
from pydantic import SecretStr

from whyso.errors import InvalidError
from whyso.events import Platform
from whyso.events.anonymous import BY_ORDER, PREFIX, id_of_email, is_nobody
from whyso.events.codec import MALFORMED
from whyso.model.attribute_names import attribute_name
from whyso.model.domain import Domain
from whyso.model.offers import NOT_OPTIONS

VISITOR_KEY = "__whyso_user"
"""The cart's attribute, or the order's meta key, that holds the widget's `userId`."""
_VISITOR = re.compile(rf"{PREFIX}[\w-]{{1,128}}", re.ASCII)
_OWN_FIELDS = frozenset({*NOT_OPTIONS, "event", "market", "brand", "category", "tags"})

Fields = dict[str, Any]
"""An event as it would be posted, so that it passes the same checks."""
Body = TypeVar("Body")


class Delivery(NamedTuple):
    platform: Platform
    topic: str
    body: bytes
    headers: Mapping[str, str]
    market: str | None
    domain: Domain

    def parsed(self, kind: type[Body]) -> Body:
        """Decodes the body. Raises InvalidError if it is not what the topic promises."""
        try:
            return msgspec.json.decode(self.body, type=kind, strict=False)
        except MALFORMED as error:
            raise InvalidError(f"{error}. Send this topic's own body, as JSON") from None

    def store_product(self, number: int, state: str) -> Fields:
        """The fields that every `store_product` event has, which are all that a deletion has."""
        return {
            "event": "store_product",
            "platform": self.platform,
            "id": number,
            "state": state,
            "market": self.market,
        }

    def option_name(self, title: str) -> str | None:
        """The attribute that an import makes of an option. None if it would take a field's place."""
        name = attribute_name(title)
        spellings = sorted(self.domain.public_attributes)
        name = next((each for each in spellings if _letters(each) == _letters(name)), name)
        return None if name in _OWN_FIELDS else name


class Image(msgspec.Struct):
    src: str | None = None


class Sender(NamedTuple):
    """How one platform delivers."""

    signature_header: str
    topic_header: str
    events_of: Callable[[Delivery], list[Fields]]
    """Gives none for what Whyso has no use for. Raises InvalidError."""
    ping: re.Pattern[bytes] | None = None
    """The unsigned body with which it tries a new webhook's address."""


def is_signed(body: bytes, signature: str, secrets: Iterable[SecretStr]) -> bool:
    digests = (hmac.digest(secret.get_secret_value().encode(), body, "sha256") for secret in secrets)
    return any(hmac.compare_digest(base64.b64encode(digest), signature.encode()) for digest in digests)


def visitor_in(attributes: Iterable[tuple[object, object]]) -> str | None:
    """The visitor whom an order names. A shopper can write anything, so only an anonymous id is taken."""
    for key, value in attributes:
        if key == VISITOR_KEY and isinstance(value, str) and _VISITOR.fullmatch(value):
            return None if is_nobody(value) else value
    return None


def guest_id(email: str | None, order_id: str | int) -> str:
    """The id that an import gives to a guest: their email's hash, or else their order's."""
    return id_of_email(email) if email else f"{BY_ORDER}{order_id}"


def _letters(name: str) -> str:
    return attribute_name(name).replace("_", "")
