"""Searches the few settings that matter on a site's own clicks.

Values are chosen on each user's second-to-last click, one setting after another. Only those whose gain
clears its uncertainty are kept, and the last clicks, which had no say, then measure them together.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from whyso import limits
from whyso.errors import InvalidError
from whyso.events import Click, Item
from whyso.graph.rows import Floats
from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso.settings.base import PREFIX
from whyso_eval.clicks import TOP, histories_of, predictable
from whyso_eval.offline import OfflineSite
from whyso_eval.splits import Split, leave_last_out
from whyso_explain.retrieval.recommender import retrieve
from whyso_explain.schema.queries import RecommendationQuery

SEARCHED: dict[str, tuple[float, ...]] = {
    "attribute_share": (0.02, 0.6, 3),
    "second_step": (0, 1, 16),
    "recency": (0, 0.4, 1.5, 3),
    "backward": (0.1, 0.7, 1),
    "popularity_damping": (0, 0.7, 1),
    "half_life_days": (30, 120, 3650),
    "trend": (0, 0.35),
    "variety": (0,),
}
_STANDARD_ERRORS = 2.5
"""More than the usual two, since the best of several values is tested."""


class Gain(NamedTuple):
    """A change in the hit rate, measured on the same clicks before and after."""

    before: float
    after: float
    error: float

    def __str__(self) -> str:
        return f"hit rate {self.before:.3f} to {self.after:.3f}, give or take {2 * self.error:.3f}"

    @property
    def is_clear(self) -> bool:
        return self.after - self.before > _STANDARD_ERRORS * self.error


class Tuned(NamedTuple):
    values: dict[str, tuple[float, Gain]]
    together: Gain | None
    """On the clicks that chose nothing. None if no value was kept."""

    def lines(self) -> list[str]:
        """Lines for a file of variables, commented out unless the last clicks bear them out."""
        if self.together is None:
            return ["# No setting gains more than its uncertainty on these clicks: keep the ones you have."]
        is_confirmed = self.together.after - self.together.before > self.together.error
        verdict = "" if is_confirmed else " That bears out no gain: keep the settings you have."
        lines = [f"# On each user's last click, which chose nothing: {self.together}.{verdict}"]
        for name, (value, gain) in self.values.items():
            lines += [f"# {gain}", f"{'' if is_confirmed else '# '}{PREFIX}{name.upper()}={value:g}"]
        return lines


class Trial:
    """Predicts the last clicks of a sample of users, under one set of settings after another."""

    def __init__(self, site: OfflineSite, split: Split, sample: int) -> None:
        if not (places := predictable(split)):
            raise InvalidError("too few users clicked three different items, so there is nothing to tune on")
        self._site = site
        histories = histories_of(split.training)
        site.learn_from(split.training)
        self._clicks = [split.test[place] for place in Random(0).sample(places, min(sample, len(places)))]
        self._queries = [
            RecommendationQuery(limit=TOP, exclude=histories[click.user_id][-limits.CANDIDATES :])
            for click in self._clicks
        ]

    def hits(self, settings: Settings) -> Floats:
        """For each click, 1 if it was among the recommendations."""
        (site := self._site).use(settings)
        return np.array(
            [
                site.snapshot.graph.find_item(click.item_id)
                in retrieve(query, site.visitor(click.user_id), site.snapshot).chosen
                for click, query in zip(self._clicks, self._queries, strict=True)
            ],
            np.float64,
        )


def tune(
    domain: Domain,
    settings: Settings,
    items: Sequence[Item],
    clicks: Sequence[Click],
    sample: int,
    on_setting: Callable[[str], None],
) -> Tuned:
    site = OfflineSite(domain, settings, items)
    last = leave_last_out(site.on_catalogue(clicks))
    trial = Trial(site, leave_last_out(last.training), sample)
    tuned = settings
    hits = trial.hits(settings)
    values = {}
    for name, others in SEARCHED.items():
        on_setting(name)
        tried = {value: trial.hits(with_value(tuned, name, value)) for value in others}
        value = max(tried, key=lambda value: tried[value].sum())
        if (gain := _gain(hits, tried[value])).is_clear:
            tuned = with_value(tuned, name, value)
            hits = tried[value]
            values[name] = (value, gain)
    if not values:
        return Tuned({}, None)
    trial = Trial(OfflineSite(domain, settings, items), last, sample)
    return Tuned(values, _gain(trial.hits(settings), trial.hits(tuned)))


def with_value(settings: Settings, name: str, value: float) -> Settings:
    title, group = next(
        (title, group) for title, group in vars(settings).items() if name in type(group).model_fields
    )
    return replace(settings, **{title: group.model_copy(update={name: float(value)})})


def _gain(before: Floats, after: Floats) -> Gain:
    # Counting one more click that changed keeps a handful of clicks from looking certain.
    return Gain(before.mean(), after.mean(), np.sqrt(np.count_nonzero(after != before) + 1) / len(before))
