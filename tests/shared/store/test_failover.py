"""Redis behind Sentinel, and what a failover to a replica that lags must not do."""

import json
import math
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest
from redis import ConnectionError as RedisConnectionError
from redis import RedisError

from tests.support.counts import viewers
from tests.support.events import click, erase, item
from tests.support.network import Damage, Network
from tests.support.redis_server import RedisServer
from tests.support.replicated_redis import PASSWORD, ReplicatedRedis
from tests.support.site import KEY, Site, eventually, free_port
from whyso.errors import InvalidError, UnavailableError, WhysoError
from whyso.model.domain import load_domain
from whyso.settings import Service, load_settings
from whyso.store import keys
from whyso.store.connection import connect, open_store
from whyso.store.epochs import read_epoch
from whyso.store.items import names_mirror
from whyso.store.transaction import ConflictError, Transaction
from whyso.store.users import USERS
from whyso.stream import Partition, Record, RecordRange
from whyso.stream.consumer import CheckpointMovedError, Consumer
from whyso.stream.feeder import Feeder
from whyso.stream.heartbeat import Heartbeat
from whyso.stream.redis_streams import StreamsLog
from whyso_collector.admin.aof_rewrite import AofRewrite
from whyso_collector.admin.gauges import Gauges
from whyso_runtime.backups.dump import Entry, snapshot
from whyso_runtime.backups.restore import Restoration
from whyso_runtime.up.redis_server import redis_program
from whyso_runtime.wiring import worker


@pytest.fixture(scope="module")
def network():
    with Network() as network:
        yield network


@pytest.fixture(scope="module")
def servers(tmp_path_factory, network):
    with ReplicatedRedis(tmp_path_factory.mktemp("replicated"), network) as servers:
        yield servers


@pytest.fixture
def redis(servers):
    for part in (*servers.nodes, *servers.sentinels):
        if part.process.poll() is not None:
            part.start()
    eventually(servers.is_whole)
    client = connect(servers.url)
    client.flushall()
    open_store(client)
    yield client
    client.connection_pool.disconnect()


def primary_of(redis):
    with suppress(RedisError):
        return redis.info("server")["tcp_port"]


def click_consumer(redis):
    return Consumer(worker("clicks", redis, load_domain("hotels"), load_settings()), redis, "test", 400)


def apply(consumer, topic, offset, *events, partition=0):
    record = Record(offset, 1_700_000_000_000 + offset, json.dumps(events).encode())
    consumer.apply(Partition(topic, partition), offset, [record])


def test_what_a_lagging_replica_lacks_is_applied_again_once_and_mirrors_forget_it(redis, servers, network):
    consumer, names = click_consumer(redis), names_mirror(redis)
    apply(consumer, "items", 0, item("kept"))
    apply(consumer, "clicks", 0, click("ann", "kept"), click("bob", "kept"))
    cut = servers.stop_replication()
    lost = click("ann", "lost"), erase("bob")
    apply(consumer, "items", 1, item("lost"))
    apply(consumer, "clicks", 1, *lost)
    assert sorted(names.current().item_ids()) == ["kept", "lost"]
    begun = Transaction(redis, 1)
    begun.add("whyso:sum", "of what the old primary held", 1)

    servers.fail_over()
    network.heal(cut)
    # A later version than any that the mirror has seen, so only the epoch shows that Redis went back.
    apply(consumer, "items", 0, item("new"), partition=1)
    assert sorted(names.current().item_ids()) == ["kept", "new"]
    with pytest.raises(ConflictError):
        begun.commit()
    with pytest.raises(CheckpointMovedError, match="at 1"):
        apply(consumer, "clicks", 2, click("ann", "new"))
    apply(consumer, "clicks", 1, *lost)
    list(consumer.worker.task.count())
    ann, bob = USERS.read(redis, ["ann", "bob"])
    assert (len(ann.trail), bob, viewers(redis, "kept", "lost")) == (2, None, [2, 1])


def test_a_restore_stops_at_a_failover(redis, servers):
    def entries():
        yield Entry(b"whyso:first", "string", -1, b"1")
        servers.fail_over()
        yield Entry(b"whyso:second", "string", -1, b"2")

    with pytest.raises(WhysoError, match="failed over"):
        Restoration(redis, 1).run(entries(), "")


def test_clients_leave_a_primary_that_only_they_can_still_reach(redis, servers, network):
    primary, replica = servers.roles()
    assert primary_of(redis) == primary.own_port
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(redis.blpop, "nothing", 25)
        cut = network.cut([primary], [replica, *servers.sentinels], Damage.DROP)
        with pytest.raises(RedisConnectionError):
            waiting.result()
    assert eventually(lambda: primary_of(redis)) == replica.own_port
    assert primary.replication()["role"] == "master"
    network.heal(cut)


def test_the_commands_find_the_primary_while_a_sentinel_is_dead(redis, servers, tmp_path):
    apply(click_consumer(redis), "items", 0, item("a"))
    servers.sentinels[0].kill()
    site = Site("http://unused.invalid")
    site.env["WHYSO_REDIS_URL"] = servers.url
    assert site.run("backup", tmp_path / "backup").returncode == 0
    redis.flushall()
    assert site.run("restore", tmp_path / "backup").returncode == 0
    assert names_mirror(redis).current().item_ids() == ["a"]


