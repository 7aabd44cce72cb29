"""All settings, in groups. A method is a named set of values for them, one of which chooses the miner."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ByteSize, Field, SecretStr, ValidationError

from whyso.errors import InvalidError
from whyso.settings import opinions, ranking, spreading
from whyso.settings.access import Access
from whyso.settings.base import PREFIX, FromEnvironment
from whyso.settings.kafka import Kafka
from whyso.settings.opinions import Opinions
from whyso.settings.ranking import Ranking, Showing
from whyso.settings.spreading import Spreading

__all__ = [
    "Access",
    "Kafka",
    "Monitoring",
    "Opinions",
    "Ranking",
    "Service",
    "Settings",
    "Showing",
    "Spreading",
    "load_settings",
]


class Service(FromEnvironment):
    domain: str = "products"
    """A built-in domain's name, a TOML file, or a folder that `whyso learn` wrote."""
    method: Literal["default", "paper"] = "default"
    """`paper` changes the defaults to those of the two papers."""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: Annotated[int, Field(ge=1, le=65_535)] = 8000
    """The port to listen on."""
    url: str = "http://127.0.0.1:8000"
    """Where commands such as `whyso import` find the service. Unset, they ask the data folder first."""
    data: Path = Path("whyso-data")
    """The folder in which `whyso up` keeps everything."""
    redis_url: SecretStr = SecretStr("redis://127.0.0.1:6379")
    """The Redis of `whyso serve`; `rediss://:PASSWORD@HOST` adds a password and TLS, and
    `redis+sentinel://:PASSWORD@HOST,HOST,HOST/NAME` finds the primary through Sentinel."""
    web_processes: Annotated[int, Field(ge=1)] | None = None
    """How many processes of `whyso up` answer requests, on Linux. By default, one a core, up to four."""
    redis_server: Path | None = None
    """The Redis program that `whyso up` starts. By default it comes from conda-forge."""
    redis_max_memory: ByteSize | None = None
    """The memory that the Redis of `whyso up` may use, such as `2GB`. By default, half the machine's."""
    backup_folder: Path = Path("whyso-backups")
    """Where `whyso serve backup` keeps its backups."""
    backup_hours: Annotated[float, Field(gt=0)] = 24
    """The time between its backups."""
    backups_kept: Annotated[int, Field(ge=1)] = 7
    """How many of them it keeps. Erased users stay in a backup until it is deleted."""
    idle_days: Annotated[int, Field(ge=1)] = 400
    """How long a user's data and a tombstone are kept after their last change."""
    stray_days: Annotated[float, Field(gt=0)] = 30
    """How long an id that is not in the catalogue keeps its learned links after its last click or change."""
    max_backlog: Annotated[int, Field(ge=1)] = 1_000_000
    """The records that may wait in the log before the collector answers 503."""
    min_free_disk: ByteSize = ByteSize(100_000_000)
    """The free space in the folder of `whyso up` below which the collector answers 503."""
    stuck_seconds: Annotated[int, Field(ge=2)] = 120
    """How long a worker may show no progress before `/healthz` fails. After as long again, it exits."""


_AnyCase = BeforeValidator(str.lower)


class Monitoring(FromEnvironment):
    log_format: Annotated[Literal["auto", "json", "text"], _AnyCase] = "auto"
    """`auto` writes text to a terminal, and one JSON object a line anywhere else."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = "info"
    """`debug` also shows the messages of unexpected exceptions, which may quote users' text."""
    metrics_key: SecretStr | None = None
    """A key for Prometheus that opens /metrics of `whyso up`, and nothing else."""


@dataclass(frozen=True)
class Settings:
    service: Service
    access: Access
    kafka: Kafka
    opinions: Opinions
    spreading: Spreading
    ranking: Ranking
    showing: Showing
    monitoring: Monitoring


def load_settings(**options: Any) -> Settings:
    """Loads every group. An option that is not None beats its variable, which beats the method's value."""
    given = {name: value for name, value in options.items() if value is not None}
    service = _group(Service, given, {})
    paper = service.method == "paper"
    return Settings(
        service,
        _group(Access, given, {}),
        _group(Kafka, given, {}),
        _group(Opinions, given, opinions.PAPER if paper else {}),
        _group(Spreading, given, spreading.PAPER if paper else {}),
        _group(Ranking, given, ranking.PAPER if paper else {}),
        _group(Showing, given, {}),
        _group(Monitoring, given, {}),
    )


_Group = TypeVar("_Group", bound=FromEnvironment)


def _group(kind: type[_Group], given: dict[str, Any], method: dict[str, Any]) -> _Group:
    try:
        group = kind(**{name: value for name, value in given.items() if name in kind.model_fields})
    except ValidationError as error:
        # The value is left out, since it may be a secret.
        faults = (f"{PREFIX}{'_'.join(map(str, e['loc'][:1])).upper()}: {e['msg']}" for e in error.errors())
        raise InvalidError("; ".join(faults)) from None
    return group.model_copy(update={name: method[name] for name in method.keys() - group.model_fields_set})
