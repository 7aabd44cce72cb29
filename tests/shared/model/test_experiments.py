"""The experiment report's statistics, on seeded simulations with heavy-tailed orders and a look every day."""

import numpy as np
import pytest

from tools.simulate_experiments import daily_results, share_with_verdict
from whyso.events import Experiment
from whyso.model.experiments import arm_results, sizes_mismatch
from whyso.model.money import Exchange

EVEN = {"whyso": 0.5, "none": 0.5}


@pytest.mark.parametrize("shares", [EVEN, {"whyso": 0.8, "unexplained": 0.1, "bestsellers": 0.1}])
def test_equal_arms_seldom_get_a_verdict(shares):
    assert share_with_verdict(100, shares, visitors_a_day=200) <= 0.05


def test_a_real_lift_is_found():
    assert share_with_verdict(20, EVEN, visitors_a_day=1000, lift=0.5) >= 0.9


def test_an_undecided_arm_says_how_many_more_visitors_it_may_need():
    days = [results[0] for results in daily_results(np.random.default_rng(0), EVEN, 500, lift=0)]
    assert (days[0].lift_low, days[0].more_visitors) == (None, None)
    last = days[-1]
    assert last.lift_low <= last.lift <= last.lift_high and last.more_visitors > 2 * last.visitors


@pytest.mark.parametrize(
    ("sizes", "is_wrong"), [((5050, 4950), False), ((5300, 4700), True), ((3, 0), False)]
)
def test_arms_of_the_wrong_sizes_are_noticed(sizes, is_wrong):
    sums = {(arm, "visitors"): size for arm, size in zip(EVEN, sizes, strict=True)}
    assert sizes_mismatch(arm_results(Experiment("x", EVEN, "none"), sums, Exchange())) is is_wrong
