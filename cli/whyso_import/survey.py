"""Surveys a catalogue for `whyso init`: its attributes, its words and its currency."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from babel.numbers import is_currency

from whyso.errors import InvalidError
from whyso.events import Item, Review
from whyso.events.offers import is_variants
from whyso.graph.semantics import values_of
from whyso.model.domain import CATEGORY, SHOP, Domain, Relation, load_domain
from whyso_import.columns import Columns
from whyso_import.files import open_source
from whyso_import.files.source import Source
from whyso_import.headers import USUAL
from whyso_import.options import Options
from whyso_import.outcomes import Accepted, Rejected
from whyso_import.rows import open_reader
from whyso_import.rows.items import ItemReader
from whyso_import.rows.layout import RESERVED
from whyso_import.rows.reader import Reader
from whyso_import.rows.reviews import LooseReviewReader
from whyso_import.vocabulary import VOCABULARY

SAMPLED_ITEMS = 5_000
_LONGEST_NAME = 80
_NO_LINKS = (*RESERVED, "url", "image", "description")


@dataclass
class AttributeStats:
    """The values of one attribute, and how many items share each."""

    values: Counter[str] = field(default_factory=Counter)
    numbers: list[float] = field(default_factory=list)
    others: int = 0
    """Flags, prose and nested objects, which make no links."""

    def add(self, value: object) -> None:
        if isinstance(value, int | float) and not isinstance(value, bool):
            self.numbers.append(value)
        elif isinstance(value, str) and len(value) <= _LONGEST_NAME:
            is_flag = value.lower() in ("", "true", "false", "yes", "no")
            self.others += is_flag
            self.values[value] += not is_flag
        elif value is not None:
            self.others += 1

    @property
    def is_number(self) -> bool:
        return len(self.numbers) > self.values.total() + self.others

    @property
    def is_name(self) -> bool:
        return self.values.total() > len(self.numbers) + self.others

    @property
    def groups_items(self) -> bool:
        """Whether its values both join items and tell them apart."""
        shared = sum(count for count in self.values.values() if count > 1)
        return len(+self.values) > 1 and shared >= self.values.total() / 4


@dataclass
class Survey:
    attributes: dict[str, AttributeStats]
    """Over a random sample of the published items."""
    categories: dict[str, list[str]]
    """The categories of every published item, by its id and by each alias."""
    sample: list[Item]
    currency: str


def survey_catalogue(path: Path, options: Options) -> Survey:
    summaries: dict[str, AttributeStats] = defaultdict(AttributeStats)
    categories: dict[str, list[str]] = {}
    with open_reader(path, "items", options, _linking_everything) as reader:
        sample = _sample(reader, categories)
        for item in sample:
            for name, value in item.attributes.items():
                if name not in _NO_LINKS and not is_variants(value):
                    for part in value if isinstance(value, list) else [value]:
                        summaries[name].add(part)
        return Survey(dict(summaries), categories, sample, _currency(reader.columns))


def for_each_file(options: Options) -> tuple[Options, Options]:
    """The options of the catalogue and those of the reviews, which take each `--map` of a review's field."""
    of_reviews = [pair for pair in options.map if pair[0].partition(".")[0] in USUAL["reviews"]]
    return replace(options, map=[pair for pair in options.map if pair not in of_reviews]), Options(
        map=of_reviews,
        published=options.published,
        encoding=options.encoding,
        date_order=options.date_order,
        rating_scale=options.rating_scale,
    )


def readable_reviews(path: Path, options: Options, survey: Survey) -> Iterator[Review]:
    """The reviews that an import would take. A faulty row is left for the import to report."""
    try:
        with open_source(path, "reviews", options) as source:
            for outcome in LooseReviewReader(source, options, Domain(), survey.categories).outcomes():
                if isinstance(outcome, Accepted) and isinstance(outcome.event, Review):
                    yield outcome.event
    except InvalidError as error:
        raise InvalidError(f"{path}: {error}") from None


def _linking_everything(source: Source, options: Options) -> ItemReader:
    """A reader that reads each column as it would if that became a link."""
    products = load_domain(SHOP)
    relations = {
        attribute.name: Relation()
        for attribute in ItemReader(source, options, products).layout.attributes
        if attribute.name not in _NO_LINKS and not (attribute.numbers and attribute.numbers.is_numeric)
    }
    return ItemReader(source, options, Domain(relations=relations | products.relations))


def _sample(reader: Reader, categories: dict[str, list[str]]) -> list[Item]:
    """A reservoir sample, since exports are often sorted by category. Fills in every item's categories."""
    random = Random(0)
    count = 0
    items: list[Item] = []
    fault = "it has no published rows"
    for outcome in reader.outcomes():
        if isinstance(outcome, Rejected):
            fault = f"{reader.source.unit} {outcome.line}: {outcome.detail}"
        elif isinstance(outcome, Accepted) and isinstance(outcome.event, Item):
            count += 1
            attributes = outcome.event.attributes
            ids = [outcome.event.id, *attributes.get("aliases", ())]
            categories |= dict.fromkeys(ids, values_of(attributes.get(CATEGORY)))
            if count <= SAMPLED_ITEMS:
                items.append(outcome.event)
            elif (place := random.randrange(count)) < SAMPLED_ITEMS:
                items[place] = outcome.event
    if not items:
        raise InvalidError(f"the file gives no item to learn from; {fault}")
    return items


def _currency(columns: Columns) -> str:
    """The one currency that a column names, or that the prices or their header do. Empty if unknown."""
    prices = [name for name, role in columns.roles.items() if role.startswith("link: price")]
    named = columns.named("currency", "currency code", "price currency")
    cells = (cell for name in [*prices, *named] for cell in columns.samples[name].cells.values())
    text = " ".join([*prices, *cells]).upper()
    codes = {code for code in set(re.findall("(?<![A-Z])[A-Z]{3}(?![A-Z])", text)) if is_currency(code)}
    codes |= {code for sign, code in VOCABULARY["currencies"].items() if sign.upper() in text}
    return codes.pop() if len(codes) == 1 else ""
