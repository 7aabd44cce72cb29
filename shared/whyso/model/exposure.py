"""The lists that a user has seen and clicked, and the arms of experiments that they have joined."""

from bisect import insort
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from whyso.events import Arm
from whyso.events.stamps import DAY_MS, Stamp
from whyso.model.recommendation_ids import Served

KEPT = 200
"""How many of a user's impressions are kept, and how many of their clicks on lists."""
CREDIT_DAYS = 7
LATE_CLICK_MS = 30 * 60_000
"""How long after it was made a browser's click may arrive, and still earn an order placed meanwhile."""


def end_of(time: int) -> int:
    """The latest moment that a purchase's time may stand for. Midnight stands for its whole day."""
    return time + DAY_MS - 1 if time % DAY_MS == 0 else time


class ListClick(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    """A click on an item of a list."""

    served: int
    """When the list was given. With `nonce`, `arm` and `subject` it makes the list's id. 0 if unknown."""
    nonce: int
    item_id: str
    placement: str
    time: int
    delay: int = 0
    """How much earlier the click may have been made, where `time` is only that of its arrival."""
    arm: Arm | None = None
    subject: int = 0

    @staticmethod
    def on(served: Served, item_id: str, time: int, is_dated: bool = True) -> "ListClick":
        delay = 0 if is_dated else max(0, min(time - served.time, LATE_CLICK_MS))
        return ListClick(
            served.time, served.nonce, item_id, served.placement, time, delay, served.arm, served.subject
        )

    @property
    def answer(self) -> Served | None:
        return (
            Served(self.served, self.nonce, self.placement, self.arm, self.subject) if self.served else None
        )

    def can_earn(self, bought: int) -> bool:
        """Whether it came in the week before a purchase of this time."""
        return self.time - self.delay <= end_of(bought) and bought - self.time <= CREDIT_DAYS * DAY_MS

    def anonymous(self) -> "ListClick":
        """This click without the list's id, which is known to whoever was given it."""
        return ListClick(0, 0, self.item_id, self.placement, self.time, self.delay)


class Enrolment(Struct, frozen=True, array_like=True):
    """A person's place in one experiment."""

    experiment: str
    joined: tuple[int, Stamp]
    arm: Arm
    spent: dict[str, int] | None = None
    """What the arm's sums hold for this person, by currency. None under each of their ids but one."""


class Exposure(Struct, array_like=True):
    """What one id has seen, clicked and joined."""

    impressions: list[tuple[int, int]] = []
    clicks: list[ListClick] = []
    enrolments: list[Enrolment] = []
    """Oldest first. An enrolment outlasts its experiment, since an order may be refunded afterwards."""

    @property
    def enrolment(self) -> Enrolment | None:
        """The enrolment in the latest experiment."""
        return self.enrolments[-1] if self.enrolments else None

    def see(self, served: Served) -> bool:
        """Notes an impression. Returns False for a copy."""
        impression = (served.time, served.nonce)
        return impression not in self.impressions and _add(self.impressions, impression, tuple)

    def click(self, click: ListClick, resolve: Callable[[str], str]) -> bool:
        """Notes a click. Returns False if this item of this list was clicked before."""
        item_id = resolve(click.item_id)
        if any(each.nonce == click.nonce and resolve(each.item_id) == item_id for each in self.clicks):
            return False
        return _add(self.clicks, click, lambda each: (each.served, each.nonce, each.item_id))


def _add(kept: list[Any], new: Any, key: Callable[[Any], Any]) -> bool:
    """Inserts an entry, unless it is older than all in a full list, as a copy of a dropped one would be."""
    if len(kept) >= KEPT and key(new) < key(kept[0]):
        return False
    insort(kept, new, key=key)
    del kept[:-KEPT]
    return True
