"""How the services reach Kafka, and the topics that they create there."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, SecretStr

from whyso.settings.base import FromEnvironment


class Kafka(FromEnvironment):
    kafka_servers: str = "127.0.0.1:9092"
    """The brokers to start from, separated by commas."""
    kafka_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")] = "whyso."
    """What the names of the topics and the consumer groups begin with."""
    kafka_partitions: Annotated[int, Field(ge=1, le=1_000)] = 6
    """The partitions of a topic when it is created. No more workers than this can share a topic."""
    kafka_replication: Annotated[int, Field(ge=1)] | None = None
    """The copies of a topic when it is created. By default 3, or one a broker if there are fewer."""
    kafka_retention_days: Annotated[int, Field(ge=1)] = 7
    """How long a topic keeps records, set when it is created. No older backup can catch up from it."""
    kafka_session_seconds: Annotated[int, Field(ge=2, le=300)] = 10
    """How long a silent worker keeps its partitions. Brokers usually ask for 6 or more."""
    kafka_tls: bool = False
    """Whether to connect with TLS. Giving a CA or a certificate turns it on too."""
    kafka_ca_file: Path | None = None
    """The PEM file of the authority that signed the brokers' certificates. By default, the system's."""
    kafka_certificate_file: Path | None = None
    """A PEM file with this client's certificate and key, for brokers that ask for one."""
    kafka_username: str | None = None
    """The SASL user. Giving one turns SASL on."""
    kafka_password: SecretStr | None = None
    """The SASL password."""
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """How the password is presented."""
