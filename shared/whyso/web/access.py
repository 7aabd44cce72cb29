"""Who is calling, and what they may do."""

from dataclasses import dataclass
from hmac import compare_digest
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from whyso.errors import WhysoError
from whyso.settings import Access


@dataclass(frozen=True)
class Caller:
    is_owner: bool
    """Whether they hold the secret key."""


class Gate:
    def __init__(self, settings: Access) -> None:
        if settings.secret_key is None:
            raise WhysoError("WHYSO_SECRET_KEY is not set: make one with `openssl rand -hex 32`")
        self._secret_key = settings.secret_key.get_secret_value().encode()

    def identify(self, credential: str) -> Caller:
        if compare_digest(credential.encode(), self._secret_key):
            return Caller(is_owner=True)
        raise HTTPException(
            401, "send a valid credential as `Authorization: Bearer ...`", {"WWW-Authenticate": "Bearer"}
        )


async def _caller(request: Request) -> Caller:
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    gate: Gate = request.app.state.gate
    return gate.identify(credential.strip() if scheme.lower() == "bearer" else "")


AnyCaller = Annotated[Caller, Depends(_caller)]
Owner = Annotated[Caller, Depends(_caller)]
