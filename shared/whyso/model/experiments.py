"""What an experiment's sums show: each arm's revenue per visitor, and how it differs from the control's.

The interval is an asymptotic confidence sequence (Waudby-Smith et al., "Time-uniform central limit theory and
asymptotic confidence sequences"), so it holds however often it is looked at. Against heavy tails, what one
visitor spends is capped at the 99th percentile of all buyers, and the result is scaled back up.
"""

from collections import Counter
from collections.abc import Mapping
from math import inf, log, sqrt
from typing import Literal, NamedTuple

from msgspec import Struct

from whyso.events import Arm, Experiment
from whyso.model.attribution import BUCKETS_PER_DOUBLING, bucket_of
from whyso.model.money import UNIT, Exchange, amounts_in

ALPHA = 0.05
"""The chance that any of an experiment's equal arms ever gets a verdict."""
MIN_BUYERS = 30
_CAPPED_SHARE = 0.01
_TIGHTEST_AT = 1_000
"""The number of buyers around which the interval is narrowest for its size."""
_SMALLEST_LIFT = 0.05
"""The smallest lift for which `more_visitors` is estimated."""
_MISMATCH_CHANCE = 0.0005

Buckets = dict[int, tuple[float, float]]
"""The number of buyers who spent about as much, and their revenue."""


class ArmResult(Struct):
    """`lift` is an arm's revenue per visitor less the control's, and the truth lies between its bounds."""

    arm: Arm
    share: float
    visitors: int
    buyers: int
    revenue: float
    revenue_per_visitor: float
    verdict: Literal["control", "better", "worse", "undecided"]
    lift: float | None = None
    lift_low: float | None = None
    lift_high: float | None = None
    more_visitors: int | None = None
    """How many more the experiment needs for a verdict on the lift seen so far, or on 5% if that is more."""
    unconverted: dict[str, float] = {}
    """What its visitors spent in currencies that have no rate. It is in no other figure."""


class _Sample(NamedTuple):
    visitors: int
    buckets: Buckets

    @property
    def buyers(self) -> float:
        return sum(buyers for buyers, _ in self.buckets.values())

    def moment(self, power: int, cap: float = inf) -> float:
        """The mean of a power of what each visitor spent."""
        total = sum(buyers * min(revenue / buyers, cap) ** power for buyers, revenue in self.buckets.values())
        return total / max(self.visitors, 1)

    def variance(self, cap: float) -> float:
        return max(self.moment(2, cap) - self.moment(1, cap) ** 2, 0)

    def joined(self, other: "_Sample") -> "_Sample":
        buckets = dict(self.buckets)
        for bucket, (buyers, revenue) in other.buckets.items():
            held = buckets.get(bucket, (0, 0))
            buckets[bucket] = held[0] + buyers, held[1] + revenue
        return _Sample(self.visitors + other.visitors, buckets)


def arm_results(
    experiment: Experiment, sums: Mapping[tuple[str, str], float], exchange: Exchange
) -> list[ArmResult]:
    groups = {arm: _groups(arm, sums) for arm in experiment.arms}
    samples = {
        arm: _sample(int(sums.get((arm, "visitors"), 0)), groups[arm], exchange) for arm in experiment.arms
    }
    alpha = ALPHA / (len(samples) - 1)
    everyone = sum(sample.visitors for sample in samples.values())
    results = []
    for arm, sample in samples.items():
        share = experiment.arms[arm] / sum(experiment.arms.values())
        total: Counter[str] = Counter()
        for figures in groups[arm]:
            total.update(figures)
        amounts = amounts_in(total)
        result = ArmResult(
            arm,
            share,
            sample.visitors,
            total["buyers"],
            exchange.converted(amounts),
            sample.moment(1),
            "control",
        )
        result.unconverted = exchange.unconverted(amounts)
        if arm != experiment.control:
            _compare(result, sample, samples[experiment.control], alpha, everyone)
        results.append(result)
    return results


def sizes_mismatch(results: list[ArmResult]) -> bool:
    """Whether the arms' sizes are further from their shares than chance explains, by a chi-squared test."""
    from scipy.special import chdtrc  # slow to load

    everyone = sum(result.visitors for result in results)
    if min(everyone * result.share for result in results) < 5:
        return False
    distance = sum((each.visitors - everyone * each.share) ** 2 / (everyone * each.share) for each in results)
    return bool(chdtrc(len(results) - 1, distance) < _MISMATCH_CHANCE)


def _groups(arm: str, sums: Mapping[tuple[str, str], float]) -> list[dict[str, int]]:
    """The figures of each group of an arm's buyers who spent about as much, in the same currencies."""
    groups: dict[str, dict[str, int]] = {}
    for (holder, name), amount in sums.items():
        figure, _, group = name.partition(" ")
        if holder == arm and group:
            groups.setdefault(group, {})[figure] = round(amount)
    return [figures for figures in groups.values() if figures.get("buyers")]


def _sample(visitors: int, groups: list[dict[str, int]], exchange: Exchange) -> _Sample:
    buckets: Buckets = {}
    for figures in groups:
        if (revenue := exchange.converted(amounts_in(figures))) > 0:
            bucket = bucket_of(revenue * UNIT / figures["buyers"])
            buyers, held = buckets.get(bucket, (0, 0))
            buckets[bucket] = buyers + figures["buyers"], held + revenue
    return _Sample(visitors, buckets)


def _compare(result: ArmResult, arm: _Sample, control: _Sample, alpha: float, everyone: int) -> None:
    result.verdict = "undecided"
    both = arm.joined(control)
    if both.buyers < MIN_BUYERS or not (arm.visitors and control.visitors):
        return
    cap = _cap(both)
    scale = both.moment(1) / both.moment(1, cap)
    capped = scale * (arm.moment(1, cap) - control.moment(1, cap))
    # A small arm that has met no large order yet would think itself surer than it is.
    error = scale * sqrt(
        sum(max(each.variance(cap), both.variance(cap)) / each.visitors for each in (arm, control))
    )
    margin = error * _standard_errors(both.buyers, alpha)
    result.lift = arm.moment(1) - control.moment(1)
    result.lift_low = min(capped - margin, result.lift)
    result.lift_high = max(capped + margin, result.lift)
    if result.lift_low > 0 or result.lift_high < 0:
        result.verdict = "better" if result.lift_low > 0 else "worse"
        return
    sought = max(abs(capped), _SMALLEST_LIFT * both.moment(1))
    growth = 1.05
    while error / sqrt(growth) * _standard_errors(both.buyers * growth, alpha) > sought:
        growth *= 1.05
    result.more_visitors = int(float(f"{everyone * (growth - 1):.2g}"))


def _cap(sample: _Sample) -> float:
    above = 0.0
    for bucket in sorted(sample.buckets, reverse=True):
        if (above := above + sample.buckets[bucket][0]) > max(1, _CAPPED_SHARE * sample.buyers):
            break
    return float(2 ** ((bucket + 1) / BUCKETS_PER_DOUBLING) / UNIT)


def _standard_errors(buyers: float, alpha: float) -> float:
    """The normal mixture boundary: how many standard errors the interval reaches each way."""
    information = buyers * (log(1 - 2 * log(alpha)) - 2 * log(alpha)) / _TIGHTEST_AT
    return sqrt((1 + 1 / information) * (log(1 + information) - 2 * log(alpha)))
