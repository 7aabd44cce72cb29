"""`POST /v1/events`."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import UNSET, Struct, UnsetType

from whyso import limits
from whyso.domain import Domain
from whyso.events.codec import split
from whyso.web.access import Admits, Caller
from whyso.web.credentials import Role
from whyso.web.problems import json_response, problem
from whyso_collector.checking import Rejection, check
from whyso_collector.intake import Intake
from whyso_collector.permissions import permitted


class Receipt(Struct):
    accepted: int
    rejected: list[Rejection]
    visible: bool | UnsetType = UNSET


class Beacon(Struct):
    """`navigator.sendBeacon` sets no headers, so its token travels beside the events."""

    token: str
    events: msgspec.Raw


class _AdmitsBeacons(Admits):
    async def credential(self, request: Request) -> str:
        beacon = _beacon(request, await request.body())
        return beacon.token if beacon else await super().credential(request)


Sender = Annotated[Caller, Depends(_AdmitsBeacons(Role.OWNER, Role.WRITER, Role.USER))]


def event_routes(intake: Intake, domain: Domain) -> APIRouter:
    router = APIRouter()

    @router.post("/v1/events", status_code=202)
    async def send_events(request: Request, caller: Sender, wait: bool = False) -> Response:
        """Takes one JSON object, an array or JSON Lines. One bad event never sinks the rest."""
        body = await request.body()
        parts = split(bytes(beacon.events) if (beacon := _beacon(request, body)) else body)
        if len(parts) > limits.REQUEST_EVENTS:
            raise HTTPException(
                413, f"the body has {len(parts):,} events: send at most {limits.REQUEST_EVENTS:,}"
            )
        accepted, rejected = await run_in_threadpool(check, parts, domain)
        if not accepted:
            detail = rejected[0].detail if rejected else "the body holds no event"
            return problem(422, detail, accepted=0, rejected=rejected)
        offsets = await intake.append([permitted(event, caller) for event in accepted])
        return json_response(
            Receipt(len(accepted), rejected, await intake.visible(offsets) if wait else UNSET), 202
        )

    return router


def _beacon(request: Request, body: bytes) -> Beacon | None:
    if "authorization" in request.headers:
        return None
    try:
        return msgspec.json.decode(body, type=Beacon)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
