"""Learned links and stored runs in Redis."""

from collections.abc import Sequence

import msgspec
from redis import Redis

from whyso.graph.learned import Learned
from whyso.graph.run import Run
from whyso.store import keys
from whyso.store.items import ITEMS_FEED
from whyso.store.mirror import Versions
from whyso.store.table import Table

LEARNED = Table("learned", Learned, lasting=lambda _: True)
"""Mirrors would not notice a row expire, so the click service deletes those of strays."""
LEARNED_FEED = "learned"
RUNS_VERSION = "runs"
_run = msgspec.msgpack.Decoder(Run)


def read_learned(redis: Redis, item_ids: Sequence[str]) -> dict[str, Learned | None]:
    return dict(zip(item_ids, LEARNED.read(redis, item_ids), strict=True))


def graph_version(versions: Versions) -> bytes:
    """What `keys.SWEPT` holds once every stored run reflects these versions."""
    return msgspec.json.encode([versions.get(ITEMS_FEED, 0), versions.get(LEARNED_FEED, 0)])


def read_runs(redis: Redis, nodes: Sequence[str]) -> list[Run | None]:
    return [_run.decode(data) if data else None for data in redis.hmget(keys.RUNS, nodes)]
