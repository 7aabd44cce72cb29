"""The semantic model: which nodes an item's attributes link it to, and what those nodes are called."""

from bisect import bisect
from contextlib import suppress
from hashlib import blake2b
from itertools import pairwise
from math import inf

from whyso.events.fields import read_timestamp
from whyso.model.catalogue import Attributes
from whyso.model.domain import KIND_OF, Domain, Relation
from whyso.model.feedback import folded
from whyso.model.offers import number_of

ITEM = "item"
_ITEM_PREFIX = f"{ITEM}:"


def item_node(item_id: str) -> str:
    return _ITEM_PREFIX + item_id


def item_id_of(node: str) -> str | None:
    return node.removeprefix(_ITEM_PREFIX) if node.startswith(_ITEM_PREFIX) else None


def key_of(name: str) -> int:
    """A node's name as a number that is the same in every process."""
    return int.from_bytes(blake2b(folded(name).encode(), digest_size=8).digest()) >> 1


def time_of(value: object) -> float | None:
    """A date or a time, in Unix milliseconds."""
    if isinstance(value, int | float) or (isinstance(value, str) and value.lstrip()[:4].isdecimal()):
        with suppress(ValueError):
            return read_timestamp(value).timestamp() * 1000
    return None


def values_of(attribute: object) -> list[str]:
    """An attribute's values as text, so that 1995, 1995.0 and "1995" name one node."""
    texts = (_text(value) for value in (attribute if isinstance(attribute, list) else [attribute]))
    return list(dict.fromkeys(filter(None, texts)))


def _text(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case bool():
            return str(value).lower()
        case int() | float():
            return str(value).removesuffix(".0")
    return ""


def band_of(number: float, bands: list[float]) -> str:
    """The band that holds a number, its lower boundary included: `..50`, `50..100`, `100..`."""
    boundaries = ["", *map(_text, bands), ""]
    place = bisect(bands, number)
    return f"{boundaries[place]}..{boundaries[place + 1]}"


def bounds_of(band: str, bands: list[float]) -> tuple[float, float] | None:
    """The boundaries of a band that `band_of` names. None for any other text."""
    for low, high in pairwise([-inf, *bands, inf]):
        if band_of(low, bands) == band:
            return low, high
    return None


class SemanticModel:
    """A domain's relations, numbered, and its classes. The last relation is kind_of."""

    def __init__(self, domain: Domain) -> None:
        kind_of = Relation(singular="is a kind of", plural="are kinds of")
        self.relations = [*domain.relations.values(), kind_of]
        self.relation_names = [*domain.relations, KIND_OF]
        self.kind_of = len(domain.relations)
        self.attributes = list(domain.relations)
        """The name of each relation's attribute, by the relation's number."""
        to_values = [number for number in range(self.kind_of) if self.relations[number].type != ITEM]
        self._by_weight = sorted(to_values, key=lambda number: -self.relations[number].weight)
        self._types = {name.casefold(): relation.type for name, relation in domain.relations.items()}
        self._types |= {relation.type.casefold(): relation.type for relation in domain.relations.values()}
        self.class_links = sorted(
            (f"{relation.type}:{member}", f"{relation.type}:{name}")
            for relation in domain.relations.values()
            for name, members in relation.classes.items()
            for member in members
        )
        """Pairs of a value, or a class, and the class directly above it: (genre:Jazz, genre:Music)."""
        self.chains = _chains(self.class_links)
        """For each value, by its name in lower case: the shortest way up to each class above it."""
        self._members: dict[str, list[str]] = {}
        for value, chains in self.chains.items():
            for chain in chains:
                self._members.setdefault(folded(chain[-1]), []).append(value)

    def node_of(self, relation: int, value: object) -> str | None:
        """The node that one of an attribute's values links its item to, if any."""
        text = _text(value)
        bands = self.relations[relation].bands
        if bands:
            text = "" if (number := number_of(text)) is None else band_of(number, bands)
        return f"{self.relations[relation].type}:{text}" if text else None

    def first_values(self, attributes: Attributes, count: int) -> list[str]:
        """The nodes of up to `count` of an item's values: the first of each relation, the weightiest first.

        Relations that lead to other items are left out.
        """
        found: list[str] = []
        for relation in self._by_weight:
            if len(found) < count and (attribute := attributes.get(self.attributes[relation])) is not None:
                for value in attribute if isinstance(attribute, list) else [attribute]:
                    if node := self.node_of(relation, value):
                        found.append(node)
                        break
        return found

    def type_of(self, name: str) -> str:
        """The type of node that a request means. It may name the attribute `tags` for the type `tag`."""
        return self._types.get(name.casefold(), name)

    def typed(self, node: str) -> str:
        """Spells a node's name with its own type: `tags:wool` becomes `tag:wool`."""
        name, _, value = node.partition(":")
        return f"{self.type_of(name)}:{value if name == ITEM else value.strip()}"

    def members_of(self, node: str) -> list[str]:
        """The names, in lower case, of all the values and classes below a class: Jazz for Music."""
        return self._members.get(folded(node), [])


def _chains(class_links: list[tuple[str, str]]) -> dict[str, list[list[str]]]:
    if not class_links:
        return {}
    import networkx  # slow to load, and most domains have no classes

    hierarchy = networkx.DiGraph([(folded(member), folded(name)) for member, name in class_links])
    spelt = {folded(name): name for _, name in class_links}
    return {
        value: [[spelt[name] for name in way[1:]] for way in ways.values() if way[1:]]
        for value, ways in networkx.all_pairs_shortest_path(hierarchy)
    }
