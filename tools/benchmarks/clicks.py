"""On Kafka: click to visible, and one click worker beside an idle Faust agent and a bare consumer."""

import asyncio
import json
import signal
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager

import faust
import uvloop
from aiokafka import AIOKafkaConsumer
from kafka import KafkaProducer

from tests.support.kafka import Broker
from tests.support.redis_server import RedisServer
from tests.support.site import WHYSO, Site, eventually, free_port
from tools.benchmarks import visible
from tools.benchmarks.data import SHOP, clicks, products
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import released
from tools.benchmarks.rig import FOR_BROWSERS, post, timed, until, until_settled

USERS, EACH = 10_000, 10


def measure(bench):
    ids, users = [event["id"] for event in products(500)], bench.scaled(USERS, 500)
    with Broker(bench.folder / "kafka") as kafka:
        with _services(bench, kafka, released(), "release.") as (site, _):
            release = visible.waits(bench, site, ids)
        with _services(bench, kafka, WHYSO, "today.") as (site, worker):
            yield from visible.figures("on Kafka", visible.waits(bench, site, ids), release, at_most=1.1)
            until_settled(site)
            # Both read the same backlog, so that neither is timed against a producer.
            worker.send_signal(signal.SIGSTOP)
            _produce(kafka.servers, "today.clicks", clicks(ids, users, EACH))
            before = site.get("status")["events"]["applied"]
            worker.send_signal(signal.SIGCONT)
            # A paused worker may first have to join its group again.
            until(lambda: site.get("status")["events"]["applied"] > before, 0.02)
            left = before + users * EACH - site.get("status")["events"]["applied"]
            with timed() as spent:
                until(lambda: site.get("status")["settled"])
            assert site.get("status")["events"]["applied"] == before + users * EACH
        stock = uvloop.run(_stock_agent(kafka.servers, "today.clicks", users * EACH, bench.folder))
        bare = uvloop.run(_bare_consumer(kafka.servers, "today.clicks", users * EACH))
    name = "Clicks applied and learned a second on Kafka"
    yield Figure(name, "", left / spent.seconds, "by an idle stock Faust agent", stock, at_least=2)
    yield Figure(name, "", left / spent.seconds, "only fetched, by a bare aiokafka consumer", bare)


@contextmanager
def _services(bench, kafka, program, prefix):
    """The collector and the two workers on a Redis of their own. Gives the site and the click worker."""
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(bench.folder / prefix))
        output = stack.enter_context((bench.folder / prefix / "output").open("wb"))
        variables = FOR_BROWSERS | {
            "WHYSO_KAFKA_SERVERS": kafka.servers,
            "WHYSO_KAFKA_PREFIX": prefix,
            "WHYSO_REDIS_URL": redis.url,
            "WHYSO_DOMAIN": str(SHOP),
        }
        sites, processes = {}, {}
        for name in ("collector", "clicks", "reviews"):
            port = free_port()
            sites[name] = Site(f"http://127.0.0.1:{port}")
            command, environment = [program, "serve", name, "--port", str(port)], sites[name].env | variables
            process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
            processes[name] = stack.enter_context(process)
            stack.callback(process.kill)
        eventually(lambda: all(site.is_ready() for site in sites.values()), seconds=300)
        post(sites["collector"], products(500))
        yield sites["collector"], processes["clicks"]


def _produce(servers, topic, events):
    """One click a record, as the costliest producer sends them."""
    with closing(KafkaProducer(bootstrap_servers=servers, linger_ms=50)) as producer:
        for event in events:
            producer.send(topic, json.dumps(event).encode(), event["user_id"].encode())


async def _bare_consumer(servers, topic, number):
    """How many of the topic's records a second the client under Whyso's Faust driver fetches."""
    async with AIOKafkaConsumer(topic, bootstrap_servers=servers, auto_offset_reset="earliest") as consumer:
        left = number
        with timed() as spent:
            while left > 0:
                left -= sum(map(len, (await consumer.getmany(timeout_ms=500)).values()))
    return number / spent.seconds


async def _stock_agent(servers, topic, number, folder):
    """How many of the topic's records a second an agent receives through Faust's own driver."""
    app = faust.App(
        "idle", broker=f"kafka://{servers}", web_enabled=False, topic_disable_leader=True, datadir=folder
    )
    marks = []

    @app.agent(app.topic(topic, key_serializer="raw", value_serializer="raw"))
    async def receive(records):
        async for place, _ in records.enumerate():
            if place in (0, number - 1):
                marks.append(time.perf_counter())

    await app.start()
    while len(marks) < 2:
        await asyncio.sleep(0.2)
    await app.stop()
    return number / (marks[1] - marks[0])
