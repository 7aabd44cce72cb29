"""Finds and changes what one person has spent in an experiment, wherever that total is stored."""

from typing import NamedTuple

from whyso.model.attribution import Sums, with_spending
from whyso.model.exposure import Enrolment, Exposure
from whyso.model.orders import Spending
from whyso.store.orders import ANONYMOUS_TOTALS
from whyso.store.reports import EXPOSURES
from whyso.store.transaction import Transaction
from whyso.store.users import ids_of


class Total(NamedTuple):
    holder: str
    """The one of the person's ids that has it or, for an erased person, the name of its row."""
    enrolment: Enrolment
    is_anonymous: bool = False


def totals_of(transaction: Transaction, user_id: str) -> list[Total]:
    """One for each experiment that a person has joined, the latest first."""
    return [
        Total(holder, enrolment)
        for holder in ids_of(transaction, user_id)
        if (exposure := transaction.get(EXPOSURES, holder))
        for enrolment in reversed(exposure.enrolments)
        if enrolment.spent is not None
    ]


def find_total(transaction: Transaction, spending: Spending) -> Total | None:
    """The total that holds an order's spending, unless it has expired."""
    if spending.holder is None:
        return None
    if spending.is_anonymous:
        enrolment = transaction.get(ANONYMOUS_TOTALS, spending.holder)
        return Total(spending.holder, enrolment, is_anonymous=True) if enrolment else None
    totals = totals_of(transaction, spending.holder)
    return next((each for each in totals if each.enrolment.experiment == spending.experiment), None)


def add_spending(transaction: Transaction, spending: Spending, sign: int, sums: Sums) -> None:
    """Adds an order's spending to the total that it names, or with a sign of -1 takes it back."""
    if (total := find_total(transaction, spending)) is None:
        return
    changed = with_spending(total.enrolment, spending.currency, sign * spending.amount, sums)
    if total.is_anonymous:
        transaction.put(ANONYMOUS_TOTALS, total.holder, changed)
    else:
        enrolments = transaction.edit(EXPOSURES, total.holder, Exposure).enrolments
        enrolments[enrolments.index(total.enrolment)] = changed
