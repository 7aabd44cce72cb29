"""Webhooks' signatures, and what the owner is told of each store's deliveries."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.services.collector.callers import call
from tests.services.collector.stores import DOMAIN, SECRET, deliver
from whyso_collector.sources import RefusedDelivery, Source, problem_of

NOW = datetime(2026, 3, 14, tzinfo=UTC)
PLATFORMS = ["shopify", "woocommerce"]


def sources(site):
    return {(each["platform"], each["market"]): each for each in site.get("status")["sources"]}


def ping(site):
    return call(site, None, "POST", "/v1/webhooks/woocommerce", content=b"webhook_id=3").status_code


def test_without_a_secret_a_webhook_is_off(site):
    assert [deliver(site, platform, "any", {}, secret="").status_code for platform in PLATFORMS] == [401, 401]
    assert (ping(site), sources(site)) == (401, {})


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_signature_is_checked_before_anything_is_read(store, platform):
    assert deliver(store, platform, "orders/create", b"{", "wrong", market="nowhere").status_code == 401
    assert call(store, store.key, "POST", f"/v1/webhooks/{platform}", json={}).status_code == 401
    source = sources(store)[platform, None]
    assert (source["unsigned"], source["last_delivery"]) == (1, None) and "wrong signature" in source[
        "problem"
    ]

    assert deliver(store, platform, "themes/publish", b"{").json() == {"events": 0}
    source = sources(store)[platform, None]
    assert (source["ignored"], list(source["topics"]), source["problem"]) == (1, ["themes/publish"], None)


def test_a_new_woocommerce_webhook_is_greeted_but_is_no_delivery(store):
    assert (
        ping(store) == 200 and "Nothing has been delivered" in sources(store)["woocommerce", None]["problem"]
    )


def test_what_is_refused_shows_in_the_status_the_doctor_and_the_metrics(store):
    assert deliver(store, "shopify", "products/delete", {"id": 1}, market="de").status_code == 200
    assert deliver(store, "shopify", "products/delete", {"id": 1}, market="fr").status_code == 422
    assert deliver(store, "shopify", "orders/create", {"id": 1}).status_code == 422
    found = sources(store)
    latest, earlier = (each["reason"] for each in found["shopify", None]["refusals"])
    assert "line_items" in latest and "no market" in earlier and found["shopify", "de"]["accepted"] == 1

    levels = {each["subject"]: each["level"] for each in store.get("checkup")["findings"]}
    assert (levels["Webhooks of shopify"], levels["Webhooks of shopify:de"]) == ("warning", "ok")
    metrics = store.http.get("/metrics").text
    assert 'whyso_source_problem{source="shopify"} 1' in metrics
    assert 'whyso_source_problem{source="shopify:de"} 0' in metrics


def test_only_deliveries_without_a_signature_are_rate_limited(start_site):
    site = start_site(DOMAIN, shopify_secret=SECRET, requests_per_minute=5)
    assert {deliver(site, "shopify", "any", b" " * 10_000).status_code for _ in range(12)} == {200}
    assert 429 in {deliver(site, "shopify", "any", {}, "wrong").status_code for _ in range(12)}


@pytest.mark.parametrize(
    ("hours_ago", "refused_hours_ago", "problem"),
    [
        ({"products/update": 1, "orders/create": 23}, 25, None),
        ({"products/update": 1}, None, None),
        ({"products/update": 25}, None, "Nothing has been delivered for 25 hours"),
        ({"product.updated": 1, "order.updated": 30}, None, "No order has been delivered for 30 hours"),
        ({"orders/create": 1}, 2, "A delivery of orders/create was refused"),
    ],
)
def test_silence_and_recent_refusals_are_problems(hours_ago, refused_hours_ago, problem):
    topics = {topic: NOW - timedelta(hours=hours) for topic, hours in hours_ago.items()}
    source = Source("shopify", None, max(topics.values()), topics, 1, 0, 0, 0, [])
    if refused_hours_ago:
        source.refusals = [RefusedDelivery(NOW - timedelta(hours=refused_hours_ago), "orders/create", "why")]
    found = problem_of(source, None, 24, NOW)
    assert (found and found.partition(":")[0]) == problem
