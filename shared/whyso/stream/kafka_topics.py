"""Creates and configures Whyso's topics in Kafka, as far as its rights and the cluster's policy allow."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import (
    InvalidConfigurationError,
    InvalidRequestError,
    NoError,
    PolicyViolationError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
    for_code,
)

from whyso.errors import UnavailableError
from whyso.settings import Kafka
from whyso.stream import TOPICS, Topic

logger = logging.getLogger(__name__)

_REQUIRED = {"message.timestamp.type": "LogAppendTime", "cleanup.policy": "delete"}
"""Stamps need the broker's clock, and compaction would drop all but the last of a user's clicks."""
_DAY_MS = 86_400_000
"""Also how long a segment stays open. Kafka deletes one only when its newest record has expired."""
_PROTECTED = PolicyViolationError, InvalidConfigurationError, InvalidRequestError
"""How managed clusters refuse a topic setting."""


class Layout(NamedTuple):
    id: str | None
    """The topic's id. None on brokers that give topics no id, such as Kafka before 2.8."""
    partitions: int


def topic_names(settings: Kafka) -> dict[Topic, str]:
    return {topic: settings.kafka_prefix + topic for topic in TOPICS}


def describe(admin: Any, settings: Kafka) -> dict[Topic, Layout]:
    """The topics as they are now. Any that is missing is created."""
    names = topic_names(settings)
    found = {topic["name"]: topic for topic in admin.describe_topics(list(names.values()))}
    if missing := [n for n, t in found.items() if t["error_code"] == UnknownTopicOrPartitionError.errno]:
        for name in missing:
            _create(admin, name, settings)
        admin.wait_for_topics(missing)
        found = {topic["name"]: topic for topic in admin.describe_topics(list(names.values()))}
    for name, topic in found.items():
        if (error := for_code(topic["error_code"])) is not NoError:
            raise error(name)
    return {
        topic: Layout(found[name].get("topic_id"), len(found[name]["partitions"]))
        for topic, name in names.items()
    }


def _create(admin: Any, name: str, settings: Kafka) -> None:
    """Creates a topic, without the settings that the cluster protects."""
    replicas = settings.kafka_replication or min(3, len(admin.describe_cluster()["brokers"]))
    shape = {"num_partitions": settings.kafka_partitions, "replication_factor": replicas}
    wanted = _REQUIRED | {
        "retention.ms": str(settings.kafka_retention_days * _DAY_MS),
        "segment.ms": str(_DAY_MS),
        "min.insync.replicas": str(replicas // 2 + 1 if replicas > 2 else 1),
    }

    def is_allowed(configs: Mapping[str, str]) -> bool:
        with suppress(*_PROTECTED):
            return bool(admin.create_topics({name: shape | {"configs": configs}}, validate_only=True))
        return False

    try:
        refused = {} if is_allowed(wanted) else {k: v for k, v in wanted.items() if not is_allowed({k: v})}
        allowed = {key: value for key, value in wanted.items() if key not in refused}
        admin.create_topics({name: shape | {"configs": allowed}})
    except TopicAlreadyExistsError:
        return
    except TopicAuthorizationFailedError:
        raise UnavailableError(
            f"the topic {name} does not exist: give Whyso's Kafka user the right Create on it, or create "
            f"it with {_listed(wanted)}"
        ) from None
    logger.info("Created the topic %s", name)
    if refused:
        logger.warning("Kafka refused %s for the topic %s, which has its defaults", _listed(refused), name)


def configure(admin: Any, settings: Kafka) -> Iterator[str]:
    """Corrects topics that someone else created, such as an early producer, and yields what risks remain.

    Raises UnavailableError while a topic has a setting under which events would be lost or misordered.
    """
    for name in topic_names(settings).values():
        asked = ConfigResource(ConfigResourceType.TOPIC, name, dict.fromkeys([*_REQUIRED, "segment.ms"]))
        described = admin.describe_configs([asked], config_filter="all")["topic"][name]
        found = {key: config["value"] for key, config in described.items() if config["value"]}
        # kafka-python reports a refusal as a topic without settings.
        if unknown := {key: value for key, value in _REQUIRED.items() if key not in found}:
            yield (
                f"cannot check that the topic {name} has {_listed(unknown)}: give Whyso's Kafka user "
                "the right DescribeConfigs on it"
            )
        wrong = {key: value for key, value in _REQUIRED.items() if found.get(key, value) != value}
        if wrong and (refusal := _alter(admin, name, wrong)):
            raise UnavailableError(f"the topic {name} needs {_listed(wrong)}: set that, since {refusal}")
        if (open_ms := int(found.get("segment.ms", 0))) > _DAY_MS:
            shorter = {"segment.ms": str(_DAY_MS)}
            if refusal := _alter(admin, name, shorter):
                yield (
                    f"the topic {name} may keep records {open_ms / _DAY_MS:.0f} days past its retention "
                    f"without {_listed(shorter)}, and {refusal}"
                )


def _alter(admin: Any, name: str, configs: dict[str, str]) -> str | None:
    """Changes a topic's settings, or says why it could not."""
    change = ConfigResource(ConfigResourceType.TOPIC, name, dict(configs))
    result = admin.alter_configs([change], raise_on_unknown=False)["topic"][name]
    if result == "OK":
        logger.info("Gave the topic %s %s", name, _listed(configs))
        return None
    if TopicAuthorizationFailedError.__name__ in result:
        return "Whyso's Kafka user lacks the right AlterConfigs on it"
    return f"Kafka refuses the change ({result})"


def missing_rights(admin: Any, settings: Kafka) -> Iterator[str]:
    """Names each topic that the broker says this user may not both read and write."""
    for topic in admin.describe_topics(list(topic_names(settings).values())):
        granted = topic.get("authorized_operations") or []
        lacking = [right for right in ("Read", "Write") if right.upper() not in granted]
        if granted and lacking:
            yield f"Whyso's Kafka user lacks the right {' and '.join(lacking)} on the topic {topic['name']}"


def _listed(configs: Mapping[str, str]) -> str:
    return ", ".join(f"{key}={value}" for key, value in configs.items())
