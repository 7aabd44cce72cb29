"""The graph as a process holds it: numbered nodes, with the catalogue's links and the clicks' counts."""

import time
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import NamedTuple

import msgspec
import numpy as np

from whyso.graph.counts import PAIR, SUMMARY, Counts, landmark, recent_orders_of
from whyso.graph.newness import NewItems, first_import_end, new_items_at
from whyso.graph.popularity import Popularity
from whyso.graph.relinking import LINK, checksums, relink
from whyso.graph.rows import Keys, Nodes, Rows, grown, joined, key_table, put_keys
from whyso.graph.semantics import ITEM, SemanticModel, item_id_of, item_node, key_of, time_of
from whyso.graph.word_index import WordIndex
from whyso.model.catalogue import Attributes, ItemChanges, Names
from whyso.model.domain import Domain
from whyso.model.feedback import folded
from whyso.settings import Spreading

_RUN_LAYOUT = 2
"""Raise it when runs are made or packed in another way, so that those in Redis are made again."""
NODE = np.dtype(
    [
        ("rarity", np.float64),  # of a value: ln(1 + items / items with it)
        ("landmark", np.float64),  # of an item's counts, like `evidence`
        ("evidence", np.float64),
        ("checksum", np.int64),  # of an item's links and words; 0 unless it is open
        ("next_alias", np.int64),  # the next id whose counts are this item's, or -1
        ("edited", np.int64),  # the graph's clock when a reason that names it may last have become false
        ("counted", np.int64),  # the graph's clock when its counts last changed
        ("created", np.float64),  # an item's `created`, or else its first arrival, in Unix milliseconds
        ("is_dated", np.bool_),  # whether it has a `created`
    ],
    align=True,
)


class Chains(NamedTuple):
    """The shortest way from each value up to each class above it."""

    keys: Keys
    """One number for each pair of a value and a class above it, `value << 32 | class`, in rising order."""
    nodes: Nodes
    """For each key, the nodes on the way from the value up to the class. A short row ends in -1."""
    code: int
    """The link code of the relation kind_of, which leads from a value to its class."""


