"""Next-click prediction: hit rate, NDCG and coverage."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from math import log2
from random import Random

from msgspec.structs import replace

from whyso.errors import InvalidError
from whyso.events import Click, Item
from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso_eval.offline import OfflineSite
from whyso_eval.orders import score_orders
from whyso_eval.recommenders import CoVisitation, Popularity, Recommender, Whyso
from whyso_eval.report import Figure, Table
from whyso_eval.splits import (
    Split,
    by_time,
    day_one,
    is_hidden,
    leave_last_out,
    leave_two_out,
    unclicked_items,
)

TOP = 10
_COLUMNS = f"hit rate at {TOP}", f"NDCG at {TOP}", "coverage"
_SPLITS = {
    "last-click": ("Each user's last click", leave_last_out),
    "day-one": ("Each user's last click on day one, with nothing learned", day_one),
    "last-two": ("Each user's last click, with the last two unlearned", leave_two_out),
    "by-time": ("The last tenth of the history", by_time),
    "unclicked": ("Clicks on new items, which were hidden from training", unclicked_items),
}


def score_clicks(
    domain: Domain,
    methods: Mapping[str, Settings],
    items: Sequence[Item],
    clicks: Sequence[Click],
    sample: int,
) -> Iterator[Table]:
    """One table for each split that has a click to predict, and then those of the orders."""
    catalogue = OfflineSite(domain, next(iter(methods.values())), items)
    clicks = catalogue.on_catalogue(clicks)
    size = len(catalogue.snapshot.graph.names)
    is_scored = False
    for name, (title, divide) in _SPLITS.items():
        split = divide(clicks)
        if places := predictable(split):
            is_scored = True
            scored = set(Random(0).sample(places, min(sample, len(places))))
            offered = _with_hidden_as_new(items) if divide is unclicked_items else items
            rows = {
                method: _score(recommender, split, scored, size)
                for method, recommender in _contenders(domain, methods, offered, split.training)
            }
            gc.collect()  # a snapshot refers to itself, and this split's are done with
            yield Table(name, f"{title}: {len(scored):,} predictions", _COLUMNS, rows, _COLUMNS[:2])
    for table in score_orders(domain, next(iter(methods.values())), items, clicks, sample):
        is_scored = True
        yield table
    if not is_scored:
        raise InvalidError("no user clicked two different items, so there is no click to predict")


def _with_hidden_as_new(items: Sequence[Item]) -> list[Item]:
    """Dates the hidden items to the present, since only a new item is lifted before it has clicks."""
    created = {"created": datetime.now(UTC).isoformat()}
    return [
        replace(item, attributes=item.attributes | created) if is_hidden(item.id) else item for item in items
    ]


def _contenders(
    domain: Domain, methods: Mapping[str, Settings], items: Sequence[Item], training: Sequence[Click]
) -> Iterator[tuple[str, Recommender]]:
    for name, settings in methods.items():
        yield name, Whyso(domain, settings, items, training)
    if training:
        yield "Co-visitation", CoVisitation(training)
        yield "Popularity", Popularity(training)


def _score(recommender: Recommender, split: Split, scored: set[int], catalogue_size: int) -> Sequence[Figure]:
    """Coverage is the share of the catalogue that was recommended to anyone."""
    histories = histories_of(split.training)
    ranks = []
    recommended = set()
    for place, click in enumerate(split.test):
        if place in scored:
            top = recommender.top(click.user_id, histories[click.user_id], TOP)
            recommended.update(top)
            ranks += [top.index(click.item_id) + 1] if click.item_id in top else []
        histories[click.user_id].append(click.item_id)
        recommender.note(click)
    ndcg = sum(1 / log2(rank + 1) for rank in ranks)
    return len(ranks) / len(scored), ndcg / len(scored), len(recommended) / catalogue_size


def predictable(split: Split) -> list[int]:
    """The places of the test clicks that follow another, and are on an item new to their user."""
    seen = defaultdict(set, {user: set(history) for user, history in histories_of(split.training).items()})
    places = []
    for place, click in enumerate(split.test):
        if place >= split.unscored and seen[click.user_id] and click.item_id not in seen[click.user_id]:
            places.append(place)
        seen[click.user_id].add(click.item_id)
    return places


def histories_of(clicks: Sequence[Click]) -> defaultdict[str, list[str]]:
    histories = defaultdict(list)
    for click in clicks:
        histories[click.user_id].append(click.item_id)
    return histories
