"""The catalogue in Redis."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from redis import Redis

from whyso.model.catalogue import ItemChanges, Names
from whyso.model.feedback import Choice, Steering, steering
from whyso.model.item_history import ItemHistory
from whyso.model.listings import Listing
from whyso.store import keys
from whyso.store.mirror import Mirror
from whyso.store.table import Table
from whyso.store.transaction import Transaction

ITEMS = Table("item", ItemHistory, lasting=lambda history: history.lasts, json=True)
ITEMS_FEED = "items"

LISTINGS = Table("listing", Listing, lasting=lambda listing: not listing.is_deleted, json=True)
"""What webhooks have said of each product, by its platform, market and number."""
LISTED_AS = Table("listed_as", str, lasting=lambda _: True)
"""The number of the product that an item is, by its platform, market and the item's id."""

SITE_FEEDBACK = Table("site", list[Choice], lasting=lambda _: True)
SITE_FEED = "site"
SITE_ROW = "feedback"

UNKNOWN_IDS = 5_000
"""How many ids that are not in the catalogue are remembered."""


def read_items(redis: Redis, item_ids: Sequence[str]) -> ItemChanges:
    histories = zip(item_ids, ITEMS.read(redis, item_ids), strict=True)
    return {item_id: history.offered if history else None for item_id, history in histories}


def read_items_and_arrivals(redis: Redis, item_ids: Sequence[str]) -> tuple[ItemChanges, dict[str, int]]:
    """Also when each item first arrived, in Unix milliseconds."""
    histories = dict(zip(item_ids, ITEMS.read(redis, item_ids), strict=True))
    return (
        {item_id: history.offered if history else None for item_id, history in histories.items()},
        {item_id: history.arrival for item_id, history in histories.items() if history},
    )


def read_site_steering(redis: Redis) -> Steering:
    return steering(SITE_FEEDBACK.read(redis, [SITE_ROW])[0] or [])


def names_mirror(redis: Redis) -> Mirror[Names]:
    def patch(names: Names, item_ids: list[str]) -> None:
        histories = zip(item_ids, ITEMS.read(redis, item_ids), strict=True)
        names.patch({item_id: history.attributes if history else None for item_id, history in histories})

    return Mirror(redis, Names, {ITEMS_FEED: patch})


def note_unknown(transaction: Transaction, item_ids: Iterable[str], names: Container[str]) -> int:
    """Counts the events that named an id which the catalogue lacks, and returns how many did."""
    unknown = Counter(item_id for item_id in item_ids if item_id not in names)
    for item_id, events in unknown.items():
        transaction.write("ZINCRBY", keys.UNKNOWN_ITEMS, events, item_id)
    if unknown:
        transaction.write("ZREMRANGEBYRANK", keys.UNKNOWN_ITEMS, 0, -UNKNOWN_IDS - 1)
    return unknown.total()


def read_unknown(redis: Redis, names: Names) -> dict[str, int]:
    """Events by the id they named, most first, for ids that are still unknown."""
    noted = redis.zrevrange(keys.UNKNOWN_ITEMS, 0, -1, withscores=True)
    return {name.decode(): int(events) for name, events in noted if name.decode() not in names}
