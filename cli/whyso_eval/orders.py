"""Scores the lists that come from orders, on the last tenth of a shop's orders."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from random import Random
from typing import Any

from whyso.events import Click, Item
from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso_eval.offline import OfflineSite
from whyso_eval.report import Table, mean
from whyso_eval.splits import TEST_SHARE
from whyso_explain.retrieval.recommender import retrieve
from whyso_explain.schema.queries import RecommendationQuery

TOP = 10
_LINES_GIVEN = 1, 5


def score_orders(
    domain: Domain, settings: Settings, items: Sequence[Item], clicks: Sequence[Click], sample: int
) -> Iterator[Table]:
    """Nothing, if the clicks hold no orders that could be predicted."""
    orders: defaultdict[Hashable, list[Click]] = defaultdict(list)
    for place, click in enumerate(clicks):
        if click.action == "purchase":
            orders[click.user_id, click.order_id or click.timestamp or place].append(click)
    later = list(orders.values())[round(len(orders) * (1 - TEST_SHARE)) :]
    if not later:
        return
    past = clicks[: clicks.index(later[0][0])]
    site = OfflineSite(domain, settings, items)
    site.learn_from(past)
    bought = [click for click in past if click.action == "purchase"]
    bestsellers = [item_id for item_id, _ in Counter(click.item_id for click in bought).most_common(2 * TOP)]
    yield from _bought_together(site, later, bestsellers, sample)
    yield from _buy_again(site, later, bought, bestsellers, sample)


def _bought_together(
    site: OfflineSite, orders: list[list[Click]], bestsellers: list[str], sample: int
) -> Iterator[Table]:
    """Hides one line of an order, and looks for it from one other line and from up to five."""
    chance = Random(0)
    baskets = [ids for order in orders if len(ids := list(dict.fromkeys(line.item_id for line in order))) > 1]
    trials = [chance.sample(ids, len(ids)) for ids in chance.sample(baskets, min(sample, len(baskets)))]
    methods: dict[str, Callable[[list[str]], list[str]]] = {
        "Whyso": lambda cart: _top(site, kind="bought_together", like=cart),
        "Whyso's related items": lambda cart: _top(site, like=cart),
        "Bestsellers": lambda cart: [item_id for item_id in bestsellers if item_id not in cart][:TOP],
    }
    if trials:
        columns = f"hit rate at {TOP}, from one line", "from five"
        rows: dict[str, Sequence[float | None]] = {
            name: [mean(hidden in top(cart[:given]) for hidden, *cart in trials) for given in _LINES_GIVEN]
            for name, top in methods.items()
        }
        yield Table(
            "bought-together",
            f"A hidden line of an order: {len(trials):,} predictions",
            columns,
            rows,
            columns,
        )


def _buy_again(
    site: OfflineSite, orders: list[list[Click]], past: list[Click], bestsellers: list[str], sample: int
) -> Iterator[Table]:
    """Predicts each returning customer's next order."""
    own: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for click in past:
        own[click.user_id][click.item_id] += 1
    wanted = {
        order[0].user_id: {line.item_id for line in order}
        for order in orders[::-1]
        if order[0].user_id in own
    }
    users = Random(0).sample(sorted(wanted), min(sample, len(wanted)))
    methods: dict[str, Callable[[str], list[str]]] = {
        "Whyso": lambda user: _top(site, kind="buy_again", user_id=user),
        "Their most bought": lambda user: [item_id for item_id, _ in own[user].most_common(TOP)],
        "Bestsellers": lambda _: bestsellers[:TOP],
    }
    if any(item_id in own[user] for user in users for item_id in wanted[user]):
        columns = (f"precision at {TOP}",)
        rows: dict[str, Sequence[float | None]] = {
            name: [mean(len(wanted[user].intersection(top(user))) / TOP for user in users)]
            for name, top in methods.items()
        }
        yield Table(
            "buy-again", f"A customer's next order: {len(users):,} predictions", columns, rows, columns
        )


def _top(site: OfflineSite, **options: Any) -> list[str]:
    query = RecommendationQuery(limit=TOP, **options)
    return list(
        map(site.snapshot.graph.item_id, retrieve(query, site.visitor(query.user_id), site.snapshot).chosen)
    )
