"""Decides what each column of a catalogue is for."""

from collections.abc import Iterator, Mapping

from whyso.errors import InvalidError, shown
from whyso.model.domain import Domain
from whyso_import import doubts
from whyso_import.cells import ColumnScanner, scan_columns
from whyso_import.cells.dates import Dates
from whyso_import.cells.lists import Lists
from whyso_import.columns import Columns
from whyso_import.files.source import Source
from whyso_import.headers import USUAL, attribute_name, squashed
from whyso_import.options import Options
from whyso_import.platforms import Platform
from whyso_import.rows.attributes import Attribute
from whyso_import.rows.offers import ProductOptions, Sale, Stock
from whyso_import.rows.publication import Publication
from whyso_import.rows.variants import RepeatedIds, Variants

RESERVED = ("event", "id", "label", "type", "aliases", "available", "hidden")
_NOT_A_CATALOGUE = ("review id", "review date", "review content", "review text", "anonymous id")
_OF_ORDERS = ("order id", "order number", "invoice no", "invoice", "invoice number", "lineitem quantity")
_KINDS_OF_PRODUCT = {"simple", "variable", "variation", "grouped", "external"}


class Layout:
    """The role of each column of a catalogue. Making one scans the whole file."""

    def __init__(
        self, source: Source, columns: Columns, platform: Platform, options: Options, domain: Domain
    ) -> None:
        self._source, self._columns, self._platform, self._domain = source, columns, platform, domain
        # What the domain names is an attribute, though it be called `parent` or `language`.
        for field in ("variant_of", "variant_group", "store_view"):
            if any(self.name_of(name) in domain.public_attributes for name in columns.best(field)):
                columns.prefer({field: []})
        aliases = columns.every("aliases")
        self.id = columns.require("id", columns.every("id") if platform.name else columns.one("id"))
        self.hidden = columns.one("hidden")
        self.publication = Publication(columns, options.published, "unpublished")
        self.stock, self.sale = Stock(columns, platform), Sale(columns)
        self.options = ProductOptions(columns, platform)
        self.variants = Variants(columns, platform, self.id, aliases, source.is_table)
        split = {name: mark for header, mark in platform.split.items() for name in columns.named(header)}
        split |= {columns.given(column, "--split"): mark for column, mark in options.split}
        self.aliases = {
            column: Lists(column, split.get(column, "" if column in self.id else None), source.is_table)
            for column in aliases
        }
        self.attributes = [
            Attribute(column, name, domain, source.is_table, split.get(column))
            for column, name in self._attribute_names()
        ]
        is_own = not source.is_table and "created" in columns.names
        self.created, self.dates = [] if is_own else columns.best("created"), Dates(options.date_order)
        repeated, unread = RepeatedIds(), doubts.Unread(columns)
        scanners: list[Mapping[str, ColumnScanner]] = [
            *({attribute.column: attribute} for attribute in self.attributes),
            self.aliases,
            self.stock.scanners,
            self.publication.statuses,
            dict.fromkeys(self.created, self.dates),
            dict.fromkeys(self.id if source.is_table and not platform.name else [], repeated),
            unread.samples,
        ]
        scan_columns(source.rows(), (pair for some in scanners for pair in some.items()))
        self.has_variants = bool(platform.name) or self.variants.are_named or repeated.found
        self._decide(options)
        self._refuse_unknown_layout(unread)
        if not options.update:
            self._refuse_other_files()
        unread.refuse(*self._doubts(options))

    def _decide(self, options: Options) -> None:
        columns, source = self._columns, self._source
        for lists in self.aliases.values():
            lists.decide()
        numbers = [a.numbers for a in self.attributes if a.numbers and a.numbers.is_numeric]
        in_file = {mark for column in numbers for mark in column.marks}
        for attribute in reversed(self.attributes):
            attribute.decide(options.decimal, in_file, source.unit)
            if not (attribute.role.startswith("private") and attribute.column in columns.roles):
                columns.use(attribute.role, [attribute.column])
        self.publication.decide(source.unit, must_understand=source.is_table)
        self.stock.decide()
        self.dates.decide(source.unit)
        columns.use("when it was created", self.created)

    def _doubts(self, options: Options) -> Iterator[doubts.Doubt]:
        """A platform's layout says what its own headers mean, so there only values raise a doubt."""
        if self._platform.name:
            yield doubts.STATUS_WORDS
            return
        yield doubts.STATUS
        if not self.stock.level:
            yield doubts.STOCK
        unfilled = self._domain.relations.keys() - {attribute.name for attribute in self.attributes}
        yield from map(doubts.link_to, () if options.update else sorted(unfilled))

    def name_of(self, header: str) -> str:
        """The domain's spelling of a header if it has one. JSON's keys otherwise stay as they are."""
        named = (
            name for name in sorted(self._domain.public_attributes) if squashed(name) == squashed(header)
        )
        return next(named, attribute_name(header) if self._source.is_table else header)

    def _attribute_names(self) -> list[tuple[str, str]]:
        columns, public, is_table = self._columns, self._domain.public_attributes, self._source.is_table
        fields = ["label", "type", "url", "image", "price", "brand", "category", "tags"]
        pairs = [
            (column, field)
            for field in fields
            if is_table or field in public or field in ("label", "type") or field in columns.mapped
            for column in (columns.every(field) if self._platform.name else self._best_column(field))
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
        pairs += [(column, "description") for rank in columns.ranks("description") for column in rank]
        renamed |= {*columns.mapped.get("description", ())}
        for column in columns.names:
            name = self.name_of(column)
            has_role = column in columns.roles or column in self.stock.scanners
            is_spent = column in renamed or (self._platform.name and has_role)
            if name in public or not (is_spent or name in RESERVED):
                pairs.append((column, name))
        return list(dict.fromkeys(pairs))

    def _best_column(self, field: str) -> list[str]:
        """The field's best column. A tie raises InvalidError, unless the field stays private."""
        is_used = field in self._domain.public_attributes or field in ("label", "type")
        return self._columns.one(field) if is_used else self._columns.best(field)

    def _refuse_unknown_layout(self, unread: doubts.Unread) -> None:
        """Refuses a shop's export whose headers are not known, such as WooCommerce's in Japanese."""
        columns, has_label = self._columns, bool(self._columns.ranks("label"))
        for name, sample in unread.samples.items() if self._source.is_table else ():
            kinds = {value.partition(",")[0].lower() for value in sample.values}
            are_astray = "variation" in kinds and not self.variants.are_named
            if (
                kinds
                and kinds <= _KINDS_OF_PRODUCT
                and (are_astray or not (has_label or self._platform.name))
            ):
                fields = (f for f in ("label", "status", "available", "variant_of") if not columns.ranks(f))
                raise InvalidError(
                    f"{shown(name)} holds a shop's kinds of product, but not all its headers are known, "
                    "so drafts and variations would be offered. Export in English, or name the columns: "
                    + " ".join(f"--map {field}=COLUMN" for field in fields)
                )

    def _refuse_other_files(self) -> None:
        """Refuses reviews, clicks and stock files, whose rows would replace whole items."""
        columns = self._columns
        names = {attribute.name for attribute in self.attributes}
        foreign = columns.named(*_NOT_A_CATALOGUE, *(() if columns.named("id") else ("user id", *_OF_ORDERS)))
        if foreign and "id" not in columns.mapped:
            raise InvalidError(
                f"the column {shown(foreign[0])} suggests reviews, clicks or orders, not a catalogue. "
                f"Import it as those, or confirm with --map {shown(f'id={self.id[0]}')}"
            )
        is_stock = (self.stock.level or "price" in names) and self._source.is_table
        is_bare = names <= {"price", *map(self.name_of, [*self.stock.level, *self.aliases])}
        is_inventory = self._platform.name and columns.named("location") and "price" not in names
        if ((is_stock and is_bare) or is_inventory) and "id" not in columns.mapped:
            raise InvalidError(
                "the file holds only stock or prices, and would replace all else that is known of its items. "
                "Give --update to change just these"
            )
