"""What holds on both logs."""

import json
import time

import pytest

from tests.shared.stream.rig import rig_on
from tests.support.events import click, item, review
from tests.support.site import eventually
from whyso.store import keys
from whyso.store.checkpoints import read_checkpoints, scope
from whyso.store.connection import connect
from whyso.stream import Partition


@pytest.fixture(scope="module", params=["streams", "kafka"])
def running(request, redis_url):
    redis = connect(redis_url)
    redis.flushall()
    servers = request.getfixturevalue("kafka").servers if request.param == "kafka" else None
    with rig_on(redis, servers) as rig:
        rig.send(*(item(name, city="Dublin") for name in "abcdef"))
        yield rig


@pytest.fixture
def rig(running):
    yield running
    running.poisoned.clear()
    running.flowing.set()
    running.redis.delete(keys.DEAD_LETTERS)


def letters(rig):
    return rig.get("dead-letters")["dead_letters"]


def move_checkpoint(rig, partition, offset):
    """As in the store, a checkpoint of 0 is one that is absent."""
    field = keys.checkpoints(scope(rig.log.identity(), partition)), str(partition)
    if offset:
        rig.redis.hset(*field, offset)
    else:
        rig.redis.hdel(*field)


def test_events_with_one_key_stay_in_order_across_records(rig):
    edits = [review("edited", "a", aspect_ratings={"pool": 1}, title=str(n)) for n in range(1_100)]
    rig.send(*edits, review("edited", "a", aspect_ratings={"pool": 5}), *(click("ann", n) for n in "cabd"))
    assert rig.votes("a") == {"pool": (1, 0)}
    assert rig.clicked("ann") == list("dbac")


def test_many_events_share_few_records(rig):
    before = sum(rig.log.ends().values())
    rig.send(*(click(f"crowd{n}", "a") for n in range(300)))
    assert sum(rig.log.ends().values()) - before == (3 if rig.is_kafka else 1)


def test_nothing_is_settled_or_visible_until_it_is_applied(rig, monkeypatch):
    monkeypatch.setattr("whyso_collector.ingest.visibility.WAIT_SECONDS", 0.3)
    rig.settle()
    rig.flowing.clear()
    sent = time.time()
    answer = rig.http.post("/v1/events", json=click("bob", "a"), params={"wait": True})
    status = rig.get("status")
    assert (answer.json()["visible"], status["settled"], status["backlog"]) == (False, False, 1)
    assert 0.3 <= status["oldest_waiting_seconds"] <= time.time() - sent + 0.01
    rig.flowing.set()
    rig.settle()
    assert rig.clicked("bob") == ["a"]
    assert rig.get("status")["oldest_waiting_seconds"] is None


def test_the_oldest_waiting_record_is_the_one_at_the_checkpoint(rig):
    partition = rig.partition(click("bea", "a"))
    rig.flowing.clear()
    end = rig.produce(partition, click("bea", "a"))
    time.sleep(0.01)
    rig.produce(partition, click("bea", "b"))
    ends = rig.log.ends()
    first, again, second, none = (
        rig.log.oldest_waiting(ends | {partition: end + transaction}) for transaction in (-1, -1, 0, 1)
    )
    assert first == again < second and none is None


def test_a_malformed_record_becomes_a_dead_letter_and_the_stream_goes_on(rig):
    partition = rig.partition(click("cy", "a"))
    mixed = [click("cy", "a"), {"event": "click", "user_id": "cy"}, click("cy", "b")]
    end = rig.produce(partition, b"\xff{not json \x1b[2J", b"", mixed, click("cy", "c"))
    rig.settle()
    assert rig.clicked("cy") == list("cba")
    found = letters(rig)
    assert [letter["offset"] for letter in found] == [end - 2, end - 3, end - 4]
    assert set(found[0]) == {"id", "topic", "partition", "offset", "timestamp", "reason", "value"}
    assert (json.loads(found[0]["value"]), found[0]["reason"][:18]) == (mixed[1], "item_id is missing")
    assert rig.get("dead-letters", limit=1, before=found[0]["id"])["dead_letters"] == [found[1]]
    listed = rig.run("dead-letters").stdout
    assert "item_id is missing" in listed and "3 dead letters" in listed and "\x1b" not in listed


def test_replay_sends_what_can_be_read_to_its_topic_and_keeps_the_rest(rig):
    rig.produce(Partition("items", 0), click("di", "a"), b"nonsense", click("di", "b"))
    rig.settle()
    assert "belongs on the topic clicks" in letters(rig)[0]["reason"]
    replay = rig.run("dead-letters", "replay", "--all")
    assert (replay.returncode, replay.stdout.splitlines()[-1]) == (1, "Replayed 2; could not replay 1.")
    rig.settle()
    assert rig.clicked("di") == ["b", "a"]
    (left,) = letters(rig)
    assert rig.run("dead-letters", "discard", left["id"]).stdout == "Discarded 1.\n"
    assert letters(rig) == []


def test_only_the_owner_sees_or_changes_dead_letters(rig):
    token = rig.http.post("/v1/tokens", json={"user_id": "ann"}).json()["token"]
    headers = {"Authorization": f"Bearer {token}"}
    answers = [rig.http.get(f"/v1/{path}", headers=headers) for path in ("dead-letters", "checkup")]
    for action in ("replay", "discard", "set-aside", "accept-gap"):
        answers.append(rig.http.post(f"/v1/dead-letters/{action}", headers=headers, json={}))
    assert {answer.status_code for answer in answers} == {403}


