"""What becomes of a row. `line` is its place in the file, counted from 1."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from whyso.errors import shown
from whyso.events import Click, DeleteItem, DeleteReview, Item, MarketEntry, Order, Refund, Review, UpdateItem
from whyso.model.products import Product

EXAMPLES = 5

Kind = Literal["items", "reviews", "clicks"]
Imported = Item | UpdateItem | MarketEntry | DeleteItem | Review | DeleteReview | Click | Order | Refund


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]


class OrderPart(Struct, array_like=True, omit_defaults=True):
    """What one row says of its order. A row that has one is sent with the order's other rows, not alone."""

    line: int
    order_id: str
    state: Literal["sold", "not sold", "returned", "credited", "rejected"]
    """`returned` has a quantity below 0, and `credited` a price below 0. Both are given without the sign."""
    user_id: str | None = None
    item_id: str | None = None
    timestamp: datetime | None = None
    price: float | None = None
    quantity: float = 1
    teaches: bool = True
    has_status: bool = False
    """Whether the file would say so if the order were cancelled."""
    currency: str | None = None
    discount: tuple[float, bool] | None = None
    """The amount, and whether it is only this line's part. `refunded` has the same form."""
    refunded: tuple[float, bool] | None = None
    came_back: float = 0
    """The units of this line that were returned, where its own row says so."""
    line_discount: float | None = None
    recommendation_id: str | None = None
    event_id: str | None = None
    is_listed: bool = False
    """Whether it is one of the products that a single row lists."""
    order_alias: str | None = None
    is_paid: bool = False
    order_total: float | None = None
    """All that the buyer paid. It and `shipping` are read only on a row with a refunded sum."""
    shipping: float | None = None

    @property
    def value(self) -> float:
        return (self.price or 0) * self.quantity


class Accepted(NamedTuple):
    line: int
    event: Imported
    part: OrderPart | None = None
    product: Product | None = None
    """What the event was made of, so that it can be joined to the catalogue."""
    more: tuple[Imported, ...] = ()
    """Further events of the same rows, such as the updates of a product's other variants."""


class Skipped(NamedTuple):
    """A sound row that is not for Whyso. `removal` takes back what an earlier file made of it."""

    line: int
    why: str
    removal: DeleteItem | UpdateItem | DeleteReview | None = None
    part: OrderPart | None = None
    product: Product | None = None


class Rejected(NamedTuple):
    """A faulty row. `id` names the item or review that it was meant to be, where that is known."""

    line: int
    detail: str
    id: str | None = None
    part: OrderPart | None = None


Outcome = Accepted | Skipped | Rejected


@dataclass
class IdCount:
    """A count of ids, with the first few as examples."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, id_: str) -> None:
        self.count += 1
        if len(self.examples) < EXAMPLES and id_ not in self.examples:
            self.examples.append(id_)

    def __str__(self) -> str:
        return f", such as {', '.join(map(shown, self.examples))}" if self.count else ""


def key_of(event: Imported) -> str:
    """The id under which a later event replaces this one."""
    if isinstance(event, Order | Refund):
        return event.order_id
    return event.review_id if isinstance(event, Review | DeleteReview) else event.id or ""
