"""`POST /v1/events`: the route for Whyso's own events."""

from contextlib import suppress
from typing import Annotated, get_args

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import UNSET, Meta, Struct, UnsetType

from whyso import limits
from whyso.events import Event
from whyso.events.codec import MALFORMED, split
from whyso.events.options import Options
from whyso.events.schemas import schema_of
from whyso.model.domain import Domain
from whyso.web.access import Caller, authenticator_of
from whyso.web.bare_routes import bare
from whyso.web.credentials import Role
from whyso.web.openapi import Json, ref, request_body, responses
from whyso.web.options import OptionsReader
from whyso.web.problems import json_response, problem
from whyso_collector.ingest.intake import WAIT_DESCRIPTION, Intake, count_events
from whyso_collector.ingest.senders import AdmitsSender
from whyso_collector.ingest.validation import Rejection, check, reported


class Receipt(Struct):
    """How many events are durable in the log, and why each of the others is not."""

    accepted: int
    rejected: list[Rejection]
    visible: bool | UnsetType = UNSET


class Beacon(Struct):
    """The body of `navigator.sendBeacon`, which sets no headers and so carries its token."""

    token: str
    events: msgspec.Raw


class _Options(Options, frozen=True):
    wait: Annotated[bool, Meta(description=WAIT_DESCRIPTION)] = False


_OPTIONS = OptionsReader(_Options, ignores_unknown=True)
Sender = Annotated[
    Caller,
    Depends(AdmitsSender(Role.OWNER, Role.WRITER, Role.USER, field="token", limit=limits.VISITOR_BYTES)),
]
_CHECKED_IN_PLACE = 2048
"""The bytes of a body that is checked sooner than a thread could be handed it."""


def _body() -> Json:
    """Describes the body, which is read more leniently than the events' types say."""
    events = {f"{kind.__name__}Event": schema_of(kind) for kind in get_args(Event)}
    many = {"type": "array", "items": ref("Event"), "minItems": 1, "maxItems": limits.REQUEST_EVENTS}
    beacon = {"token": {"type": "string"}, "events": many}
    body = {
        "description": "Also as JSON Lines, or gzipped. The form with a token is for `navigator.sendBeacon`.",
        "anyOf": [ref("Event"), many, {"type": "object", "properties": beacon, "required": list(beacon)}],
        "$defs": events | {"Event": {"oneOf": list(map(ref, events))}},
    }
    return request_body(body, [{"event": "click", "user_id": "ann", "item_id": "kettle"}])


def event_routes(intake: Intake, domain: Domain) -> APIRouter:
    router = APIRouter(tags=["Events"])

    described = _body() | _OPTIONS.as_parameters()

    @router.post(
        "/v1/events", status_code=202, responses=responses(Receipt, 415, status=202), openapi_extra=described
    )
    @bare
    async def send_events(caller: Sender, request: Request) -> Response:
        """Takes one JSON object, an array or JSON Lines. One bad event never sinks the rest."""
        body = _events_in(request)
        wait = _OPTIONS.from_query_string(request).wait
        parts = split(body)
        await count_events(len(parts), authenticator_of(request).rate_limit, caller)
        agent = "" if caller.address is None else request.headers.get("user-agent", "")
        if len(body) <= _CHECKED_IN_PLACE:
            sent, invalid = check(parts, caller, domain, agent)
        else:
            sent, invalid = await run_in_threadpool(check, parts, caller, domain, agent)
        refused, visible = await intake.take(sent, caller, wait) if sent else ([], UNSET)
        rejected = reported(invalid, refused)
        if len(rejected) == len(parts):
            detail = rejected[0].detail if rejected else "the body holds no event"
            return problem(422, detail, accepted=0, rejected=rejected)
        return json_response(Receipt(len(parts) - len(rejected), rejected, visible), 202)

    return router


def _events_in(request: Request) -> bytes:
    body: bytes = request.state.body
    if "authorization" not in request.headers:
        with suppress(*MALFORMED):
            return bytes(msgspec.json.decode(body, type=Beacon).events)
    return body
