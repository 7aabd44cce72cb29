"""Credits an order to the placements that were clicked for it, and a person's spending to their arm.

Each step gives a change in the reports' sums, and takes back what an earlier step had counted. So the sums
do not depend on the order in which events arrive.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log2

from msgspec.structs import replace

from whyso.events import Arm
from whyso.events.stamps import DAY_MS, Stamp
from whyso.model.catalogue import Names
from whyso.model.exposure import Enrolment, Exposure, ListClick, end_of
from whyso.model.money import revenue_figure
from whyso.model.net_lines import NetLine
from whyso.model.orders import Counted, Earning
from whyso.model.placements import ExperimentRun

BUCKETS_PER_DOUBLING = 4

DailySums = Counter[tuple[int, str, str]]
"""Amounts to add to the reports. Each key is a day, a placement or an item, and the figure's name."""
ArmSums = Counter[tuple[Arm, str]]
"""By arm and figure: `visitors`, and the `buyers` and the revenue of each group who spent about as much."""


class Sums:
    """Changes to the reports' sums, gathered until they are written."""

    def __init__(self) -> None:
        self.placements: DailySums = Counter()
        self.items: DailySums = Counter()
        self.arms: defaultdict[str, ArmSums] = defaultdict(Counter)
        self.currencies: Counter[str] = Counter()
        """The orders that name each currency."""

    def add_order(self, counted: Counted, sign: int) -> None:
        """Adds an order's earnings, or with -1 takes them back.

        It counts once for each placement and item.
        """
        if counted.currency:
            self.currencies[counted.currency] += sign
        for sums, subject_of in ((self.placements, "placement"), (self.items, "item_id")):
            first_days: dict[str, int] = {}
            for earning in counted.earnings:
                if subject := getattr(earning, subject_of):
                    sums[earning.day, subject, revenue_figure(counted.currency)] += sign * earning.amount
                    first_days[subject] = min(earning.day, first_days.get(subject, earning.day))
            for subject, day in first_days.items():
                sums[day, subject, "orders"] += sign

    def add_person(self, enrolment: Enrolment, sign: int) -> None:
        """Counts a visitor, in the group of those who spent about as much in the same currencies."""
        sums = self.arms[enrolment.experiment]
        sums[enrolment.arm, "visitors"] += sign
        if spent := enrolment.spent:
            group = " ".join(f"{bucket_of(amount)}{currency}" for currency, amount in sorted(spent.items()))
            sums[enrolment.arm, f"buyers {group}"] += sign
            for currency, amount in spent.items():
                sums[enrolment.arm, f"{revenue_figure(currency)} {group}"] += sign * amount


def bucket_of(revenue: float) -> int:
    return int(BUCKETS_PER_DOUBLING * log2(revenue))


def credit_lines(
    lines: Sequence[NetLine], clicks: Iterable[ListClick], names: Names
) -> tuple[list[ListClick], list[Earning]]:
    """Gives each line to the last click that can earn it. Returns those clicks, and the earnings."""
    by_item: dict[str, list[ListClick]] = {}
    for click in clicks:
        by_item.setdefault(names.resolve(click.item_id), []).append(click)
    if not by_item:
        return [], []
    credits: dict[ListClick, None] = {}
    earnings = []
    for line in lines:
        item_id = names.resolve(line.item_id)
        if last := last_click(by_item.get(item_id, ()), line.time):
            credits[last] = None
            if not line.is_returned:
                earnings.append(Earning(line.time // DAY_MS, last.placement, item_id, line.amount))
    return list(credits), earnings


def last_click(clicks: Iterable[ListClick], bought: int) -> ListClick | None:
    """The one of an item's clicks that earns a purchase of this time. One that surely came before it wins."""
    return max(
        (click for click in clicks if click.can_earn(bought)),
        key=lambda click: (click.time <= end_of(bought), click.time, click.placement, click.served),
        default=None,
    )


def join_arms(exposures: Sequence[Exposure], joining: Sequence[Enrolment], sums: Sums) -> None:
    """Counts a person once in each experiment, in the arm that they joined first, under their first id."""
    held = [enrolment for exposure in exposures for enrolment in exposure.enrolments]
    earliest: dict[str, Enrolment] = {}
    for enrolment in sorted([*held, *joining], key=lambda each: each.joined):
        earliest.setdefault(enrolment.experiment, replace(enrolment, spent=None))
    for exposure in exposures:
        exposure.enrolments = list(earliest.values())
    for place, (name, first) in enumerate(earliest.items()):
        counted = [each for each in held if each.experiment == name and each.spent is not None]
        # An id whose account has been erased was counted with that account, and must not be again.
        if counted or any(each.experiment == name for each in joining):
            spent: Counter[str] = Counter()
            for enrolment in counted:
                sums.add_person(enrolment, -1)
                spent.update(enrolment.spent)
            exposures[0].enrolments[place] = replace(first, spent=dict(spent))
            sums.add_person(exposures[0].enrolments[place], +1)


def spent_within(
    run: ExperimentRun, enrolment: Enrolment, lines: Sequence[NetLine], stamp: Stamp
) -> int | None:
    """What an order adds to a person's total, or None if they were not in the experiment then."""
    amounts = [
        line.amount
        for line in lines
        if (end_of(line.time), stamp) >= enrolment.joined and (run.ended is None or line.time <= run.ended)
    ]
    return sum(amounts) if amounts else None


def with_spending(enrolment: Enrolment, currency: str, amount: int, sums: Sums) -> Enrolment:
    """Adds to a person's total, or with a negative amount takes from it."""
    spent = Counter(enrolment.spent)
    spent[currency] += amount
    changed = replace(enrolment, spent=dict(+spent))
    sums.add_person(enrolment, -1)
    sums.add_person(changed, +1)
    return changed
