"""Reviews a CPU second from the request to Redis, beside release 0.2 and beside `--method paper`."""

from random import Random

from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, released
from tools.benchmarks.rig import Machine, post, timed, until

REVIEWS, FOR_THE_PAPER, WARM_UP = 6_000, 300, 50


def measure(bench):
    items, reviews = bench.small.catalogue
    reviews = reviews if bench.real else _lengthened(reviews)

    def rate(site, number):
        batch = reviews[WARM_UP:][: bench.scaled(number, 50)]
        with site:
            _apply(site, [*items, *reviews[:WARM_UP]])
            with timed(*site.processes()) as spent:
                _apply(site, batch)
            assert site.get("status")["reviews"] == WARM_UP + len(batch)
        return len(batch) / spent.cpu

    name, ours = "Reviews applied a CPU second", rate(Machine(bench.folder / "today"), REVIEWS)
    release = rate(Machine(bench.folder / "release", program=released()), REVIEWS)
    yield Figure(name, "", ours, IN_RELEASE, release, at_least=0.87)
    paper = rate(Machine(bench.folder / "paper", "--method", "paper"), FOR_THE_PAPER)
    yield Figure(name, "", ours, "with `--method paper`", paper, at_least=20)


def _lengthened(reviews):
    """Three of the sample's texts are about as long as one real review of a hotel."""
    chance = Random(0)
    return [
        each | {"text": " ".join(other["text"] for other in chance.sample(reviews, 3))} for each in reviews
    ]


def _apply(site, events):
    post(site, events)
    until(lambda: not site.get("status")["backlog"])
