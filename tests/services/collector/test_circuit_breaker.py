"""Events do not wait for a Redis that is down, as long as the log is elsewhere."""

import asyncio

from redis import TimeoutError

from tests.support.events import alias, click, feedback
from whyso.events.codec import read
from whyso.settings import load_settings
from whyso.store.connection import connect
from whyso.stream.redis_streams import StreamsLog
from whyso.web.access import Caller
from whyso.web.credentials import Role
from whyso_collector.ingest.intake import Intake
from whyso_collector.sent import Sent


def test_logins_stops_and_clicks_wait_only_once(redis, tmp_path, monkeypatch):
    def time_out(*_):
        waits.append(1)
        raise TimeoutError

    silent, log, waits = connect(f"unix://{tmp_path}/absent"), StreamsLog(redis), []
    monkeypatch.setattr(silent.connection_pool, "get_connection", time_out)
    # Back-pressure asks twice a second, whatever the traffic.
    monkeypatch.setattr("whyso_collector.ingest.pressure.Pressure.check", lambda *_: None)
    intake = Intake(silent, log, load_settings(secret_key="0123456789abcdef" * 2))
    for event in (alias("ann", "anon:a"), feedback("ann", stop={"type": "inn"}), click("ann", "a")) * 2:
        sent = [Sent(read(event), address="192.0.2.1")]
        assert asyncio.run(intake.take(sent, Caller(Role.WRITER), wait=False)).rejected == []
    assert (len(waits), sum(log.ends().values())) == (1, 6)
