"""The collector, put together."""

from fastapi import APIRouter
from redis import Redis

from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.stream import Log
from whyso.web.app import WebService
from whyso_collector.admin.aof_rewrite import AofRewrite
from whyso_collector.admin.gauges import Gauges
from whyso_collector.admin.routes import admin_routes
from whyso_collector.ingest.intake import Intake
from whyso_collector.ingest.routes import event_routes
from whyso_collector.segment.routes import segment_routes
from whyso_collector.sources import Sources
from whyso_collector.tokens import token_routes
from whyso_collector.webhooks.routes import webhook_routes


def collector(redis: Redis, log: Log, domain: Domain, settings: Settings) -> WebService:
    router = APIRouter()
    intake = Intake(redis, log, settings)
    sources = Sources(redis, settings.access, domain)
    router.include_router(event_routes(intake, domain))
    router.include_router(segment_routes(intake, domain))
    router.include_router(webhook_routes(intake, sources, domain))
    router.include_router(admin_routes(redis, log, intake, sources, domain))
    router.include_router(token_routes(settings.access))
    aof_rewrite = AofRewrite(redis, settings.access.forget_hours)
    return WebService(
        "collector", router, log.ends, aof_rewrite, gauges=Gauges(redis, log, domain, sources.read)
    )
