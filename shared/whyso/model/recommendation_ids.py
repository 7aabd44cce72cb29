"""A recommendation id says where and when a list was given. It is signed, so nothing need be stored."""

import hmac
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import blake2b
from zlib import crc32

import msgspec
from msgspec import Struct

from whyso.events import Arm

_SIGNATURE_BYTES = 12


class Served(Struct, frozen=True, array_like=True, gc=False):
    """One answer."""

    time: int
    nonce: int
    placement: str = ""
    arm: Arm | None = None
    subject: int = 0
    """With an arm: a checksum of the experiment and the user that it was chosen for."""


_decoder = msgspec.msgpack.Decoder(Served)


def subject_of(experiment: str, user_id: str) -> int:
    return crc32(f"{experiment}\0{user_id}".encode())


def new_id(key: bytes, time: int, placement: str = "", arm: Arm | None = None, subject: int = 0) -> str:
    return id_of(key, Served(time, secrets.randbits(32), placement, arm, subject))


def id_of(key: bytes, served: Served) -> str:
    content = msgspec.msgpack.encode(served)
    return urlsafe_b64encode(_signature(key, content) + content).decode().rstrip("=")


def read_id(key: bytes, recommendation_id: str) -> Served | None:
    """The answer that an id stands for, or None for an id that this site did not give out."""
    try:
        data = urlsafe_b64decode(recommendation_id + "==")
    except ValueError:
        return None
    signature = data[:_SIGNATURE_BYTES]
    content = data[_SIGNATURE_BYTES:]
    return _decoder.decode(content) if hmac.compare_digest(signature, _signature(key, content)) else None


def _signature(key: bytes, content: bytes) -> bytes:
    return blake2b(content, digest_size=_SIGNATURE_BYTES, key=key).digest()
