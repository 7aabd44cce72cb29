"""The routes that take the platforms' deliveries."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Struct

from whyso import limits
from whyso.errors import InvalidError
from whyso.events import Platform
from whyso.model.domain import Domain
from whyso.observability.metrics import RECEIVED
from whyso.web.access import Caller, authenticator_of
from whyso.web.bodies import BYTES_A_REQUEST, read_body
from whyso.web.credentials import Role
from whyso.web.openapi import request_body, responses
from whyso.web.problems import json_response
from whyso.web.rate_limit import address_of
from whyso_collector.ingest.intake import Intake
from whyso_collector.ingest.validation import checked
from whyso_collector.sent import Sent
from whyso_collector.sources import Outcome, Sources, variable_of
from whyso_collector.webhooks.deliveries import Delivery, Sender, is_signed
from whyso_collector.webhooks.shopify import SHOPIFY
from whyso_collector.webhooks.woocommerce import WOOCOMMERCE

_SENDERS: dict[Platform, Sender] = {"shopify": SHOPIFY, "woocommerce": WOOCOMMERCE}
_STORE = Caller(Role.OWNER)
"""A signed delivery comes from the shop itself, so it has the owner's rights."""

Market = Annotated[str | None, Query(description="The market that the store is. By default the home market.")]


class Delivered(Struct):
    events: int
    """How many the delivery became: 0 if Whyso has no use for it."""


def webhook_routes(intake: Intake, sources: Sources, domain: Domain) -> APIRouter:
    router = APIRouter(tags=["Webhooks"])
    for platform, sender in _SENDERS.items():
        router.post(
            f"/v1/webhooks/{platform}",
            name=f"{platform}_webhook",
            description=f"A delivery, signed in {sender.signature_header}. 200 means that it is durable.",
            responses=responses(Delivered, 401, 429, 503),
            openapi_extra=request_body({"type": "object"}, {"id": 1}),
        )(_route(platform, sender, intake, sources, domain))
    return router


def _route(
    platform: Platform, sender: Sender, intake: Intake, sources: Sources, domain: Domain
) -> Callable[..., Coroutine[Any, Any, Response]]:
    secrets = sources.secrets[platform]

    async def take_delivery(request: Request, market: Market = None) -> Response:
        market = market or None
        topic = request.headers.get(sender.topic_header, "")

        async def note(outcome: Outcome, reason: str = "") -> None:
            await run_in_threadpool(sources.note, platform, market, topic, outcome, reason)

        # Whoever has yet to show a signature pays as a visitor, and is paid back if it holds.
        rate_limit = authenticator_of(request).rate_limit
        address = address_of(request)
        rate_limit.admit(address)
        if not secrets:
            raise HTTPException(401, f"this webhook is off: set {variable_of(platform)} to its secret")
        body = await read_body(request, rate_limit, address, limit=limits.REQUEST_BYTES)
        if sender.ping and sender.ping.fullmatch(body):
            return json_response(Delivered(0))
        signature = request.headers.get(sender.signature_header, "")
        if not is_signed(body, signature, secrets):
            if signature:
                await note("unsigned")
            raise HTTPException(401, f"{sender.signature_header} fits no secret in {variable_of(platform)}")
        rate_limit.charge(address, -1 - len(body) // BYTES_A_REQUEST)

        try:
            sent = await run_in_threadpool(
                _events, sender, Delivery(platform, topic, body, request.headers, market, domain)
            )
        except InvalidError as error:
            RECEIVED.labels("rejected").inc()
            await note("refused", str(error))
            raise
        if sent:
            await intake.take(sent, _STORE, wait=False)
        else:
            RECEIVED.labels("ignored").inc()
        await note("accepted" if sent else "ignored")
        return json_response(Delivered(len(sent)))

    return take_delivery


def _events(sender: Sender, delivery: Delivery) -> list[Sent]:
    if delivery.market:
        delivery.domain.market_named(delivery.market)
    if not delivery.topic:
        raise InvalidError(f"{sender.topic_header} is missing: let your proxy pass it on")
    return [
        Sent(checked(msgspec.json.encode(each), _STORE, delivery.domain))
        for each in sender.events_of(delivery)
    ]
