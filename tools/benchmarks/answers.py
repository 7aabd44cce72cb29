"""CPU for the widget's top ten under writes, beside release 0.2 and beside a bare ASGI handler."""

import gzip
import json
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import mean

import uvloop
from more_itertools import chunked, divide

from tools.benchmarks import bare_handler, front_door
from tools.benchmarks.browser import from_backend, in_turn, top_ten
from tools.benchmarks.data import shop_writes
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, WIDGET_DETAIL, released
from tools.benchmarks.rig import timed, until_settled

ROUNDS = 6
"""The servers take turns, so that a slow minute of the machine falls on all. The first round warms them."""
READS_A_WRITE = 50


@dataclass
class Server:
    """What is asked of one server, and what it has spent."""

    url: str
    processes: list
    rounds: list
    milliseconds: list = field(default_factory=list)
    """Of CPU for a top ten, in each round."""
    bodies: list = field(default_factory=list)
    """Of the last round's top tens, as they were sent."""

    def take_turn(self, number):
        requests = self.rounds[number]
        with timed(*self.processes) as answering:
            bodies, _ = uvloop.run(in_turn(self.url, requests))
        self.bodies = [body for body, request in zip(bodies, requests, strict=True) if is_top_ten(request)]
        self.milliseconds.append(1000 * answering.cpu / len(self.bodies))

    @property
    def cpu(self):
        return mean(self.milliseconds[1:])

    @property
    def kilobytes(self):
        return mean(map(len, self.bodies)) / 1000


def measure(bench):
    today = bench.site(bench.small)
    release = bench.site(bench.small, released())
    with today, release, ExitStack() as stack:

        def servers_of(site, **options):
            """The site alone and behind Caddy. Each has its own visitors, whose tokens it has yet to see."""
            until_settled(site)
            url, caddy = stack.enter_context(front_door.running(site))
            rounds = reading_rounds(bench.small, 2 * ROUNDS, **options)
            alone = Server(site.url, site.answering(), rounds[::2])
            return alone, Server(url, [caddy, *site.answering()], rounds[1::2])

        ours, ours_compressed = servers_of(today)
        theirs, theirs_compressed = servers_of(release, detail=WIDGET_DETAIL)
        for number in range(ROUNDS):
            for server in (ours, theirs, ours_compressed, theirs_compressed):
                server.take_turn(number)
                until_settled(today)
                until_settled(release)
        for server in (ours, theirs):
            _check_claims(lists_among(server.bodies))
        for server in (ours_compressed, theirs_compressed):
            _check_claims(lists_among(map(gzip.decompress, server.bodies)))

        # The bare handler comes last, since it sends as many bytes as were measured.
        length = round(1000 * ours.kilobytes)
        url, process = stack.enter_context(bare_handler.running(today.redis_socket, length))
        redis = [each for each in today.processes() if "redis" in each.name()]
        bare = Server(url, [process, *redis], ours.rounds)
        for number in range(ROUNDS):
            bare.take_turn(number)

    name = "CPU for the widget's top ten"
    yield Figure(name, "ms", ours.cpu, IN_RELEASE, theirs.cpu, at_most=0.8)
    yield Figure(name, "ms", ours.cpu, "by a bare ASGI handler", bare.cpu)
    yield Figure(
        f"{name}, with Caddy's to compress it",
        "ms",
        ours_compressed.cpu,
        IN_RELEASE,
        theirs_compressed.cpu,
        at_most=0.8,
    )
    yield Figure("Its size", "kB", ours.kilobytes, IN_RELEASE, theirs.kilobytes)
    yield Figure(
        "Its size, compressed", "kB", ours_compressed.kilobytes, IN_RELEASE, theirs_compressed.kilobytes
    )


def reading_rounds(recipe, rounds=ROUNDS, **options):
    """Each visitor's top ten, asked for once, with a batch of the shop's writes among every fifty."""
    writes = shop_writes(recipe.item_ids)

    def requests_of(visitors):
        for user_ids in chunked(visitors, READS_A_WRITE):
            yield from_backend("events", next(writes))
            yield from (top_ten(user_id, **options) for user_id in user_ids)

    return [list(requests_of(visitors)) for visitors in divide(rounds, recipe.visitor_ids)]


def is_top_ten(request):
    return request.startswith(b"POST /v1/recommendations ")


def _check_claims(answers):
    """An answer without quotes would be cheaper than those that the figure stands for."""
    items = [item for answer in answers for item in answer["items"]]
    assert any(item.get("quote") or any(pro.get("quotes") for pro in item["pros"]) for item in items)


def lists_among(bodies):
    """The answers that are not receipts, each checked to be a full, personal list."""
    answers = [answer for answer in map(json.loads, bodies) if "accepted" not in answer]
    assert all(len(each["items"]) == 10 and any(i["reasons"] for i in each["items"]) for each in answers)
    return answers
