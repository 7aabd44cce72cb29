"""What one address can store."""

import pytest
from fastapi import HTTPException

from tests.services.collector.callers import ORIGIN, WRITE_KEY, call, new_visitor, post
from tests.support.events import alias, click, erase, feedback, item, placement
from tests.support.site import eventually
from whyso.events.codec import read
from whyso.settings import Access
from whyso.store.outages import CircuitBreaker
from whyso.stream.redis_streams import HEAD, StreamsLog
from whyso_collector.admin.diagnostics import check_up
from whyso_collector.ingest.pressure import Pressure
from whyso_collector.ingest.storage_limit import StorageLimit, stored_size

LONG = "😀" * 240


def long_clicks(user_id):
    return [click(user_id, f"{LONG}{n}", action="purchase", order_id=LONG) for n in range(2)]


@pytest.fixture
def small_site(start_site, redis):
    """Its Redis has about 8 MB left for visitors, so an address may store about 20 kB a day."""
    before = redis.config_get("maxmemory")["maxmemory"]
    site = start_site(origins=ORIGIN, write_key=WRITE_KEY)
    redis.config_set("maxmemory", int((redis.info("memory")["used_memory"] + 8e6) / 0.75))
    yield site
    redis.config_set("maxmemory", before)


def test_fresh_tokens_give_an_address_no_more_room_and_others_keep_theirs(small_site):
    answers = []
    for user_id, token in (new_visitor(small_site) for _ in range(3)):
        answers.append(post(small_site, token, *long_clicks(user_id)))
    assert [answer.status_code for answer in answers] == [202, 429, 429]
    assert "a day" in answers[-1].json()["detail"] and "Retry-After" in answers[-1].headers
    assert post(small_site, token, *long_clicks(user_id), headers={"X-Forwarded-For": "192.0.2.1"}).is_success
    assert post(small_site, token, erase(user_id)).is_success


def test_a_pipeline_loses_only_the_messages_of_an_address_past_its_limit(small_site):
    def viewed(address, item_id):
        context, properties = {"ip": address}, {"product_id": item_id}
        return {
            "type": "track",
            "event": "Product Viewed",
            "anonymousId": address,
            "context": context,
            "properties": properties,
        }

    batch = [viewed("192.88.99.1", "a"), *(viewed("192.88.99.2", f"{LONG}{n}") for n in range(30))]
    receipt = call(small_site, WRITE_KEY, "POST", "/v1/batch", json={"batch": batch}).json()
    assert (receipt["accepted"], [each["index"] for each in receipt["rejected"]]) == (1, [*range(1, 31)])


def test_the_last_of_redis_is_kept_for_the_secret_key(small_site, redis):
    redis.setrange("ballast", 40_000_000, b"x")
    redis.config_set("maxmemory", int(redis.info("memory")["used_memory"] / 0.775))
    eventually(lambda: post(small_site, WRITE_KEY, click("ann", "a")).status_code == 503)
    small_site.send(item("a"))
    assert [found.level for found in check_up(redis, StreamsLog(redis)) if "memory" in found.subject] == [
        "fault"
    ]


def test_a_share_does_not_shrink_to_nothing_before_the_503(redis):
    before = redis.config_get("maxmemory")["maxmemory"]
    redis.setrange("ballast", 40_000_000, b"x")
    redis.config_set("maxmemory", int((redis.info("memory")["used_memory"] + 400_000) / 0.75))
    try:
        (pressure := Pressure(redis, StreamsLog(redis), max_backlog=1)).check([], is_owner=False)
    finally:
        redis.config_set("maxmemory", before)
    StorageLimit(redis, CircuitBreaker(), Access(), str.encode).spend(
        "192.0.2.1", 5_000, pressure.visitors_room
    )


def test_processes_share_the_limit_which_starts_afresh_each_day(redis):
    now = 0
    one, other = (StorageLimit(redis, CircuitBreaker(), Access(), str.encode, lambda: now) for _ in range(2))
    one.spend("192.0.2.1", 7_000, room=4e6)
    with pytest.raises(HTTPException, match="10,000 bytes"):
        other.spend("192.0.2.1", 7_000, room=4e6)
    other.spend("192.0.2.1", 3_000, room=4e6)
    now = 86_400
    other.spend("192.0.2.1", 7_000, room=4e6)


def test_no_event_takes_more_of_redis_than_it_is_charged(site, redis):
    def memory():
        site.settle()
        # The log is trimmed a moment after it has been applied.
        kept = (key for key in redis.scan_iter() if not key.startswith((HEAD.encode(), b"whyso:commits")))
        return sum(redis.memory_usage(key) or 0 for key in kept)

    site.send(placement("home"), item("a"), click("first", "a"))
    listed = {"recommendation_id": site.get("recommendations", placement="home")["recommendation_id"]}
    for text in ("a", LONG):
        kinds = [
            click("", text, teaches=False),
            click("", text, teaches=False, action="purchase", order_id=text, **listed),
            {"event": "impression", **listed},
            {"event": "context", "node": f"city:{text}"},
            {"event": "review_read", "review_id": text},
            feedback("", stop={"node": f"city:{text}"}),
            feedback("", unstop={"node": f"city:{text}"}),
            alias("", ""),
            erase(""),
        ]
        for number, kind in enumerate(kinds):
            ids = [f"{text} {number} {n}" for n in range(50)]
            events, before = (
                [kind | {"user_id": each, "previous_id": f"anon:{each}"} for each in ids],
                memory(),
            )
            site.send(*events)
            assert memory() - before <= sum(stored_size(read(event)) for event in events), kind
