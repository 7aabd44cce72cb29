"""The kinds of list that spread no activation: trending, new, buy again and recently viewed."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from whyso.graph.counts import DAY_MS
from whyso.graph.rows import Mask, best
from whyso.model.trail import CONTEXT
from whyso_explain.retrieval.activation import ORIGINS
from whyso_explain.schema.answers import Origin, Reason, Source
from whyso_explain.snapshot.snapshot import TRENDING_DAYS, Leaders, Snapshot
from whyso_explain.snapshot.visitor import Visitor
from whyso_explain.wording import lists
from whyso_explain.wording.language import Language

_REORDER_HALF_LIFE = 180 * DAY_MS
_SALES_POWER = 0.5


class Listed(NamedTuple):
    """An item of such a list, with the one reason for its place. The reason's energy is what ordered it."""

    source: Source
    reason: Reason


Lister = Callable[[Mask, int, Visitor, Language, Snapshot], dict[int, Listed]]
"""Gives up to so many of the eligible items, in order."""


def trending(
    eligible: Mask, limit: int, _: Visitor, language: Language, snapshot: Snapshot
) -> dict[int, Listed]:
    (lately, before), excess = snapshot.new_viewers, snapshot.trending.levels
    today = snapshot.graph.popularity.today * DAY_MS
    return {
        node: _listed(
            "trending",
            "trending",
            node,
            0,
            excess.item(node),
            lists.trending(language, int(lately[node]), before[node], TRENDING_DAYS, today),
            snapshot,
        )
        for node in _best(snapshot.trending, eligible, limit, snapshot)
    }


def new(eligible: Mask, limit: int, _: Visitor, language: Language, snapshot: Snapshot) -> dict[int, Listed]:
    created, nodes = snapshot.index.created, _best(snapshot.newest, eligible, limit, snapshot)
    return {
        node: _listed(
            "new", "new", node, 0, 1 / (1 + place), lists.new(language, int(created[node])), snapshot
        )
        for place, node in enumerate(nodes)
    }


def buy_again(
    eligible: Mask, limit: int, visitor: Visitor, language: Language, snapshot: Snapshot
) -> dict[int, Listed]:
    """By the user's orders of an item, faded, times the root of how well it has sold lately."""
    orders: defaultdict[int, dict[Hashable, int]] = defaultdict(dict)
    for line in visitor.purchases:
        if (node := snapshot.graph.find_item(line.start)) is not None and eligible[node]:
            orders[node][line.order] = line.time
    newest, recent = (
        max((line.time for line in visitor.purchases), default=0),
        snapshot.graph.popularity.levels["recent"],
    )
    scores = {
        node: sum(2 ** ((time - newest) / _REORDER_HALF_LIFE) for time in times.values())
        * (1 + recent.item(node)) ** _SALES_POWER
        for node, times in orders.items()
    }
    nodes = sorted(scores, key=lambda node: (-scores[node], snapshot.graph.keys[node]))[:limit]
    return {
        node: _listed(
            "history",
            "purchase",
            node,
            0,
            scores[node],
            lists.bought(language, len(orders[node]), max(orders[node].values())),
            snapshot,
        )
        for node in nodes
    }


def recently_viewed(
    eligible: Mask, limit: int, visitor: Visitor, language: Language, snapshot: Snapshot
) -> dict[int, Listed]:
    found: dict[int, Listed] = {}
    for age, visit in enumerate(reversed(visitor.trail)):
        node = None if visit.cause is CONTEXT else snapshot.graph.find_item(visit.start)
        if node is not None and eligible[node] and node not in found and len(found) < limit:
            origin = ORIGINS[visit.cause]
            found[node] = _listed(
                "history",
                origin,
                node,
                age,
                1 / (1 + age),
                lists.clicked(language, origin, visit.time),
                snapshot,
            )
    return found


LISTERS: dict[str, Lister] = {
    lister.__name__: lister for lister in (trending, new, buy_again, recently_viewed)
}
FROM_HISTORY = "buy_again", "recently_viewed"
"""These hold items that the user has seen, and nothing fills their empty places."""


def _best(order: Leaders, eligible: Mask, limit: int, snapshot: Snapshot) -> list[int]:
    items = order.among(eligible, limit)
    nodes: list[int] = items[best(order.levels[items], snapshot.graph.keys[items], limit)].tolist()
    return nodes


def _listed(
    source: Source, origin: Origin, node: int, age: int, level: float, text: str, snapshot: Snapshot
) -> Listed:
    name, label = snapshot.graph.node_names[node], snapshot.index.label(node)
    return Listed(source, Reason(name, label, origin, False, age, level, text, text, []))
