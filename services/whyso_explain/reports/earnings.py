"""The reports on placements and experiments, and their rows for a spreadsheet."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, datetime

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import astuple

from whyso.events import Arm
from whyso.events.stamps import DAY_MS, as_datetime
from whyso.model.experiments import ArmResult, arm_results, sizes_mismatch
from whyso.model.figures import Figures, figures_of
from whyso.model.money import Exchange
from whyso.model.placements import ExperimentRun, Placements

_MISMATCH = (
    "The arms' sizes are not what was set, so they may not be comparable. "
    "Check that every arm sends impressions, the empty list of `none` too."
)


class PlacementDay(Struct):
    day: date
    impressions: int
    clicks: int
    orders: int
    revenue: float
    unconverted: dict[str, float]


class PlacementFigures(Struct):
    name: str
    impressions: int
    clicks: int
    orders: int
    revenue: float
    """Net of discounts and refunds."""
    unconverted: dict[str, float]
    """The amounts in currencies that have no rate, which `revenue` leaves out."""
    days: list[PlacementDay]
    """The days on which anything happened, in UTC."""


class ItemFigures(Struct):
    """What one item earned in placements. It has no impressions, since those name no items."""

    item_id: str
    label: str | None
    """Null for an item that the catalogue no longer shows."""
    clicks: int
    orders: int
    revenue: float
    unconverted: dict[str, float]


class PlacementReport(Struct):
    """Every placement that exists or had any figures in the period, by revenue."""

    placements: list[PlacementFigures]
    currency: str | None
    items: list[ItemFigures] | UnsetType = UNSET
    """With `by=item`, every item that was clicked in a placement or earned anything there, by revenue."""

    def rows(self) -> Iterator[tuple[object, ...]]:
        if self.items is UNSET:
            yield "placement", "day", *Figures._fields, "currency"
            yield from (
                (each.name, *_cells(day), self.currency) for each in self.placements for day in each.days
            )
        else:
            yield *ItemFigures.__struct_fields__, "currency"
            yield from ((*_cells(each), self.currency) for each in self.items)


class ExperimentReport(Struct):
    name: str
    control: Arm
    started: datetime
    ended: datetime | None
    arms: list[ArmResult]
    warning: str | None
    experiments: list[str]
    """The names of all that have reports, newest first."""
    currency: str | None

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "experiment", *ArmResult.__struct_fields__, "currency"
        yield from ((self.name, *_cells(arm), self.currency) for arm in self.arms)


def _cells(row: Struct) -> list[object]:
    """A row's fields, with what is unconverted as text such as "1700 JPY; 12.5 USD"."""
    return [
        "; ".join(f"{amount:.15g} {currency}" for currency, amount in cell.items())
        if isinstance(cell, dict)
        else cell
        for cell in astuple(row)
    ]


def placement_report(
    placements: Placements, sums: Mapping[str, Mapping[int, Counter[str]]], exchange: Exchange
) -> PlacementReport:
    found = []
    for name in sorted({*placements.by_name, *sums}):
        days = sums.get(name, {})
        listed = [
            PlacementDay(as_datetime(day * DAY_MS).date(), *figures_of([figures], exchange))
            for day, figures in days.items()
        ]
        found.append(PlacementFigures(name, *figures_of(days.values(), exchange), listed))
    return PlacementReport(sorted(found, key=lambda each: -each.revenue), exchange.currency)


def item_figures(
    sums: Mapping[str, Counter[str]], labels: Mapping[str, str], exchange: Exchange
) -> list[ItemFigures]:
    found = []
    for item_id, of_item in sums.items():
        figures = figures_of([of_item], exchange)
        found.append(
            ItemFigures(
                item_id,
                labels.get(item_id),
                figures.clicks,
                figures.orders,
                figures.revenue,
                figures.unconverted,
            )
        )
    return sorted(found, key=lambda each: (-each.revenue, -each.clicks, each.item_id))


def experiment_report(
    run: ExperimentRun, placements: Placements, sums: Mapping[tuple[str, str], float], exchange: Exchange
) -> ExperimentReport:
    experiment = run.experiment
    arms = arm_results(experiment, sums, exchange)
    return ExperimentReport(
        name=experiment.name,
        control=experiment.control,
        started=as_datetime(run.started),
        ended=None if run.ended is None else as_datetime(run.ended),
        arms=arms,
        warning=_MISMATCH if sizes_mismatch(arms) else None,
        experiments=[*reversed(placements.experiments)],
        currency=exchange.currency,
    )
