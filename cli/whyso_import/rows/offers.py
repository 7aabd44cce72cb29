"""What a product or one of its variants offers: its stock, its price and its options."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, time, timedelta
from functools import partial
from itertools import chain
from typing import Any, cast

from whyso.markup import unescaped
from whyso.model.attribute_names import attribute_name
from whyso_import.cells import ColumnScanner, is_null, read_cell
from whyso_import.cells.dates import Dates
from whyso_import.cells.numbers import Number, Numbers
from whyso_import.cells.words import FLAGS, IN_STOCK, STOCK_WORDS, answer, is_stock_level, read_flag
from whyso_import.columns import Columns, first
from whyso_import.headers import squashed
from whyso_import.options import DateOrder
from whyso_import.platforms import Platform
from whyso_import.vocabulary import words

Cells = Mapping[str, Any]

_OPTION = re.compile(r"(option|attribut[eo]?|attribuut|atributo|atrybut)\D*(\d+)")
_NAME = re.compile("name|nom|naam|nazwa")
_VALUE = re.compile("value|wert|valeur|valor|waarde|wartoś|description|choices")
_SWATCH = re.compile(r"^(#\w+|rgb\(.*\)):", re.IGNORECASE)
_PAIR = re.compile(r'(?:^|,)(\w+)="?(.*?)"?(?=,\w+=|$)', re.DOTALL)


class Stock:
    """The columns that say whether a row can be bought, once they are scanned."""

    FIELDS = ("sold_out", "orderable", "tracked", "oversells")

    def __init__(self, columns: Columns, platform: Platform, statuses: list[str]) -> None:
        self._columns = columns
        self._platform = platform
        self._sold_out = columns.use("stock", columns.candidates("sold_out"))
        self._orderable = columns.use("stock", columns.candidates("orderable"))
        self._tracked = columns.use("stock", columns.candidates("tracked"))
        self._oversells = columns.use("stock", columns.candidates("oversells"))
        # An `availability` of "weekends" is no stock level, but `available` is Whyso's own field.
        given = [*columns.named("available"), *columns.mapped.get("available", [])]
        levels = (
            n
            for n in columns.candidates("available")
            if n in given or any(map(is_stock_level, columns.samples[n].values))
        )
        self.level = columns.use("stock", list(levels)[:1])
        self._is_count = not set(self.level) & set(columns.named(*words("stock_flags")))
        self._statuses = [name for name in statuses if columns.samples[name].has_word(STOCK_WORDS)]

    @property
    def names(self) -> list[str]:
        return [
            *self.level,
            *self._sold_out,
            *self._orderable,
            *self._tracked,
            *self._oversells,
            *self._statuses,
        ]

    def read(self, cells: Cells, product: Cells) -> bool | None:
        """Whether a variant of a product can be bought; None if its row does not say."""
        for row in (cells, product):
            if any(answer(row.get(name), FLAGS) for name in self._sold_out):
                return False
            if any(answer(row.get(name), IN_STOCK) is False for name in self._orderable):
                return False
            if any(
                STOCK_WORDS.get(squashed(str(row.get(n)))) is False
                for n in (*self._sold_out, *self._statuses)
            ):
                return False
        counted = product if self._is_of_product(product) else cells
        if self._is_count and (self._is_untracked(counted) or self._may_oversell(counted)):
            return True
        if self._platform.name:
            level = answer(cell := first(counted, self.level), IN_STOCK)
            if level is None and not is_null(cell):
                self._columns.unreadable[self.level[0]].add(str(cell))
        else:
            level = read_cell(counted, self.level, partial(read_flag, words=IN_STOCK))
        # A row that only says that it is not sold out can be bought.
        return True if not self.level and first(cells, self.names) is not None else level

    def is_tracked(self, cells: Cells) -> bool | None:
        """Whether Shopify counts a variant's stock, which its webhooks need to know. None for other shops."""
        count = first(cells, self.level)
        # The storefront's products.json gives true or false in place of a count, tracked or not.
        if not self._platform.blank_is_untracked or isinstance(count, bool):
            return None
        return not self._is_untracked(cells) if self._tracked else answer(count, IN_STOCK) or None

    def _is_of_product(self, product: Cells) -> bool:
        """Whether stock is counted for the product as a whole, so that its variants' counts mean nothing."""
        return squashed(str(first(product, self._tracked))) in ("product", "byproduct")

    def _is_untracked(self, cells: Cells) -> bool:
        if (cell := first(cells, self._tracked)) is None:
            return bool(self._tracked) and self._platform.blank_is_untracked
        return squashed(str(cell)) == "none" or answer(cell, FLAGS) is False

    def _may_oversell(self, cells: Cells) -> bool:
        return squashed(str(first(cells, self._oversells))) in ("continue", "true", "1")


