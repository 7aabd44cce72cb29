"""Segment's HTTP API, which RudderStack's libraries speak too."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from msgspec import UNSET, Struct, UnsetType
from starlette.exceptions import HTTPException

from whyso import limits
from whyso.errors import InvalidError
from whyso.events.codec import MALFORMED
from whyso.model.domain import Domain
from whyso.observability.metrics import RECEIVED
from whyso.web.access import Caller, authenticator_of
from whyso.web.credentials import Role
from whyso.web.openapi import Json, ref, request_body, responses, schema
from whyso.web.problems import json_response, problem
from whyso.web.rate_limit import is_public, subscriber
from whyso_collector.ingest.intake import Intake, Wait, count_events
from whyso_collector.ingest.senders import AdmitsSender
from whyso_collector.ingest.validation import Rejection, checked, reported
from whyso_collector.segment.messages import TYPES, Device, Message, read_message, translate
from whyso_collector.segment.properties import KnownIds
from whyso_collector.sent import Sent


class Batch(Struct):
    """Many messages, with the context of those that have none of their own."""

    batch: list[msgspec.Raw]
    context: Device | None = None


class Acknowledgement(Struct):
    """How many messages became events, how many Whyso has no use for, and why the others failed."""

    success: bool = True
    accepted: int = 0
    ignored: int = 0
    rejected: list[Rejection] = []
    visible: bool | UnsetType = UNSET


Pipeline = Annotated[
    Caller, Depends(AdmitsSender(Role.OWNER, Role.WRITER, field="writeKey", limit=limits.REQUEST_BYTES))
]


class _SegmentRoute(APIRoute):
    """A route whose refusals take the form that Segment's libraries read."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_refusals(request: Request) -> Response:
            try:
                return await handle(request)
            except HTTPException as error:
                return _refusal(error.status_code, error.detail, error.headers)
            except InvalidError as error:
                return _refusal(422, str(error))

        return handle_refusals


def _refusal(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    """Problem details with `code` and `message`, without which RudderStack's library assumes an outage."""
    return problem(status, detail, headers, code=HTTPStatus(status).name.lower(), message=detail, **more)


def segment_routes(intake: Intake, domain: Domain) -> APIRouter:
    async def send_messages(request: Request, caller: Pipeline, wait: Wait = False) -> Response:
        """Segment's call of this name. What Whyso has no use for is acknowledged and counted."""
        kind = request.url.path.rpartition("/")[2]
        body = request.state.body
        batch = _batch(body) if kind == "batch" else Batch([msgspec.Raw(body)])
        rate_limit = authenticator_of(request).rate_limit
        await count_events(len(batch.batch), rate_limit, caller)
        sent, answer = await run_in_threadpool(
            _translated, batch, kind, request, caller, domain, cache(intake.quota.known_ids)
        )
        # A page's order is one message, but an event for each of its products.
        await count_events(len(sent) - len({each.number for each in sent}), rate_limit, caller)
        refused, answer.visible = await intake.take(sent, caller, wait)
        answer.rejected = reported(answer.rejected, refused)
        answer.accepted = len(batch.batch) - answer.ignored - len(answer.rejected)
        if answer.rejected and not (answer.accepted or answer.ignored):
            return _refusal(422, answer.rejected[0].detail, accepted=0, rejected=answer.rejected)
        RECEIVED.labels("ignored").inc(answer.ignored)
        return json_response(answer)

    router = APIRouter(route_class=_SegmentRoute, tags=["Segment"])
    for kind in ("batch", *TYPES):
        router.post(
            f"/v1/{kind}",
            name=f"segment_{kind}",
            responses=responses(Acknowledgement, 415),
            openapi_extra=_body(kind),
        )(send_messages)
    return router


def _body(kind: str) -> Json:
    viewed = {"userId": "ann", "event": "Product Viewed", "properties": {"product_id": "kettle"}}
    if kind != "batch":
        return request_body(
            schema(Message), viewed if kind == "track" else {"userId": "ann", "anonymousId": "5c1e"}
        )
    batch = schema(Batch)
    batch["$defs"]["Batch"]["properties"]["batch"] |= {
        "items": ref("Message"),
        "maxItems": limits.REQUEST_EVENTS,
    }
    return request_body(batch, {"batch": [{"type": "track", **viewed}]})


def _batch(body: bytes) -> Batch:
    try:
        return msgspec.json.decode(body, type=Batch)
    except MALFORMED as error:
        raise InvalidError(f'{error}; send {{"batch": [...]}}') from None


def _translated(
    batch: Batch, kind: str, request: Request, caller: Caller, domain: Domain, known_ids: KnownIds
) -> tuple[Sequence[Sent], Acknowledgement]:
    """Turns messages into events. A forbidden one spares the rest, since libraries drop a refused batch."""
    sent: list[Sent] = []
    answer = Acknowledgement()
    for index, json in enumerate(batch.batch):
        try:
            message = read_message(bytes(json))
            message.type = message.type if kind == "batch" else kind
            translated = translate(
                message, known_ids, may_join_accounts=caller.is_owner, may_state_orders=caller.address is None
            )
            if len(sent) + len(translated) > limits.REQUEST_EVENTS:
                raise InvalidError(f"it takes the body past {limits.REQUEST_EVENTS:,} events: send it apart")
            events = [checked(msgspec.json.encode(fields), caller, domain) for fields in translated]
        except (InvalidError, HTTPException) as error:
            answer.rejected.append(Rejection(index, str(getattr(error, "detail", error))))
            continue
        browser = _browser(message, batch, request, caller)
        sent += [Sent(event, *browser, index) for event in events]
        answer.ignored += not events
    return sent, answer


def _browser(message: Message, batch: Batch, request: Request, caller: Caller) -> tuple[str, str | None]:
    """The user agent and address behind a message. Only a pipeline is believed about them."""
    if caller.address is not None:
        return request.headers.get("user-agent", ""), caller.address
    own = message.context or Device()
    shared = batch.context or Device()
    address = own.ip or shared.ip or ""
    # An anonymised or internal address stands for everyone.
    return own.user_agent or shared.user_agent or "", subscriber(address) if is_public(address) else None
