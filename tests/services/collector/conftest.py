import pytest

from tests.services.collector.callers import ORIGIN, WRITE_KEY
from tests.services.collector.stores import DOMAIN, SECRET
from tests.support.servers import in_threads
from whyso.store.connection import connect


@pytest.fixture(scope="module")
def shop(redis_url):
    """One site for a whole module, whose tests keep apart by their ids and so cannot use `start_site`."""
    with connect(redis_url) as redis:
        redis.flushall()
        with in_threads(redis, origins=ORIGIN, write_key=WRITE_KEY, requests_per_minute=10**8) as site:
            site.redis = redis
            yield site
        redis.connection_pool.disconnect()


@pytest.fixture
def store(start_site, redis):
    """An empty site that takes both platforms' webhooks."""
    site = start_site(DOMAIN, shopify_secret=f"an old one, {SECRET}", woocommerce_secret=SECRET)
    site.redis = redis
    return site
