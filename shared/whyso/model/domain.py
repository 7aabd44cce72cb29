"""A domain: the aspects that a site's reviews talk about and the relations that link its items."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from whyso.errors import InvalidError, choose_from, shown
from whyso.events.fields import MARKET_PATTERN

BUILT_IN = Path(__file__).with_name("domains")
DOMAIN_FILE = "domain.toml"
"""The domain file's name inside a folder that `whyso learn` wrote."""

SHOP = "products"
"""The built-in domain of shops."""
CATEGORY = "category"
"""The attribute by which an aspect may be limited to some items."""

VIEWED_TOGETHER = "viewed_together"
"""The relation of links learned from what people looked at."""
BOUGHT_TOGETHER = "bought_together"
"""The relation of links learned from what people bought."""
KIND_OF = "kind_of"
"""The relation of links from a value to its class."""
SHARED_WORDS = "shared_words"
"""The relation of links between items that have words in common."""
LEARNED_RELATIONS = VIEWED_TOGETHER, BOUGHT_TOGETHER
OWN_RELATIONS = KIND_OF, SHARED_WORDS, *LEARNED_RELATIONS
MOST_TEXTS = 10
"""How many attributes a domain's `text` may list."""

Currency = Annotated[str, Meta(pattern="^([A-Z]{3})?$")]


