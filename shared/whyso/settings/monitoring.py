"""Logs and metrics."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, SecretStr

from whyso.settings.base import FromEnvironment

_AnyCase = BeforeValidator(str.lower)


class Monitoring(FromEnvironment):
    log_format: Annotated[Literal["auto", "json", "text"], _AnyCase] = "auto"
    """`auto` writes text to a terminal, and one JSON object a line anywhere else."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = "info"
    """`debug` also shows the messages of unexpected exceptions, which may quote users' text."""
    metrics_key: SecretStr | None = None
    """A key for Prometheus that opens /metrics of `whyso up`, and nothing else."""
