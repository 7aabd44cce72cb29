"""The collector, put together."""

from fastapi import APIRouter
from redis import Redis

from whyso.domain import Domain
from whyso.log import Log
from whyso.settings import Settings
from whyso.web.app import WebService
from whyso.web.credentials import Keyring
from whyso_collector.event_routes import event_routes
from whyso_collector.forgetting import Forgetting
from whyso_collector.intake import Intake
from whyso_collector.owner_routes import owner_routes
from whyso_collector.readings import Readings
from whyso_collector.reception import Reception
from whyso_collector.repair_routes import repair_routes
from whyso_collector.segment_routes import segment_routes
from whyso_collector.status import Overview
from whyso_collector.teaching import Allowance
from whyso_collector.token_routes import token_routes


def collector(redis: Redis, log: Log, domain: Domain, settings: Settings) -> WebService:
    router = APIRouter()
    allowance = Allowance(redis, settings.access.teaching_clicks_per_day, Keyring(settings.access).pseudonym)
    reception = Reception(Intake(redis, log, settings.service.max_backlog), allowance)
    router.include_router(event_routes(reception, domain))
    router.include_router(segment_routes(reception, domain))
    router.include_router(owner_routes(Overview(redis, log), domain))
    router.include_router(repair_routes(redis, log, settings.service.max_backlog))
    router.include_router(token_routes(settings.access))
    forgetting = Forgetting(redis, settings.access.forget_hours)
    return WebService("collector", router, log.ends, forgetting, readings=Readings(redis, log))
