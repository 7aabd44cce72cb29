"""`POST /v1/events`."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import UNSET, Struct, UnsetType

from whyso import limits
from whyso.domain import Domain
from whyso.events.codec import split
from whyso.web.access import AnyCaller
from whyso.web.problems import json_response, problem
from whyso_collector.checking import Rejection, check
from whyso_collector.intake import Intake


class Receipt(Struct):
    accepted: int
    rejected: list[Rejection]
    visible: bool | UnsetType = UNSET


def event_routes(intake: Intake, domain: Domain) -> APIRouter:
    router = APIRouter()

    @router.post("/v1/events", status_code=202)
    async def send_events(request: Request, caller: AnyCaller, wait: bool = False) -> Response:
        """Takes one JSON object, an array or JSON Lines. One bad event never sinks the rest."""
        parts = split(await _body(request))
        if len(parts) > limits.REQUEST_EVENTS:
            raise HTTPException(
                413, f"the body has {len(parts):,} events: send at most {limits.REQUEST_EVENTS:,}"
            )
        accepted, rejected = await run_in_threadpool(check, parts, domain)
        if not accepted:
            detail = rejected[0].detail if rejected else "the body holds no event"
            return problem(422, detail, accepted=0, rejected=rejected)
        offsets = await intake.append(accepted)
        return json_response(
            Receipt(len(accepted), rejected, await intake.visible(offsets) if wait else UNSET), 202
        )

    return router


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise HTTPException(413, f"the body is over {limits.REQUEST_BYTES:,} bytes: split it")
    return bytes(body)
