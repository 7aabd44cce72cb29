"""A top ten for a user who has stopped a relation, in a shop whose items have 100 tags each."""

from tests.support.events import feedback
from tools.benchmarks.browser import top_ten
from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import post, until_settled
from tools.benchmarks.scale import in_turns


def measure(bench):
    visitors = bench.tagged.visitor_ids
    pairs = dict(zip(visitors[::2], visitors[1::2], strict=False))
    with bench.site(bench.tagged) as site:
        post(site, (feedback(user_id, stop={"relation": "tags"}) for user_id in pairs.values()))
        until_settled(site)
        usual, stopped = in_turns(site, [*pairs], (top_ten, lambda user_id: top_ten(pairs[user_id])))
    name = f"CPU for a top ten with a stop on a relation, at {bench.tagged.items:,} items of 100 tags"
    yield Figure(name, "ms", stopped, "without", usual, at_most=3)
