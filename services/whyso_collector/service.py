"""The collector, put together."""

from fastapi import APIRouter
from redis import Redis

from whyso.domain import Domain
from whyso.log import Log
from whyso.settings import Settings
from whyso.web.app import WebService
from whyso_collector.event_routes import event_routes
from whyso_collector.intake import Intake
from whyso_collector.owner_routes import owner_routes
from whyso_collector.readings import Readings
from whyso_collector.status import Overview
from whyso_collector.token_routes import token_routes


def collector(redis: Redis, log: Log, domain: Domain, settings: Settings) -> WebService:
    router = APIRouter()
    router.include_router(event_routes(Intake(redis, log, settings.service.max_backlog), domain))
    router.include_router(owner_routes(Overview(redis, log), domain))
    router.include_router(token_routes(settings.access))
    return WebService("collector", router, log.ends, readings=Readings(redis, log))
