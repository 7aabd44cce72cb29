"""From the start of `whyso up` on 100,000 items until its first personal answer, beside release 0.2."""

import uvloop

from tools.benchmarks.answers import lists_among
from tools.benchmarks.browser import in_turn, top_ten
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, WIDGET_DETAIL, released
from tools.benchmarks.rig import Machine, timed


def measure(bench):
    # Writes the bytecode of whatever was edited since the last start.
    with Machine(bench.folder / "empty"):
        pass
    ours = _seconds(bench.site(bench.large), top_ten("visitor-0"))
    release = _seconds(bench.site(bench.large, released()), top_ten("visitor-0", detail=WIDGET_DETAIL))
    name = f"Start-up until the first answer, at {bench.large.items:,} items"
    yield Figure(name, "s", ours, IN_RELEASE, release, at_most=0.4)


def _seconds(site, request):
    try:
        with timed() as starting:
            site.start()
            lists_among(uvloop.run(in_turn(site.url, [request]))[0])
    finally:
        site.kill()
    return starting.seconds
