"""Sums up what an import sends, in the figures that a shop can hold against its own dashboard."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from whyso.events import Click, Item, MarketEntry, Order, Review, UpdateItem
from whyso.model.catalogue import Names, entries_of
from whyso.model.money import UNIT, thousandths
from whyso.model.offers import as_offered
from whyso_import.on_disk import DiskCounter
from whyso_import.outcomes import Imported


class Figures:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._buyers = DiskCounter()
        self._revenue: dict[str, int] = defaultdict(int)
        """The net revenue in thousandths, by currency."""
        self._days: set[date] = set()

    def add(self, event: Imported) -> None:
        counts = self.counts
        match event:
            case Item() | UpdateItem() | MarketEntry():
                attributes = as_offered(event.attributes)
                if isinstance(event, UpdateItem):
                    attributes = next(iter(entries_of(attributes).values()), attributes)
                counts["products"] += 1
                # An update that says nothing of stock leaves it as it is.
                counts["in stock"] += attributes.get("available", not isinstance(event, UpdateItem)) is True
                counts["with a price"] += type(attributes.get("price")) in (int, float)
            case Review():
                counts["with text"] += bool(event.text or event.title)
                counts["with a rating"] += event.rating is not None
            case Click():
                counts[f"{event.action}s"] += 1
                if event.action == "purchase":
                    self._add_sale(event.user_id, "", thousandths((event.price or 0) * event.quantity))
            case Order():
                counts["orders"] += 1
                counts["cancelled or refunded whole"] += bool(event.cancelled)
                counts["lines without a price"] += sum(line.price is None for line in event.lines)
                self._add_sale(event.user_id, event.currency or "", _net(event))
        if isinstance(event, Review | Click | Order) and event.timestamp:
            self._days.add(event.timestamp.date())

    def _add_sale(self, buyer: str, currency: str, amount: int) -> None:
        self.counts["buyers"] += self._buyers.add(buyer) == 1
        self._revenue[currency] += amount

    def lines(self) -> Iterator[str]:
        if self.counts:
            yield "  " + "; ".join(f"{name}: {count:,}" for name, count in self.counts.items()).capitalize()
        if self._revenue:
            sums = (
                f"{amount / UNIT:,.2f} {currency}".strip()
                for currency, amount in sorted(self._revenue.items())
            )
            yield f"  Revenue, after discounts and refunds and without shipping: {'; '.join(sums)}"
        if self._days:
            yield f"  From {min(self._days)} to {max(self._days)}, in UTC"


def _net(order: Order) -> int:
    # These load NumPy, which other imports never need.
    from whyso.model.net_lines import net_lines
    from whyso.model.orders import OrderRecord

    record = OrderRecord()
    record.state(order, b"")
    return sum(line.amount for line in net_lines(record, Names()))
