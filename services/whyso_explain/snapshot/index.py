"""The catalogue index of the home market: items' attributes by node, and which items pass a filter."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import Any

import msgspec
import numpy as np
from cachetools import LRUCache

from whyso.errors import InvalidError, choose_from, shown
from whyso.events.offers import MARKETS
from whyso.graph.graph import Graph
from whyso.graph.phrases import SharedPhrase, shared_phrase
from whyso.graph.rows import Mask, grown
from whyso.graph.semantics import bounds_of, item_id_of, item_node
from whyso.model.catalogue import Attributes, ItemChanges, entries_of, variants_of
from whyso.model.domain import Domain
from whyso.model.offers import NOT_AT_HOME, NOT_OPTIONS, PRICE
from whyso_explain.snapshot.filters import Column
from whyso_explain.snapshot.rankings import Ranking, Score
from whyso_explain.snapshot.search import Matches, Search
from whyso_explain.snapshot.variants import VariantTable
from whyso_explain.wording.language import Language

_COLUMNS_KEPT = 64
_ITEMS_KEPT = 2_000
_MASKS_KEPT = 16
_SEARCHES_KEPT = 256
_ATTRIBUTES_APART = msgspec.json.Decoder(dict[str, msgspec.Raw])
_OWN_ATTRIBUTES = frozenset({"label", "type", "available", "created"})

_Groups = list[tuple[tuple[str, ...], list[tuple[str, str]]]]
"""Filters by the attributes that they are on. Each filter is its name and what it wants."""


class Index:
    def __init__(self, graph: Graph, domain: Domain, language: Language) -> None:
        self._graph = graph
        self._domain = domain
        self._language = language
        self._encoded: list[bytes] = []
        """By node, an item's attributes as JSON, in a fifth of the memory. It is empty for any other node.

        Hidden items are here too. Entries in the domain's markets are in those markets' indexes.
        """
        self.attributes_of = lru_cache(_ITEMS_KEPT)(self._read)
        """Gives an item's attributes in this market. Do not change them."""
        self.rankings: dict[Score, Ranking] = {}
        self._names: Counter[str] = Counter()
        """How many items have each attribute."""
        self._columns: LRUCache[str, Column] = LRUCache(_COLUMNS_KEPT)
        self._options: set[str] = set()
        """The options that any variant has had."""
        self._variants: VariantTable | None = None
        self._labels: dict[int, str] | None = None
        self._matching = lru_cache(_MASKS_KEPT)(self._passing)
        self._having = lru_cache(_MASKS_KEPT)(self._linked_to)
        self.search_for = lru_cache(_SEARCHES_KEPT)(self._matches)
        self.node_names: Sequence[str] | Mapping[int, str] = graph.node_names
        """Each node's name, as this market calls it."""
        self.types: Counter[str | None] = Counter()
        """How many items have each type."""
        self.listed: Mask = np.zeros(len(graph.keys), np.bool_)
        """Whether each node is an item that this market has, even if it is hidden or sold out."""
        self.available: Mask = np.zeros(len(graph.keys), np.bool_)
        """Whether each node is an item that may be recommended."""

    @cached_property
    def search(self) -> Search:
        return Search(self._graph.words)

    def make_room(self) -> None:
        if len(self.available) < len(self._graph.keys):
            self._matching.cache_clear()
            self._having.cache_clear()
        self.listed = grown(self.listed, len(self._graph.keys))
        self.available = grown(self.available, len(self._graph.keys))

    def patch(self, changes: ItemChanges) -> None:
        """Call after the graph has been patched with the same changes."""
        graph = self._graph
        self._forget_results()
        self._encoded += [b""] * (len(graph.node_names) - len(self._encoded))
        gone = []
        come = []
        for item_id, attributes in changes.items():
            node = graph.own_node(item_node(item_id))
            old = self._read(node)
            if self.holds(node):
                gone.append(old)
            self._encoded[node] = b""
            new = {}
            if attributes is not None:
                new = self._without_entries(attributes) if MARKETS in attributes else attributes
                self._encoded[node] = msgspec.json.encode(new)
                self._note_variants(new)
                come.append(new)
            self.listed[node] = attributes is not None and NOT_AT_HOME not in attributes
            self.available[node] = graph.is_open[node] and new.get("available", True)
            self._change_columns(node, old, new)
        self._names += Counter(name for attributes in come for name in attributes)
        self._names -= Counter(name for attributes in gone for name in attributes)
        self.types += Counter(attributes.get("type") for attributes in come)
        self.types -= Counter(attributes.get("type") for attributes in gone)

    def attribute(self, name: str, items: Iterable[int]) -> dict[int, Any]:
        """One attribute of many items, where they have it. Their other attributes are not decoded."""
        values = ((node, _ATTRIBUTES_APART.decode(self._encoded[node]).get(name)) for node in items)
        return {node: msgspec.json.decode(value) for node, value in values if value is not None}

    def nodes(self) -> Iterable[int]:
        """The items whose attributes it holds."""
        return compress(count(), self._encoded)

    def holds(self, node: int | None) -> bool:
        """Whether a node is an item of the catalogue, in any market and even if it is hidden."""
        return node is not None and node < len(self._encoded) and bool(self._encoded[node])

    def is_elsewhere(self, node: int) -> bool:
        """Whether a node is an item that only other markets have."""
        return not self.listed[node] and self.holds(node)

    def item_id(self, node: int) -> str:
        return self._graph.item_id(node)

    def label(self, node: int) -> str:
        name = self.node_names[node]
        if (item_id := item_id_of(name)) is None:
            return self._bare_label(name)
        return str(self.attributes_of(node).get("label", item_id))

    def labels(self, items: Iterable[int]) -> list[str]:
        """The labels of many items. The first call decodes every item's, and keeps them up to date."""
        if self._labels is None:
            given = self.attribute("label", self.nodes())
            self._labels = {node: str(label) for node, label in given.items()}
        labels = self._labels
        return [labels[node] if node in labels else self.item_id(node) for node in items]

    def label_in_sentence(self, node: int, language: Language) -> str:
        """A node's label for shoppers. An item that only other markets have is not called by their name."""
        if self.is_elsewhere(node):
            return language.say("item_elsewhere")
        return language.band(self.node_names[node]) or self.label(node)

    def label_of(self, name: str) -> str:
        """The label of any node's name. That of an item which is hidden or only elsewhere stays hidden."""
        node = self._graph.find(name)
        if node is None or not self._graph.is_open[node] or self.is_elsewhere(node):
            return self._bare_label(name)
        return self.label(node)

    def shared_phrase(self, source: int, target: int) -> SharedPhrase | None:
        """What a reason may quote of two items that words link."""
        return (
            self.phrase_in_own_texts(source, target) if self.listed[source] and self.listed[target] else None
        )

    def phrase_in_own_texts(self, source: int, target: int) -> SharedPhrase | None:
        return shared_phrase(self._graph.words, source, target, self.attributes_of(target))

    def matching(
        self,
        filters: Iterable[str],
        without: Iterable[str] = (),
        is_lenient: bool = False,
        also: Iterable[str] = (),
    ) -> Mask:
        """The nodes that pass `filters` (OR within an attribute, AND between them) and none of `without`.

        They must pass the filters in `also` too, and one variant must meet all those on options.
        A filter that makes no sense is refused or, if `is_lenient`, matches nothing. Do not change the mask.
        """
        return self._matching(tuple(filters), tuple(without), is_lenient, tuple(also))

    def holding(self, attributes: Iterable[str], is_wanted: Callable[[str], bool]) -> Mask:
        """The items with a value of one of these attributes that passes the test."""
        marked = np.zeros(len(self.available), np.bool_)
        for attribute in attributes:
            self._column(attribute).mark_where(marked, is_wanted)
        return marked

    def having(self, names: Iterable[str]) -> Mask:
        """The items whose attributes in this market would link them to each of these nodes."""
        marked = np.ones(len(self.available), np.bool_)
        for name in names:
            marked &= self._having(self._graph.model.typed(name))
        return marked

    def attributes_named(self, name: str) -> tuple[str, ...]:
        """The attributes that a filter's name means: itself, or those that link to nodes of that type."""
        if name in self._domain.public_attributes or name in _OWN_ATTRIBUTES:
            return (name,)
        of_type = tuple(each for each, relation in self._domain.relations.items() if relation.type == name)
        return of_type or ((name,) if name in self._attribute_names() else ())

    def _matches(self, query: str, is_owner: bool) -> Matches:
        return self.search.matches(query, is_owner, self.listed)

    def _passing(
        self, filters: tuple[str, ...], without: tuple[str, ...], is_lenient: bool, also: tuple[str, ...]
    ) -> Mask:
        groups = self._grouped(filters) + self._grouped(also)
        of_variants = [group for group in groups if not self._options.isdisjoint(group[0])]
        if of_variants:
            of_variants += [group for group in groups if group[0] == (PRICE,)]
        passing = np.ones(len(self.available), np.bool_)
        for marked in self._marked(of_variants, self._column, len(passing), is_lenient):
            passing &= marked
        # An item has the options of all its available variants, which settles a filter on only one.
        if len(of_variants) > 1:
            table = self._variant_table(
                {attribute for attributes, _ in of_variants for attribute in attributes}
            )
            marks = self._marked(of_variants, table.columns.__getitem__, table.size, is_lenient=True)
            table.decide(passing, np.logical_and.reduce(list(marks)))
        others = [group for group in groups if group not in of_variants]
        for marked in self._marked(others, self._column, len(passing), is_lenient):
            passing &= marked
        for marked in self._marked(self._grouped(without), self._column, len(passing), is_lenient):
            passing &= ~marked
        return passing

    def _grouped(self, filters: Iterable[str]) -> _Groups:
        groups: defaultdict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
        for text in filters:
            name, _, wanted = text.partition(":")
            groups[self.attributes_named(name) or (name,)].append((name, wanted))
        return list(groups.items())

    def _marked(
        self, groups: _Groups, column_of: Callable[[str], Column], size: int, is_lenient: bool
    ) -> Iterator[Mask]:
        for _, filters in groups:
            marked = np.zeros(size, np.bool_)
            for name, wanted in filters:
                with suppress(*[InvalidError] * is_lenient):
                    self._mark(marked, name, wanted, column_of)
            yield marked

    def _mark(self, marked: Mask, name: str, wanted: str, column_of: Callable[[str], Column]) -> None:
        if not (attributes := self.attributes_named(name)):
            known = {*self._attribute_names(), *self._domain.public_attributes}
            raise InvalidError(f"no item has the attribute {shown(name)}: {choose_from(name, known)}")
        for attribute in attributes:
            for value in self._with_members(attribute, wanted):
                column_of(attribute).mark(marked, value)

    def _linked_to(self, name: str) -> Mask:
        node_type, _, value = name.partition(":")
        marked = np.zeros(len(self.available), np.bool_)
        for attribute, relation in self._domain.relations.items():
            if relation.type != node_type:
                continue
            if not relation.bands:
                for each in self._with_members(attribute, value):
                    self._column(attribute).mark_value(marked, each)
            elif bounds := bounds_of(value, relation.bands):
                self._column(attribute).mark_band(marked, *bounds)
        return marked

    def _with_members(self, attribute: str, value: str) -> list[str]:
        """A value, and all below it if it is a class."""
        model = self._graph.model
        members = (
            model.members_of(model.typed(f"{attribute}:{value}"))
            if attribute in self._domain.relations
            else ()
        )
        return [value, *(member.partition(":")[2] for member in members)]

    def _bare_label(self, name: str) -> str:
        return self._language.band(name) or name.partition(":")[2]

    def _attribute_names(self) -> Set[str]:
        return self._names.keys()

    def _items(self) -> Iterator[tuple[int, Attributes]]:
        return ((node, self._read(node)) for node in self.nodes())

    def _read(self, node: int) -> Attributes:
        return msgspec.json.decode(self._encoded[node]) if self.holds(node) else {}

    def _column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.attribute(name, self.nodes()))
        return self._columns[name]

    def _variant_table(self, names: set[str]) -> VariantTable:
        held = self._variants.columns.keys() if self._variants else set()
        if self._variants is None or not names <= held:
            self._variants = VariantTable(names | held if len(held) < _COLUMNS_KEPT else names, self._items())
        return self._variants

    def _has_columns(self) -> bool:
        return bool(self._columns) or self._variants is not None or self._labels is not None

    def _change_columns(self, node: int, old: Attributes, new: Attributes) -> None:
        for name, column in self._columns.items():
            column.change(node, old.get(name), new.get(name))
        if self._variants:
            self._variants.change(node, old, new)
        if self._labels is not None:
            self._labels.pop(node, None)
            if "label" in new:
                self._labels[node] = str(new["label"])

    def _note_variants(self, fields: Attributes) -> None:
        for variant in variants_of(fields):
            self._options.update(variant.keys() - NOT_OPTIONS)

    def _without_entries(self, attributes: Attributes) -> Attributes:
        """Leaves out what the markets' own indexes hold. An entry in an unknown market stays an attribute."""
        if not (entries := entries_of(attributes)):
            return attributes
        own = {name: value for name, value in attributes.items() if name not in (MARKETS, NOT_AT_HOME)}
        if unknown := {name: entry for name, entry in entries.items() if name not in self._domain.markets}:
            own[MARKETS] = unknown
        return own

    def _forget_results(self) -> None:
        self.make_room()
        self._matching.cache_clear()
        self._having.cache_clear()
        self.search_for.cache_clear()
        self.attributes_of.cache_clear()
