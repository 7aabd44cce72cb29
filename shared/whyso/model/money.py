"""Amounts of money. Sums are kept apart by currency, and converted only when a report is read."""

from collections.abc import Mapping
from typing import NamedTuple

UNIT = 1000
"""Amounts are summed in thousandths, which is exact."""
_GREATEST = 1 << 60
"""Far above the limit on an order. Format 2 may hold purchases that would not fit a stored integer."""

Amounts = Mapping[str, float]
"""Thousandths by currency. The empty currency is that of orders which name none."""


def thousandths(amount: float) -> int:
    return min(round(amount * UNIT), _GREATEST)


def revenue_figure(currency: str) -> str:
    """The name under which sums hold revenue in a currency."""
    return f"revenue:{currency}" if currency else "revenue"


def amounts_in(figures: Mapping[str, float]) -> Amounts:
    """The revenue among some figures."""
    return {name.partition(":")[2]: amount for name, amount in figures.items() if name.startswith("revenue")}


class Exchange(NamedTuple):
    """A report's currency, and what one unit of each other currency is worth in it."""

    currency: str | None = None
    rates: Mapping[str, float] = {}

    def converted(self, amounts: Amounts) -> float:
        """The sum of the amounts that have a rate, in whole units."""
        total = sum(amount * (self._rate(currency) or 0) for currency, amount in amounts.items())
        return round(total / UNIT, 3)

    def unconverted(self, amounts: Amounts) -> dict[str, float]:
        """The amounts that have no rate, in whole units."""
        return {
            currency: amount / UNIT
            for currency, amount in sorted(amounts.items())
            if amount and self._rate(currency) is None
        }

    def _rate(self, currency: str) -> float | None:
        return 1 if currency in ("", self.currency) else self.rates.get(currency)
