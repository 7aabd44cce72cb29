"""Other visitors' latency beside six connections that repeat the dearest request that a browser may send."""

import asyncio
from itertools import cycle
from random import Random
from statistics import median

import uvloop

from tests.support.events import click, feedback
from tools.benchmarks.browser import (
    from_browser,
    in_turn,
    keep_writing,
    on_schedule,
    percentile_ms,
    top_ten,
    without_pause,
)
from tools.benchmarks.data import shop_writes, word
from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import post, until_settled
from whyso import limits

HEAVY_USERS = [f"heavy-{n}" for n in range(6)]
FULL_TRAIL = 100
MOST_STOPS = 200
MOST_FILTERS = 100
RUNS = 3
WARM_UPS = 6
SECONDS = 12
OTHERS_A_SECOND = 40
_COMMON_WORDS = [*map(word, range(60))]


def measure(bench):
    ids = bench.large.item_ids
    seconds = bench.scaled(SECONDS, 2)
    others = cycle(bench.large.visitor_ids)
    writes = shop_writes(ids)

    def latencies(dear):
        reads = [top_ten(next(others)) for _ in range(seconds * OTHERS_A_SECOND)]
        return uvloop.run(_beside(site.url, reads, dear, keep_writing(site.url, writes, seconds)))

    with bench.site(bench.large) as site:
        post(site, (event for user_id in HEAVY_USERS for event in _history(user_id, ids)))
        until_settled(site)
        makers = _dear_requests(ids)
        costs = {name: _seconds(site, make) for name, make in makers.items()}
        dearest = max(costs, key=costs.get)
        yield Figure(f"The dearest legal request: {dearest}", "ms", 1000 * costs[dearest])
        for _ in range(WARM_UPS):  # every web process builds its filters' columns
            _seconds(site, makers[dearest], times=1)
        latencies([])
        for run in range(1, RUNS + 1):
            alone = latencies([])
            beside = latencies([cycle([makers[dearest](each) for _ in range(20)]) for each in HEAVY_USERS])
            for name, percent in (("median", 50), ("p95", 95)):
                yield Figure(
                    f"Others' latency beside six connections of it, {name}, run {run}",
                    "ms",
                    percentile_ms(beside, percent),
                    "alone",
                    percentile_ms(alone, percent),
                    at_most=3,
                )


def _history(user_id, ids):
    """A full trail, and as many stops as a user keeps, of every kind that leaves something to recommend."""
    chance = Random(user_id)
    clicked = chance.sample(ids[:1000], FULL_TRAIL)
    yield from (click(user_id, item_id, teaches=False) for item_id in clicked)
    stops = [
        *({"node": f"tag:Tag {n}"} for n in range(5)),
        *({"all": [f"tag:Tag {n}", f"category:Category {n}"]} for n in range(45)),
        *({"link": [f"item:{item_id}", "category:Clothing"]} for item_id in clicked[:50]),
        *({"node": f"item:{item_id}"} for item_id in chance.sample(ids, MOST_STOPS - 100)),
    ]
    yield from (feedback(user_id, stop=stop) for stop in stops)


def _dear_requests(ids):
    """For each way of being dear, a function that makes a user's request, with new items each time."""
    chance, reviewed = Random(0), ids[: 2 * limits.EXPLANATIONS]

    def some(most):
        return chance.sample(ids, min(most, len(ids) // 3))

    def broad_filters():
        prices = [f"price:{chance.randrange(40, 100)}..{400 - n}" for n in range(MOST_FILTERS // 2)]
        return [*prices, *(f"tag:Tag {n}" for n in chance.sample(range(60), MOST_FILTERS // 2))]

    def all_options():
        return {
            "like": some(limits.RECOMMENDATIONS),
            "filter": broad_filters(),
            "without": [f"price:{n}..{n}" for n in chance.sample(range(40, 400), MOST_FILTERS)],
            "exclude": some(limits.CANDIDATES),
            "min_rating": 1,
        }

    def asking(options, path="recommendations", usual=(("limit", limits.RECOMMENDATIONS),)):
        return lambda user: from_browser(
            user, path, {"user_id": user, "detail": "full", **dict(usual), **options()}
        )

    return {
        "100 items in full": asking(dict),
        "100 items in full, under a narrow filter": asking(
            lambda: {
                "filter": [
                    f"price:{chance.randrange(5, 300)}..300",
                    "tag:Tag 7",
                    "category:Clothing",
                ]
            }
        ),
        "100 items in full, of 5,000 candidates": asking(lambda: {"candidate": some(limits.CANDIDATES)}),
        "100 items in full, with every list of options full": asking(all_options),
        "100 items in full, of 5,000 candidates, with every list of options full": asking(
            lambda: all_options() | {"candidate": some(limits.CANDIDATES)}
        ),
        "100 items in full, bought with 100 others": asking(
            lambda: all_options() | {"kind": "bought_together"}
        ),
        "100 items in full, for a search of 200 characters": asking(
            lambda: {"query": " ".join(chance.sample(_COMMON_WORDS, 40)), "offset": limits.OFFSET}
        ),
        "200 items explained in full": asking(
            lambda: {"item_id": chance.sample(reviewed, limits.EXPLANATIONS)}, "explanations", ()
        ),
    }


def _seconds(site, make, times=3):
    """What it costs when it is repeated. The first one fills caches, whichever request it is."""
    _, seconds = uvloop.run(in_turn(site.url, [make(HEAVY_USERS[0]) for _ in range(1 + times)]))
    return median(seconds[1:])


async def _beside(url, reads, dear, writing):
    stopping = asyncio.Event()
    load = asyncio.gather(
        writing, *(without_pause(url, requests, stopping, is_refusable=True) for requests in dear)
    )
    _, seconds = await on_schedule(url, reads, OTHERS_A_SECOND)
    stopping.set()
    await load
    return seconds