def test_erased_data_leaves_the_replicas_file_too(redis, servers):
    def files_with_it():
        files = [file for node in servers.nodes for file in node.files.glob("*/*.aof")]
        with suppress(FileNotFoundError):
            return sum(b"erased-user" in file.read_bytes() for file in files)

    redis.set("whyso:user:erased-user", "trail")
    redis.delete("whyso:user:erased-user")
    eventually(lambda: files_with_it() == 2)
    rewrite = AofRewrite(redis, hours=0)
    eventually(lambda: (rewrite.work(), files_with_it())[1] == 0)


def test_the_collector_counts_the_replicas(redis, servers):
    def replicas():
        gauges = Gauges(redis, StreamsLog(redis), load_domain("hotels"))
        (found,) = (gauge for gauge in gauges() if gauge.name == "whyso_redis_replicas")
        return found.samples[0].value

    assert replicas() == 1
    servers.roles()[1].kill()
    eventually(lambda: replicas() == 0)


def test_a_replica_is_refused(redis, servers):
    with pytest.raises(RedisConnectionError, match="is a replica"):
        connect(f"redis://:{PASSWORD}@127.0.0.1:{servers.roles()[1].port}").ping()


def test_sentinels_may_have_a_password_of_their_own_and_a_wrong_one_is_named(redis, servers):
    assert connect(f"{servers.url}/0?sentinel_password={PASSWORD}").ping()
    with pytest.raises(RedisConnectionError, match="invalid username-password") as refused:
        connect(f"{servers.url}?sentinel_password=wrong-guess").ping()
    assert "guess" not in str(refused.value) and PASSWORD not in str(refused.value)


def test_tls_reaches_the_primary_through_a_sentinel_without_a_password(certificate, tmp_path):
    (public, both), port, sentinel_port = certificate, free_port(), free_port()
    tls = f"--bind 127.0.0.1 --tls-cert-file {public} --tls-key-file {both} --tls-auth-clients no".split()
    (config := tmp_path / "sentinel.conf").write_text(
        f"port 0\ntls-port {sentinel_port}\ntls-replication yes\ntls-ca-cert-file {public}\n"
        f"sentinel monitor shop 127.0.0.1 {port} 1\nsentinel auth-pass shop {PASSWORD}\n"
    )
    login, query = f":{PASSWORD}@127.0.0.1", f"ssl_ca_certs={public}"
    options = *tls, "--tls-port", port, "--requirepass", PASSWORD
    redis = connect(f"rediss+sentinel://{login}:{sentinel_port}/shop/3?{query}&sentinel_password=")
    with (
        RedisServer(tmp_path, *options, url=f"rediss://{login}:{port}/3?{query}") as store,
        subprocess.Popen([redis_program(Service()), config, "--sentinel", *tls]) as sentinel,
    ):
        try:
            store.client.set("database", 3)
            eventually(lambda: primary_of(redis), 20)
            assert redis.get("database") == b"3"
        finally:
            sentinel.kill()


@pytest.mark.parametrize(
    "url",
    [
        "redis+sentinel://:secret@127.0.0.1:26379",
        "redis+sentinel://:secret@127.0.0.1,/whyso",
        "redis+sentinel://:secret@127.0.0.1:port/whyso",
        "redis://:secret/half@127.0.0.1",
        "secret",
    ],
)
def test_a_malformed_url_is_refused_without_its_password(url):
    with pytest.raises(InvalidError, match="WHYSO_REDIS_URL") as refused:
        connect(url)
    assert "secret" not in str(refused.value)


def test_a_backup_stops_when_redis_restarts_but_not_at_a_new_connection(tmp_path):
    with RedisServer(tmp_path) as store:
        open_store(store.client)
        epoch, backup = read_epoch(store.client), snapshot(store.client)
        assert read_epoch(connect(store.url)) == epoch
        next(backup)
        store.kill()
        store.start()
        with pytest.raises(UnavailableError, match="restarted"):
            list(backup)


def test_in_a_new_epoch_waiting_items_are_applied_before_any_click(redis):
    def feed(partition):
        (record,) = log.read({partition: 0}, 1)[partition]
        return feeder.feed(RecordRange(partition, 0, 1, [record]))

    log, (items, clicks) = StreamsLog(redis), (Partition(topic, 0) for topic in ("items", "clicks"))
    feeder = Feeder(click_consumer(redis), log, Heartbeat(math.inf), Event())
    assert feeder.positions([items, clicks]) == {items: 0, clicks: 0}
    log.append_records([("items", json.dumps(item("a"))), ("clicks", json.dumps(click("ann", "a")))])
    redis.hincrby(keys.VERSIONS, "epoch")
    assert feed(clicks) == 0
    assert feeder.positions([items, clicks]) == {items: 0}
    assert feed(items) == 1
    assert feeder.positions([items, clicks]) == {items: 1, clicks: 0}
    assert feed(clicks) == 1


def test_a_redis_that_was_lost_signs_ids_as_before_under_the_same_secret_key(redis, monkeypatch):
    def signing_key(secret):
        monkeypatch.setenv("WHYSO_SECRET_KEY", secret)
        redis.flushall()
        open_store(redis)
        return redis.get(keys.SIGNING_KEY)

    assert signing_key(KEY) == signing_key(KEY) != signing_key(f"another-{KEY}")
