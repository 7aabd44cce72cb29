"""Runs a worker on Kafka as a Faust agent. Handlers run in a thread, so mining never blocks it."""

import asyncio
import time
from typing import Any

import faust
from faust.app.base import BootStrategy
from mode import CrashingSupervisor
from yarl import URL

from whyso.errors import WhysoError
from whyso.settings import Kafka
from whyso.stream.faust_driver import FAUST_LOGGER, Delivery, FeederThread, Transport
from whyso.stream.feeder import Feeder
from whyso.stream.kafka import KafkaLog
from whyso.stream.kafka_topics import topic_names

_LEAVING_SECONDS = 5


class _Boot(BootStrategy):
    enable_kafka_producer = False
    enable_web = False


class _App(faust.App):
    BootStrategy = _Boot
    logger = FAUST_LOGGER

    async def on_first_start(self) -> None:
        """Skips creating Faust's data folder, which only tables need."""


class _AsDelivered(faust.Schema[Any, Any]):
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


async def follow_kafka(feeder: Feeder, log: KafkaLog, settings: Kafka) -> None:
    """Applies the worker's topics until it is told to stop, finishing the batch in hand.

    Raises WhysoError if Faust crashes, since a crashed app reads nothing and says nothing.
    """
    worker = feeder.consumer.worker
    feeding = FeederThread(feeder, log)
    app = _App(
        settings.kafka_prefix + worker.name,
        web_enabled=False,
        topic_disable_leader=True,
        topic_allow_declare=False,
        stream_recovery_delay=0,
        stream_wait_empty=False,
        # Faust's own check expects a commit and a message for every record.
        broker_commit_livelock_soft_timeout=float("inf"),
        stream_processing_timeout=float("inf"),
        loop=asyncio.get_running_loop(),
    )
    transport = Transport([URL("kafka://")], app, loop=app.loop)
    app.transport = transport
    transport.settings = settings
    transport.feeding = feeding
    names = (topic_names(settings)[topic] for topic in worker.handlers)

    @app.agent(app.topic(*names, schema=_AsDelivered(), acks=False), supervisor_strategy=CrashingSupervisor)
    async def apply(deliveries: faust.StreamT[Delivery]) -> None:
        async for spans, done in deliveries:
            await feeding.run(feeder.feed_all, spans)
            done.set()

    starting = asyncio.create_task(app.start())
    watching = asyncio.create_task(feeding.watch())
    while not (feeder.stopping.is_set() or app.crashed or watching.done()):
        if starting.done() and starting.exception():
            break
        await asyncio.sleep(0.1)
    is_stopping = feeder.stopping.is_set()
    failed = [task.exception() for task in (starting, watching) if task.done()]
    reason = app.crash_reason or next(filter(None, failed), None)
    feeder.stopping.set()
    await feeding.run(time.sleep, 0)
    # Leaving the group hands the partitions over at once, but needs a broker.
    await asyncio.wait([asyncio.create_task(app.stop())], timeout=_LEAVING_SECONDS)
    if not is_stopping:
        raise WhysoError(f"the Faust app has crashed: {reason!r}")
