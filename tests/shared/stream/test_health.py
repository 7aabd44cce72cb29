"""Health means progress, and pressure is passed back to the sender."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import httpx
import pytest

from tests.shared.stream.rig import rig_on
from tests.support.events import click, erase, item, review
from tests.support.redis_server import RedisServer
from tests.support.servers import Up
from tests.support.site import eventually
from whyso.model.domain import load_domain
from whyso.settings import load_settings
from whyso.stream import Partition, Record, RecordRange
from whyso.stream.consumer import Consumer
from whyso.stream.feeder import Feeder
from whyso.stream.heartbeat import Heartbeat
from whyso.stream.redis_streams import StreamsLog
from whyso_reviews.miners import Mined
from whyso_reviews.service import review_worker
from whyso_runtime.health_server import serve_health


def test_a_worker_tells_idle_and_waiting_from_stuck():
    now = [0.0]
    heartbeat = Heartbeat(60, lambda: now[0])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serve_health(listener, heartbeat)
        http = httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", trust_env=False)

    def answers(after):
        now[0] += after
        health = http.get("/healthz")
        return health.json()["status"], health.status_code, http.get("/readyz").status_code

    assert answers(after=500) == ("starting", 200, 503)
    heartbeat.beat("idle")
    assert answers(after=59) == ("idle", 200, 200)
    heartbeat.beat("waiting")
    assert answers(after=59) == ("waiting", 200, 503)
    assert answers(after=2) == ("stuck", 503, 503)
    heartbeat.beat("blocked")
    assert answers(after=0) == ("blocked", 503, 503)
    assert "process_cpu_seconds_total" in http.get("/metrics").text


def test_a_worker_that_dies_at_every_start_looks_stuck_from_outside(tmp_path):
    Heartbeat.reset(file := tmp_path / "clicks.heartbeat")
    later = Heartbeat(60, lambda: time.monotonic() + 61, file)
    Heartbeat(60, file=file)
    assert (Heartbeat(60, file=file).health().status, later.health().status) == ("starting", "stuck")


def test_a_process_that_stays_stuck_exits():
    hang = (
        "heartbeat = Heartbeat(0.1); heartbeat.beat('working'); heartbeat.exit_when_stuck(); time.sleep(100)"
    )
    program = f"import time; from whyso.stream.heartbeat import Heartbeat; {hang}"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, "no progress" in ended.stderr) == (1, True)


@pytest.mark.parametrize("log", ["streams", "kafka"])
def test_a_handler_that_hangs_is_stuck(log, redis, request):
    servers = request.getfixturevalue("kafka").servers if log == "kafka" else None
    with rig_on(redis, servers, stuck_seconds=2) as rig:
        rig.flowing.clear()
        rig.post(click("ann", "a"))
        eventually(lambda: (rig.health("clicks"), rig.health("reviews")) == ("stuck", "idle"))
        rig.flowing.set()
        eventually(lambda: rig.health() == "idle")
        assert rig.clicked("ann") == ["a"]


@pytest.mark.parametrize("partitions", [1, 2])
def test_a_batch_that_is_mined_for_longer_than_the_watchdog_waits_is_not_stuck(
    redis, monkeypatch, partitions
):
    class SlowMiner:
        fingerprint = "slow"

        def mine(self, reviews):
            now[0] += sum(len(each.text) for each in reviews) / 1_000
            statuses.add(heartbeat.health().status)
            return [Mined()] * len(reviews)

    now = [0.0]
    statuses = set()
    heartbeat = Heartbeat(30, lambda: now[0])
    heartbeat.beat("idle")
    monkeypatch.setattr("whyso_reviews.processor.miner_for", lambda *_: SlowMiner())
    consumer = Consumer(review_worker(redis, load_domain("hotels"), load_settings()), redis, "log", 400)
    spans = []
    for number in range(partitions):
        reviews = [review(f"{number} {n}", "a", text="word " * 400) for n in range(50)]
        record = Record(0, 1, json.dumps(reviews).encode())
        spans.append(RecordRange(Partition("reviews", number), 0, 1, [record]))
    Feeder(consumer, StreamsLog(redis), heartbeat, Event()).feed_all(spans)
    assert (now[0], statuses) == (100 * partitions, {"idle", "working"})
    assert [consumer.checkpoint(span.partition) for span in spans] == [1] * partitions


def test_up_notices_a_worker_that_is_alive_but_stuck_and_a_disk_that_is_full(tmp_path):
    with Up(tmp_path, WHYSO_STUCK_SECONDS="4", WHYSO_MIN_FREE_DISK="1000PB") as up:
        refused = up.http.post("/v1/events", json=click("ann", "a"))
        assert (refused.status_code, refused.json()["detail"][:23]) == (503, "the disk is nearly full")

        def health():
            answer = up.http.get("/healthz")
            return answer.status_code, answer.json()["reviews"], answer.json()["clicks"]

        eventually(lambda: health() == (200, "idle", "idle"))
        children = Path(f"/proc/{up.process.pid}/task/{up.process.pid}/children").read_text().split()
        (clicks,) = [int(pid) for pid in children if "\0clicks\0" in Path(f"/proc/{pid}/cmdline").read_text()]
        os.kill(clicks, signal.SIGSTOP)
        eventually(lambda: health() == (503, "idle", "stuck"))
        assert up.recommended("ann") == []
        os.kill(clicks, signal.SIGCONT)
        eventually(lambda: health() == (200, "idle", "idle"))


@pytest.fixture
def store(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def code_for(rig, event):
    return rig.http.post("/v1/events", json=event).status_code


def test_a_long_backlog_refuses_events_until_it_has_drained(redis):
    with rig_on(redis, max_backlog=3) as rig:
        rig.flowing.clear()
        eventually(lambda: code_for(rig, click("ann", "a", id="1")) == 503)
        rig.flowing.set()
        eventually(lambda: code_for(rig, click("ann", "b")) == 202)


def test_the_embedded_log_drains_although_redis_is_full(store):
    with rig_on(store.client) as rig:
        rig.send(item("a"), item("b"))
        rig.flowing.clear()
        # Large records that leave little behind, so that only draining them makes room.
        for _ in range(20):
            rig.produce(
                rig.partition(click("ann", "a")), click("ann", "a", padding=os.urandom(100_000).hex())
            )
        rig.redis.config_set("maxmemory", rig.redis.info("memory")["used_memory"] - 1_000_000)
        eventually(lambda: code_for(rig, item("a")) == 503)
        assert rig.recommended("bob") and not rig.get("status")["settled"]
        rig.flowing.set()
        rig.settle()
        assert rig.clicked("ann") == ["a"] * 20


def test_the_embedded_log_takes_no_more_than_will_fit_once_applied(store):
    log, used = StreamsLog(store.client), store.client.info("memory")["used_memory"]
    store.client.config_set("maxmemory", used + 4_000_000)
    assert log.pressure() == ""
    log.append_records([("clicks", b"x" * 100_000)] * 6)
    assert "no room" in log.pressure()
    log.trim(*next((partition, end) for partition, end in log.ends().items() if end))
    assert log.pressure() == ""


def test_a_nearly_full_redis_still_takes_what_makes_room(store):
    with rig_on(store.client) as rig:
        rig.send(click("ann", "a"))
        # Not SET, whose buffers would count as used for a moment.
        rig.redis.setrange("ballast", 20_000_000, b"x")
        rig.redis.config_set("maxmemory", int(rig.redis.info("memory")["used_memory"] / 0.85))
        eventually(lambda: code_for(rig, item("a")) == 503)
        rig.send(erase("ann"))
        assert rig.clicked("ann") == []
        rig.redis.delete("ballast")
        eventually(lambda: code_for(rig, item("a")) == 202)


def test_a_write_that_the_disk_refuses_is_not_acknowledged_and_loses_nothing(store):
    with rig_on(store.client) as rig:
        rig.send(click("ann", "a"))
        rig.settle()
        (file,) = store.files.glob("*/*.incr.aof")
        resource.prlimit(store.process.pid, resource.RLIMIT_FSIZE, (file.stat().st_size + 20,) * 2)
        assert code_for(rig, click("ann", "b")) == 503
        store.kill()
        store.start()
        eventually(lambda: code_for(rig, click("ann", "c", id="1")) == 202)
        rig.settle()
        assert rig.clicked("ann") == ["c", "a"]
