"""Decides what each column of a catalogue is for."""

from collections.abc import Iterator

from whyso.errors import InvalidError, shown
from whyso.model.attribute_names import attribute_name
from whyso.model.domain import Domain
from whyso_import import doubts
from whyso_import.cells import ColumnScanner, scan_columns
from whyso_import.cells.dates import Dates
from whyso_import.cells.lists import Lists
from whyso_import.columns import Columns
from whyso_import.files.source import Source
from whyso_import.headers import KNOWN, USUAL, in_english, squashed
from whyso_import.options import Options
from whyso_import.platforms import Platform
from whyso_import.rows.attributes import Attribute
from whyso_import.rows.offers import Prices, ProductOptions, Stock
from whyso_import.rows.publication import Publication
from whyso_import.rows.variants import RepeatedIds, Variants
from whyso_import.stops import StopError, doubt
from whyso_import.vocabulary import words

RESERVED = ("event", "id", "label", "type", "aliases", "available", "hidden")


class Layout:
    """The role of each column of a catalogue. Making one scans the whole file."""

    def __init__(
        self, source: Source, columns: Columns, platform: Platform, options: Options, domain: Domain
    ) -> None:
        self._source = source
        self._columns = columns
        self._platform = platform
        self._domain = domain
        # What the domain names is an attribute, though it be called `parent` or `language`.
        for field in ("variant_of", "variant_group", "store_view"):
            if any(self.name_of(name) in domain.public_attributes for name in columns.best(field)):
                columns.prefer({field: []})
        aliases = columns.every("aliases")
        self.id = columns.every("id") if platform.name else columns.one("id")
        if not (options.update or "id" in columns.mapped):
            self._refuse_other_files()
        if not self.id:
            doubts.refuse_unread(columns, "id")
        columns.require("id", self.id)
        self.hidden = columns.one("hidden")
        self.options = ProductOptions(columns, platform)
        self.variants = Variants(columns, platform, self.id, aliases, source.is_table)
        is_own = not source.is_table and "created" in columns.names
        self.created = [] if is_own else columns.best("created")
        self.dates = Dates(options.date_order)
        split = {name: mark for header, mark in platform.split.items() for name in columns.named(header)}
        split |= {columns.given(column, "--split"): mark for column, mark in options.split}
        self.aliases = {
            column: Lists(column, split.get(column, "" if column in self.id else None), source.is_table)
            for column in aliases
        }
        is_level = "price" in domain.relations and not domain.relations["price"].bands  # such as $$
        regular = [] if is_level else self._field_columns("price")
        self.prices = Prices(columns, options.date_order, regular, options.update and not is_level)
        self.attributes = [
            Attribute(column, name, domain, source.is_table, split.get(column))
            for column, name in self._attribute_names()
        ]
        repeated = RepeatedIds()
        scanners: list[tuple[str, ColumnScanner]] = [
            *((attribute.column, attribute) for attribute in self.attributes),
            *self.aliases.items(),
            *self.prices.scanners,
            *columns.samples.items(),
            *((name, self.dates) for name in self.created),
            *((name, repeated) for name in self.id if source.is_table and not platform.name),
        ]
        scan_columns(source.rows(), scanners)
        self.has_variants = bool(platform.name) or self.variants.are_named or repeated.found
        self._decide(options)
        self.publication = Publication(columns, source, options.published)
        self.stock = Stock(columns, platform, list(self.publication.statuses))
        self._refuse_unknown_layout()
        if not options.update:
            self._refuse_stock_file()
        doubts.refuse_unread(columns, *self._looks(options))

    def _decide(self, options: Options) -> None:
        columns = self._columns
        source = self._source
        for lists in self.aliases.values():
            lists.decide()
        numbers = [a.numbers for a in self.attributes if a.numbers and a.numbers.is_numeric]
        in_file = {mark for column in numbers for mark in column.marks}
        # JSON is written by programs, and they write points.
        in_file = in_file if source.is_table else in_file or {"point"}
        self.prices.numbers.decide(options.decimal, in_file, source.unit)
        for attribute in reversed(self.attributes):
            attribute.decide(options.decimal, in_file, source.unit)
            is_read = attribute.name == "description" or not attribute.role.startswith("private")
            if is_read or attribute.column not in columns.roles:
                columns.use(attribute.role, [attribute.column])
        self.prices.dates.decide(source.unit)
        self.dates.decide(source.unit)
        columns.use("created", self.created)

    def _columns_of(self, name: str) -> list[str]:
        return [attribute.column for attribute in self.attributes if attribute.name == name]

    def _looks(self, options: Options) -> Iterator[doubts.Look | str]:
        """The looks of the fields that no column fills. An update need not have any of them."""
        columns = self._columns
        is_priced = columns.has_values(self._columns_of("price"))
        if not (options.update or "label" in columns.mapped or columns.has_values(self._columns_of("label"))):
            yield "name"
        if "price" in self._domain.public_attributes and not (is_priced or "price" in columns.mapped):
            yield "price"
        if self._platform.name:  # its layout says what its other headers mean, so only values raise a doubt
            yield "status_words"
            return
        if is_priced and not columns.ranks("sale_price"):
            yield "sale_price"
        yield from ("unpublished", "status", "named_status")
        if not self.stock.level:
            yield from ("stock", "sold_out", "stock_words")
        unfilled = [name for name in self._domain.relations if not self._columns_of(name) and name != "price"]
        yield from map(doubts.link_to, () if options.update else unfilled)

    def name_of(self, header: str) -> str:
        """The domain's spelling of a header if it has one. JSON's keys otherwise stay as they are."""
        named = (
            name for name in sorted(self._domain.public_attributes) if squashed(name) == squashed(header)
        )
        return next(named, attribute_name(header) if self._source.is_table else header)

    def _attribute_names(self) -> list[tuple[str, str]]:
        columns = self._columns
        public = self._domain.public_attributes
        is_table = self._source.is_table
        fields = ["label", "type", "url", "image", "price", "brand", "category", "tags"]
        pairs = [
            (column, field)
            for field in fields
            if is_table or field in public or field in ("label", "type") or field in columns.mapped
            for column in self._field_columns(field)
        ]
        pairs += [
            (column, self.name_of(field))
            for field, mapped in columns.mapped.items()
            if field not in USUAL["items"] or (field in public and field not in fields)
            for column in mapped
        ]
        filled = {name for _, name in pairs} | set(map(self.name_of, columns.names))
        for name in sorted(public - filled):
            near = [column for column in columns.near(name) if self.name_of(column) not in public]
            pairs += [(column, name) for column in near if len(near) == 1 and column not in columns.roles]
        renamed = {column for column, _ in pairs} | {*self.id, *self.hidden}
        # The description is a copy as plain text, so `body_html` stays for those who show its markup.
        pairs += [(column, "description") for column in columns.candidates("description")]
        renamed |= {*columns.mapped.get("description", ())}
        # A platform's columns of stock make no attributes of their own.
        of_stock = {column for field in (*Stock.FIELDS, "available") for column in columns.candidates(field)}
        for column in columns.names:
            name = self.name_of(column)
            has_role = column in columns.roles or column in of_stock
            is_spent = column in renamed or (self._platform.name and has_role)
            if name in public or not (is_spent or name in RESERVED):
                pairs.append((column, name))
        return list(dict.fromkeys(pairs))

    def _field_columns(self, field: str) -> list[str]:
        """A platform's columns of a field, or else the best. A tie stops, unless the field is private."""
        if self._platform.name:
            return self._columns.every(field)
        is_used = field in self._domain.public_attributes or field in ("label", "type")
        return self._columns.one(field) if is_used else self._columns.best(field)

    def _refuse_unknown_layout(self) -> None:
        """Refuses a shop's export whose headers are not known, such as WooCommerce's in Japanese."""
        columns = self._columns
        is_nameless = not (columns.ranks("label") or self._platform.name)
        for name, sample in columns.samples.items() if self._source.is_table else ():
            kinds = {value.partition(",")[0].lower() for value in sample.values}
            are_astray = "variation" in kinds and not self.variants.are_named
            if kinds and kinds <= set(words("kinds_of_product")) and (are_astray or is_nameless):
                fields = (f for f in ("label", "status", "available", "variant_of") if not columns.ranks(f))
                raise InvalidError(
                    f"{shown(name)} holds a shop's kinds of product, but not all its headers are known, "
                    "so drafts and variations would be offered. Export in English, or name the columns: "
                    + " ".join(f"--map {field}=COLUMN" for field in fields)
                )

    def _refuse_other_files(self) -> None:
        """Refuses reviews, clicks and orders, whose rows would replace whole items."""
        of_histories = [] if self._columns.named("id") else words("of_histories")
        if foreign := self._columns.named(*words("of_other_files"), *of_histories):
            column = self.id[0] if self.id else "COLUMN"
            raise InvalidError(
                f"the column {shown(foreign[0])} suggests reviews, clicks or orders, not a catalogue. "
                f"Import it as those, or confirm with --map {shown(f'id={column}')}"
            )

    def _refuse_stock_file(self) -> None:
        """Stops at a file of only stock or prices. A --map of a usual id confirms a catalogue."""
        columns = self._columns
        names = {attribute.name for attribute in self.attributes}
        is_confirmed = "id" in columns.mapped and in_english(self.id[0]) in KNOWN["items"]
        is_stock = (self.stock.level or "price" in names) and self._source.is_table
        is_bare = names <= {"price", "sale_price", *map(self.name_of, [*self.stock.level, *self.aliases])}
        is_inventory = self._platform.name and columns.named("location") and "price" not in names
        if ((is_stock and is_bare) or is_inventory) and not is_confirmed:
            text = f"the file holds only stock or prices ({', '.join(map(shown, columns.names))})"
            text += ", and would replace all else that is known of its items"
            raise StopError(doubt(text, {"update": True}))
