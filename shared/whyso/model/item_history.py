"""What is stored of an item's events, so that the latest stamp wins in whatever order they arrive."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from whyso.events import DeleteItem, Item, MarketEntry, UpdateItem
from whyso.events.offers import MARKETS, VARIANTS, is_markets, is_variants, names_of_variant
from whyso.events.stamps import Stamp, append_time
from whyso.model.catalogue import Attributes, entries_of, listed_aliases
from whyso.model.offers import as_offered

ItemChange = Item | UpdateItem | DeleteItem | MarketEntry
Updates = dict[str, tuple[Stamp, Any]]
"""The latest value of each field that an update gave, with that update's stamp."""
_REMOVALS_KEPT = 100


class Fields(Struct, omit_defaults=True):
    """An item's fields in one market: those that were last given whole, and the updates since."""

    stamp: Stamp = b""
    """The stamp of the latest event that replaced or removed all the fields."""
    whole: Attributes | None = None
    """What that event gave; None after a removal, and before the first such event."""
    updates: Updates = {}
    variant_updates: dict[str, Updates] = {}
    """The updates of each variant, by its id."""

    def replace(self, whole: Attributes | None, stamp: Stamp) -> None:
        if stamp > self.stamp:
            self.stamp = stamp
            self.whole = whole
        self.updates = {name: new for name, new in self.updates.items() if new[0] > self._voided_at(name)}
        self._drop_void_variant_updates()

    def update(self, changes: Attributes, stamp: Stamp) -> bool:
        """Applies an update, and returns whether a value changed. Its cost does not grow with the item."""
        has_changed = False
        for name, value in changes.items():
            if stamp > self._stamp_of(name):
                has_changed |= value != self.value(name)
                self.updates[name] = stamp, value
        if VARIANTS in changes:
            self._drop_void_variant_updates()
        return has_changed

    def update_variant(self, name: str, changes: Attributes, stamp: Stamp) -> None:
        """Changes the variants that have this id or SKU."""
        if stamp <= self._stamp_of(VARIANTS):
            return
        for variant in self._variants():
            if name in names_of_variant(variant):
                updates = self.variant_updates.setdefault(str(variant["id"]), {})
                for field, value in changes.items():
                    if field not in updates or stamp > updates[field][0]:
                        updates[field] = stamp, value

    def has_variant(self, name: str) -> bool:
        return any(name in names_of_variant(variant) for variant in self._variants())

    def has_alias(self, name: str) -> bool:
        return name in listed_aliases(self.value("aliases"))

    def value(self, name: str) -> Any:
        return self.updates[name][1] if name in self.updates else (self.whole or {}).get(name)

    def merged(self) -> Attributes:
        merged = _with_updates(self.whole or {}, self.updates)
        if self.variant_updates and (variants := self._variants()):
            merged[VARIANTS] = variants
        return merged

    def forget_removals(self) -> None:
        """Keeps only the latest removals of attributes that `whole` lacks, which pile up if names change."""
        _forget_removals(self.updates, self.whole or {})
        if self.variant_updates and is_variants(variants := self.value(VARIANTS)):
            for variant in variants:
                _forget_removals(self.variant_updates.get(str(variant["id"]), {}), variant)

    def _variants(self) -> list[Attributes]:
        if not is_variants(variants := self.value(VARIANTS)):
            return []
        updates = self.variant_updates
        return [
            _with_updates(each, updates[id_]) if (id_ := str(each["id"])) in updates else each
            for each in variants
        ]

    def _stamp_of(self, name: str) -> Stamp:
        """The stamp that an update of this field must exceed."""
        return self.updates[name][0] if name in self.updates else self._voided_at(name)

    def _voided_at(self, name: str) -> Stamp:
        """The stamp of the event that voids earlier updates of a field."""
        return self.stamp

    def _drop_void_variant_updates(self) -> None:
        listed_at = self._stamp_of(VARIANTS)
        later = {
            variant_id: {name: new for name, new in updates.items() if new[0] > listed_at}
            for variant_id, updates in self.variant_updates.items()
        }
        self.variant_updates = {variant_id: updates for variant_id, updates in later.items() if updates}


