"""The figures of a report's row, from the sums that are stored for its days."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from whyso.model.money import Exchange, amounts_in


class Figures(NamedTuple):
    impressions: int
    clicks: int
    orders: int
    revenue: float
    unconverted: dict[str, float]


def figures_of(days: Iterable[Mapping[str, int]], exchange: Exchange) -> Figures:
    sums: Counter[str] = Counter()
    for day in days:
        sums.update(day)
    amounts = amounts_in(sums)
    return Figures(
        sums["impressions"],
        sums["clicks"],
        sums["orders"],
        exchange.converted(amounts),
        exchange.unconverted(amounts),
    )
