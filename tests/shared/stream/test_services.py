"""`whyso serve`, each service in a process of its own."""

import signal

from tests.support.cluster import Cluster
from tests.support.events import click, item, review
from tests.support.kafka import Broker
from tests.support.redis_server import RedisServer
from tests.support.site import eventually, free_port
from whyso.store import keys


def reviewed_hotels():
    items = [item(f"hotel-{n}", city=f"City {n % 4}", price=50 + 3 * n) for n in range(50)]
    texts = ["The breakfast was superb.", "The room was dirty.", "Lovely staff, but a noisy street."]
    return items, [
        review(f"r{n}", f"hotel-{n % 50}", text=texts[n % 7 % 3], timestamp=1_700_000_000 + n)
        for n in range(1_400)
    ]


def answers(site, hotels):
    site.send(*(click("ann", name, timestamp=1_700_000_000 + n) for n, name in enumerate(hotels[:5])))
    site.settle()
    cases = [site.get("cases", item_id=name) for name in hotels]
    status = site.get("status")
    return site.get("recommendations", user_id="ann", detail="full")["items"], cases, status["events"]


def test_two_workers_a_service_answer_as_one_machine_does_while_they_come_and_go(kafka, site, tmp_path):
    items, reviews = reviewed_hotels()
    hotels = [event["id"] for event in items]
    site.send(*items, *reviews)
    with RedisServer(tmp_path) as store, Cluster(tmp_path, kafka.servers, store.url) as cluster:
        cluster.start("collector", "explain", "reviews", "reviews", "clicks", "clicks")
        deployed, leaving = cluster.site(), [cluster.named(name)[0] for name in ("reviews", "clicks")]
        waiting, joining = [*items, *reviews], [cluster.add(name) for name in ("reviews", "clicks")]

        def send_some():
            if len(waiting) > 200:
                assert deployed.http.post("/v1/events", json=[waiting.pop(), waiting.pop()]).is_success

        eventually(lambda: send_some() or all(worker.is_ready() for worker in joining))
        for worker in leaving:
            worker.process.send_signal(signal.SIGTERM)
        eventually(lambda: send_some() or all(worker.process.poll() is not None for worker in leaving))
        assert [worker.process.poll() for worker in leaving] == [0, 0]
        deployed.send(*waiting)
        assert answers(deployed, hotels) == answers(site, hotels)


def test_a_worker_whose_faust_app_crashes_exits(kafka, redis, redis_url, tmp_path):
    with Cluster(tmp_path, kafka.servers, redis_url) as cluster:
        (worker,) = cluster.start("clicks")
        # Its driver raises on this, and Faust alone would leave the process alive and idle.
        redis.pipeline().set(keys.FORMAT, 99).hincrby(keys.VERSIONS, "epoch").execute()
        assert (worker.process.wait(120), "Faust app has crashed" in worker.output.read_text()) == (1, True)


def test_services_wait_for_a_kafka_and_a_redis_that_ask_for_tls_and_passwords(certificate, tmp_path):
    (public, both), servers, port = certificate, f"127.0.0.1:{free_port()}", free_port()
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_whyso="open-sesame";'
    secured = {
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
    }
    broker = Broker(tmp_path / "kafka", secured, [f"SASL_SSL://{servers}"])
    url = f"rediss://:hush-hush@127.0.0.1:{port}?ssl_ca_certs={public}"
    tls = ["--tls-port", port, "--tls-cert-file", public, "--tls-key-file", both, "--tls-auth-clients", "no"]
    store = RedisServer(
        tmp_path / "store", *tls, "--bind", "127.0.0.1", "--requirepass", "hush-hush", url=url
    )
    variables = {
        "WHYSO_KAFKA_CA_FILE": str(public),
        "WHYSO_KAFKA_USERNAME": "whyso",
        "WHYSO_KAFKA_PASSWORD": "open-sesame",
    }
    with Cluster(tmp_path, servers, url, **variables) as cluster:
        services = [cluster.add(name) for name in ("collector", "explain", "clicks")]
        intruder = cluster.add("clicks", WHYSO_KAFKA_PASSWORD="wrong-guess")
        distrustful = cluster.add("clicks", WHYSO_KAFKA_CA_FILE="", WHYSO_KAFKA_TLS="true")
        eventually(lambda: services[-1].health() == (200, "waiting"))
        with store, broker:
            site = [service.wait_until_ready() for service in services] and cluster.site()
            site.send(item("a"), click("ann", "a"))
            assert site.clicked("ann") == ["a"]
            eventually(lambda: "Authentication" in intruder.output.read_text())
            eventually(lambda: "certificate verify failed" in distrustful.output.read_text())
            assert [intruder.health(), distrustful.health()] == [(200, "waiting")] * 2
            assert services[0].stop() == 0
        # They stop cleanly even with both gone.
        for process in cluster.processes[1:]:
            process.process.send_signal(signal.SIGTERM)
        assert [process.process.wait(60) for process in cluster.processes[1:]] == [0] * 4
        for process in cluster.processes:
            assert not any(word in process.output.read_text() for word in ("sesame", "hush", "wrong-guess"))
