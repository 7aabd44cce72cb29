"""The kinds of list that spread no activation. Each function here is a `Lister`."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from whyso.graph.counts import DAY_MS
from whyso.graph.popularity import WEEK
from whyso.graph.rows import Mask
from whyso.model.trail import CONTEXT
from whyso_explain.retrieval.terms import ORIGINS
from whyso_explain.schema.answers import Origin, Source
from whyso_explain.snapshot import rankings
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

_REORDER_HALF_LIFE = 180 * DAY_MS
_SALES_POWER = 0.5


class Listed(NamedTuple):
    """An item that a `Lister` chose, with the one reason for its place."""

    node: int
    level: float
    """What orders the list, the greatest first. Browsers see it as the item's activation."""
    source: Source
    origin: Origin
    message: str
    """The name of the reason's sentence in the message catalogues."""
    time: int = 0
    """What that sentence calls `date`, in Unix milliseconds."""
    figures: Mapping[str, int | float] = {}
    """The sentence's other placeholders."""
    age: int = 0
    """How many clicks ago the user clicked the item."""


Lister = Callable[[Mask, int, Visitor, Snapshot], list[Listed]]
"""Takes a mask of the eligible items and a count, and gives up to that many of them, in order."""


def bestsellers(eligible: Mask, count: int, _: Visitor, snapshot: Snapshot) -> list[Listed]:
    """The items with the most recent orders. Their levels are only ranks, so no rival learns a figure."""
    return [
        Listed(node, 1 / (1 + place), "bestsellers", "bestsellers", message="bestseller")
        for place, node in enumerate(snapshot.leaders(rankings.bestselling).best(eligible, count))
    ]


def trending(eligible: Mask, count: int, _: Visitor, snapshot: Snapshot) -> list[Listed]:
    """The items whose new viewers have risen most."""
    leaders = snapshot.leaders(rankings.trending)
    lately = snapshot.graph.popularity.levels["last_week"]
    before = snapshot.graph.popularity.levels["usual_week"]
    today = snapshot.graph.popularity.today * DAY_MS
    return [
        Listed(
            node,
            level=leaders.levels.item(node),
            source="trending",
            origin="trending",
            message="trending" if before[node] >= 1 else "trending_from_nothing",
            time=today,
            figures={"count": int(lately[node]), "usual": round(before[node]), "days": WEEK},
        )
        for node in leaders.best(eligible, count)
    ]


def new(eligible: Mask, count: int, _: Visitor, snapshot: Snapshot) -> list[Listed]:
    """The items that were created last."""
    created = snapshot.graph.nodes["created"]
    return [
        Listed(node, 1 / (1 + place), "new", "new", message="new", time=int(created[node]))
        for place, node in enumerate(snapshot.leaders(rankings.newest).best(eligible, count))
    ]


def buy_again(eligible: Mask, count: int, visitor: Visitor, snapshot: Snapshot) -> list[Listed]:
    """What the user has bought, by their faded orders of it times the root of its recent viewers."""
    order_times: defaultdict[int, dict[Hashable, int]] = defaultdict(dict)
    for line in visitor.purchases:
        node = snapshot.graph.find_item(line.start)
        if node is not None and eligible[node]:
            order_times[node][line.order] = line.time
    newest = max((line.time for line in visitor.purchases), default=0)
    recent_viewers = snapshot.graph.popularity.levels["recent"]
    listed = []
    for node, times in order_times.items():
        faded_orders = sum(2 ** ((time - newest) / _REORDER_HALF_LIFE) for time in times.values())
        level = faded_orders * (1 + recent_viewers.item(node)) ** _SALES_POWER
        last = max(times.values())
        listed.append(
            Listed(node, level, "history", "purchase", "bought_before", last, {"count": len(times)})
        )
    return sorted(listed, key=lambda each: (-each.level, snapshot.graph.keys[each.node]))[:count]


def recently_viewed(eligible: Mask, count: int, visitor: Visitor, snapshot: Snapshot) -> list[Listed]:
    """The user's trail, newest first, with each item once."""
    listed: dict[int, Listed] = {}
    for age, visit in enumerate(reversed(visitor.trail)):
        node = None if visit.cause is CONTEXT else snapshot.graph.find_item(visit.start)
        if node is not None and eligible[node] and node not in listed:
            origin = ORIGINS[visit.cause]
            listed[node] = Listed(node, 1 / (1 + age), "history", origin, f"{origin}_on", visit.time, age=age)
    return list(listed.values())[:count]
