"""Applies a batch's changes to items, and takes each update to the item or variant that it names."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy

from more_itertools import chunked

from whyso import limits
from whyso.errors import InvalidError
from whyso.events import DeleteItem, Item, StoreProduct, UpdateItem
from whyso.events.codec import encode
from whyso.events.stamps import Stamp, Stamped
from whyso.model.catalogue import ItemChanges, Names, aliases_of
from whyso.model.item_history import ItemChange, ItemHistory, is_plain
from whyso.store import keys
from whyso.store.items import ITEMS, ITEMS_FEED, note_unknown
from whyso.store.mirror import Mirror
from whyso.store.transaction import Transaction
from whyso_clicks.store_products import StoreProducts

_NAMES_A_COMMAND = 1_000
_BLANK = ItemHistory()


class ItemBatch:
    """Changes items within one transaction. Each is measured and stored once, however often it changes.

    An item and an update that names it by an alias are in different partitions, so either may come first.
    An update that names nothing known waits in the row of its name, until an item gains that name.
    """

    def __init__(self, transaction: Transaction, names: Mirror[Names]) -> None:
        self._transaction = transaction
        self._names = names
        self._items: dict[str, ItemHistory] = {}
        self._sizes: dict[str, int] = {}
        """The size in bytes of each item whose latest event left its variants and markets alone."""
        self._earlier_aliases: dict[str, tuple[str, ...]] = {}
        """For each item that may have gained a name, the aliases that it had before the batch."""
        self.new_names: set[str] = set()
        """The ids and aliases of those items, once the batch is finished."""

    @property
    def changes(self) -> ItemChanges:
        return {item_id: history.attributes for item_id, history in self._items.items()}

    def apply(self, events: Sequence[Stamped]) -> list[Stamped]:
        """Applies the batch's events about items, and returns those that changed one."""
        changes = [(each, each.event) for each in events if isinstance(each.event, ItemChange | StoreProduct)]
        store_products = StoreProducts(self._transaction, self._history, self._names_among)
        self._transaction.fetch(ITEMS, (event.id for _, event in changes))
        applied = []
        by_other_names: list[tuple[Stamped, UpdateItem]] = []
        for stamped, event in changes:
            if isinstance(event, StoreProduct):
                if self._apply_store_product(stamped, event, store_products):
                    applied.append(stamped)
            elif isinstance(event, UpdateItem) and not self._history(event.id).exists:
                by_other_names.append((stamped, event))
            elif self._try(stamped, event, event.id):
                applied.append(stamped)
        if by_other_names:
            applied += self._apply_by_other_names(by_other_names)
        self._take_waiting_updates()
        self._store()
        return applied

    def _apply_store_product(self, stamped: Stamped, event: StoreProduct, products: StoreProducts) -> bool:
        has_changed = False
        try:
            for change in products.changes_for(event):
                has_changed |= self._change(change, stamped.stamp, change.id)
        except InvalidError as error:
            self._transaction.refused.append((stamped, str(error)))
        return has_changed

    def _apply_by_other_names(self, updates: list[tuple[Stamped, UpdateItem]]) -> list[Stamped]:
        owners = self._owners({update.id for _, update in updates})
        if unknown := [update.id for _, update in updates if update.id not in owners]:
            note_unknown(self._transaction, unknown, owners)
            # Had another worker just given an item such a name, nothing would ever fetch the update.
            self._transaction.expect(self._names.versions.get(ITEMS_FEED), "HGET", keys.VERSIONS, ITEMS_FEED)
        return [
            stamped
            for stamped, update in updates
            if self._try(stamped, update, owners.get(update.id, update.id))
        ]

    def _owners(self, wanted: set[str]) -> dict[str, str]:
        """The item that each of these names means, after the batch's own changes."""
        names = self._names_among(wanted)
        return {name: names.resolve(name) for name in wanted if name in names}

    def _names_among(self, wanted: set[str]) -> Names:
        """As much of the catalogue as tells what these names mean, after the batch's own changes."""
        stored = self._names.current()
        candidates = {item_id for name in wanted for item_id in stored.claimants(name)}
        candidates.update(filter(stored.is_item, wanted))
        self._transaction.fetch(ITEMS, candidates)
        names = Names()
        names.patch({each: self._history(each).attributes for each in {*candidates, *self._earlier_aliases}})
        return names

    def _take_waiting_updates(self) -> None:
        gained = {
            alias: item_id
            for item_id, earlier in sorted(self._earlier_aliases.items(), reverse=True)
            for alias in set(aliases_of(self._history(item_id).attributes)).difference(earlier, [item_id])
        }
        self._transaction.fetch(ITEMS, gained)
        for alias, item_id in gained.items():
            waiting = self._items.get(alias) or self._transaction.get(ITEMS, alias)
            if waiting is None or waiting.exists:
                continue
            for attributes, stamp in waiting.take_waiting():
                self._items[alias] = waiting
                with suppress(InvalidError):  # it was accepted long ago, so there is nobody to refuse
                    self._change(UpdateItem(alias, attributes), stamp, item_id)

    def _store(self) -> None:
        for item_id, history in self._items.items():
            history.forget_removals()
            self._transaction.put(ITEMS, item_id, None if history == _BLANK else history)
        for item_id in self._earlier_aliases:
            if (attributes := self._history(item_id).attributes) is not None:
                self.new_names.update([item_id], aliases_of(attributes))
        for names in chunked(self.new_names, _NAMES_A_COMMAND):
            self._transaction.write("ZREM", keys.UNKNOWN_ITEMS, *names)

    def _history(self, item_id: str) -> ItemHistory:
        return self._items.get(item_id) or self._transaction.get(ITEMS, item_id) or ItemHistory()

    def _try(self, stamped: Stamped, event: ItemChange, item_id: str) -> bool:
        try:
            return self._change(event, stamped.stamp, item_id)
        except InvalidError as error:
            self._transaction.refused.append((stamped, str(error)))
            return False

    def _change(self, event: ItemChange, stamp: Stamp, item_id: str) -> bool:
        """Applies one event to an item, and returns whether that changed it.

        Raises InvalidError if the item would no longer fit in one event, as an export must write it.
        """
        history = self._history(item_id)
        alias = None if event.id == item_id else event.id
        if isinstance(event, UpdateItem) and alias is None and is_plain(event):
            size = self._sizes.get(item_id) or _event_size(item_id, history)
            self._sizes[item_id] = size
            self._sizes[item_id] = _allowed(size, size + history.growth(event))
            may_rename = "aliases" in event.attributes
        else:
            self._sizes.pop(item_id, None)
            _check_size(item_id, history, event, stamp, alias)
            may_rename = True
        is_first = may_rename and item_id not in self._earlier_aliases
        earlier_aliases = aliases_of(history.attributes) if is_first else ()
        self._items[item_id] = history
        if not history.apply(event, stamp, alias):
            return False
        self._transaction.touch(ITEMS_FEED, item_id)
        if is_first:
            self._earlier_aliases[item_id] = earlier_aliases
        return True


def _check_size(
    item_id: str, history: ItemHistory, event: ItemChange, stamp: Stamp, alias: str | None
) -> None:
    if isinstance(event, DeleteItem) or (isinstance(event, Item) and not history.entries):
        return
    size = _event_size(item_id, history)
    if size + len(encode(event)) > limits.EVENT_BYTES:
        trial = deepcopy(history)
        trial.apply(event, stamp, alias)
        _allowed(size, _event_size(item_id, trial))


def _event_size(item_id: str, history: ItemHistory) -> int:
    return len(encode(Item(item_id))) + history.size() - 1


def _allowed(before: int, after: int) -> int:
    """An item's new size. Raises InvalidError if it has grown past the limit."""
    if after > max(before, limits.EVENT_BYTES):
        raise InvalidError(
            f"the item would have {after:,} bytes, and the limit is {limits.EVENT_BYTES:,}: "
            "set attributes that it no longer needs to null"
        )
    return after