class Entry(Fields, omit_defaults=True):
    """An item's entry in a market other than the home market."""

    updated: Stamp = b""
    """The stamp of the latest update that gave it a value, which makes the entry if there is none."""

    @property
    def exists(self) -> bool:
        return self.whole is not None or self.updated > self.stamp

    def change(self, changes: Attributes | None, stamp: Stamp) -> None:
        """Changes single fields or, given None, removes the entry."""
        if changes is None:
            self.replace(None, stamp)
            return
        self.update(changes, stamp)
        if not changes or any(value is not None for value in changes.values()):
            self.updated = max(self.updated, stamp)


class ItemHistory(Fields, omit_defaults=True):
    """An item's own fields, which are those of the home market, and its entries in the others."""

    deleted: Stamp = b""
    """The stamp of the latest `delete_item` without `keeps_hidden`, the one event that clears `hidden`."""
    arrived: Stamp = b""
    """The stamp of the first `item` or `market_entry`."""
    withdrawn: Stamp = b""
    """The stamp of the latest `delete_item` that left it to other markets, which still inherit its fields."""
    entries: dict[str, Entry] = {}
    entries_replaced: Stamp = b""
    """The stamp of the latest event that replaced or removed every entry."""

    def apply(self, event: ItemChange, stamp: Stamp, name: str | None = None) -> bool:
        """Applies an event, and says whether the item changed. `name` is the alias that an update used."""
        if isinstance(event, UpdateItem) and name is None and is_plain(event):
            return self.update(event.attributes, stamp) and self.exists
        before = self.attributes, self.is_at_home
        self._separate_entries()
        match event:
            case UpdateItem():
                self._apply_update(event.attributes, stamp, name)
            case DeleteItem():
                self._delete(event, stamp)
            case Item():
                self._note_arrival(stamp)
                self._apply_item(event.attributes, stamp)
            case MarketEntry():
                self._note_arrival(stamp)
                self._entry(event.market).replace(event.attributes, stamp)
        return (self.attributes, self.is_at_home) != before

    def size(self) -> int:
        """The bytes of the attributes in JSON, with the updates that wait for the item."""
        return len(msgspec.json.encode(self._stated()))

    def growth(self, update: UpdateItem) -> int:
        """How much a plain update would add to `size`."""
        return sum(
            _size(name, new) - _size(name, self.value(name)) for name, new in update.attributes.items()
        )

    def forget_removals(self) -> None:
        super().forget_removals()
        for entry in self.entries.values():
            entry.forget_removals()
        removed = sorted((entry.stamp, market) for market, entry in self.entries.items() if not entry.exists)
        for _, market in removed[:-_REMOVALS_KEPT]:
            del self.entries[market]

    def take_waiting(self) -> Iterator[tuple[Attributes, Stamp]]:
        """Gives up the updates that came while no item had this id, so that an alias's item may have them."""
        # What came before an earlier item of this id was removed is that item's own.
        gone = max([self.stamp, *(entry.stamp for entry in self.entries.values() if self.arrived)])
        for name, (stamp, value) in list(self.updates.items()):
            if stamp > gone:
                del self.updates[name]
                yield {name: value}, stamp
        for market, entry in list(self.entries.items()):
            if max(entry.stamp, entry.updated) <= gone:
                continue
            del self.entries[market]
            if entry.stamp > gone:
                yield {MARKETS: {market: None}}, entry.stamp
            for name, (stamp, value) in entry.updates.items():
                yield {MARKETS: {market: {name: value}}}, stamp

    def fields_in(self, market: str | None) -> Attributes | None:
        """The item's own fields, or those of its entry in a market. None if that market lacks the item."""
        if market is None:
            return self.merged() if self.is_at_home else None
        return entries_of(self.attributes or {}).get(market)

    @property
    def is_at_home(self) -> bool:
        """Whether the home market has the item."""
        return self.whole is not None and self.withdrawn < self.stamp

    @property
    def exists(self) -> bool:
        """Whether any market has the item. An update alone makes none."""
        if self.whole is None:
            return any(entry.whole is not None for entry in self.entries.values())
        return self.is_at_home or any(entry.exists for entry in self.entries.values())

    @property
    def attributes(self) -> Attributes | None:
        """The item as one `item` event would state it."""
        return self._stated() if self.exists else None

    @property
    def offered(self) -> Attributes | None:
        """The item as lists see it, with what follows from its variants and entries."""
        return as_offered(self._stated(), self.is_at_home) if self.exists else None

    @property
    def lasts(self) -> bool:
        """Whether the row must not expire: the item is live, or will be hidden when it returns."""
        return self.exists or bool(self.updates.get("hidden", (b"", False))[1])

    @property
    def arrival(self) -> int:
        """When the item first came, in Unix milliseconds. A row of format 1 gives its last replacement."""
        return append_time(self.arrived or self.stamp)

    def _stated(self) -> Attributes:
        stated = self.merged()
        if entries := {market: entry.merged() for market, entry in self.entries.items() if entry.exists}:
            stated[MARKETS] = dict(sorted(entries.items()))
        return stated

    def _note_arrival(self, stamp: Stamp) -> None:
        self.arrived = min(self.arrived or (self.stamp if self.whole else stamp), stamp)

    def _apply_item(self, attributes: Attributes, stamp: Stamp) -> None:
        whole = dict(attributes)
        if (hidden := whole.pop("hidden", None)) is not None:
            self.update({"hidden": hidden}, stamp)
        if is_markets(whole.get(MARKETS)):
            self._replace_entries(whole.pop(MARKETS), stamp)
        self.replace(whole, stamp)

    def _delete(self, event: DeleteItem, stamp: Stamp) -> None:
        if event.keeps_markets and any(entry.exists for entry in self.entries.values()):
            self.withdrawn = max(self.withdrawn, stamp)
            return
        if not event.keeps_hidden:
            self.deleted = max(self.deleted, stamp)
        if not event.keeps_markets:
            self._replace_entries({}, stamp)
        self.replace(None, stamp)

    def _apply_update(self, attributes: Attributes, stamp: Stamp, name: str | None) -> None:
        own = dict(attributes)
        by_market = own.pop(MARKETS) if is_markets(own.get(MARKETS)) else {}
        if name and (sellers := self._sellers_of(name)):
            for fields in sellers:
                fields.update_variant(name, own, stamp)
        else:
            self.update(own, stamp)
            if MARKETS in own and own[MARKETS] is None:
                self._replace_entries({}, stamp)
        for market, changes in by_market.items():
            entry = self._entry(market)
            if name and (entry.has_variant(name) or (self.has_variant(name) and not entry.has_alias(name))):
                entry.update_variant(name, {"available": False} if changes is None else changes, stamp)
            else:
                entry.change(changes, stamp)

    def _sellers_of(self, name: str) -> list[Fields]:
        """Whose variant a name is: the home market's, or else that of the only markets that know the name."""
        if self.has_variant(name):
            return [self]
        if self.has_alias(name):
            return []
        return [entry for entry in self.entries.values() if entry.has_variant(name)]

    def _entry(self, market: str) -> Entry:
        if market not in self.entries:
            self.entries[market] = Entry(stamp=self.entries_replaced)
        return self.entries[market]

    def _replace_entries(self, given: dict[str, Attributes | None], stamp: Stamp) -> None:
        for market in {*given, *self.entries}:
            self._entry(market).replace(given.get(market), stamp)
        self.entries_replaced = max(self.entries_replaced, stamp)
        self.entries = {
            market: entry
            for market, entry in self.entries.items()
            if entry.exists or entry.updates or entry.stamp > self.entries_replaced
        }

    def _separate_entries(self) -> None:
        """Formats 1 and 2 kept `markets` among the attributes, whatever its shape."""
        if is_markets(markets := self.value(MARKETS)):
            self._replace_entries(markets, self._stamp_of(MARKETS))
            self.updates.pop(MARKETS, None)
            if self.whole:
                self.whole = {name: value for name, value in self.whole.items() if name != MARKETS}

    def _voided_at(self, name: str) -> Stamp:
        return self.deleted if name == "hidden" else self.stamp


def is_plain(update: UpdateItem) -> bool:
    """Whether an update leaves the item's variants and entries alone."""
    return VARIANTS not in update.attributes and MARKETS not in update.attributes


def _with_updates(whole: Attributes, updates: Updates) -> Attributes:
    merged = whole | {name: value for name, (_, value) in updates.items()}
    return {name: value for name, value in merged.items() if value is not None}


def _forget_removals(updates: Updates, whole: Attributes) -> None:
    if len(updates) > _REMOVALS_KEPT:
        removals = sorted(
            (stamp, name) for name, (stamp, value) in updates.items() if value is None and name not in whole
        )
        for _, name in removals[:-_REMOVALS_KEPT]:
            del updates[name]


def _size(name: str, value: Any) -> int:
    """The bytes of `"name":value,` in JSON."""
    return 0 if value is None else len(msgspec.json.encode([name, value])) - 1
