"""From a browser's click until it shows in reads, at 1,000 clicks a second, beside release 0.2."""

import asyncio
import json

import uvloop
from more_itertools import chunked

from tests.support.site import WHYSO
from tools.benchmarks.browser import from_backend, from_browser, on_schedule, percentile_ms
from tools.benchmarks.data import clicks
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, released
from tools.benchmarks.rig import until_settled

WARM_UP_SECONDS, SECONDS = 4, 15
TIMED_A_SECOND = 100
BATCHES_A_SECOND, CLICKS_A_BATCH = 20, 45
"""The other 900 a second, as a backend or a pipeline sends them."""


def measure(bench):
    both = []
    for program in (WHYSO, released()):
        with bench.site(bench.small, program) as site:
            both.append(waits(bench, site, bench.small.item_ids))
    yield from figures("under `whyso up`", *both)


def figures(where, ours, release, **target):
    for name, percent, most in (("median", 50, {}), ("p99", 99, target)):
        now, then = (percentile_ms(each, percent) for each in (ours, release))
        yield Figure(
            f"Click to visible at 1,000 a second {where}, {name}", "ms", now, IN_RELEASE, then, **most
        )


def waits(bench, site, item_ids):
    """The seconds that each timed click took with `wait=true`, after a warm-up under the same load."""
    until_settled(site)
    uvloop.run(_under_load(site.url, item_ids, WARM_UP_SECONDS, "early-"))
    return uvloop.run(_under_load(site.url, item_ids, bench.scaled(SECONDS, 2), "late-"))


async def _under_load(url, ids, seconds, prefix):
    timed = clicks(ids, seconds * TIMED_A_SECOND // 5, 5, f"{prefix}timed-")
    others = clicks(ids, seconds * BATCHES_A_SECOND * CLICKS_A_BATCH // 10, 10, prefix, at_once=200)
    singles = [from_browser(click["user_id"], "events?wait=true", click) for click in timed]
    batches = [from_backend("events", batch) for batch in chunked(others, CLICKS_A_BATCH)]
    (receipts, waited), _ = await asyncio.gather(
        on_schedule(url, singles, TIMED_A_SECOND), on_schedule(url, batches, BATCHES_A_SECOND)
    )
    assert all(json.loads(receipt)["visible"] for receipt in receipts)
    return waited
