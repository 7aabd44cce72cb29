"""What a user with ten clicks adds to Redis's memory, keys and expiry included."""

from tools.benchmarks.data import products, trails
from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import Machine, post, until_settled

USERS = 10_000
"""Twice as many fill Redis's hash tables as well as these do, so their doubling does not skew the figure."""


def measure(bench):
    items, users, used = list(products(500)), bench.scaled(USERS, 1_000), []
    with Machine(bench.folder) as site:
        post(site, items)
        for prefix in ("warm-", "user-"):
            # Learned links are bounded for each item, so they are not a user's cost.
            post(site, trails([event["id"] for event in items], users, 10, prefix))
            until_settled(site)
            used.append(site.redis.info("memory")["used_memory_dataset"] + _tables(site.redis))
    yield Figure("Redis for a user with ten clicks", "bytes", (used[1] - used[0]) / users, at_most=350)


def _tables(redis):
    """Redis leaves its hash tables out of the dataset's size, along with buffers that come and go."""
    return sum(redis.memory_stats()["db.0"].values())
