"""Reads the pipeline's counts and progress, for /v1/status and /v1/ids."""

import logging
import time
from threading import Lock
from typing import Literal

from cachetools import TTLCache, cached
from msgspec import UNSET, Struct, UnsetType
from redis import Redis

from whyso.errors import UnavailableError
from whyso.model.catalogue import aliases_in, variant_names_in
from whyso.store import keys
from whyso.store.checkpoints import backlog, read_checkpoints
from whyso.store.items import ITEMS, read_unknown
from whyso.store.links import graph_version
from whyso.store.mirror import parse_versions
from whyso.store.orders import read_changed_buyers
from whyso.store.reviews import REVIEWS, read_unread, reviews_by_miner
from whyso.stream import Log, Offsets
from whyso_collector.admin.census import take_census
from whyso_collector.names import SharedNames
from whyso_collector.sources import Source, Sources

logger = logging.getLogger(__name__)

IdKind = Literal["items", "aliases", "listed", "variants", "reviews"]
_CENSUS_SECONDS = 10


class UnknownItems(Struct):
    events: int
    examples: list[str]


class ChangedBuyers(Struct):
    """How often a statement has given an order to another buyer, and the ids of the latest such orders."""

    orders: int
    examples: list[str]


class Status(Struct):
    settled: bool
    """Whether every accepted event, and the links learned from it, shows in reads."""
    items: int
    users: int
    clicks: int
    """The clicks in the users' trails, which keep the last 100 of each."""
    users_and_clicks_are_estimates: bool
    """True on a large site, where they are counted in a sample."""
    reviews: int
    reviews_not_in_english: int
    reviews_to_mine_again: int
    reviews_unread: int
    """The reviews to mine again that wait for the sentence encoder. Their ratings already count."""
    unread_reason: str | None
    events: dict[str, int]
    """How many were `applied`, changed nothing (`duplicate`) or could not be read (`dead`)."""
    backlog: int
    """The records that wait in the log. One holds up to 500 events."""
    oldest_waiting_seconds: float | None
    """Null if none waits, or if it cannot be read."""
    dead_letters: int
    unknown_items: UnknownItems
    changed_buyers: ChangedBuyers
    sources: list[Source]
    """The stores that send webhooks."""
    ends: dict[str, int]
    checkpoints: dict[str, int]


class Ids(Struct):
    ids: list[str]
    cursor: int | None = None
    items: list[str] | UnsetType = UNSET
    """For aliases and variants, the item that each means. A name that several claim comes with each."""


def waiting_seconds(log: Log, checkpoints: Offsets) -> float | None:
    """The age of the oldest waiting record, or None if it cannot be read: no one record hides the backlog."""
    try:
        oldest = log.oldest_waiting(checkpoints)
    except UnavailableError as error:
        logger.warning("Cannot tell how long events have waited: %s", error)
        return None
    return 0 if oldest is None else round(max(0, time.time() - oldest / 1000), 3)


class StatusReader:
    def __init__(self, redis: Redis, log: Log, sources: Sources, names: SharedNames) -> None:
        self._sources = sources
        self._redis = redis
        self._log = log
        self._names = names
        self._census = cached(TTLCache(1, _CENSUS_SECONDS), lock=Lock())(lambda _applied: take_census(redis))

    def status(self) -> Status:
        # Read in the order that events flow, so that none is missed between two stages.
        ends = self._log.ends()
        checkpoints = read_checkpoints(self._redis, self._log.identity())
        waiting = backlog(checkpoints, ends)
        oldest = waiting_seconds(self._log, checkpoints) if waiting else None
        stages = (
            self._redis.pipeline().xlen(keys.EVIDENCE).hgetall(keys.VERSIONS).mget(keys.SWEPT, keys.MINER)
        )
        evidence, versions, (swept, miner) = stages.execute()
        is_swept = not evidence and swept == graph_version(parse_versions(versions))
        mined = reviews_by_miner(self._redis)
        stale = sum(mined.values()) - mined.get(miner.decode(), 0) if miner else 0
        unread, reason = read_unread(self._redis)
        with self._names.current() as names:
            items = len(names)
            unknown = read_unknown(self._redis, names)
        outcomes = self._redis.hgetall(keys.OUTCOMES)
        # While events wait, the counts are behind anyway, and an import asks many times a second.
        census = self._census(None if waiting else outcomes.get(b"applied", b"0"))
        return Status(
            settled=not waiting and is_swept and miner is not None and not stale,
            items=items,
            users=census.users,
            clicks=census.clicks,
            users_and_clicks_are_estimates=census.is_estimate,
            reviews=sum(mined.values()),
            reviews_not_in_english=int(self._redis.hget(keys.FOREIGN, "reviews") or 0),
            reviews_to_mine_again=stale,
            reviews_unread=unread,
            unread_reason=reason,
            events={name: int(outcomes.get(name.encode(), 0)) for name in ("applied", "duplicate", "dead")},
            backlog=waiting,
            oldest_waiting_seconds=oldest,
            dead_letters=self._redis.xlen(keys.DEAD_LETTERS),
            unknown_items=UnknownItems(sum(unknown.values()), list(unknown)[:5]),
            changed_buyers=ChangedBuyers(*read_changed_buyers(self._redis)),
            sources=self._sources.read(),
            ends={str(partition): end for partition, end in ends.items()},
            checkpoints={str(partition): checkpoints.get(partition, 0) for partition in ends},
        )

    def ids(self, kind: IdKind, cursor: int, market: str | None = None) -> Ids:
        if kind in ("listed", "variants") or (kind == "aliases" and market):
            return self._ids_in_market(kind, cursor, market)
        if kind == "reviews":
            cursor, found = REVIEWS.page(self._redis, cursor)
            live = [row.live.review.review_id for row in REVIEWS.read(self._redis, found) if row and row.live]
            return Ids(live, cursor or None)
        with self._names.current() as names:
            if kind == "items":
                return Ids(names.item_ids())
            pairs = [(alias, item_id) for alias in names.aliases() for item_id in names.items_named(alias)]
            return Ids([alias for alias, _ in pairs], items=[item_id for _, item_id in pairs])

    def _ids_in_market(self, kind: IdKind, cursor: int, market: str | None) -> Ids:
        """A page of the items that a market has, or of the names of their variants or entries there."""
        cursor, item_ids = ITEMS.page(self._redis, cursor)
        listed = {
            item_id: fields
            for item_id, history in zip(item_ids, ITEMS.read(self._redis, item_ids), strict=True)
            if history and (fields := history.fields_in(market)) is not None
        }
        if kind == "listed":
            return Ids(list(listed), cursor or None)
        names_in = variant_names_in if kind == "variants" else aliases_in
        owners = {name: item_id for item_id, fields in listed.items() for name in names_in(fields)}
        return Ids(list(owners), cursor or None, list(owners.values()))
