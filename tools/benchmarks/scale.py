"""A request and a click at 100,000 items, beside a tenth of the size; pauses and edits at full size."""

import signal
import time
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import median

import uvloop

from tools.benchmarks.answers import is_top_ten, lists_among, reading_rounds
from tools.benchmarks.browser import in_turn, percentile_ms
from tools.benchmarks.data import clicks
from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import post, timed, until_settled

TURNS, USERS_A_TURN, CLICKS_A_USER = 3, 500, 10
EDITS = 10


def measure(bench):
    probe, pauses = str(Path(__file__).with_name("gc_probe")), bench.folder / "pauses"
    with (
        bench.site(bench.large, PYTHONPATH=probe, GC_PAUSES=str(pauses)) as whole,
        bench.site(bench.tenth, PYTHONPATH=probe, GC_PAUSES="/dev/null") as tenth,
    ):
        sites, size = {whole: bench.large, tenth: bench.tenth}, f"at {bench.large.items:,} items"

        def figure(name, unit, by_site, **target):
            return Figure(f"{name} {size}", unit, by_site[whole], "at a tenth", by_site[tenth], **target)

        for site in sites:
            until_settled(site)
        pauses.write_text("")
        cpu, latencies = _requests(sites)
        yield figure("CPU for the widget's top ten", "ms", cpu, at_most=1.25)
        yield figure(
            "Its p99.9 latency", "ms", {site: percentile_ms(latencies[site], 99.9) for site in sites}
        )
        yield figure("CPU for a click", "µs", _clicks(sites, bench.scaled(USERS_A_TURN)), at_most=1.25)
        yield Figure(f"The garbage collector's longest pause {size}", "ms", _longest(pauses), at_most=10)
        yield Figure(f"A full collection {size}, if one were forced", "ms", _forced(whole, pauses))
        yield Figure(f"An edit of an item's city {size}, until an answer shows it", "ms", _edit(whole))
        in_redis = {site: site.redis.info("memory")["used_memory"] / 1e6 for site in sites}
        yield figure("Redis's memory", "MB", in_redis)
        yield figure("The services' memory", "MB", {site: _megabytes(site) for site in sites})


def _requests(sites):
    """Milliseconds of CPU for a request, and each one's latency. The sites take turns after a warm-up."""
    spent, latencies = Counter(), {site: [] for site in sites}
    for turn, rounds in enumerate(zip(*map(reading_rounds, sites.values()), strict=True)):
        for site, requests in zip(sites, rounds, strict=True):
            with timed(*site.answering()) as answering:
                bodies, seconds = uvloop.run(in_turn(site.url, requests))
            lists_among(bodies)
            until_settled(site)
            if turn:
                spent[site] += answering.cpu
                latencies[site] += [
                    each for each, asked in zip(seconds, requests, strict=True) if is_top_ten(asked)
                ]
    return {site: 1000 * spent[site] / len(latencies[site]) for site in sites}, latencies


def _clicks(sites, users):
    """Microseconds of every process's CPU, from the request until what the click teaches shows in reads."""
    spent = Counter()
    for turn, (site, recipe) in product(range(TURNS), sites.items()):
        with timed(*site.processes()) as clicking:
            post(site, clicks(recipe.item_ids, users, CLICKS_A_USER, f"teacher-{turn}-"))
            until_settled(site)
        spent[site] += 1e6 * clicking.cpu / (TURNS * users * CLICKS_A_USER)
    return spent


def _longest(pauses):
    return 1000 * max(map(float, pauses.read_text().split()), default=0)


def _forced(site, pauses):
    """The worst that the collector can do, which a short run may never meet."""
    pauses.write_text("")
    for process in site.processes():
        process.send_signal(signal.SIGURG)  # Redis ignores it
    time.sleep(2)
    assert pauses.read_text(), "no process has the probe"
    return _longest(pauses)


def _edit(site):
    """Each moves an item out of the city that has half the catalogue."""
    seconds = []
    for n in range(EDITS):
        item_id, city = str(101_001 + 2 * n), f"Village {n}"
        with timed() as editing:
            site.send({"event": "update_item", "id": item_id, "city": city})
            found = site.recommended(
                f"visitor-{n}", filter=f"city:{city}", candidate=item_id, include_seen=True
            )
        assert found == [item_id]
        seconds.append(editing.seconds)
    return 1000 * median(seconds)


def _megabytes(site):
    """Pages that the processes share are counted once."""
    return sum(each.memory_full_info().pss for each in site.processes() if "redis" not in each.name()) / 1e6
