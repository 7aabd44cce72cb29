"""Makes items of a catalogue's rows."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any
from urllib.parse import quote, urljoin

from whyso.errors import InvalidError, shown
from whyso.events import Item, UpdateItem, codec
from whyso.model.offers import PRICE
from whyso.model.products import Product, Variant, event_of, removal_of, summed_offer
from whyso_import.cells import checked, read_cell
from whyso_import.cells.lists import listed_codes
from whyso_import.cells.words import IN_STOCK, answer, read_flag
from whyso_import.columns import Columns, first
from whyso_import.headers import USUAL, squashed
from whyso_import.outcomes import Accepted, Outcome, Rejected, Row, Skipped
from whyso_import.rows.attributes import read_attributes, without
from whyso_import.rows.layout import RESERVED, Layout
from whyso_import.rows.reader import Reader

Cells = Mapping[str, Any]

_PATH_LEVELS = 10
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class ItemReader(Reader):
    def prepare(self) -> None:
        self.layout = Layout(self.source, self.columns, self.platform, self.options, self.domain)
        template = self.options.url_template
        self._url = None if template is None else UrlTemplate(template, self.columns)
        self._has_labels = bool(self.columns.ranks("label"))
        self._stand_ins = set(map(squashed, self.platform.stand_ins))

    def outcomes(self) -> Iterator[Outcome]:
        layout = self.layout
        if not layout.has_variants:
            yield from super().outcomes()
            return
        sold = [*layout.options.names, *layout.prices.regular]
        for rows in layout.variants.products(self.source.rows, layout.stock.names, sold, self._demerit):
            yield rows if isinstance(rows, Rejected) else self.attempt(*rows)

    def _demerit(self, variant: Cells) -> tuple[bool, bool]:
        """Least for a variant that is published and in stock."""
        is_sold_out = answer(first(variant, self.layout.stock.level), IN_STOCK) is False
        return not self.layout.publication.shows_variant(variant), is_sold_out

    def read(self, row: Row, *variants: Row) -> Outcome:
        line, cells = row
        if cells.get("event") in ("update_item", "delete_item"):
            raise InvalidError(f"event is {shown(cells['event'])}, not an item: post it to /v1/events")
        id_ = next(iter(self.ids(cells, self.layout.id)), None)
        if id_ is None:
            raise InvalidError(
                f"{self.layout.id[0] if self.layout.id else 'id'} is empty: every item needs one"
            )
        try:
            rows: list[Cells] = [variant.cells for variant in variants]
            if unpublished := self.layout.publication.why_unpublished(cells):
                return Skipped(line, unpublished, removal_of(id_), product=self._named(id_, cells, rows))
            product = self._product(id_, cells, rows)
            event = self._update(product) if self.options.update else event_of(product)
            # The collector's own checks, so that a dry run rejects what it would.
            checked_event = codec.decode(codec.encode(event))
        except InvalidError as error:
            return Rejected(line, str(error), id_)
        assert isinstance(checked_event, Item | UpdateItem)
        return Accepted(line, checked_event, product=product)

    def _named(self, id_: str, own: Cells, variants: list[Cells]) -> Product:
        """A product with only its names. An unpublished row is not rejected for one that cannot be read."""
        try:
            return Product(id_, aliases=list(self._aliases(own, variants)))
        except InvalidError:
            return Product(id_)

    def _product(self, id_: str, own: Cells, rows: list[Cells]) -> Product:
        layout = self.layout
        attributes = self._attributes(id_, own)
        options = self._options([*rows, own], attributes) if layout.has_variants else {}
        variants = [self._variant(id_, cells, own) for cells in rows or [own]]
        for variant, cells in zip(variants, rows, strict=False):
            variant.options = self._options_of_variant(cells, [*rows, own], options)
        prices = {a.name for a in layout.attributes if a.column in layout.prices.regular}
        if (price := summed_offer(variants).get(PRICE)) is not None:
            attributes |= dict.fromkeys(prices, price)
        if prices and PRICE not in prices:  # the site has a name of its own for the price
            variants = [replace(variant, price=None) for variant in variants]
        return Product(id_, attributes | options, list(self._aliases(own, rows)), variants)

    def _update(self, product: Product) -> UpdateItem:
        attributes = product.attributes | summed_offer(product.variants)
        # A stock file has one SKU for a product that may have many.
        if self.columns.named("aliases") and (aliases := product.names[1:]):
            attributes["aliases"] = aliases
        return UpdateItem(product.id, attributes)

    def _attributes(self, id_: str, cells: Cells) -> dict[str, Any]:
        layout = self.layout
        attributes = read_attributes(layout.attributes, cells)
        if self.source.is_table:
            attributes["category"] = self._categories(attributes.get("category"))
            attributes = {name: value for name, value in attributes.items() if value is not None}
            if isinstance(images := attributes.get("image"), str):
                attributes["image"] = self._first_image(images)
        if (hidden := read_cell(cells, layout.hidden, read_flag)) is not None:
            attributes["hidden"] = hidden
        try:
            if created := read_cell(cells, layout.created, layout.dates.read):
                attributes["created"] = created.isoformat()
        except InvalidError:  # an item is no less on sale for an unreadable date
            self.columns.unreadable[layout.created[0]].add(str(cells[layout.created[0]]))
        if self.platform.name and "label" not in attributes and not self.options.update and self._has_labels:
            raise InvalidError("no row of this product has its name: export the product with its variants")
        if self._url and not attributes.get("url") and (url := self._url.fill(id_, cells)):
            attributes["url"] = url
        return attributes

    def _first_image(self, cell: str) -> str:
        if self.platform.image_folder:
            return urljoin(self.platform.image_folder, cell.partition(";")[0])
        return re.split(r"[,|;\s] ?(?=https?://)", cell)[0]

    def _aliases(self, own: Cells, variants: list[Cells]) -> Iterator[str]:
        for cells in (own, *variants):
            yield from self._codes(cells, self.layout.aliases)
            if cells is not own and self.layout.variants.have_ids:
                yield from self.ids(cells, self.layout.id)

    def _codes(self, cells: Cells, columns: Iterable[str]) -> Iterator[str]:
        for column in columns:
            value = self.layout.aliases[column].read(cells.get(column))
            for alias in value if isinstance(value, list) else [value]:
                if alias not in (None, ""):
                    yield from (checked(column, code, self.read_id) for code in listed_codes(alias))

    def _options(self, rows: list[Cells], own: dict[str, Any]) -> dict[str, Any]:
        """A product's options. They take the place of a column of their name, unless that fills a field."""
        layout = self.layout
        public = self.domain.public_attributes
        fields = {*RESERVED, *(name for name in own if name in USUAL["items"])}
        packed = {name: v for name, v in layout.options.packed(rows).items() if name in public - own.keys()}
        named = {layout.name_of(title): values for title, values in layout.options.read(rows).items()}
        return {name: values for name, values in (packed | named).items() if name not in fields}

    def _options_of_variant(self, cells: Cells, rows: list[Cells], known: Container[str]) -> dict[str, Any]:
        """One variant's values of those options that its product has."""
        layout = self.layout
        named = {layout.name_of(title): v for title, v in layout.options.of_variant(cells, rows).items()}
        given = layout.options.packed([cells]) | named
        return {name: v[0] if len(v) == 1 else v for name, v in given.items() if name in known}

    def _variant(self, product_id: str, cells: Cells, own: Cells) -> Variant:
        layout = self.layout
        ids = list(self._codes(cells, layout.variants.numbers))
        if layout.variants.have_ids:
            ids += (id_ for id_ in self.ids(cells, layout.id)[:1] if id_ != product_id)
        sku = next(self._codes(cells, layout.variants.skus), None)
        variant = Variant(next(iter(ids), None), sku, available=False)
        if layout.publication.shows_variant(cells):
            variant.available = layout.stock.read(cells, own)
            variant.tracked = layout.stock.is_tracked(cells)
            variant.price = layout.prices.read(cells, own)
        return variant

    def _categories(self, category: Any) -> Any:
        """Adds each category's parents: `Clothing` for `Clothing > Shirts`."""
        platform = self.platform
        paths = [] if category is None else category if isinstance(category, list) else [category]
        if platform.has_root_category or any(platform.category_path in str(path) for path in paths):
            names = [str(path).split(platform.category_path, _PATH_LEVELS) for path in paths]
            roots = {each[0] for each in names if len(each) > 1 and platform.has_root_category}
            rooted = (each[each[0] in roots :] for each in names)
            levels = (accumulate(map(str.strip, each), "{} > {}".format) for each in rooted)
            category = list(dict.fromkeys(level for path in levels for level in path)) or None
        return without(category, self._stand_ins)


class UrlTemplate:
    """An address with `{id}` or `{COLUMN}` where each item's own part goes."""

    def __init__(self, template: str, columns: Columns) -> None:
        names = _PLACEHOLDER.findall(template)
        if not names or not template.startswith(("https://", "http://", "/")):
            raise InvalidError(
                f"--url-template is {shown(template)}: write it as 'https://shop.example/products/{{id}}'"
            )
        self._template = template
        self._columns = {name: columns.given(name, "--url-template") for name in names if name != "id"}

    def fill(self, id_: str, cells: Mapping[str, Any]) -> str | None:
        parts = {"id": id_} | {name: cells.get(column) for name, column in self._columns.items()}
        if any(part in (None, "") for part in parts.values()):
            return None
        return _PLACEHOLDER.sub(lambda name: quote(str(parts[name[1]]), safe=""), self._template)
