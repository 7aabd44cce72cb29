"""Admits whoever sends events, by a credential in a header or in the body, and reads that body."""

import msgspec
from fastapi import Request

from whyso import limits
from whyso.events.codec import MALFORMED
from whyso.web.access import Admits, Caller, authenticator_of
from whyso.web.bodies import BYTES_A_REQUEST, check_size, read_body
from whyso.web.credentials import Role
from whyso.web.rate_limit import address_of


class AdmitsSender(Admits):
    """A dependency that gives the caller, and leaves the inflated body in `request.state.body`."""

    def __init__(self, *roles: Role, field: str, limit: int) -> None:
        """Without a header, the credential is this `field` of a body of at most `limit` bytes."""
        super().__init__(*roles)
        keyed = msgspec.defstruct("Keyed", [("key", str)], rename={"key": field})
        self._keyed = msgspec.json.Decoder(keyed)
        self._limit = limit

    async def __call__(self, request: Request) -> Caller:
        authenticator = authenticator_of(request)
        rate_limit = authenticator.rate_limit
        if credential := await self.credential(request):
            caller = authenticator.admit(request, credential, self.roles)
            request.state.body = await read_body(request, rate_limit, caller.address, inflate=True)
            return caller
        # Whoever has yet to say who they are pays as a visitor, and is paid back if they are none.
        rate_limit.admit(address := address_of(request))
        body = await read_body(request, rate_limit, address, limit=self._limit, inflate=True)
        request.state.body = body
        rate_limit.charge(address, -1)
        caller = authenticator.admit(request, self._key_in(body), self.roles)
        if caller.address is None:
            rate_limit.charge(address, -(len(body) // BYTES_A_REQUEST))
        else:
            check_size(len(body), limits.VISITOR_BYTES)
        return caller

    def _key_in(self, body: bytes) -> str:
        try:
            return str(self._keyed.decode(body).key)  # type: ignore[attr-defined]
        except MALFORMED:
            return ""
