"""Kafka clients: authenticating them, and replacing one that has failed."""

import asyncio
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Semaphore, Timer
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.cluster import get_ip_port_afi
from kafka.errors import KafkaError

from whyso.errors import InvalidError, UnavailableError
from whyso.settings import Kafka

TIMEOUT_MS = 3_000

# In an outage they log forty errors a second. UnavailableError says what matters, once.
logging.getLogger("kafka").setLevel(logging.CRITICAL)
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


def connection_options(settings: Kafka) -> dict[str, Any]:
    """The options that kafka-python and aiokafka share."""
    context = _tls(settings)
    options: dict[str, Any] = {
        "bootstrap_servers": [server.strip() for server in settings.kafka_servers.split(",")],
        "client_id": "whyso",
        "security_protocol": "SSL" if context else "PLAINTEXT",
        "ssl_context": context,
    }
    if bool(settings.kafka_username) != bool(settings.kafka_password):
        raise InvalidError("set both WHYSO_KAFKA_USERNAME and WHYSO_KAFKA_PASSWORD, or neither")
    if settings.kafka_password:
        options |= {
            "security_protocol": f"SASL_{options['security_protocol']}",
            "sasl_mechanism": settings.kafka_sasl_mechanism,
            "sasl_plain_username": settings.kafka_username,
            "sasl_plain_password": settings.kafka_password.get_secret_value(),
        }
    return options


def _tls(settings: Kafka) -> ssl.SSLContext | None:
    files = [file for file in (settings.kafka_ca_file, settings.kafka_certificate_file) if file]
    if not (settings.kafka_tls or files):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_certificate_file:
            context.load_cert_chain(settings.kafka_certificate_file)
    except OSError as error:
        raise InvalidError(
            f"cannot load {' or '.join(map(str, files))}: {error.strerror}. WHYSO_KAFKA_CA_FILE and "
            "WHYSO_KAFKA_CERTIFICATE_FILE name PEM files"
        ) from None
    return context


class Client:
    """A Kafka client that is made on first use, and made again after any failure."""

    def __init__(self, kind: type, options: dict[str, Any], at_once: int, right: str) -> None:
        """`right` is what its requests need on the topics, in the words of Kafka's ACLs."""
        self._kind = kind
        self._options = options
        self._right = right
        self._client: Any = None
        self._making = Semaphore()
        self._using = Semaphore(at_once)

    @contextmanager
    def __call__(self) -> Iterator[Any]:
        client = None
        with _acquired(self._using):
            try:
                client = self._client or self._made()
                yield client
            except (KafkaError, OSError) as error:
                if client and client is self._client:
                    self._client = None
                    # Other threads may be using it, until their own time-outs.
                    closing = Timer(2 * TIMEOUT_MS / 1000, _close, [client])
                    closing.daemon = True
                    closing.start()
                # By its text, since the producer wraps a refusal in a bare KafkaError.
                if "AuthorizationFailed" in str(error):
                    raise UnavailableError(refusal(error, self._right, "its topics")) from error
                cause = "" if client else asyncio.run(_why_refused(self._options))
                raise UnavailableError(f"Kafka is not available: {error}{cause}") from error

    def close(self) -> None:
        client = self._client
        self._client = None
        if client:
            _close(client)

    def _made(self) -> Any:
        with _acquired(self._making):
            client = self._client or _started(self._kind, self._options)
            self._client = client
        return client


def refusal(error: Exception, right: str, resource: str) -> str:
    return f"Kafka refuses Whyso's user ({error}): give it the right {right} on {resource}"


async def _why_refused(options: dict[str, Any]) -> str:
    """Connects once with aiokafka, which names a wrong password or certificate. kafka-python times out."""
    from aiokafka.conn import create_conn

    host, port, _ = get_ip_port_afi(options["bootstrap_servers"][0])
    security = {
        name: value for name, value in options.items() if name.startswith(("security", "ssl", "sasl"))
    }
    try:
        (await asyncio.wait_for(create_conn(host, port, **security), 1)).close()
    except Exception as error:
        return f" ({str(error) or type(error).__name__})"
    return ""


@contextmanager
def _acquired(semaphore: Semaphore) -> Iterator[None]:
    if not semaphore.acquire(timeout=TIMEOUT_MS / 1000):
        raise UnavailableError("Kafka is not available: earlier requests are still waiting for it")
    try:
        yield
    finally:
        semaphore.release()


def _close(client: Any) -> None:
    with suppress(KafkaError):
        client.close(**({"timeout": 1} if isinstance(client, KafkaProducer) else {}))


def _started(kind: type, options: dict[str, Any]) -> Any:
    """Constructs a client, and closes it if that fails: otherwise its thread would go on running."""
    client: Any = object.__new__(kind)
    try:
        client.__init__(request_timeout_ms=TIMEOUT_MS, bootstrap_timeout_ms=TIMEOUT_MS, **options)
    except KafkaError:
        if network := getattr(client, "_client", None):
            network.close()
        raise
    return client


def admin(options: dict[str, Any]) -> Client:
    """An admin client for three requests at once. With five in flight it would refuse the next."""
    return Client(KafkaAdminClient, options, at_once=3, right="Describe")


def producer(options: dict[str, Any]) -> Client:
    """An idempotent producer, whose writes every in-sync replica acknowledges."""
    options = options | {
        "acks": "all",
        "enable_idempotence": True,
        "allow_auto_create_topics": False,
        "max_block_ms": TIMEOUT_MS,
        "delivery_timeout_ms": TIMEOUT_MS + 2_000,
        "metadata_max_age_ms": 30_000,
        "metrics_enabled": False,
    }
    return Client(KafkaProducer, options, at_once=1_000, right="Write")


def reader(options: dict[str, Any]) -> Client:
    """A consumer in no group, which fetches as little as a broker allows."""
    options = options | {
        "auto_offset_reset": "earliest",
        "allow_auto_create_topics": False,
        "max_partition_fetch_bytes": 1,
        "fetch_max_wait_ms": 0,
    }
    return Client(KafkaConsumer, options, at_once=1, right="Read")
