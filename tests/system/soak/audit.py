"""Checks that every key is bounded or belongs to a live item or review. It knows keys by name alone."""

from whyso.store.dead_letters import KEPT
from whyso.store.epochs import COMMITS_LISTED
from whyso.store.items import UNKNOWN_IDS
from whyso.store.orders import AWAITING_KEPT

EXPIRING_BYTES = 64 * 1024
_FEW_FIELDS = (
    "format",
    "versions",
    "outcomes",
    "swept",
    "miner",
    "mined",
    "foreign",
    "checkpoints",
    "clock",
    "site",
    "signing_key",
    "latest_time",
    "currencies",
    "changed_buyers",
)
_MOST = {
    "unknown_items": UNKNOWN_IDS,
    "dead_letters": KEPT,
    "evidence": 0,
    "commits": COMMITS_LISTED,
    "awaiting": AWAITING_KEPT,
}
_COUNT = {b"hash": "HLEN", b"zset": "ZCARD", b"stream": "XLEN"}


def faults(redis, items, reviews):
    """`reviews` maps the id of each live review to its item and its author. Call it once all is quiet."""
    reviewed = {item_id for item_id, _ in reviews.values()}
    authors = {author for _, author in reviews.values()}
    owners = {"item": items, "counts": items, "review": reviews, "case": reviewed}
    owners |= {"profile": authors, "written": authors}
    feeds = {"items": items, "learned": items, "runs": items, "cases": reviewed, "site": {"feedback"}}

    def members(*command):
        return {member.decode() for member in redis.execute_command(*command)}

    def size(key):
        return redis.execute_command(count, key) if (count := _COUNT.get(redis.type(key))) else 1

    def is_sound(key, kind, name):
        match kind:
            case "feed":
                return members("ZRANGE", key, 0, -1) <= feeds[name]
            case "runs":
                return members("HKEYS", key) <= set(items)
            case "quotes" | "reviewed":
                return members("ZRANGE", key, 0, -1) <= reviews.keys()
            case "written":
                return members("SMEMBERS", key) <= reviews.keys()
            case "log":
                return size(key) <= (0 if name else 10)
            case _ if kind in owners:
                return name in owners[kind]
        return size(key) <= _MOST.get(kind, 10 if kind in _FEW_FIELDS else -1)

    found = []
    for key, expires, memory in measured(redis):
        _, kind, name = [*key.split(":", 2), ""][:3]
        # What belongs to a live item must not expire under the mirrors that hold it.
        if expires and not (kind in ("item", "counts") and name in items):
            found += [key] * (memory > EXPIRING_BYTES)
        elif expires or not is_sound(key, kind, name):
            found.append(key)
    return found


def measured(redis):
    """Each key, whether it expires, and its bytes."""
    names = [key.decode() for key in redis.scan_iter(count=5000)]
    asking = redis.pipeline(transaction=False)
    for key in names:
        asking.pttl(key).memory_usage(key)
    replies = asking.execute()
    return [
        (k, ttl >= 0, size) for k, ttl, size in zip(names, replies[::2], replies[1::2], strict=True) if size
    ]
