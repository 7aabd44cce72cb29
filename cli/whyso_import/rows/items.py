"""Makes items of a catalogue's rows."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any
from urllib.parse import quote, urljoin

from whyso.errors import InvalidError, shown
from whyso.events import DeleteItem, Item, UpdateItem, codec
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
            # Removed rather than hidden: `hidden` is the operator's to set, and must outlast imports.
            if unpublished := self.layout.publication.why_unpublished(cells):
                return Skipped(line, unpublished, DeleteItem(id_, keeps_hidden=True))
            attributes = self._attributes(id_, cells, [variant.cells for variant in variants])
            event = (UpdateItem if self.options.update else Item)(id_, attributes)
            # The collector's own checks, so that a dry run rejects what it would.
            checked_event = codec.decode(codec.encode(event))
        except InvalidError as error:
            return Rejected(line, str(error), id_)
        assert isinstance(checked_event, Item | UpdateItem)
        return Accepted(line, checked_event)

    def _attributes(self, id_: str, cells: Cells, variants: list[Cells]) -> dict[str, Any]:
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
        aliases = dict.fromkeys(alias for alias in self._aliases(cells, variants) if alias != id_)
        # A stock file has one SKU for a product that may have many.
        if aliases and (not self.options.update or self.columns.named("aliases")):
            attributes["aliases"] = list(aliases)
        if self.platform.name and "label" not in attributes and not self.options.update and self._has_labels:
            raise InvalidError("no row of this product has its name: export the product with its variants")
        if layout.has_variants:
            attributes |= self._options([*variants, cells], attributes)
        attributes |= self._offer(cells, variants)
        if self._url and not attributes.get("url") and (url := self._url.fill(id_, cells)):
            attributes["url"] = url
        return attributes

    def _first_image(self, cell: str) -> str:
        if self.platform.image_folder:
            return urljoin(self.platform.image_folder, cell.partition(";")[0])
        return re.split(r"[,|;\s] ?(?=https?://)", cell)[0]

    def _aliases(self, own: Cells, variants: list[Cells]) -> Iterator[str]:
        for cells in (own, *variants):
            for column, lists in self.layout.aliases.items():
                value = lists.read(cells.get(column))
                for alias in value if isinstance(value, list) else [value]:
                    if alias not in (None, ""):
                        yield from (checked(column, code, self.read_id) for code in listed_codes(alias))
            if cells is not own and self.layout.variants.have_ids:
                yield from self.ids(cells, self.layout.id)

    def _options(self, rows: list[Cells], own: dict[str, Any]) -> dict[str, Any]:
        """A product's options. They take the place of a column of their name, unless that fills a field."""
        layout, public = self.layout, self.domain.public_attributes
        fields = {*RESERVED, *(name for name in own if name in USUAL["items"])}
        packed = {name: v for name, v in layout.options.packed(rows).items() if name in public - own.keys()}
        named = {layout.name_of(title): values for title, values in layout.options.read(rows).items()}
        return {name: values for name, values in (packed | named).items() if name not in fields}

    def _offer(self, own: Cells, variants: list[Cells]) -> dict[str, Any]:
        """Whether any variant can be bought, and the lowest price of those that can."""
        layout = self.layout
        on_sale = list(filter(layout.publication.shows_variant, variants)) if variants else [own]
        stocks = [layout.stock.read(cells, own) for cells in on_sale]
        in_stock = [cells for cells, stock in zip(on_sale, stocks, strict=True) if stock is not False]
        found: dict[str, Any] = {} if set(stocks) == {None} else {"available": bool(in_stock)}
        prices = (layout.prices.read(cells, own) for cells in in_stock or on_sale)
        if amounts := [price for price in prices if price is not None]:
            found |= {a.name: min(amounts) for a in layout.attributes if a.column in layout.prices.regular}
        return found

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