class Graph:
    """The catalogue and what clicks have taught, as arrays that are indexed by node number.

    A node is an item, a value such as a brand, or a class of values. Its number differs from process to
    process, while its name and its key are the same everywhere.
    """

    def __init__(self, domain: Domain, settings: Spreading) -> None:
        self.model = SemanticModel(domain)
        self.settings = settings
        self.names = Names()
        self.catalogue = Rows(LINK)
        self.relation_weights = np.array([relation.weight for relation in self.model.relations])
        self.words = WordIndex(domain)
        self.pairs = Rows(PAIR)
        self.order_pairs = Rows(PAIR)
        self.popularity = Popularity(settings)
        self.node_names: list[str] = []
        self.nodes = np.zeros(0, NODE)
        self.keys = np.zeros(0, np.int64)
        self.is_item = np.zeros(0, np.bool_)
        self.is_open = np.zeros(0, np.bool_)
        """Whether energy may enter: false for an item that is hidden, deleted or yet to arrive."""
        self.types = np.zeros(0, np.int32)
        self.meanings = np.zeros(0, np.intp)
        """By node: the item that it is an alias of, or else the node itself."""
        self.type_numbers: dict[str, int] = {}
        self.clock = 1
        """Counts the patches, so that a cached run can tell whether it is older than a change."""
        self.rows_patched = 0
        """How many items and counts it has been patched with."""
        self.last_edit = 0
        self.last_move = 0
        """The clock when any item's links last changed, and when the site's totals of clicks last moved."""
        basis = _RUN_LAYOUT, version("whyso"), domain.relations, self.words.fields, settings.model_dump()
        self.seed = key_of(msgspec.json.encode(basis).decode())
        """A hash of the release, the domain and the settings. Only graphs with one seed share stored runs."""
        self._arrivals = np.zeros(0)
        self._import_end: float | None = None
        self._numbers: dict[str, int] = {}
        """Each node's number, by its name in lower case."""
        self._open_items: dict[str, int] = {}
        self._catalogue_size = 0.0
        self._placed = 0
        """How many nodes are in the arrays, and in `table`, where compiled code finds them by key."""
        self._make_room(256)
        kind_of = 2 * self.model.kind_of
        classes = [
            (self._node(member), self._node(name), kind_of, -1) for member, name in self.model.class_links
        ]
        self._place_nodes()
        self._relink(np.zeros(0, np.intp), np.array(classes, np.intp).reshape(-1, 4))
        self.chains = self._chains()

    @property
    def viewers(self) -> np.typing.NDArray[np.float64]:
        return self.popularity.levels["viewers"]

    @property
    def open_item_count(self) -> int:
        """How many items are in the catalogue and not hidden."""
        return len(self._open_items)

    def find(self, name: str) -> int | None:
        """The node of this name, or of the item that it is an alias of."""
        item_id = item_id_of(name := self.model.typed(name))
        return self._numbers.get(folded(name if item_id is None else item_node(self.names.resolve(item_id))))

    def own_node(self, name: str) -> int:
        """The node of a name that the graph was patched with, even if it is now an alias."""
        return self._numbers[folded(name)]

    def holds(self, name: str) -> bool:
        return folded(name) in self._numbers

    def item_nodes(self, item_ids: Iterable[str]) -> list[int]:
        """The nodes of these item ids, without following aliases. Unknown ids are left out."""
        nodes = (self._numbers.get(item_node(item_id)) for item_id in item_ids)
        return [node for node in nodes if node is not None]

    def item_id(self, node: int) -> str:
        return self.node_names[node].partition(":")[2]

    def find_item(self, item_id: str) -> int | None:
        """The node of an item that is there and not hidden."""
        return self._open_items.get(item_id) or self._open_items.get(self.names.resolve(item_id))

    def find_items(self, item_ids: list[str]) -> list[int | None]:
        found = [*map(self._open_items.get, item_ids)]
        return [*map(self.find_item, item_ids)] if None in found else found

    def new_items(self) -> NewItems:
        """The times between which an item counts as new now."""
        if self._import_end is None:
            self._import_end = first_import_end(self._arrivals[self.is_item & self.is_open])
        return new_items_at(time.time() * 1000, self._import_end)

    def patch_items(self, changes: ItemChanges, arrivals: Mapping[str, int]) -> list[int]:
        """Takes up items' present attributes, and when each first arrived.

        Returns the items whose links, words or aliases have changed.
        """
        self.clock += 1
        ids = self.names.moved_by(changes)
        self.names.patch(changes)
        items = np.array([self._node(item_node(item_id)) for item_id in changes], np.intp)
        shown = [None if each is None or each.get("hidden") else each for each in changes.values()]
        made = self._links_of(items, shown)
        is_open = np.array([each is not None for each in shown], np.bool_)
        self._place_nodes()
        for item_id, node, opens in zip(changes, items.tolist(), is_open.tolist(), strict=True):
            if opens:
                self._open_items[item_id] = node
            else:
                self._open_items.pop(item_id, None)
        self.types[items[is_open]] = [
            self.type_number(each.get("type", ITEM)) for each in shown if each is not None
        ]
        self._note_dates(items, shown, [arrivals.get(item_id, 0) for item_id in changes])
        self.rows_patched += len(changes)
        texts = self.words.patch(dict(zip(items.tolist(), shown, strict=True)), self._rounded_size())
        sums = (checksums(items, made, self.keys) + 2 * np.array(texts, np.int64)) * is_open
        changed = items[sums != self.nodes["checksum"][items]]
        self.is_open[items] = is_open
        self.nodes["checksum"][items] = sums
        if len(changed):
            self._relink(changed, made[np.isin(made[:, 0], changed, kind="table")])
        edited: list[int] = changed.tolist()
        edited += self._resolve(ids)
        if edited:
            self.note_edited(edited)
            self._import_end = None
        return edited

    def patch_counts(self, changes: Mapping[str, Counts | None]) -> None:
        """Takes up items' present counts.

        A login can show that two of a pair's people were one, so that too few made it. Its item then counts
        as edited, which drops at once the runs that named the pair.
        """
        self.clock += 1
        self.rows_patched += len(changes)
        ids = np.array([self._node(item_node(item_id)) for item_id in changes], np.intp)
        self._place_nodes()
        counts = [each or Counts() for each in changes.values()]
        summaries, _ = joined([each.summary for each in counts], SUMMARY)
        self.pairs.replace(ids, *joined([each.pairs for each in counts], PAIR))
        self.order_pairs.replace(ids, *joined([each.order_pairs for each in counts], PAIR))
        has_retracted = summaries["retractions"] != self.popularity.summaries["retractions"][ids]
        self.popularity.summaries[ids] = summaries
        self.popularity.recent_orders[ids] = recent_orders_of(counts, summaries, self.settings.half_life_days)
        self.nodes["evidence"][ids] = summaries["evidence"]
        self.nodes["landmark"][ids] = landmark(summaries["day"], self.settings.half_life_days)
        self._sum_up(
            self._resolve([name for name in changes if self.names.resolve(name) != name]) + ids.tolist()
        )
        self.nodes["counted"][self.meanings[ids]] = self.clock
        self.note_edited(self.meanings[ids[has_retracted]].tolist())

    def note_counted(self, ids: list[int]) -> None:
        """Notes that these items' counts are newer than the stored runs, and that so may be any login."""
        self.clock += 1
        items = self.meanings[ids]
        self.nodes["counted"][items] = self.clock
        self.note_edited(items[self.popularity.summaries["retractions"][ids] > 0].tolist())

    def note_edited(self, items: list[int]) -> None:
        """Outdates the runs and the rows of links that hold these items."""
        if items:
            self.nodes["edited"][items] = self.clock
            self.last_edit = self.clock

    def _note_dates(self, items: Nodes, attributes: list[Attributes | None], arrivals: list[int]) -> None:
        given = [time_of(each["created"]) if each and "created" in each else None for each in attributes]
        self.nodes["is_dated"][items] = [date is not None for date in given]
        self.nodes["created"][items] = [
            arrival if date is None else date for date, arrival in zip(given, arrivals, strict=True)
        ]
        if (self._arrivals[items] != arrivals).any():
            self._arrivals[items] = arrivals
            self._import_end = None

    def _rounded_size(self) -> float:
        """The number of items, rounded up so that a new one seldom changes the rarity of every value."""
        return float(2 ** (np.ceil(4 * np.log2(len(self._open_items) + 1)) / 4))

    def _chains(self) -> Chains:
        ways = [
            [*map(self.own_node, (value, *chain))]
            for value, chains in self.model.chains.items()
            for chain in chains
        ]
        ways.sort(key=lambda way: (way[0], way[-1]))
        longest = max(map(len, ways), default=1)
        nodes = np.array([way + [-1] * (longest - len(way)) for way in ways], np.intp).reshape(-1, longest)
        return Chains(
            np.array([way[0] << 32 | way[-1] for way in ways], np.int64), nodes, 2 * self.model.kind_of
        )

    def _links_of(self, items: Nodes, attributes: list[Attributes | None]) -> Nodes:
        """The links from these items to their values, as rows of item, target, code and via."""
        # Many items share a value, so each relation remembers the links to the values that it has met.
        linking = [
            (number, name, dict[object, list[int]]()) for number, name in enumerate(self.model.attributes)
        ]
        links = list[int]()
        ends = [0]
        for each in attributes:
            for relation, name, known in linking if each else ():
                if (attribute := each.get(name)) is not None:  # type: ignore[union-attr]
                    for value in attribute if type(attribute) is list else (attribute,):
                        if (key := value if type(value) is str else (repr(value),)) not in known:
                            known[key] = self._links_to(relation, value)
                        links += known[key]
            ends.append(len(links) // 3)
        made = np.column_stack(
            [items.repeat(np.diff(ends)), np.fromiter(links, np.intp, len(links)).reshape(-1, 3)]
        )
        return made.compress(made[:, 0] != made[:, 1], axis=0)

    def _links_to(self, relation: int, value: object) -> list[int]:
        """The links that one value gives an item: one to the value, and one to each class above it.

        They come as a flat list, with a target, a code and a via for each link.
        """
        if (name := self.model.node_of(relation, value)) is None:
            return []
        links = [node := self._node(name), 2 * relation, -1]
        for chain in self.model.chains.get(folded(name), ()):
            links += self._node(chain[-1]), 2 * relation, node
        return links

    def _relink(self, items: Nodes, made: Nodes) -> None:
        nodes = relink(self.catalogue, self.keys, items, made)
        size = self._rounded_size()
        changed = nodes if size == self._catalogue_size else slice(None)
        self.nodes["rarity"][changed] = np.log1p(size / np.maximum(self.catalogue.lengths(changed), 1))
        self._catalogue_size = size

    def _resolve(self, item_ids: Iterable[str]) -> list[int]:
        """Points each id's node at the item that the id now means, after aliases have changed.

        Returns the items that gained or lost an alias.
        """
        moved = []
        for name in item_ids:
            if (node := self._numbers.get(item_node(name))) is not None:
                meaning = self._numbers[item_node(self.names.resolve(name))]
                if meaning != self.meanings[node]:
                    moved += [int(self.meanings[node]), meaning]
                    self.meanings[node] = meaning
        if not moved:
            return []
        aliases = np.flatnonzero(self.meanings != np.arange(len(self.meanings)))
        aliases = aliases[np.isin(self.meanings[aliases], moved)]
        next_alias = self.nodes["next_alias"]
        next_alias[moved] = -1
        for alias in aliases[np.argsort(self.keys[aliases])].tolist():
            item = self.meanings[alias]
            next_alias[alias] = next_alias[item]
            next_alias[item] = alias
        self._sum_up(moved)
        return moved

    def _sum_up(self, ids: list[int]) -> None:
        """Brings the popularity of these ids' items up to date."""
        found = [np.array(ids, np.intp), more := self.meanings[ids]]
        while len(more := (following := self.nodes["next_alias"][more])[following >= 0]):
            found.append(more)
        if self.popularity.update(np.unique(np.concatenate(found)), self.meanings):
            self.last_move = self.clock

    def _node(self, name: str) -> int:
        """The node of a name. A new one is numbered now, and is in the arrays after `_place_nodes`."""
        node = self._numbers.setdefault(folded(name), len(self.node_names))
        if node == len(self.node_names):
            self.node_names.append(name)
        elif name != self.node_names[node] and not name.islower():
            self.node_names[node] = name  # the latest spelling that someone gave capitals
        return node

    def _place_nodes(self) -> None:
        first = self._placed
        end = len(self.node_names)
        if first == end:
            return
        if end > len(self.keys):
            self._make_room(end * 5 // 4)
        names = self.node_names[first:]
        types = [name.partition(":")[0] for name in names]
        numbers = {name: self.type_number(name) for name in dict.fromkeys(types)}
        self.keys[first:end] = [*map(key_of, names)]
        self.types[first:end] = [*map(numbers.__getitem__, types)]
        self.is_item[first:end] = [name == ITEM for name in types]
        self.is_open[first:end] = ~self.is_item[first:end]
        self._enter_keys(first, end)
        self._placed = end

    def _enter_keys(self, first: int, end: int) -> None:
        put_keys(self.table, np.column_stack([self.keys[first:end], np.arange(first, end)]))

    def type_number(self, node_type: str) -> int:
        return self.type_numbers.setdefault(node_type.casefold(), len(self.type_numbers))

    def _make_room(self, size: int) -> None:
        held = len(self.keys)
        self.keys = grown(self.keys, size)
        self.types = grown(self.types, size)
        self.nodes = grown(self.nodes, size)
        self._arrivals = grown(self._arrivals, size)
        self.slots = np.full(size, -1, np.intp)
        """Scratch space for compiled code, which is all -1 between calls."""
        self.vector = np.zeros(size)
        """Scratch space for compiled code, which is all 0 between calls."""
        self.is_item = grown(self.is_item, size)
        self.is_open = grown(self.is_open, size)
        self.meanings = np.concatenate([self.meanings, np.arange(held, size)])
        self.nodes["next_alias"][held:] = -1
        self.table = key_table(size)
        self._enter_keys(0, self._placed)
        for part in (self.catalogue, self.words, self.pairs, self.order_pairs, self.popularity):
            part.make_room(size)
