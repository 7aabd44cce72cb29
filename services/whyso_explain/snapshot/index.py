"""The catalogue index: items' attributes by node, and which items pass a filter."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

import numpy as np
from cachetools import LRUCache

from whyso.errors import InvalidError, choose_from, shown
from whyso.graph.graph import Graph
from whyso.graph.rows import Mask, grown
from whyso.graph.semantics import item_id_of, item_node
from whyso.model.catalogue import Attributes, ItemChanges
from whyso.model.domain import Domain
from whyso_explain.snapshot.filters import Column
from whyso_explain.wording.language import Language

_COLUMNS_KEPT = 64
_MASKS_KEPT = 16
_OWN_ATTRIBUTES = frozenset({"label", "type", "available", "created"})


class Index:
    def __init__(self, graph: Graph, domain: Domain, language: Language) -> None:
        self._graph = graph
        self._domain = domain
        self._language = language
        self._columns: LRUCache[str, Column] = LRUCache(_COLUMNS_KEPT)
        self._names: Counter[str] = Counter()
        """How many items have each attribute."""
        self._matching = lru_cache(_MASKS_KEPT)(self._passing)
        self.attributes: dict[int, Attributes] = {}
        """Of every item in the catalogue, hidden ones too."""
        self.types: Counter[str | None] = Counter()
        """How many items have each type."""
        self.available: Mask = np.zeros(len(graph.keys), np.bool_)
        """Whether each node is an item that may be recommended."""

    def make_room(self) -> None:
        if len(self.available) < len(self._graph.keys):
            self._matching.cache_clear()
        self.available = grown(self.available, len(self._graph.keys))

    def patch(self, changes: ItemChanges) -> None:
        """Call after the graph has been patched with the same changes."""
        graph = self._graph
        self.make_room()
        self._matching.cache_clear()
        gone = []
        come = []
        for item_id, attributes in changes.items():
            node = graph.own_node(item_node(item_id))
            if (old := self.attributes.pop(node, None)) is not None:
                gone.append(old)
            if attributes is not None:
                self.attributes[node] = attributes
                come.append(attributes)
            old = old or {}
            new = attributes or {}
            self.available[node] = graph.is_open[node] and new.get("available", True)
            for name, column in self._columns.items():
                column.change(node, old.get(name), new.get(name))
        self._names += Counter(name for attributes in come for name in attributes)
        self._names -= Counter(name for attributes in gone for name in attributes)
        self.types += Counter(attributes.get("type") for attributes in come)
        self.types -= Counter(attributes.get("type") for attributes in gone)

    def item_id(self, node: int) -> str:
        return self._graph.item_id(node)

    def label(self, node: int) -> str:
        name = self._graph.node_names[node]
        if (item_id := item_id_of(name)) is None:
            return self._bare_label(name)
        return str(self.attributes.get(node, {}).get("label", item_id))

    def label_of(self, name: str) -> str:
        """The label of any node's name. A hidden item's label stays hidden."""
        node = self._graph.find(name)
        return self.label(node) if node is not None and self._graph.is_open[node] else self._bare_label(name)

    def matching(self, filters: Iterable[str], without: Iterable[str] = (), is_lenient: bool = False) -> Mask:
        """The nodes that pass `filters` (OR within an attribute, AND between them) and none of `without`.

        A filter that makes no sense is refused or, if `is_lenient`, matches nothing. Do not change the mask.
        """
        return self._matching(tuple(filters), tuple(without), is_lenient)

    def _passing(self, filters: tuple[str, ...], without: tuple[str, ...], is_lenient: bool) -> Mask:
        passing = np.ones(len(self.available), np.bool_)
        for marked in self._marked(filters, is_lenient):
            passing &= marked
        for marked in self._marked(without, is_lenient):
            passing &= ~marked
        return passing

    def holding(self, attributes: Iterable[str], is_wanted: Callable[[str], bool]) -> Mask:
        """The items with a value of one of these attributes that passes the test."""
        marked = np.zeros(len(self.available), np.bool_)
        for attribute in attributes:
            self._column(attribute).mark_where(marked, is_wanted)
        return marked

    def attributes_named(self, name: str) -> tuple[str, ...]:
        """The attributes that a filter's name means: itself, or those that link to nodes of that type."""
        if name in self._domain.public_attributes or name in _OWN_ATTRIBUTES:
            return (name,)
        of_type = tuple(each for each, relation in self._domain.relations.items() if relation.type == name)
        return of_type or ((name,) if name in self._names else ())

    def _marked(self, filters: Iterable[str], is_lenient: bool) -> Iterable[Mask]:
        marked: defaultdict[tuple[str, ...], Mask] = defaultdict(
            lambda: np.zeros(len(self.available), np.bool_)
        )
        for text in filters:
            name, _, wanted = text.partition(":")
            attributes = self.attributes_named(name)
            with suppress(*[InvalidError] * is_lenient):
                self._mark(marked[attributes or (name,)], name, attributes, wanted)
        return marked.values()

    def _mark(self, marked: Mask, name: str, attributes: tuple[str, ...], wanted: str) -> None:
        if not attributes:
            known = {*self._names, *self._domain.public_attributes}
            raise InvalidError(f"no item has the attribute {shown(name)}: {choose_from(name, known)}")
        for attribute in attributes:
            for value in self._with_members(attribute, wanted):
                self._column(attribute).mark(marked, value)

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

    def _column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(
                {node: held[name] for node, held in self.attributes.items() if name in held}
            )
        return self._columns[name]
