"""The small compose file's command and environment, and the metrics of all its processes."""

import re
import subprocess
import sys

import pytest
from prometheus_client import Counter, Histogram
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.clone import ROOT, SMALL, Clone
from tests.deploy.programs import program
from tests.deploy.stack import Stack
from tests.support.events import click, item, rated
from tests.support.site import Site, eventually
from whyso.observability import metrics
from whyso.store.transaction import ConflictError, Transaction

METRICS_KEY = "for-prometheus-alone"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    clone = Clone(tmp_path_factory.mktemp("small"))
    key = clone.make_secrets()["WHYSO_SECRET_KEY"]
    clone.set(WHYSO_DOMAIN="hotels", WHYSO_METRICS_KEY=METRICS_KEY)
    with Stack(clone.folder, clone.containers(SMALL)) as stack:
        stack.start()
        yield Site(f"http://{stack.addresses['whyso'][0]}:8000", key)


def scraped(site):
    families = text_string_to_metric_families(site.http.get("/metrics").text)
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in families
        for sample in family.samples
    }


def test_one_scrape_counts_the_work_of_every_process(small):
    small.send(
        item("a", city="Cork"), item("b", city="Cork"), *rated("a", "wifi", 3, 6), *rated("b", "wifi", 9)
    )
    seen = click(
        "ann", "a", id="1", recommendation_id=small.get("explanations", item_id="z")["recommendation_id"]
    )
    small.http.post("/v1/events", params={"wait": True}, json=[seen, seen, click("bob", "gone"), {}])
    small.recommended("ann")
    small.recommended("nobody")
    small.get("recommendations", user_id="ann", follow_up=True)
    small.get("explanations", item_id="z", follow_up=True)
    small.http.get("/a-made-up-path")
    expected = {
        ("whyso_received_events_total", "accepted"): 23,
        ("whyso_received_events_total", "rejected"): 1,
        ("whyso_events_total", "applied", "reviews"): 18,
        ("whyso_events_total", "applied", "clicks"): 2,
        ("whyso_events_total", "duplicate", "clicks"): 1,
        ("whyso_visible_seconds_count", "clicks"): 1,
        ("whyso_clicks_total",): 2,
        ("whyso_unknown_item_clicks_total",): 1,
        ("whyso_recommended_clicks_total",): 1,
        ("whyso_answers_total", "activation"): 1,
        ("whyso_answers_total", "fallback"): 1,
        ("whyso_served_items_total", "yes"): 2,
        ("whyso_request_seconds_count", "/v1/recommendations"): 3,
        ("whyso_answers_total", "empty"): 1,
        ("whyso_requests_total", "other", "404"): 1,
        ("whyso_lag_records", "0", "clicks"): 0,
        ("whyso_reviews",): 18,
        ("whyso_redis_max_memory_bytes",): 10**9,
    }
    # A worker counts just after its transaction shows.
    eventually(lambda: scraped(small).get(("whyso_visible_seconds_count", "clicks")))
    found = scraped(small)
    assert {name: found.get(name) for name in expected} == expected
    assert {key[1] for key in found if key[0] == "process_resident_memory_bytes"} == {
        "web",
        "web-2",
        "reviews",
        "clicks",
    }


def test_metrics_on_the_public_port_need_a_key_that_opens_nothing_else(small):
    def status(path, key):
        return small.http.get(path, headers={"Authorization": key and f"Bearer {key}"}).status_code

    assert [status("/metrics", key) for key in ("", "wrong", METRICS_KEY, small.key)] == [401, 401, 200, 200]
    assert status("/v1/status", METRICS_KEY) == 401


def test_metrics_follow_prometheus_conventions(small):
    text = small.http.get("/metrics").text
    linted = subprocess.run(
        [program("promtool"), "check", "metrics"], input=text, capture_output=True, text=True
    )
    assert linted.returncode == 0, linted.stderr


def test_a_transaction_that_conflicts_counts_nothing(redis):
    transaction, counter = Transaction(redis, 1), Counter("counted", "", registry=None)
    transaction.increment_metric(counter, 5)
    transaction.expect("something", "GET", "nothing")
    with pytest.raises(ConflictError):
        transaction.commit()
    assert counter.collect()[0].samples[0].value == 0


def test_every_metric_is_documented():
    declared = {m.name for m in vars(metrics).values() if isinstance(m, metrics.ScrapedGauge)}
    declared |= {m.describe()[0].name for m in vars(metrics).values() if isinstance(m, Counter | Histogram)}
    page = (ROOT / "docs/operations.md").read_text()
    assert declared == set(re.findall(r"^\| `(whyso_\w+?)(?:_total)?`", page, re.M))


def test_the_image_build_compiles_every_kernel():
    """A kernel counts as compiled if it has a signature, or if only other kernels call it."""
    check = """
import gc, runpy, numba
runpy.run_path("deploy/prepare_image.py")["compile_kernels"]()
import whyso_clicks.service, whyso_explain.service, whyso_reviews.service
kernels = [k for k in gc.get_objects() if isinstance(k, numba.core.registry.CPUDispatcher)]
ours = [k for k in kernels if k.__module__.startswith("whyso")]
called = {name for k in ours for name in k.py_func.__code__.co_names}
print(bool(ours), [k.__name__ for k in ours if not k.signatures and k.__name__ not in called])
"""
    checked = subprocess.run([sys.executable, "-c", check], cwd=ROOT, capture_output=True, text=True)
    assert checked.stdout == "True []\n", checked.stderr
