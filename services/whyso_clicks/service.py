"""The click service, put together."""

from redis import Redis

from whyso.domain import Domain
from whyso.log.consumer import Worker
from whyso.settings import Settings
from whyso_clicks.items import apply_items
from whyso_clicks.sweeper import Sweeper
from whyso_clicks.users import UserHandler


def click_worker(redis: Redis, domain: Domain, settings: Settings) -> Worker:
    handlers = UserHandler(redis, settings.spreading)
    return Worker("clicks", {"items": apply_items, "clicks": handlers}, Sweeper(redis, domain, settings))
