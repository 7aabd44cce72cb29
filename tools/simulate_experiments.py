"""How often the experiment report is wrong, and how large a lift it finds, when someone looks every day.

`python -m tools.simulate_experiments [VALUES]` prints the table in the manual. VALUES is a file with one real
order's value on each line, to draw from in place of the built-in distribution.
"""

import sys
from collections import Counter

import numpy as np

from whyso.events import Experiment
from whyso.model.attribution import bucket_of
from whyso.model.experiments import arm_results
from whyso.model.money import UNIT, Exchange

DAYS = 60
CONVERSION = 0.03
REORDERING = 0.01
"""The daily chance that a customer orders again."""


def order_values(chance, count):
    """Log-normal with a median of 300, and one order in fifty from a Pareto tail that has no variance."""
    return chance.lognormal(5.7, 0.95, count) * np.where(
        chance.random(count) < 0.02, 2 * (1 + chance.pareto(1.7, count)), 1
    )


def daily_results(chance, shares, visitors_a_day, lift, values=order_values):
    """The report on each day. The first arm converts `lift` more often, and the last is the control."""
    experiment, spent, sums = (
        Experiment("simulated", shares, [*shares][-1]),
        {arm: [] for arm in shares},
        Counter(),
    )
    for _ in range(DAYS):
        for place, (arm, joined) in enumerate(
            zip(shares, chance.multinomial(visitors_a_day, [*shares.values()]), strict=True)
        ):
            sums[arm, "visitors"] += joined
            returning = chance.choice(
                len(spent[arm]), chance.binomial(len(spent[arm]), REORDERING), replace=False
            ).tolist()
            new = chance.binomial(joined, CONVERSION * (1 + lift * (place == 0)))
            buyers = [*returning, *range(len(spent[arm]), len(spent[arm]) + new)]
            spent[arm] += [0] * new
            for buyer, value in zip(buyers, values(chance, len(buyers)).tolist(), strict=True):
                for sign, total in (
                    (-1, spent[arm][buyer]),
                    (1, spent[arm][buyer] + max(1, round(value * UNIT))),
                ):
                    if total:
                        bucket, spent[arm][buyer] = bucket_of(total), total
                        sums[arm, f"buyers {bucket}"] += sign
                        sums[arm, f"revenue {bucket}"] += sign * total
        yield arm_results(experiment, sums, Exchange())


def share_with_verdict(runs, shares, visitors_a_day, lift=0.0, values=order_values):
    """The share of runs in which any arm ever gets a verdict or, given a lift, the first is found better."""
    chance = np.random.default_rng(0)

    def has_verdict(results):
        return (
            results[0].verdict == "better" if lift else any(r.verdict in ("better", "worse") for r in results)
        )

    return np.mean(
        [
            any(map(has_verdict, daily_results(chance, shares, visitors_a_day, lift, values)))
            for _ in range(runs)
        ]
    )


def main():
    real = np.loadtxt(sys.argv[1]) if sys.argv[1:] else None
    values = order_values if real is None else lambda chance, count: chance.choice(real, count)
    even, uneven = {"whyso": 0.5, "none": 0.5}, {"whyso": 0.8, "unexplained": 0.1, "bestsellers": 0.1}
    for shares, visitors in ((even, 200), (uneven, 200), (even, 2000), (uneven, 2000)):
        found = {
            lift: share_with_verdict(60 if lift else 300, shares, visitors, lift, values)
            for lift in (0, 0.2, 0.5, 1)
        }
        print(
            [*shares.values()],
            f"{visitors} a day:",
            *(f"lift {lift:.0%}: {share:.1%};" for lift, share in found.items()),
            flush=True,
        )


if __name__ == "__main__":
    main()
