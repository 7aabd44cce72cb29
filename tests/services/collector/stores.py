"""What the tests of both platforms' webhooks share."""

import base64
import hmac
import json
from datetime import UTC, datetime, timedelta

from tests.services.collector.callers import call
from tests.support.events import click, placement
from whyso.store.items import ITEMS

SECRET = "a secret of the store"
VISITOR = "anon:5c1e"
DOMAIN = 'shown = ["size", "price"]\n[relations.category]\n[markets.de]\n'
_HEADERS = {
    "shopify": ("X-Shopify-Topic", "X-Shopify-Hmac-Sha256"),
    "woocommerce": ("X-WC-Webhook-Topic", "X-WC-Webhook-Signature"),
}


def at(second):
    """A time in 2026, for what is compared only with other such times."""
    return (datetime(2026, 3, 14, tzinfo=UTC) + timedelta(seconds=second)).isoformat()


def soon():
    """Whyso takes a time in the future for that of the arrival, so this is after every click so far."""
    return (datetime.now(UTC) + timedelta(minutes=5)).isoformat()


def signed_headers(platform, topic, data, secret=SECRET):
    signature = base64.b64encode(hmac.digest(secret.encode(), data, "sha256")).decode()
    return dict(zip(_HEADERS[platform], (topic, signature), strict=True))


def deliver(site, platform, topic, body, secret=SECRET, headers=None, **query):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = signed_headers(platform, topic, data, secret) | (headers or {})
    answer = call(site, None, "POST", f"/v1/webhooks/{platform}", headers, content=data, params=query)
    site.settle()
    return answer


def stored(site, item_id):
    """An item as an export would state it, or None."""
    [history] = ITEMS.read(site.redis, [item_id])
    return history and history.attributes


def on_offer(site, **query):
    """The price of each item that can be recommended."""
    items = site.get("recommendations", **query)["items"]
    return {each["item_id"]: each["attributes"].get("price") for each in items}


def choose(site, item_id, user_id=VISITOR):
    site.send(placement("home"))
    shown = site.get("recommendations", user_id=user_id, placement="home")["recommendation_id"]
    site.send(click(user_id, item_id, recommendation_id=shown))
    site.settle()


def earned(site):
    [home] = site.get("reports/placements")["placements"]
    return home["orders"], home["revenue"]


def bought(site, user_id):
    return [each["item_id"] for each in site.get("profile", user_id=user_id)["purchases"]]
