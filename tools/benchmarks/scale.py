"""Requests, clicks and memory at 100,000 items, beside a tenth of the size and beside release 0.2."""

import signal
import time
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

import uvloop

from tools.benchmarks.answers import is_top_ten, lists_among, reading_rounds
from tools.benchmarks.browser import explained, in_turn, percentile_ms, top_ten
from tools.benchmarks.data import clicks
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, WIDGET_DETAIL, released
from tools.benchmarks.rig import post, timed, until_settled

TWO_PROCESSES = {"WHYSO_WEB_PROCESSES": "2"}
TURNS = 4
"""Of clicks. The first warms the click worker."""
USERS_A_TURN = 500
CLICKS_A_USER = 10
EDITS = 10


def measure(bench):
    probe = {"PYTHONPATH": str(Path(__file__).with_name("gc_probe"))} | TWO_PROCESSES
    pauses = bench.folder / "pauses"
    size = f"at {bench.large.items:,} items"
    users = bench.scaled(USERS_A_TURN)
    with (
        bench.site(bench.large, GC_PAUSES=str(pauses), **probe) as whole,
        bench.site(bench.tenth, GC_PAUSES="/dev/null", **probe) as tenth,
    ):
        sites = {whole: bench.large, tenth: bench.tenth}

        def figure(name, unit, by_site, **target):
            return Figure(f"{name} {size}", unit, by_site[whole], "at a tenth", by_site[tenth], **target)

        for site in sites:
            until_settled(site)
        pauses.write_text("")
        cpu, latencies = top_tens(sites)
        yield figure("CPU for the widget's top ten", "ms", cpu, at_most=1.5)
        yield figure(
            "Its p99.9 latency", "ms", {site: percentile_ms(latencies[site], 99.9) for site in sites}
        )
        yield figure("CPU for a click", "µs", _clicks(sites, users), at_most=1.5)
        ours = whole.megabytes()
        yield figure("The services' memory", "MB", {site: site.megabytes() for site in sites})
        in_redis = {site: site.redis.info("memory")["used_memory"] / 1e6 for site in sites}
        yield figure("Redis's memory", "MB", in_redis)
        usual, *dearer = _given_items(whole, bench.large)
        for name, each in zip(("twenty items explained", "a top ten of 100 candidates"), dearer, strict=True):
            yield Figure(f"CPU for {name} {size}", "ms", each, "for a top ten", usual, at_most=3)
        yield Figure(f"The garbage collector's longest pause {size}", "ms", _longest(pauses), at_most=10)
        yield Figure(f"A full collection {size}, if one were forced", "ms", _forced(whole, pauses))
        yield Figure(f"An edit of an item's category {size}, until an answer shows it", "ms", _edit(whole))
    with bench.site(bench.large, released(), **TWO_PROCESSES) as release:
        until_settled(release)
        top_tens({release: bench.large}, detail=WIDGET_DETAIL)
        _clicks({release: bench.large}, users)
        yield Figure(f"The services' memory {size}", "MB", ours, IN_RELEASE, release.megabytes(), at_most=0.4)


def top_tens(sites, **options):
    """Milliseconds of CPU for a request, and each one's latency. The sites take turns after a warm-up."""
    spent = Counter()
    latencies = {site: [] for site in sites}
    by_site = [reading_rounds(recipe, **options) for recipe in sites.values()]
    for turn, rounds in enumerate(zip(*by_site, strict=True)):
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


def in_turns(site, user_ids, makers, turns=5):
    """Milliseconds of CPU for each maker's request. They take turns, and no user asks twice."""
    spent = [[] for _ in makers]
    groups = [user_ids[n :: turns * len(makers)] for n in range(turns * len(makers))]
    for _, (place, make) in product(range(turns), enumerate(makers)):
        requests = [*map(make, groups.pop())]
        with timed(*site.answering()) as answering:
            uvloop.run(in_turn(site.url, requests))
        spent[place].append(1000 * answering.cpu / len(requests))
    return [*map(median, spent)]


def _given_items(site, recipe):
    """A top ten, and the two requests that name the results of a site's own search."""
    chance = Random(0)
    makers = (
        top_ten,
        lambda user_id: explained(user_id, chance.sample(recipe.item_ids, 20)),
        lambda user_id: top_ten(user_id, candidate=chance.sample(recipe.item_ids, 100)),
    )
    return in_turns(site, recipe.visitor_ids, makers)


def _clicks(sites, users):
    """Microseconds of every process's CPU, from the request until what the click teaches shows in reads."""
    spent = Counter()
    for turn, (site, recipe) in product(range(TURNS), sites.items()):
        with timed(*site.processes()) as clicking:
            post(site, clicks(recipe.item_ids, users, CLICKS_A_USER, f"teacher-{turn}-"))
            until_settled(site)
        if turn:
            spent[site] += 1e6 * clicking.cpu / ((TURNS - 1) * users * CLICKS_A_USER)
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
    """Each moves an item out of the category that has half the catalogue."""
    seconds = []
    for n in range(EDITS):
        item_id = str(101_001 + 2 * n)
        category = f"Niche {n}"
        with timed() as editing:
            site.send({"event": "update_item", "id": item_id, "category": category, "tags": []})
            found = site.recommended(
                f"visitor-{n}", filter=f"category:{category}", candidate=item_id, include_seen=True
            )
        assert found == [item_id]
        seconds.append(editing.seconds)
    return 1000 * median(seconds)
