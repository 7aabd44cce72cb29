"""What `whyso doctor` asks the collector: whether Redis and the log are set up to keep the promises."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct
from redis import Redis, RedisError, ResponseError

from whyso.errors import UnavailableError
from whyso.limits import FULL_FOR_VISITORS_AT
from whyso.store import keys
from whyso.store.checkpoints import Gap, read_blockages
from whyso.store.reviews import read_unread
from whyso.stream import Log
from whyso.stream.redis_streams import StreamsLog
from whyso_collector.sources import Source


class CheckResult(Struct):
    """The outcome of one check. A `fault` loses or holds up events; a `warning` is a risk."""

    subject: str
    level: Literal["ok", "warning", "fault"]
    detail: str


def check_up(redis: Redis, log: Log, read_sources: Callable[[], list[Source]] = list) -> list[CheckResult]:
    findings = []
    try:
        findings += [_durability(redis, log), _eviction(redis), _memory(redis), _dead_letters(redis)]
        findings += _unread_reviews(redis)
        findings += map(_webhooks, read_sources())
        findings += _of_log(redis, log)
    except RedisError as error:
        findings.append(CheckResult("Redis", "fault", f"{error} Check WHYSO_REDIS_URL"))
    except UnavailableError as error:
        findings.append(CheckResult("Log", "fault", str(error)))
    return findings


def _durability(redis: Redis, log: Log) -> CheckResult:
    """Redis must keep every write only if it holds the log. Kafka replays what it loses."""
    subject = "Redis durability"
    persistence = redis.info("persistence")
    if persistence.get("aof_last_write_status", "ok") != "ok":
        return CheckResult(subject, "fault", "Redis cannot write its file: check its disk")
    has_file = persistence.get("aof_enabled")
    if has_file and _setting(redis, "appendfsync") == "always":
        return CheckResult(subject, "ok", "every write reaches the disk before it is answered")
    if isinstance(log, StreamsLog):
        cure = "set `appendonly yes` and `appendfsync always`"
        return CheckResult(subject, "warning" if has_file else "fault", f"a crash can lose events: {cure}")
    if has_file or redis.info("replication").get("connected_slaves"):
        return CheckResult(subject, "ok", "Kafka replays the last writes that a crash or a failover loses")
    cure = "keep a snapshot or a backup that is newer than that"
    return CheckResult(subject, "warning", f"Kafka replays what Redis loses, within its retention: {cure}")


def _setting(redis: Redis, name: str) -> str | None:
    """A setting's value, or None if Redis hides it, as managed ones do."""
    try:
        return str(redis.config_get(name)[name])
    except (ResponseError, KeyError):
        return None


def _eviction(redis: Redis) -> CheckResult:
    if (policy := redis.info("memory").get("maxmemory_policy", "noeviction")) == "noeviction":
        return CheckResult("Redis eviction", "ok", "off")
    return CheckResult("Redis eviction", "fault", f"{policy} drops data: set `maxmemory-policy noeviction`")


def _memory(redis: Redis) -> CheckResult:
    subject = "Redis memory"
    memory = redis.info("memory")
    used = memory["used_memory"]
    limit = memory.get("maxmemory")
    if not limit:
        return CheckResult(subject, "warning", "without a limit there is no back-pressure: set `maxmemory`")
    usage = f"{used / 2**20:,.0f} of {limit / 2**20:,.0f} MB"
    if used > FULL_FOR_VISITORS_AT * limit:
        return CheckResult(subject, "fault", f"{usage}, so visitors' events are refused: raise `maxmemory`")
    return CheckResult(subject, "ok", usage)


def _dead_letters(redis: Redis) -> CheckResult:
    if count := redis.xlen(keys.DEAD_LETTERS):
        return CheckResult("Dead letters", "warning", f"{count:,}: see `whyso dead-letters`")
    return CheckResult("Dead letters", "ok", "none")


def _unread_reviews(redis: Redis) -> Iterator[CheckResult]:
    count, reason = read_unread(redis)
    if reason:
        yield CheckResult("Unread reviews", "warning", f"{count:,} wait, and lose nothing: {reason}")


def _webhooks(source: Source) -> CheckResult:
    subject = f"Webhooks of {source.name}"
    if source.problem:
        return CheckResult(subject, "warning", source.problem)
    return CheckResult(subject, "ok", f"the last came on {source.last_delivery:%Y-%m-%d at %H:%M} UTC")


def _of_log(redis: Redis, log: Log) -> Iterator[CheckResult]:
    partitions = len(log.ends())
    if pressure := log.pressure():
        yield CheckResult("Log", "fault", f"{pressure}, so events are refused")
    else:
        yield CheckResult("Log", "ok", f"{partitions} partitions")
    yield from (CheckResult("Log", "warning", risk) for risk in log.risks())
    for partition, found in sorted(read_blockages(redis, log.identity()).items()):
        cure = "accept-gap" if isinstance(found, Gap) else "set-aside"
        detail = f"has stopped: {found.reason}. See `whyso dead-letters {cure} --help`"
        yield CheckResult(f"Partition {partition}", "fault", detail)
