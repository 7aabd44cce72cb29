import os
import subprocess
from contextlib import ExitStack, suppress

import pytest
from hypothesis import HealthCheck, settings
from redis import RedisError

from tests.support.kafka import Broker
from tests.support.servers import in_threads
from tests.support.site import eventually
from whyso.settings import Service
from whyso.store.connection import connect
from whyso_runtime.up.redis_server import private_socket, redis_command, socket_url

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A developer's own settings must not reach the tests, but their choice of programs may.
for name in [name for name in os.environ if name.startswith("WHYSO_")]:
    if name not in ("WHYSO_ENCODER", "WHYSO_REDIS_SERVER", "WHYSO_SPACY_MODEL"):
        del os.environ[name]


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redis")
    with (
        private_socket(folder) as socket,
        subprocess.Popen(redis_command(Service(), folder, socket)) as server,
    ):
        try:
            with connect(socket_url(socket)) as client:
                eventually(lambda: _answers(client))
            yield socket_url(socket)
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """A real broker at `kafka.servers`. Tests share it, each with a WHYSO_KAFKA_PREFIX of its own."""
    with Broker(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


def _answers(redis):
    with suppress(RedisError):
        return redis.ping()


@pytest.fixture
def redis(redis_url):
    """A client of a real Redis that is empty."""
    client = connect(redis_url)
    client.flushall()
    yield client
    client.connection_pool.disconnect()


@pytest.fixture
def certificate(tmp_path):
    """Signs itself, for 127.0.0.1. Gives its file, and a file with its key too."""
    public, key, both = (tmp_path / name for name in ("certificate.pem", "key.pem", "both.pem"))
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=whyso -days 2"
    names = "subjectAltName=IP:127.0.0.1"
    command = ["openssl", "req", *options.split(), "-addext", names, "-keyout", key, "-out", public]
    subprocess.run(command, check=True, capture_output=True)
    both.write_text(key.read_text() + public.read_text())
    return public, both


@pytest.fixture
def start_site(redis):
    """Starts a site with a domain and settings. Starting another stops it and keeps its data."""
    with ExitStack() as stack:

        def start(domain="hotels", **options):
            stack.close()
            return stack.enter_context(in_threads(redis, domain, **options))

        start.stop = stack.close
        yield start


@pytest.fixture
def site(start_site):
    """An empty site with the hotels domain."""
    return start_site()
