"""Applies the `items` topic: the catalogue, the site's own stops and weights, and its placements."""

from collections.abc import Sequence
from copy import deepcopy
from typing import assert_never, cast

from whyso import limits
from whyso.errors import InvalidError
from whyso.events import (
    DeleteItem,
    DeletePlacement,
    EndExperiment,
    Experiment,
    Item,
    ItemEvent,
    Placement,
    PlacementEvent,
    SiteFeedback,
    UpdateItem,
)
from whyso.events.codec import encode
from whyso.events.stamps import Stamp, Stamped, append_time
from whyso.model.catalogue import ItemChanges, ItemHistory, Names
from whyso.model.domain import Domain
from whyso.model.feedback import SITE_CAPACITY, Choices, choice_of, to_store
from whyso.model.placements import Placements
from whyso.store import keys
from whyso.store.items import ITEMS, ITEMS_FEED, SITE_FEED, SITE_FEEDBACK, SITE_ROW
from whyso.store.mirror import Mirror
from whyso.store.reports import PLACEMENTS, PLACEMENTS_ROW
from whyso.store.transaction import Transaction
from whyso_clicks.attribution.batch import Attribution
from whyso_clicks.attribution.recount import take_awaited
from whyso_clicks.orders.book import OrderBook

ItemChange = Item | UpdateItem | DeleteItem


class ItemHandler:
    def __init__(self, names: Mirror[Names], domain: Domain) -> None:
        self._names = names
        self._domain = domain

    def __call__(self, events: Sequence[Stamped], transaction: Transaction) -> list[Stamped]:
        transaction.fetch(ITEMS, (event.id for event, _ in events if isinstance(event, ItemChange)))
        batch = _Batch(transaction)
        applied = [stamped for stamped in events if batch.apply(stamped)]
        batch.finish()
        if batch.new_names:
            self._credit_waiting_orders(batch, transaction)
        return applied

    def _credit_waiting_orders(self, batch: "_Batch", transaction: Transaction) -> None:
        """Counts again the orders that waited for one of the batch's ids."""
        book = OrderBook(transaction)
        if take_awaited(book, batch.new_names):
            # A copy, since the mirror must hold nothing that is not committed.
            names = deepcopy(self._names.current())
            names.patch(batch.changes)
            Attribution(book, names, self._domain).finish()


class _Batch:
    """Applies events within one transaction. What grows with an item or the site's stops is done once."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._items: dict[str, ItemHistory] = {}
        self._sizes: dict[str, int | None] = {}
        """Of the items whose latest event was an update."""
        self._renamed: set[str] = set()
        """The items that may have gained a name."""
        self._choices: Choices | None = None
        self.new_names: set[str] = set()
        """The ids and aliases of those items, once the batch is finished."""

    @property
    def changes(self) -> ItemChanges:
        return {item_id: history.attributes for item_id, history in self._items.items()}

    def apply(self, stamped: Stamped) -> bool:
        event = cast(ItemEvent, stamped.event)
        stamp = stamped.stamp
        try:
            match event:
                case Item() | UpdateItem() | DeleteItem():
                    return self._change_item(event, stamp)
                case SiteFeedback():
                    self._choices = self._choices or Choices(
                        self._transaction.get(SITE_FEEDBACK, SITE_ROW) or ()
                    )
                    return self._choices.add(choice_of(event, stamp), SITE_CAPACITY)
                case Placement() | DeletePlacement() | Experiment() | EndExperiment():
                    return _change_placements(self._transaction, event, stamp)
                case _:
                    assert_never(event)
        except InvalidError as error:
            self._transaction.refused.append((stamped, str(error)))
            return False

    def finish(self) -> None:
        transaction = self._transaction
        if self._choices:
            transaction.put(
                SITE_FEEDBACK, SITE_ROW, to_store(self._choices.by_subject.values(), SITE_CAPACITY)
            )
            transaction.touch(SITE_FEED, SITE_ROW)
        for item_id, history in self._items.items():
            history.forget_removals()
            transaction.put(ITEMS, item_id, history)
            if item_id in self._renamed and (attributes := history.attributes) is not None:
                for name in {item_id, *attributes.get("aliases", ())}:
                    self.new_names.add(name)
                    transaction.write("ZREM", keys.UNKNOWN_ITEMS, name)

    def _change_item(self, event: ItemChange, stamp: Stamp) -> bool:
        history = self._items.get(event.id) or self._transaction.get(ITEMS, event.id) or ItemHistory()
        size = self._size_after(event, history) if isinstance(event, UpdateItem) else None
        self._items[event.id], self._sizes[event.id] = history, size
        if not history.apply(event, stamp):
            return False
        self._transaction.touch(ITEMS_FEED, event.id)
        if not isinstance(event, UpdateItem) or "aliases" in event.attributes:
            self._renamed.add(event.id)
        return True

    def _size_after(self, update: UpdateItem, history: ItemHistory) -> int:
        """Raises InvalidError if the item would no longer fit in one event, as an export must write it."""
        size = self._sizes.get(update.id) or len(encode(Item(update.id))) + history.size() - 1
        size += (growth := history.growth(update))
        if growth > 0 and size > limits.EVENT_BYTES:
            raise InvalidError(
                f"the item would have {size:,} bytes, and the limit is {limits.EVENT_BYTES:,}: "
                "set attributes that it no longer needs to null"
            )
        return size


def _change_placements(transaction: Transaction, event: PlacementEvent, stamp: Stamp) -> bool:
    placements = transaction.get(PLACEMENTS, PLACEMENTS_ROW) or Placements()
    before = set(placements.experiments)
    if not placements.apply(event, append_time(stamp)):
        return False
    for name in before - placements.experiments.keys():
        transaction.write("DEL", keys.experiment(name))
    transaction.put(PLACEMENTS, PLACEMENTS_ROW, placements)
    transaction.touch(SITE_FEED, SITE_ROW)
    return True
