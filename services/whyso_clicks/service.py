"""The click service, put together."""

from redis import Redis

from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.store.items import names_mirror
from whyso.stream import Topic
from whyso.stream.consumer import Handler, Worker
from whyso_clicks.catalogue import ItemHandler
from whyso_clicks.links.updater import LinkUpdater
from whyso_clicks.users.handler import UserHandler


def click_worker(redis: Redis, domain: Domain, settings: Settings) -> Worker:
    names = names_mirror(redis)
    handlers: dict[Topic, Handler] = {
        "items": ItemHandler(names, domain),
        "clicks": UserHandler(names, domain, settings.spreading),
    }
    return Worker("clicks", handlers, LinkUpdater(redis, domain, settings))
