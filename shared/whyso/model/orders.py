"""The record of one order: what its statements, clicks and refunds say, and what reports hold of it."""

from msgspec import Struct, field
from msgspec.structs import replace

from whyso import limits
from whyso.errors import InvalidError, shown
from whyso.events import Order, Refund
from whyso.events.anonymous import is_anonymous
from whyso.events.stamps import DAY_MS, Stamp, append_time, event_time, milliseconds
from whyso.model.catalogue import Names
from whyso.model.exposure import ListClick
from whyso.model.statements import Stated, Version, believed, rank_of_buyer, with_id

_WIDEST_ZONE_MS = 14 * 3_600_000


class SoldLine(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    item_id: str
    price: float | None = None
    quantity: float = 1
    teaches: bool = True
    discount: float = 0
    refunded: float = 0
    """The units that the statement says have come back so far."""
    time: int | None = None
    """The time of a purchase click. A statement's lines have the order's time."""


class RefundRecord(Struct, frozen=True, array_like=True):
    """One refund. With neither units nor an amount, it refunds the whole order."""

    stamp: Stamp
    units: list[tuple[str, float]]
    amount: float | None


class Earning(Struct, frozen=True, array_like=True, gc=False):
    """One line that a placement is credited with."""

    day: int
    placement: str
    item_id: str
    """Empty for a line that was counted before format 3, and so is in no item's sums."""
    amount: int


class Spending(Struct, frozen=True, array_like=True):
    """What an order adds to one person's total in an experiment."""

    experiment: str
    holder: str | None
    """An id of that person or, once they are erased, the name of their anonymous total. None if unknown."""
    currency: str
    amount: int
    is_anonymous: bool = False


class Counted(Struct, array_like=True, omit_defaults=True):
    """What the reports' sums hold of an order, so that exactly this can be taken back."""

    currency: str = ""
    earnings: list[Earning] = []
    spending: Spending | None = None


class OrderRecord(Struct, array_like=True, omit_defaults=True):
    """An order. Until a statement gives its `lines`, it consists of one person's purchase clicks."""

    stamp: Stamp = b""
    """The stamp of the first statement or purchase click."""
    clicked: list[tuple[str, list[SoldLine]]] = []
    """The verified purchase clicks, under each id of the buyer that they came with."""
    credits: list[ListClick] = []
    """The clicks on lists that earn its lines. They stay when the buyer changes or is erased."""
    counted: Counted = field(default_factory=Counted)
    refunds: dict[str, RefundRecord] = {}
    is_erased: bool = False
    """Whether its buyer was erased. It then takes no buyer again."""
    lines: Stated[list[SoldLine]] | None = None
    buyers: list[Stated[str]] = []
    """The first is the buyer. The clicks of all may earn the order."""
    visitors: list[Stated[str]] = []
    moment: Stated[int] | None = None
    day: Stated[int] | None = None
    """When it was placed, according to statements that give no time of day."""
    currency: Stated[str] | None = None
    discount: Stated[float] | None = None
    """The order's discount plus its lines', so that it outlasts a statement whose lines have none."""
    refunded: Stated[float] | None = None
    cancelled: Stated[bool] | None = None
    taught: list[str] | None = []
    """The items that it has taught of. None if it first came cancelled, and so never teaches."""
    unpaid: Stated[bool] | None = None

    @property
    def is_stated(self) -> bool:
        return self.lines is not None

    @property
    def is_cancelled(self) -> bool:
        """An order that is not paid yet counts as cancelled for as long as that lasts."""
        return any(point and point.value for point in (self.cancelled, self.unpaid))

    @property
    def buyer(self) -> str | None:
        return self.buyers[0].value if self.buyers else None

    @property
    def earners(self) -> list[str]:
        """The ids whose clicks and arms may earn it. The arm of the first who has one gets it."""
        named = [each.value for each in (*self.visitors, *self.buyers)]
        named += [user_id for user_id, _ in self.clicked if user_id]
        spending = self.counted.spending
        if spending and spending.holder and not spending.is_anonymous:
            named.append(spending.holder)
        return list(dict.fromkeys(named))

    @property
    def time(self) -> int:
        """When it was placed. A time of day is kept if a later statement gives only that day."""
        moment = self.moment
        day = self.day
        if moment and day:
            is_that_day = -_WIDEST_ZONE_MS <= moment.value - day.value < DAY_MS + _WIDEST_ZONE_MS
            return moment.value if is_that_day or moment.beats(day) else day.value
        if stated := moment or day:
            return stated.value
        times = [line.time for _, lines in self.clicked for line in lines if line.time is not None]
        return max(times, default=append_time(self.stamp))

    @property
    def discount_beyond_lines(self) -> float:
        if not (self.discount and self.lines):
            return 0
        return max(0, round(self.discount.value - sum(line.discount for line in self.lines.value), 6))

    def sold_lines(self, names: Names) -> list[SoldLine]:
        """The stated lines, or else the clicked ones.

        An item reported under several ids of a person counts once.
        """
        if self.lines:
            return self.lines.value
        sold: list[SoldLine] = []
        for _, lines in self.clicked:
            earlier = {names.resolve(line.item_id) for line in sold}
            sold += [line for line in lines if names.resolve(line.item_id) not in earlier]
        return sold

    def state(self, order: Order, stamp: Stamp) -> None:
        """Takes from a statement each point on which it is newer or richer than what is held."""
        version = Version(milliseconds(order.updated) if order.updated else None, stamp)
        if order.cancelled and not self.is_stated:
            self.taught = None
        self.stamp = min(self.stamp or stamp, stamp)
        lines = [
            SoldLine(
                each.item_id,
                each.price,
                each.quantity,
                order.teaches and each.teaches,
                each.discount,
                each.refunded,
            )
            for each in order.lines
        ]
        has_prices = any(line.price is not None for line in lines)
        self.lines = believed(self.lines, lines, version, rank=int(has_prices))
        if order.timestamp and order.partial and order.timestamp == order.updated:
            self._date_by_report(event_time(order.timestamp, stamp), stamp)
        elif order.timestamp:
            self._date(event_time(order.timestamp, stamp), version)
        self.currency = believed(self.currency, order.currency, version)
        self.refunded = believed(self.refunded, order.refunded, version)
        discount = (order.discount or 0.0) + sum(line.discount for line in lines)
        if discount or order.discount is not None or not order.partial:
            self.discount = believed(self.discount, discount, version)
        self.cancelled = believed(
            self.cancelled, order.cancelled if order.partial else bool(order.cancelled), version
        )
        if order.unpaid is not None or not order.partial:
            self.unpaid = believed(self.unpaid, bool(order.unpaid), version)
        if not self.is_erased:
            for alias in order.buyer_aliases:
                rank = min(rank_of_buyer(alias), rank_of_buyer(order.user_id) - 1)
                self.buyers = with_id(self.buyers, Stated(alias, version, rank))
            self.buyers = with_id(self.buyers, Stated(order.user_id, version, rank_of_buyer(order.user_id)))
            if order.visitor_id:
                self.visitors = with_id(self.visitors, Stated(order.visitor_id, version))

    def add_clicked(self, user_id: str, lines: list[SoldLine], stamp: Stamp) -> None:
        """Adds purchase clicks, as far as the limit on an order's lines allows."""
        self.stamp = min(self.stamp or stamp, stamp)
        room = limits.ORDER_LINES - sum(len(held) for _, held in self.clicked)
        own = next((held for name, held in self.clicked if name == user_id), None)
        if own is None:
            own = []
            self.clicked = sorted([*self.clicked, (user_id, own)], key=lambda reported: reported[0])
        own += lines[: max(room, 0)]

    def take_over(self, other: "OrderRecord") -> None:
        """Takes the place of purchase clicks for the same order, and leaves their record without lines."""
        clicked = other.clicked
        if self.is_stated:
            times = [line.time for _, lines in clicked for line in lines if line.time is not None]
            if times:
                self._date_by_report(max(times), other.stamp)
            self.stamp = min(self.stamp, other.stamp)
        other.clicked = []
        if not self.is_stated:
            for user_id, lines in clicked:
                self.add_clicked(user_id, lines, other.stamp)
        self.credits = [*self.credits, *other.credits]

    def refund(self, refund: Refund, stamp: Stamp) -> bool:
        """Adds a refund, or replaces the one with its id. Returns whether that changed anything."""
        held = self.refunds.get(refund.refund_id)
        if held is None and len(self.refunds) >= limits.ORDER_REFUNDS:
            raise InvalidError(
                f"the order {shown(refund.order_id)} has {limits.ORDER_REFUNDS} refunds, which is the limit: "
                "state the order again with their sum as refunded"
            )
        if held and held.stamp > stamp:
            return False
        new = RefundRecord(
            stamp, [(line.item_id, line.quantity) for line in refund.lines or ()], refund.amount
        )
        self.refunds[refund.refund_id] = new
        return held is None or replace(held, stamp=stamp) != new

    def is_bought_by(self, user_id: str) -> bool:
        """Whether an id stands for the buyer. One that a later statement corrected does not."""
        latest_of_each_rank = {each.rank: each.value for each in reversed(self.buyers)}
        if user_id == self.buyer or user_id in dict(self.clicked):
            return True
        return user_id in latest_of_each_rank.values() and not is_anonymous(user_id)

    def forget(self, user_id: str) -> None:
        """Removes an id. What its clicks and its arm have earned stays with them."""
        self.buyers = [each for each in self.buyers if each.value != user_id]
        self.visitors = [each for each in self.visitors if each.value != user_id]
        self.clicked = [("" if name == user_id else name, lines) for name, lines in self.clicked]
        self.credits = [click.anonymous() for click in self.credits]
        spending = self.counted.spending
        if spending and spending.holder == user_id and not spending.is_anonymous:
            self.counted.spending = replace(spending, holder=None)

    def _date_by_report(self, time: int, stamp: Stamp) -> None:
        """Dates the order by when it was reported, which a reloaded receipt page does again days later.

        The negated time makes the earliest report stand, and any statement of the order's own time beat it.
        """
        self._date(time, Version(-time, stamp))

    def _date(self, time: int, version: Version) -> None:
        if time % DAY_MS:
            self.moment = believed(self.moment, time, version)
        else:
            self.day = believed(self.day, time, version)
