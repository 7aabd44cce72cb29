"""What an evaluation finds: tables, which are printed, and saved as CSV files and plots."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from rich import box, table
from rich.console import Console

Figure = int | float | None


class Table(NamedTuple):
    name: str
    title: str
    columns: Sequence[str]
    rows: dict[str, Sequence[Figure]]
    plotted: Sequence[str]
    """The columns that share a scale, and so a plot."""


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def show(found: Table) -> None:
    columns = (table.Column(name, justify="right") for name in found.columns)
    grid = table.Table("", *columns, box=box.SIMPLE_HEAD)
    for label, figures in found.rows.items():
        grid.add_row(label, *map(_written, figures))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(found.title, style="bold")
    console.print(grid)


def save(found: Table, folder: Path) -> None:
    with (folder / f"{found.name}.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([label, *figures] for label, figures in found.rows.items())
        csv.writer(file).writerows([["", *found.columns], *rows])
    _plot(found, folder / f"{found.name}.png")


def _written(figure: Figure) -> str:
    return "–" if figure is None else f"{figure:,}" if isinstance(figure, int) else f"{figure:.3f}"


def _plot(found: Table, path: Path) -> None:
    from matplotlib import figure  # slow to load, and only --out needs it

    bars = len(found.plotted)
    plot = figure.Figure((8, 1.6 + 0.22 * (bars + 1) * len(found.rows)), layout="constrained")
    axes = plot.subplots()
    places = (bars + 1) * np.arange(len(found.rows))
    for number, column in enumerate(found.plotted):
        figures = [row[found.columns.index(column)] for row in found.rows.values()]
        drawn = axes.barh(places + number, [value or 0 for value in figures], 0.9, label=column)
        axes.bar_label(drawn, list(map(_written, figures)), padding=3, fontsize="small")
    axes.set_yticks(places + (bars - 1) / 2, found.rows)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    plot.suptitle(found.title, wrap=True)
    plot.legend(loc="outside lower center", ncols=min(bars, 2), frameon=False)
    plot.savefig(path, dpi=120)
