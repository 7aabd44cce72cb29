"""A million items and a million users, beside 10,000 of each. It needs 16 GB of memory."""

from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import until_settled
from tools.benchmarks.scale import TWO_PROCESSES, top_tens
from tools.benchmarks.startup import two_starts


def measure(bench):
    size = f"at {bench.huge.items:,} items"
    huge = bench.site(bench.huge, **TWO_PROCESSES)
    first, again = two_starts(huge, bench.huge)
    yield Figure(f"Start-up until the first answer, {size}", "s", again, at_most=60)
    yield Figure(f"Start-up until the first answer, {size}, without a saved snapshot", "s", first)
    with huge, bench.site(bench.tenth, **TWO_PROCESSES) as small:
        sites = {huge: bench.huge, small: bench.tenth}
        for site in sites:
            until_settled(site)
        cpu, _ = top_tens(sites)
        beside = f"at {bench.tenth.items:,}"
        yield Figure(f"CPU for the widget's top ten {size}", "ms", cpu[huge], beside, cpu[small], at_most=2)
        yield Figure(f"The services' memory {size}", "MB", huge.megabytes(), at_most=10_000)
        yield Figure(f"Redis's memory {size}", "MB", huge.redis.info("memory")["used_memory"] / 1e6)
