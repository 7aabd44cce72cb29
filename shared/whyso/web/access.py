"""Who is calling, and what they may do. A route declares its callers by the type of a parameter."""

from base64 import b64decode
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from msgspec import Struct
from redis import Redis

from whyso.errors import shown
from whyso.settings import Access
from whyso.web.credentials import Keyring, Role
from whyso.web.rate_limit import RateLimit, address_of
from whyso.web.signed_tokens import CredentialError


class Caller(Struct, frozen=True):
    """Who sent a request."""

    role: Role
    user_id: str | None = None
    """Whose token they hold."""
    address: str | None = None
    """Where a visitor calls from; None for the site's own servers, which no visitor's limit binds."""

    @property
    def is_owner(self) -> bool:
        """Whether they hold the secret key."""
        return self.role is Role.OWNER

    def must_be(self, user_id: str | None) -> None:
        """Refuses anyone but this user and the owner."""
        if not self.is_owner and user_id not in (None, self.user_id):
            raise HTTPException(
                403, f"user_id is {shown(user_id)}, but this token is for {shown(self.user_id)}: send that id"
            )


class Authenticator:
    """Identifies callers by their credential, and applies the rate limit to visitors."""

    def __init__(self, settings: Access, redis: Redis | None) -> None:
        self.keyring = Keyring(settings)
        self._settings = settings
        self.rate_limit = RateLimit(settings.requests_per_minute, self.keyring.pseudonym, redis)

    def admit(self, request: Request, credential: str, roles: tuple[Role, ...]) -> Caller:
        """Raises 401, 403 or 429, unless the credential gives one of these roles."""
        try:
            role, user_id = self.keyring.identify(credential) if credential else (Role.NOBODY, None)
        except CredentialError as error:
            self.rate_limit.admit(address_of(request))
            raise unauthorised(str(error)) from None
        is_pipeline = role is Role.WRITER and not self._settings.write_key_in_pages
        address = None if role is Role.OWNER or is_pipeline else address_of(request)
        if address is not None:
            self.rate_limit.admit(address)
        if role not in roles:
            wanted = " or ".join(allowed.value for allowed in roles)
            if role is Role.NOBODY:
                raise unauthorised(f"send {wanted} as `Authorization: Bearer ...`")
            raise HTTPException(403, f"this request needs {wanted}, not {role.value}")
        if is_pipeline and "origin" in request.headers:
            raise HTTPException(
                403,
                "a write key in a page is public: send a user token instead, or set WHYSO_WRITE_KEY_IN_PAGES",
            )
        return Caller(role, user_id, address)


def unauthorised(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def authenticator_of(request: Request) -> Authenticator:
    authenticator: Authenticator = request.app.state.authenticator
    return authenticator


class Admits:
    """A dependency that gives the caller, who has one of these roles."""

    def __init__(self, *roles: Role) -> None:
        self.roles = roles

    async def __call__(self, request: Request) -> Caller:
        # A request that was admitted before its body was read counts once.
        admitted: dict[Admits, Caller] = request.scope.setdefault("whyso.callers", {})
        if self not in admitted:
            admitted[self] = authenticator_of(request).admit(
                request, await self.credential(request), self.roles
            )
        return admitted[self]

    async def credential(self, request: Request) -> str:
        """A bearer's credential, or the Basic user name, as analytics libraries send it."""
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            with suppress(ValueError):
                return b64decode(credential).decode().partition(":")[0]
        return credential.strip() if scheme.lower() == "bearer" else ""


Owner = Annotated[Caller, Depends(Admits(Role.OWNER))]
Viewer = Annotated[Caller, Depends(Admits(Role.OWNER, Role.VIEWER))]
"""Whoever may see reports. The route must show no user's history and no private attribute."""
CaseReader = Annotated[Caller, Depends(Admits(Role.OWNER, Role.VIEWER, Role.USER))]
AnyCaller = Annotated[Caller, Depends(Admits(Role.OWNER, Role.USER))]
"""Anyone who may read. A route that takes a user id must also ask `must_be`."""
