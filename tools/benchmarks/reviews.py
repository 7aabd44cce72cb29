"""Reviews a CPU second from the request to Redis, beside release 0.2 and beside `--method paper`."""

from functools import partial

from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, released
from tools.benchmarks.rig import Machine, post, timed, until

REVIEWS, FOR_THE_PAPER, WARM_UP = 6_000, 300, 50


def measure(bench):
    items, reviews = bench.small.catalogue
    machine = partial(Machine, domain=bench.small.domain)

    def rate(site, number):
        batch = reviews[WARM_UP:][: bench.scaled(number, 50)]
        with site:
            _apply(site, [*items, *reviews[:WARM_UP]])
            with timed(*site.processes()) as spent:
                _apply(site, batch)
            assert site.get("status")["reviews"] == WARM_UP + len(batch)
        return len(batch) / spent.cpu

    name, ours = "Reviews applied a CPU second", rate(machine(bench.folder / "today"), REVIEWS)
    release = rate(machine(bench.folder / "release", program=released()), REVIEWS)
    yield Figure(name, "", ours, IN_RELEASE, release, at_least=0.87)
    paper = rate(machine(bench.folder / "paper", "--method", "paper"), FOR_THE_PAPER)
    yield Figure(name, "", ours, "with `--method paper`", paper, at_least=20)


def _apply(site, events):
    post(site, events)
    until(lambda: not site.get("status")["backlog"])
