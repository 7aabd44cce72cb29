"""Makes what is said of links true in a market.

Markets share the graph, whose values are the home market's. A value is named in a market only if both of
the items that it joins have it there, under one name. A band of prices never is.
"""

from collections.abc import Callable, Container
from functools import lru_cache
from itertools import pairwise

from whyso.graph.counts import ALIKE
from whyso.graph.graph import Graph
from whyso.graph.paths import Path
from whyso.graph.semantics import item_id_of
from whyso.model.catalogue import Attributes
from whyso.model.feedback import folded
from whyso.model.offers import PRICE
from whyso_explain.snapshot.index import Index

_ITEMS_ASKED = 10
"""A value's name in a market is the first that two of its items give in its place, of so many at most."""
_RESULTS_KEPT = 10_000


class _Names(dict[int, str]):
    """Finds a node's name when it is first looked up."""

    def __init__(self, find: Callable[[int], str]) -> None:
        self._find = find

    def __missing__(self, node: int) -> str:
        self[node] = self._find(node)
        return self[node]


class MarketLinks:
    def __init__(self, graph: Graph, home: Index, market: Index, given: Container[str]) -> None:
        """`given` holds the attributes that any of the market's entries gives."""
        self._graph = graph
        self._home = home
        self._market = market
        self._given = given
        self._followed = graph.last_edit
        self.names = _Names(self._name_of)
        """Each node's name in the market: category:Küche for category:Kitchen."""
        self.true_paths = lru_cache(_RESULTS_KEPT)(self._true_paths)
        self._has = lru_cache(_RESULTS_KEPT)(self._has_value)

    def knows_any(self) -> bool:
        """Whether it has found anything yet that a change could outdate."""
        return bool(self.names or self._has.cache_info().currsize)

    def follow_graph(self) -> None:
        if self._followed != self._graph.last_edit:
            self._followed = self._graph.last_edit
            self._forget()

    def note_change(self, old: Attributes, new: Attributes) -> None:
        """Takes note of an item's change in the market. One of stock or price outdates nothing."""
        linked = (name for name in self._graph.model.attributes if name != PRICE)
        if bool(old) != bool(new) or any(old.get(name) != new.get(name) for name in linked):
            self._forget()

    def is_price(self, name: str) -> bool:
        """Whether a node's name is that of a price, or of a band of them."""
        model = self._graph.model
        return PRICE in model.attributes and model.type_of(name.partition(":")[0]) == model.type_of(PRICE)

    def may_differ(self, name: str) -> bool:
        """Whether the items that have a value in the market may be others than those that have it at home."""
        attributes = self._market.attributes_named(self._graph.model.typed(name).partition(":")[0])
        return item_id_of(name) is None and (
            self.is_price(name) or any(each in self._given for each in attributes)
        )

    def _forget(self) -> None:
        self.names.clear()
        self.true_paths.cache_clear()
        self._has.cache_clear()

    def _true_paths(self, paths: tuple[Path, ...]) -> tuple[Path, ...]:
        """One reason's paths. A way through a value that cannot be named becomes a link that names none."""
        if all(map(self._is_true, paths)):
            return paths
        mended = dict.fromkeys(map(self._mended, paths))
        return tuple([path for path in mended if path.codes != (~ALIKE,)] or mended)

    def _mended(self, path: Path) -> Path:
        is_item = self._graph.is_item
        ends = [place for place, node in enumerate(path.nodes) if place == 0 or is_item[node]]
        nodes = [path.nodes[0]]
        codes: list[int] = []
        for first, last in pairwise(ends):
            way = Path(path.nodes[first : last + 1], path.codes[first:last])
            is_true = self._is_true(way)
            nodes += way.nodes[1:] if is_true else way.nodes[-1:]
            codes += way.codes if is_true else [~ALIKE]
        return Path(tuple(nodes), tuple(codes))

    def _is_true(self, path: Path) -> bool:
        nodes = path.nodes
        for place, code in enumerate(path.codes):
            # An even code leads up from an item to its value, or from a value to its class.
            if code >= 0 and not self._has(nodes[place + code % 2], code // 2, nodes[place + 1 - code % 2]):
                return False
        return True

    def _has_value(self, holder: int, relation: int, value: int) -> bool:
        """Whether a link of the catalogue holds in the market."""
        model = self._graph.model
        if relation == model.kind_of:  # classes are of the home market's values
            return all(self.names[node] == self._graph.node_names[node] for node in (holder, value))
        attribute = model.attributes[relation]
        if attribute == PRICE or not self._market.listed[holder]:
            return False
        if attribute not in self._given:
            return True
        name = self.names[value]
        held = self._values(self._market, holder, relation)
        return name in held or folded(name) in map(folded, held)

    def _name_of(self, node: int) -> str:
        name = self._graph.node_names[node]
        if self._graph.is_item[node] or self.is_price(name) or not self.may_differ(name):
            return name
        links = self._graph.catalogue.row(node)
        links = links[self._market.listed[links["target"]] & (links["via"] < 0)][:_ITEMS_ASKED]
        given: list[str] = []
        for item, code in zip(links["target"].tolist(), links["code"].tolist(), strict=True):
            if in_its_place := self._in_place_of(name, item, code // 2):
                if in_its_place in given:
                    return in_its_place
                given.append(in_its_place)
        return next(iter(given), name)

    def _in_place_of(self, name: str, item: int, relation: int) -> str | None:
        """The value that an item has in the market where it has this one at home."""
        at_home = list(map(folded, self._values(self._home, item, relation)))
        here = self._values(self._market, item, relation)
        if folded(name) in map(folded, here):
            return name
        is_parallel = len(here) == len(at_home) and folded(name) in at_home
        return here[at_home.index(folded(name))] if is_parallel else None

    def _values(self, index: Index, item: int, relation: int) -> list[str]:
        model = self._graph.model
        attribute = index.attributes_of(item).get(model.attributes[relation])
        values = attribute if isinstance(attribute, list) else [attribute]
        return [name for value in values if (name := model.node_of(relation, value))]
