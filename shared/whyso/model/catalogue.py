"""Items as the catalogue holds them, and the ids by which events may name them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from whyso.events.offers import MARKETS, VARIANTS, is_markets, is_variants, names_of_variant

Attributes = dict[str, Any]
ItemChanges = Mapping[str, Attributes | None]
"""The present attributes of items that changed, by id; None for one that is gone."""


def variants_of(fields: Attributes) -> list[Attributes]:
    """The variants of an item, or of one of its entries."""
    return variants if VARIANTS in fields and is_variants(variants := fields[VARIANTS]) else []


def entries_of(attributes: Attributes) -> dict[str, Attributes]:
    """An item's entries, by market."""
    if MARKETS not in attributes or not is_markets(markets := attributes[MARKETS]):
        return {}
    return {market: entry for market, entry in markets.items() if entry is not None}


def listed_aliases(value: object) -> list[str]:
    """The value of `aliases`, which formats 1 and 2 stored unchecked inside `markets`."""
    return [str(alias) for alias in value] if isinstance(value, list) else []


def aliases_in(fields: Attributes) -> list[str]:
    """The aliases that an item gives at home, or that one entry does, with their variants' ids and SKUs."""
    return listed_aliases(fields.get("aliases")) + variant_names_in(fields)


def variant_names_in(fields: Attributes) -> list[str]:
    return [name for variant in variants_of(fields) for name in names_of_variant(variant)]


class _Aliases(Struct, frozen=True, gc=False):
    at_home: tuple[str, ...]
    elsewhere: tuple[str, ...]
    """Those that only its entries in other markets give."""


_NO_ALIASES = _Aliases((), ())


def _aliases_of(attributes: Attributes | None) -> _Aliases | None:
    if attributes is None:
        return None
    at_home = dict.fromkeys(aliases_in(attributes))
    if MARKETS not in attributes:
        return _Aliases(tuple(at_home), ()) if at_home else _NO_ALIASES
    given = (alias for entry in entries_of(attributes).values() for alias in aliases_in(entry))
    elsewhere = dict.fromkeys(alias for alias in given if alias not in at_home)
    return _Aliases(tuple(at_home), tuple(elsewhere)) if at_home or elsewhere else _NO_ALIASES


def aliases_of(attributes: Attributes | None) -> tuple[str, ...]:
    """Every alias that an item gives: in `aliases`, by its variants, and in its entries."""
    return _every(_aliases_of(attributes))


def _every(aliases: _Aliases | None) -> tuple[str, ...]:
    return aliases.at_home + aliases.elsewhere if aliases else ()


class Names:
    """Which item an id means: its own, or the one that lists it as an alias."""

    def __init__(self) -> None:
        self._aliases: dict[str, _Aliases] = {}
        self._claims: dict[str, str | set[str]] = {}
        """By alias, the item that lists it. Only the few that several items list take the room of a set."""

    def patch(self, changes: ItemChanges) -> None:
        for item_id, attributes in changes.items():
            self._set_aliases(item_id, _aliases_of(attributes))

    @contextmanager
    def patched_meanwhile(self, changes: ItemChanges) -> Iterator[None]:
        """Holds these changes for as long as the block lasts, and then takes them back."""
        before = {item_id: self._aliases.get(item_id) for item_id in changes}
        try:
            self.patch(changes)
            yield
        finally:
            for item_id, aliases in before.items():
                self._set_aliases(item_id, aliases)

    def __contains__(self, name: object) -> bool:
        return name in self._aliases or name in self._claims

    def __len__(self) -> int:
        return len(self._aliases)

    def is_item(self, name: str) -> bool:
        return name in self._aliases

    def resolve(self, name: str) -> str:
        """An item's own id beats an alias. Of items with an equal claim to one, the first by id has it."""
        if name not in self._claims or name in self._aliases:
            return name
        claims = self._claims[name]
        return claims if isinstance(claims, str) else self.items_named(name)[0]

    def items_named(self, name: str) -> list[str]:
        """The items with the best claim to a name, by id. A claim in the home market beats the others."""
        if name in self._aliases:
            return [name]
        claims = sorted(self.claimants(name))
        if len(claims) < 2:
            return claims
        return [item_id for item_id in claims if name in self._aliases[item_id].at_home] or claims

    def claimants(self, name: str) -> set[str]:
        """Every item that lists an alias, whichever of them it means."""
        claims = self._claims.get(name, ())
        return {claims} if isinstance(claims, str) else set(claims)

    def resolve_all(self, names: list[str]) -> list[str]:
        return [self.resolve(name) for name in names] if self._claims else names

    def names_of(self, item_id: str) -> list[str]:
        """Every id that means this item, its own first."""
        aliases = _every(self._aliases.get(item_id))
        return [item_id, *(alias for alias in aliases if alias != item_id == self.resolve(alias))]

    def moved_by(self, changes: ItemChanges) -> set[str]:
        """The ids that may mean another item once these changes are made."""
        moved: set[str] = set()
        for item_id, attributes in changes.items():
            if (old := self._aliases.get(item_id)) != (new := _aliases_of(attributes)):
                moved.update((item_id,), _every(old), _every(new))
        return moved

    def item_ids(self) -> list[str]:
        return list(self._aliases)

    def aliases(self) -> list[str]:
        return list(self._claims)

    def _set_aliases(self, item_id: str, aliases: _Aliases | None) -> None:
        """None removes the item."""
        if aliases == self._aliases.get(item_id):
            return
        for alias in _every(self._aliases.pop(item_id, None)):
            self._withdraw(alias, item_id)
        if aliases is not None:
            self._aliases[item_id] = aliases
            for alias in _every(aliases):
                self._claim(alias, item_id)

    def _claim(self, alias: str, item_id: str) -> None:
        claims = self._claims.setdefault(alias, item_id)
        if isinstance(claims, set):
            claims.add(item_id)
        elif claims != item_id:
            self._claims[alias] = {claims, item_id}

    def _withdraw(self, alias: str, item_id: str) -> None:
        claims = self._claims[alias]
        if isinstance(claims, set) and len(claims) > 1:
            claims.remove(item_id)
        else:
            del self._claims[alias]