class Prices:
    """The columns that make up what a row costs today: its price, a sale's, a surcharge and a discount."""

    def __init__(
        self, columns: Columns, order: DateOrder | None, regular: list[str], is_update: bool
    ) -> None:
        """An update may give a sale price alone."""
        self._columns = columns
        self.regular = regular

        def column_of(field: str, is_needed: object) -> list[str]:
            return columns.use(field, columns.best(field)) if is_needed else []

        self._sale = column_of("sale_price", regular or is_update)
        self._surcharge = column_of("surcharge", regular)
        self._discount = column_of("discount", regular)
        self._discount_kind = column_of("discount_kind", regular)
        self._starts = column_of("sale_starts", self._sale)
        self._ends = column_of("sale_ends", self._sale)
        self._period = column_of("sale_period", self._sale)
        self._is_on = column_of("on_sale", self._sale)
        self.numbers = Numbers(next(iter(regular + self._sale), ""), amounts=True)
        self.dates = Dates(order)
        self.scanners: list[tuple[str, ColumnScanner]] = [
            *((name, self.numbers) for name in (*regular, *self._sale, *self._surcharge, *self._discount)),
            *((name, self.dates) for name in (*self._starts, *self._ends)),
        ]

    def read(self, variant: Cells, product: Cells) -> Number | None:
        """What a variant costs now. One without a price has its product's, on sale or not."""
        cells = variant if first(variant, self.regular) is not None or self._on_sale(variant) else product
        price = self._on_sale(cells) or self._amount(cells, self.regular)
        if price is None or not (self._surcharge or self._discount):
            return price
        price += self._amount(variant, self._surcharge) or 0
        discount = self._amount(product, self._discount) or 0
        is_percent = squashed(str(first(product, self._discount_kind))) == "percent"
        return max(0, round(price - (price * discount / 100 if is_percent else discount), 2))

    def _on_sale(self, cells: Cells) -> Number | None:
        """The sale price, if that holds now. A date that cannot be read rejects the row."""
        if (
            not (price := self._amount(cells, self._sale))
            or answer(first(cells, self._is_on), FLAGS) is False
        ):
            return None
        starts, ends = read_cell(cells, self._period, self._read_period) or (
            read_cell(cells, self._starts, self.dates.read),
            read_cell(cells, self._ends, self.dates.read),
        )
        if ends and ends.time() == time.min:
            ends += timedelta(days=ends.year < 9999)  # a sale lasts through its last day
        now = datetime.now(UTC)
        return price if (starts or now) <= now <= (ends or now) else None

    def _read_period(self, cell: object) -> tuple[datetime, datetime]:
        starts, _, ends = str(cell).partition("/")
        return self.dates.read(starts), self.dates.read(ends)

    def _amount(self, cells: Cells, names: list[str]) -> Number | None:
        amount = self.numbers.read(first(cells, names))
        if type(amount) in (int, float):
            return cast(Number, amount)
        if amount is not None:
            self._columns.unreadable[names[0]].add(str(amount))
        return None


class ProductOptions:
    """The columns that name a product's options, such as Colour, and give their values."""

    def __init__(self, columns: Columns, platform: Platform) -> None:
        numbered = {
            name: found[2]
            for name in columns.names
            if platform.name and (found := _OPTION.search(squashed(name)))
        }
        values = {number: name for name, number in numbered.items() if _VALUE.search(squashed(name))}
        self._pairs = [
            (
                columns.use("an option's name", [name])[0],
                columns.use("an option's values", [values[number]])[0],
            )
            for name, number in numbered.items()
            if _NAME.search(squashed(name)) and number in values
        ]
        self._plain = columns.named(*words("options"))
        self._separator = platform.option_separator
        self._packed = columns.best("packed")

    @property
    def names(self) -> list[str]:
        return [values for _, values in self._pairs]

    def read(self, rows: list[Cells]) -> dict[str, list[str]]:
        """Each option with its values in all of a product's rows."""
        found = {}
        for name, column in self._pairs:
            title = next((str(row[name]) for row in rows if name in row), "Title")
            cells = (str(row[column]) for row in rows if column in row)
            if title != "Title":  # Shopify's stand-in for a product without options
                found[title] = _distinct(v for cell in cells for v in self._listed(column, cell))
        for column in self._plain:
            if len(values := _distinct(str(row[column]) for row in rows if row.get(column) is not None)) > 1:
                found.setdefault(column, values)
        return found

    def of_variant(self, variant: Cells, rows: list[Cells]) -> dict[str, list[str]]:
        """The options that one variant's row gives. Shopify names them only on the first of the `rows`."""
        found = {}
        for name, column in self._pairs:
            title = next((str(row[name]) for row in chain([variant], rows) if name in row), "Title")
            if title != "Title" and variant.get(column) is not None:
                found[title] = _distinct(self._listed(column, str(variant[column])))
        plain = {column: [str(variant[column])] for column in self._plain if variant.get(column) is not None}
        return {column: _distinct(values) for column, values in plain.items()} | found

    def _listed(self, column: str, cell: str) -> list[str]:
        if self._separator:
            return [_SWATCH.sub("", value.strip()) for value in cell.split(self._separator)]
        values = [cell] if "option" in squashed(column) else re.split(r"(?<!\\),", cell)
        return [value.strip().replace("\\,", ",") for value in values]

    def packed(self, rows: list[Cells]) -> dict[str, list[str]]:
        """The attributes in cells such as `color=Red,size=S|M`."""
        found: dict[str, list[str]] = {}
        for row in rows:
            for name, values in _PAIR.findall(str(first(row, self._packed) or "")):
                name = "brand" if name == "manufacturer" else attribute_name(name)
                found[name] = _distinct([*found.get(name, ()), *values.split("|")])
        return found


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(unescaped, values)))
