"""How popular each item is, as of the site's newest click."""

import numpy as np

from whyso.graph.counts import DAYS_KEPT, RECENT_HALF_LIFE, SUMMARY, landmark
from whyso.graph.rows import Floats, Nodes, Records, grown
from whyso.settings import Spreading

_NAMES = (
    "viewers",
    "popularity",
    "incoming",
    "orders",
    "recent",
    "recent_orders",
    "last_week",
    "usual_week",
    "retractions",
)
LEVELS = np.dtype([(name, np.float64) for name in _NAMES])
WEEK = 7
_WEIGHING = 3
"""Links are weighed by the site's totals of the first three levels."""
_TOLERATED_GROWTH = np.log(1.2)
_RECENT_PRIOR = 3.0
"""A number of viewers. An item with fewer recent viewers than about this has a trend close to 1."""


class Popularity:
    """Holds the summary of clicks on each id, and sums those of an item and its aliases, faded to `today`."""

    def __init__(self, settings: Spreading) -> None:
        self._half_life = settings.half_life_days
        self._trend_power = settings.trend
        self.summaries = np.zeros(0, SUMMARY)
        self.recent_orders = np.zeros(0)
        """Each id's recent orders, as of the day of its summary."""
        self.levels = np.zeros(0, LEVELS)
        """By item: its viewers of all time, and its popularity, incoming pairs and orders, all faded.

        `last_week` counts the people who first clicked it in the last seven days, and `usual_week` those of
        an average week among the four before.
        """
        self.trend = np.zeros(0)
        """What activation is multiplied by: over 1 for an item that is clicked more than it used to be."""
        self.today = 0
        """The day of the newest click, so that an imported history is as current as it was."""
        self.totals = np.zeros(len(_NAMES))
        """The site's sum of each level, rounded so that a click seldom changes what follows from it."""
        self._sums = np.zeros(len(_NAMES))
        self._last_weighed = np.full(_WEIGHING, 1e-9)

    def make_room(self, size: int) -> None:
        self.summaries = grown(self.summaries, size)
        self.recent_orders = grown(self.recent_orders, size)
        self.levels = grown(self.levels, size)
        self.trend = grown(self.trend, size, fill=1)

    def update(self, ids: Nodes, meanings: Nodes) -> bool:
        """Sums again the items that these ids mean. The ids must include all of those items' aliases.

        Returns whether the site's totals have moved so far that every item's links must be weighed again.
        """
        today = max(self.today, int(self.summaries["day"][ids].max(initial=0)))
        totals = self.totals
        if is_new_day := today != self.today:
            self.today = today
            ids = np.arange(len(self.summaries))
        table = self.levels.view(np.float64).reshape(-1, len(_NAMES))
        fresh = self._faded(self.summaries.take(ids), self.recent_orders[ids])
        self._sums += fresh.sum(axis=0) - table[ids].sum(axis=0)
        table[ids] = 0
        np.add.at(table, meanings[ids], fresh)
        self.totals = 2 ** (np.round(8 * np.log2(np.maximum(self._sums, 1e-9))) / 8)
        has_moved = is_new_day or bool((totals != self.totals).any())
        levels = self.levels[changed := slice(None) if has_moved else ids]
        expected = levels["viewers"] * self.total("recent") / self.total("viewers")
        ratios = (levels["recent"] + _RECENT_PRIOR) / (expected + _RECENT_PRIOR)
        self.trend[changed] = ratios**self._trend_power
        growth = np.abs(np.log(self.totals[:_WEIGHING] / self._last_weighed))
        if outdates_links := is_new_day or bool((growth > _TOLERATED_GROWTH).any()):
            self._last_weighed = self.totals[:_WEIGHING]
        return outdates_links

    def total(self, level: str) -> float:
        return max(float(self.totals[_NAMES.index(level)]), 1e-9)

    def _faded(self, summaries: Records, recent_orders: Floats) -> Floats:
        """Some ids' levels as of today, with a column for each level."""
        days = summaries["day"]
        fade = 2 ** (landmark(days, self._half_life) - self.today / self._half_life)
        recent, last_week, usual_week = np.zeros((3, len(days)))
        live = np.flatnonzero(days > self.today - DAYS_KEPT)
        ages = (self.today - days[live])[:, None] + np.arange(DAYS_KEPT)
        weights = (ages < DAYS_KEPT) * 2 ** (-ages / RECENT_HALF_LIFE)
        daily = summaries["daily"][live]
        recent[live] = (daily * weights).sum(axis=1)
        last_week[live] = (daily * (ages < WEEK)).sum(axis=1)
        is_earlier = (ages >= WEEK) & (ages < DAYS_KEPT)
        usual_week[live] = (daily * is_earlier).sum(axis=1) * WEEK / (DAYS_KEPT - WEEK)
        faded = (summaries[name] * fade for name in ("popularity", "incoming", "orders"))
        recent_orders = recent_orders * 2 ** ((days - self.today) / RECENT_HALF_LIFE)
        return np.column_stack(
            [
                summaries["viewers"],
                *faded,
                recent,
                recent_orders,
                last_week,
                usual_week,
                summaries["retractions"],
            ]
        )
