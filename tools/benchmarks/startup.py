"""From the start of `whyso up` on 100,000 items until its first personal answer, beside release 0.2."""

import uvloop

from tools.benchmarks.answers import lists_among
from tools.benchmarks.browser import in_turn, top_ten
from tools.benchmarks.figures import Figure
from tools.benchmarks.release import IN_RELEASE, WIDGET_DETAIL, released
from tools.benchmarks.rig import Machine, timed, until
from whyso_explain.snapshot.saving import LEAST_ROWS
from whyso_runtime.data_folder import snapshot_file


def measure(bench):
    # Writes the bytecode of whatever was edited since the last start.
    with Machine(bench.folder / "empty"):
        pass
    first, again = two_starts(bench.site(bench.large), bench.large)
    release_site = bench.site(bench.large, released())
    try:
        release = _seconds(release_site, top_ten("visitor-0", detail=WIDGET_DETAIL))
    finally:
        release_site.kill()
    name = f"Start-up until the first answer, at {bench.large.items:,} items"
    yield Figure(name, "s", again, IN_RELEASE, release, at_most=0.5)
    yield Figure(f"{name}, without a saved snapshot", "s", first, IN_RELEASE, release)


def two_starts(site, recipe):
    """The seconds of a start that builds the snapshot, as after an upgrade, and of the one after a crash."""
    saved = snapshot_file(site.data)
    saved.unlink(missing_ok=True)
    seconds = []
    for _ in range(2):
        try:
            seconds.append(_seconds(site, top_ten("visitor-0")))
            until(lambda: saved.exists() or recipe.items < LEAST_ROWS)
        finally:
            site.kill()
    return seconds


def _seconds(site, request):
    with timed() as starting:
        site.start()
        lists_among(uvloop.run(in_turn(site.url, [request]))[0])
    return starting.seconds
