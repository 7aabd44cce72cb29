"""User tokens: JWTs that are signed by HS256."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import jwt
from jwt.algorithms import HMACAlgorithm
from jwt.utils import base64url_encode, force_bytes

from whyso import limits
from whyso.errors import WhysoError
from whyso.events.fields import read_id

TOKENS_CACHED = 4096
"""How many good tokens a process remembers. A visitor sends the same one with every request of a visit."""
_ALGORITHM = "HS256"
_UNUSABLE = f"the token is not usable: sign it by {_ALGORITHM}, with the claims sub (a user id) and exp"
_FOREIGN = "the credential is not a key of this site, nor a token signed with its secret key"
# A backend that signs its own tokens may have numeric ids, and a clock that puts `iat` ahead.
# Expiry is checked at each use, since the token may come from the cache.
_JWT = jwt.PyJWT({"verify_sub": False, "verify_jti": False, "verify_iat": False, "verify_exp": False})


class CredentialError(WhysoError):
    """The credential is none of this site's."""


class _Claims(NamedTuple):
    user_id: str
    expiry: float


class _OwnKeyAlgorithm(HMACAlgorithm):
    """PyJWT's HS256, less its test of whether the key is really a public key, which it repeats per token.

    That test guards programs that accept several algorithms. Whyso accepts one.
    """

    def prepare_key(self, key: str | bytes) -> bytes:
        return force_bytes(key)


def _signing_key(secret: bytes) -> jwt.PyJWK:
    key = jwt.PyJWK({"kty": "oct", "k": base64url_encode(secret)}, _ALGORITHM)
    key.Algorithm = _OwnKeyAlgorithm(HMACAlgorithm.SHA256)
    return key


class TokenSigner:
    """Signs with the first key, and accepts what any of them has signed."""

    def __init__(self, keys: Sequence[bytes]) -> None:
        self._keys = [_signing_key(key) for key in keys]
        # A refusal is an exception, which is not cached, so bad tokens cannot push out good ones.
        self._cached_claims = lru_cache(TOKENS_CACHED)(self._claims)

    def sign(self, user_id: str, expiry: int) -> str:
        return _JWT.encode({"sub": user_id, "exp": expiry}, self._keys[0], _ALGORITHM)

    def subject(self, token: bytes) -> str:
        """The id of the user whose token this is. Raises CredentialError."""
        if len(token) > limits.TOKEN_BYTES:
            raise CredentialError(f"a token has at most {limits.TOKEN_BYTES:,} bytes: sign fewer claims")
        claims = self._cached_claims(token)
        if not claims.expiry > time.time():  # written so that NaN has expired too
            raise CredentialError("the token has expired: get a new one from POST /v1/tokens")
        return claims.user_id

    def _claims(self, token: bytes) -> _Claims:
        payload = self._verified(token)
        try:
            return _Claims(read_id(payload["sub"]), float(payload["exp"]))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise CredentialError(_UNUSABLE) from None

    def _verified(self, token: bytes) -> dict[str, Any]:
        for key in self._keys:
            try:
                return _JWT.decode(token, key, [_ALGORITHM])
            except jwt.InvalidSignatureError:
                continue
            except jwt.DecodeError:
                break
            except jwt.InvalidTokenError:
                raise CredentialError(_UNUSABLE) from None
        raise CredentialError(_FOREIGN)
