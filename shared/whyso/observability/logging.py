"""A process's log lines: text for people or JSON for machines, with no secrets and no users' text."""

import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from pydantic import SecretStr
from redis import RedisError

from whyso.errors import WhysoError
from whyso.observability.metrics import ERRORS_LOGGED
from whyso.settings import Settings, load_settings

_PACKAGES = (
    "whyso",
    "whyso_collector",
    "whyso_reviews",
    "whyso_clicks",
    "whyso_explain",
    "whyso_cli",
    "whyso_runtime",
)
_URL_PASSWORD = r"(?<=://)[^\s/]*(?=@)"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_QUOTED_COMMAND = re.compile(r"Command # \d+ \(.*\) of pipeline caused error: ", re.DOTALL)


def start_logging(service: str) -> None:
    settings = load_settings()
    chosen = settings.monitoring.log_format
    level = settings.monitoring.log_level.upper()
    as_json = chosen == "json" or (chosen == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter(service, as_json, list(_secrets(settings)), verbatim=level == "DEBUG"))
    handler.addFilter(_count_errors)
    # Libraries stay at warnings: below that they print the records they handle.
    logging.basicConfig(level="ERROR" if level == "ERROR" else "WARNING", handlers=[handler])
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(level)
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _frames: _crashed(error)
    threading.excepthook = lambda crash: _crashed(crash.exc_value)


class SafeFormatter(logging.Formatter):
    """Formats records without secrets. It omits unexpected exceptions' messages, which may quote reviews."""

    def __init__(self, service: str, as_json: bool, secrets: Sequence[str], verbatim: bool = False) -> None:
        super().__init__()
        self._service = service
        self._as_json = as_json
        self._verbatim = verbatim
        longest_first = sorted(secrets, key=len, reverse=True)
        self._secret = re.compile("|".join([*map(re.escape, longest_first), _URL_PASSWORD]))

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        arguments = tuple(map(self._safe, record.args)) if isinstance(record.args, tuple) else record.args
        template = str(self._safe(record.msg))
        message = self._hide(template % arguments if arguments else template)
        trace = list(self._trace(record.exc_info[1])) if record.exc_info else []
        if not self._as_json:
            lines = [f"{time} {self._service} {record.levelname} {message}", *trace]
            return "\n".join(_CONTROL.sub(lambda found: repr(found[0])[1:-1], line) for line in lines)
        line = {"time": time, "level": record.levelname.lower(), "service": self._service}
        return json.dumps(
            line | {"logger": record.name, "message": message} | ({"trace": trace} if trace else {})
        )

    def _safe(self, value: object) -> object:
        if self._verbatim or isinstance(value, WhysoError | OSError):
            return value
        if isinstance(value, RedisError):
            return _QUOTED_COMMAND.sub("", str(value))
        if isinstance(value, BaseException):
            return type(value).__name__
        return f"<{len(value)} bytes>" if isinstance(value, bytes) else value

    def _trace(self, error: BaseException | None) -> Iterator[str]:
        if error is not None:
            if error.__cause__ is not error:
                yield from self._trace(error.__cause__)
            for frame in traceback.extract_tb(error.__traceback__):
                yield f"  {frame.filename}:{frame.lineno} in {frame.name}"
            name = type(error).__name__
            message = str(self._safe(error))
            yield name if message == name else self._hide(f"{name}: {message}")

    def _hide(self, text: str) -> str:
        return self._secret.sub("***", text)


def _secrets(settings: Settings) -> Iterator[str]:
    for group in vars(settings).values():
        for name, value in group:
            for secret in value if isinstance(value, tuple) else [value]:
                # A URL's host helps ops, and its password is hidden wherever it stands.
                if isinstance(secret, SecretStr) and secret and not name.endswith("_url"):
                    yield secret.get_secret_value()


def _count_errors(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.ERROR:
        ERRORS_LOGGED.inc()
    return True


def _crashed(error: BaseException | None) -> None:
    logging.getLogger(__name__).critical("Crashed", exc_info=error)
