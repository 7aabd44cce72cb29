"""Recognises crawlers by their user agent, and keeps them out of learned links and reports."""

import re
from collections.abc import Sequence
from functools import lru_cache

from crawleruseragents import CRAWLER_USER_AGENTS_DATA
from msgspec.structs import replace

from whyso.events import Click, Impression
from whyso_collector.quota import not_teaching
from whyso_collector.sent import Sent

_AGENT_CHARACTERS = 512
# HTTP libraries are on the list too, but one that holds a token is the site's own app.
_CRAWLERS = [
    re.compile(crawler["pattern"])
    for crawler in CRAWLER_USER_AGENTS_DATA
    if "http-library" not in crawler.get("tags", ())
]
# Lighthouse no longer always names itself, but it poses as this phone. Chrome on a real one names no model.
_CRAWLERS.append(re.compile(re.escape("Android 11; moto g power (2022))")))


def without_crawlers(sent: Sequence[Sent]) -> list[Sent]:
    """Drops crawlers' impressions, and keeps their clicks from teaching or counting for a list."""
    kept = []
    for each in sent:
        if not is_crawler(each.agent):
            kept.append(each)
        elif not isinstance(each.event, Impression):
            event = not_teaching(each.event)
            if isinstance(event, Click):
                event = replace(event, recommendation_id=None)
            kept.append(each._replace(event=event))
    return kept


def is_crawler(agent: str) -> bool:
    return bool(agent) and _is_listed(agent[:_AGENT_CHARACTERS])


@lru_cache(maxsize=4096)
def _is_listed(agent: str) -> bool:
    return any(crawler.search(agent) for crawler in _CRAWLERS)
