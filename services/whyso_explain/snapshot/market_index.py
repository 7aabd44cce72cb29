"""The catalogue index of a market other than the home market."""

from collections.abc import Iterable, Set
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from more_itertools import chunked

from whyso.graph.graph import Graph
from whyso.graph.phrases import SharedPhrase, phrase_in_both
from whyso.graph.rows import Rows, joined
from whyso.graph.semantics import item_node
from whyso.graph.word_index import WordIndex
from whyso.model.catalogue import Attributes, ItemChanges
from whyso.model.domain import Domain
from whyso.model.offers import in_market, is_available
from whyso_explain.snapshot.index import Index
from whyso_explain.snapshot.market_links import MarketLinks
from whyso_explain.snapshot.search import Search
from whyso_explain.wording.language import Languages

_BYTE = np.dtype([("byte", np.uint8)])
_TEXTS_AT_ONCE = 4_000


class MarketIndex(Index):
    """Holds only the market's entries, encoded. Columns and words are indexed once a request needs them."""

    def __init__(self, name: str, home: Index, graph: Graph, domain: Domain) -> None:
        market = domain.markets[name]
        self.domain = msgspec.structs.replace(domain, currency=market.currency or domain.currency)
        self.languages = Languages(self.domain)
        self.languages.default = self.languages.nearest(market.language)
        super().__init__(graph, domain, self.languages.default)
        self.name = name
        self.types = home.types
        self._home = home
        self._entries = Rows(_BYTE)
        """Each listed item's entry, as JSON."""
        self._words: WordIndex | None = None
        self.links = MarketLinks(graph, home, self, self._names)
        self.node_names = self.links.names

    @cached_property
    def search(self) -> Search:
        self._words = WordIndex(self._domain)
        self._patch_words(self._items())
        return Search(self._words)

    def patch_entries(self, changes: ItemChanges, entries: dict[str, dict[str, Attributes]]) -> None:
        """Call after the graph has been patched with the same changes, and before the home index is.

        `entries` holds those of each item that has any.
        """
        self._forget_results()
        self.links.follow_graph()
        is_indexed = self._has_columns() or self._words is not None or self.links.knows_any()
        changed = []
        names: set[str] = set()
        encoded: dict[int, bytes] = {}
        for item_id, attributes in changes.items():
            node = self._graph.own_node(item_node(item_id))
            entry = entries[item_id].get(self.name) if item_id in entries else None
            if entry is None and not self.listed[node]:
                continue
            if is_indexed:
                new = {} if attributes is None or entry is None else in_market(attributes, entry)
                old = self._read(node)
                self._change_columns(node, old, new)
                self.links.note_change(old, new)
                changed.append((node, new))
            self.listed[node] = entry is not None
            self.available[node] = entry is not None and self._graph.is_open[node] and is_available(entry)
            encoded[node] = b"" if entry is None else msgspec.json.encode(entry)
            if entry:
                names.update(entry)
                self._note_variants(entry)
        if encoded:
            self._entries.replace(np.array(list(encoded), np.intp), *joined(list(encoded.values()), _BYTE))
        self._names.update(names - self._names.keys())
        self._patch_words(changed)

    def make_room(self) -> None:
        super().make_room()
        self._entries.make_room(len(self.listed))
        if self._words is not None:
            self._words.make_room(len(self.listed))

    def attribute(self, name: str, items: Iterable[int]) -> dict[int, Any]:
        return {node: held[name] for node in items if name in (held := self._read(node))}

    def nodes(self) -> Iterable[int]:
        nodes: list[int] = np.flatnonzero(self.listed).tolist()
        return nodes

    def holds(self, node: int | None) -> bool:
        return self._home.holds(node)

    def shared_phrase(self, source: int, target: int) -> SharedPhrase | None:
        """Words link items by their home texts, so a phrase is quoted only if this market's have it too."""
        if (phrase := self._home.phrase_in_own_texts(source, target)) is None:
            return None
        return phrase_in_both(
            self._graph.words, phrase, self.attributes_of(source), self.attributes_of(target)
        )

    def _read(self, node: int) -> Attributes:
        if not self.listed[node]:
            return {}
        return in_market(self._home._read(node), msgspec.json.decode(self._entries.row(node).tobytes()))

    def _attribute_names(self) -> Set[str]:
        return self._names.keys() | self._home._attribute_names()

    def _patch_words(self, items: Iterable[tuple[int, Attributes]]) -> None:
        if self._words is None:
            return
        self._words.make_room(len(self.listed))
        for some in chunked(items, _TEXTS_AT_ONCE):
            shown = {node: attributes if self._graph.is_open[node] else None for node, attributes in some}
            self._words.patch(shown, self._graph.words.catalogue_size)