class Aspect(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Something that reviews talk about. Outside `words`, `a/b` is either word and `#` any number."""

    label: str = ""
    words: list[str] = []
    """Its names, and those of its parts."""
    hints: list[str] = []
    """Words that stand for it only in a clause that names no other aspect: "area"."""
    praise: list[str] = []
    """Phrases that praise it without naming it: "# minutes from"."""
    complaints: list[str] = []
    """Phrases that fault it without naming it: "thin walls"."""
    good: list[str] = []
    """Words that are praise when said of this aspect, whatever they mean elsewhere: "large"."""
    bad: list[str] = []
    """Words that are a complaint when said of this aspect: "small"."""
    categories: list[str] = []
    """If there are any, it is claimed only of items in these categories. "" stands for having none."""


class Relation(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A catalogue attribute that links an item to a node."""

    type: Annotated[str, Meta(pattern="^[^:]*$")] = ""
    """The type of the nodes it leads to; "item" if its values are item ids."""
    singular: str = ""
    """Its wording: "is directed by". The value follows it, or stands where `{}` does."""
    plural: str = ""
    weight: Annotated[float, Meta(ge=0, le=100)] = 1.0
    bands: list[float] = []
    """Rising boundaries that group a number into bands, each of them one node."""
    classes: dict[str, list[str]] = {}
    """Each class with the values or classes under it: Music = ["Jazz", "Rock"]."""


class FittedPolarity(Struct, forbid_unknown_fields=True):
    """What `whyso init` learned from a site's stars about which wording is praise and which a complaint."""

    model: str
    """The digest of the model's weights that it was fitted to. It means nothing to any others."""
    weights: Annotated[list[Annotated[float, Meta(ge=-100, le=100)]], Meta(min_length=384, max_length=384)]
    """One for each dimension of the encoder's vectors."""


class Market(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A store of the same shop, such as another country's."""

    language: str = ""
    """The language of its wording, where a request names none. By default the domain's."""
    currency: Currency = ""
    """The currency of its prices, and of orders that name none. By default the domain's."""


class Domain(Struct, forbid_unknown_fields=True, omit_defaults=True):
    aspects: dict[str, Aspect] = {}
    relations: dict[str, Relation] = {}
    reviewers: str = "reviewers"
    """What explanations call the people who write reviews: "guests", "diners"."""
    language: str = "en"
    """The language of the wording, where a request names none."""
    languages: dict[str, dict[str, Any]] = {}
    """The site's own message catalogues, by language. The explanation service checks them."""
    text: Annotated[list[str], Meta(max_length=MOST_TEXTS)] = msgspec.field(
        default_factory=lambda: ["label", "description"]
    )
    """The attributes whose words link items."""
    currency: Currency = ""
    """The ISO 4217 code of the catalogue's prices, and of reports: "EUR"."""
    rates: dict[Annotated[str, Meta(pattern="^[A-Z]{3}$")], Annotated[float, Meta(gt=0, le=1e9)]] = {}
    """What one unit of each other currency is worth in `currency`."""
    markets: dict[Annotated[str, Meta(pattern=MARKET_PATTERN)], Market] = {}
    shown: list[str] = []
    """Attributes that browsers may see although they make no links."""
    neutral: list[str] = []
    """Words and phrases that are no praise or complaint on this site: "horror", said of a film."""
    polarity: FittedPolarity | None = None
    folder: str = ""
    """Set on loading: the folder that holds what `whyso learn` fitted, if the domain is one."""

    @property
    def public_attributes(self) -> frozenset[str]:
        return frozenset({"url", "image", *self.relations, *self.shown})

    def market_named(self, given: str) -> Market:
        if given not in self.markets:
            cure = choose_from(given, self.markets) if self.markets else f"add [markets.{given}] to it"
            raise InvalidError(f"the domain has no market {shown(given)}: {cure}")
        return self.markets[given]

    def aspect_named(self, given: str) -> str:
        """The aspect with this name or label, in any letter case."""
        for name, aspect in self.aspects.items():
            if given.strip().casefold() in (name.casefold(), aspect.label.casefold()):
                return name
        raise InvalidError(f"the domain has no aspect {shown(given)}: {choose_from(given, self.aspects)}")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_domain(source: str) -> Domain:
    """Loads a built-in name, a TOML file or a learned folder, with every default filled in."""
    path = BUILT_IN / f"{source}.toml" if source in built_in_names() else Path(source)
    folder = str(path.resolve()) if path.is_dir() else ""
    path = path / DOMAIN_FILE if folder else path
    try:
        domain = parse_domain(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        names = ", ".join(built_in_names())
        raise InvalidError(
            f"cannot read the domain {path}: {error.strerror}. Give one of {names}, a TOML file, "
            "or a folder that `whyso learn` wrote"
        ) from None
    except UnicodeDecodeError:
        raise InvalidError(f"the domain {path} is not UTF-8 text: save it as UTF-8") from None
    except InvalidError as error:
        raise InvalidError(f"in the domain {path}: {error}") from None
    domain.folder = folder
    return domain


def parse_domain(text: str) -> Domain:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InvalidError(f"this is not valid TOML: {error}") from None
    aspects = _table(dict[str, Any], tables.pop("aspects", {}), "aspects")
    relations = _table(dict[str, Any], tables.pop("relations", {}), "relations")
    domain = _table(Domain, tables, "the top level")
    if domain.rates and not domain.currency:
        raise InvalidError(
            '[rates] needs the currency that they convert to: add one such as currency = "GBP"'
        )
    domain.aspects = {name: _aspect(name, table) for name, table in aspects.items()}
    domain.relations = {name: _relation(name, table, domain.language) for name, table in relations.items()}
    return domain


_T = TypeVar("_T")


def _table(kind: type[_T], table: object, where: str) -> _T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise InvalidError(f"{where}: {error}") from None


def _aspect(name: str, table: object) -> Aspect:
    if not re.fullmatch(r"[\w -]+", name):
        raise InvalidError(f"the aspect {shown(name)} needs a name of letters, digits, spaces, - and _")
    aspect = _table(Aspect, table, f"[aspects.{name}]")
    spoken = name.replace("_", " ")
    aspect.label = aspect.label or spoken.capitalize()
    aspect.words = aspect.words or [spoken]
    return aspect


def _relation(name: str, table: object, language: str) -> Relation:
    if name in (VIEWED_TOGETHER, KIND_OF):
        raise InvalidError(f"the relation name {name} is Whyso's own: choose another")
    relation = _table(Relation, table, f"[relations.{name}]")
    if any(low >= high for low, high in pairwise(relation.bands)):
        raise InvalidError(
            f"[relations.{name}]: bands is {relation.bands}; list the boundaries in rising order"
        )
    if relation.type == "item" and (relation.bands or relation.classes):
        raise InvalidError(f"[relations.{name}]: a relation between items cannot have bands or classes")
    if relation.classes:
        _refuse_cycles(name, relation.classes)
    relation.type = relation.type or name.replace(":", "_")
    relation.singular = relation.singular or f"has the {name.replace('_', ' ')}"
    if not relation.plural and language.lower().partition("-")[0] == "en":
        relation.plural = _plural(relation.singular)
    return relation


def _refuse_cycles(name: str, classes: dict[str, list[str]]) -> None:
    import networkx  # slow to load, and most domains have no classes

    hierarchy = networkx.DiGraph([(above, below) for above, members in classes.items() for below in members])
    for cycle in networkx.simple_cycles(hierarchy):
        raise InvalidError(
            f"[relations.{name}.classes]: {cycle[0]} is under itself, through {', '.join(cycle)}"
        )


def _plural(singular: str) -> str:
    """Makes a phrase's leading verb agree with a plural subject."""
    verb, space, rest = singular.partition(" ")
    irregular = {"is": "are", "was": "were", "has": "have"}
    regular = re.sub(r"(?<=ss|ch|sh)es$|(?<=[xo])es$|(?<!s)s$", "", re.sub(r"(?<=\w\w)ies$", "y", verb))
    return irregular.get(verb, regular) + space + rest