def test_a_bug_stops_its_partition_alone_and_buries_nothing(rig):
    rig.poisoned.add("b")
    rig.produce(rig.partition(click("ed", "a")), *(click("ed", name) for name in "abc"))
    eventually(lambda: rig.stopped() and rig.health() == "blocked")
    rig.send(item("g"))
    assert (rig.clicked("ed"), letters(rig), rig.get("status")["settled"]) == (["a"], [], False)
    rig.poisoned.clear()
    rig.settle()
    assert (rig.clicked("ed"), rig.stopped()) == (list("cba"), [])
    eventually(lambda: rig.health() == "idle")


def test_ops_set_aside_the_one_event_that_fails_and_replay_it_after_the_fix(rig):
    partition = rig.partition(click("flo", "a"))
    rig.poisoned |= {"b", "d"}
    rig.post(*(click("flo", name) for name in "abcde"))
    eventually(lambda: [s for s in rig.stopped() if json.loads(s["value"]) == click("flo", "b")])
    assert rig.run("dead-letters", "set-aside", partition).returncode == 0
    eventually(lambda: [s for s in rig.stopped() if json.loads(s["value"]) == click("flo", "d")])
    rig.http.post("/v1/dead-letters/set-aside", json={"topic": "clicks", "partition": partition.number})
    rig.settle()
    assert rig.clicked("flo") == list("eca")
    assert ["ZeroDivisionError" in letter["reason"] for letter in letters(rig)] == [True, True]
    rig.poisoned.clear()
    rig.http.post("/v1/dead-letters/replay", json={"ids": [letter["id"] for letter in letters(rig)]})
    rig.settle()
    assert sorted(rig.clicked("flo")) == list("abcde")


@pytest.mark.parametrize("action", ["set-aside", "accept-gap"])
def test_a_partition_that_flows_has_nothing_to_pass_over(rig, action):
    answer = rig.http.post(f"/v1/dead-letters/{action}", json={"topic": "clicks", "partition": 0})
    assert (answer.status_code, "has stopped clicks/0" in answer.json()["detail"]) == (422, True)


def test_a_gap_is_reported_and_waits_for_ops(rig):
    partition = rig.partition(click("gus", "a"))
    end = rig.produce(partition, click("gus", "a"), click("gus", "b"))
    rig.settle()
    rig.expire(partition, end)
    move_checkpoint(rig, partition, end - 2)
    (gap,) = eventually(rig.stopped)
    assert (gap["kind"], gap["offset"]) == ("gap", end - 2)
    rig.post(click("gus", "c"))
    doctor = rig.run("doctor", "--timeout", "0")
    assert doctor.returncode == 1 and "left the log before they were applied" in doctor.stdout
    assert (rig.clicked("gus"), rig.health(), rig.get("status")["settled"]) == (["b", "a"], "blocked", False)
    accepted = rig.run("dead-letters", "accept-gap", partition)
    assert accepted.stdout == f"{partition} goes on from offset {end}.\n"
    rig.settle()
    assert (rig.clicked("gus"), rig.stopped()) == (list("cba"), [])


def test_a_checkpoint_past_the_end_stays_reported_when_the_log_grows_past_it(rig):
    partition = rig.partition(click("hal", "a"))
    rig.settle()
    end = rig.log.ends()[partition]
    move_checkpoint(rig, partition, end + 2)
    (gap,) = eventually(rig.stopped)
    assert f"the log ends at {end}" in gap["reason"]
    rig.produce(partition, *(click("hal", name) for name in "abc"))
    rig.send(item("h"))
    assert (rig.stopped(), rig.clicked("hal")) == ([gap], [])
    assert read_checkpoints(rig.redis, rig.log.identity()).get(partition, 0) == end
    rig.http.post("/v1/dead-letters/accept-gap", json={"topic": "clicks", "partition": partition.number})
    rig.settle()
    assert rig.clicked("hal") == list("cba")


def test_the_doctors_probe_leaves_no_trace(rig):
    def seen():
        rig.settle()
        status = rig.get("status")
        counts = [status[name] for name in ("items", "reviews", "unknown_items", "dead_letters")]
        learned = {key: rig.redis.get(key) for key in rig.redis.scan_iter("whyso:learned:*")}
        profile = rig.get("profile", user_id="whyso-doctor-probe")
        return counts, learned, profile, rig.get("recommendations")["items"]

    before = seen()
    doctor = rig.run("doctor")
    assert doctor.returncode == 0 and "read the probe back" in doctor.stdout, doctor.stdout + doctor.stderr
    assert seen() == before


def test_the_doctor_names_unsafe_settings_and_the_service_that_is_stuck(rig):
    rig.flowing.clear()
    rig.redis.config_set("appendfsync", "everysec", "maxmemory-policy", "allkeys-lru")
    try:
        doctor = rig.run("doctor", "--timeout", "0.2")
    finally:
        rig.redis.config_set("appendfsync", "always", "maxmemory-policy", "noeviction")
    assert doctor.returncode == 1
    assert ("appendfsync always" in doctor.stdout) != rig.is_kafka
    for cure in ("noeviction", "check the reviews service", "check the clicks service"):
        assert cure in doctor.stdout
