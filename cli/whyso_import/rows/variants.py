"""Brings together the rows of one product: its own, and those of its variants, images and translations."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from whyso.errors import shown
from whyso_import.cells import is_null
from whyso_import.cells.numbers import name_in
from whyso_import.columns import Columns, first
from whyso_import.headers import squashed
from whyso_import.on_disk import DiskCounter, DiskMap, RowGroups
from whyso_import.outcomes import Rejected, Row
from whyso_import.platforms import Platform
from whyso_import.vocabulary import words

Cells = Mapping[str, Any]
Rows = Iterator[Row | Rejected]
Role = Literal["own", "variant", "extra"]

_VARIANT_ROWS = words("variant_rows")
_EXTRA_ROWS = words("extra_rows")
# These keys begin with a line break, so that they never collide with an id.
_LISTED_CHILD = "\n"
_ROW_WITHOUT_ID = "\n"
_CHILD = re.compile(r"(?:^|\|)sku=([^,|]+)")


class RepeatedIds:
    """Finds whether any id of a column comes twice."""

    def __init__(self) -> None:
        self._seen = DiskCounter()
        self.found = False

    def observe(self, line: int, value: Any) -> None:
        self.found = self.found or self._seen.add(name_in(value)) > 1


class Variants:
    """The columns that tie a row to its product."""

    def __init__(
        self, columns: Columns, platform: Platform, ids: list[str], aliases: list[str], is_table: bool
    ) -> None:
        self._platform = platform
        self._ids = ids
        self._codes = [name for name in aliases if name not in (*ids, *columns.named("id", "product id"))]
        self.numbers = [name for name in self._codes if squashed(name).startswith("variantid")]
        not_skus = {*ids[:1], *columns.named("id", "product id"), *self.numbers}
        self.skus = [name for name in aliases if name not in not_skus]
        """The columns of SKUs. They and `numbers` name one variant, besides the column of ids."""
        self._names = [*ids, *aliases]
        self._labels = columns.candidates("label")
        self._images = columns.best("image")
        self._views = columns.best("store_view")
        # A record's keys are the site's own attributes, but for the one that product feeds define.
        parents = columns.best("variant_of") if is_table or "variant_of" in columns.mapped else []
        groups = columns.best("variant_group") if is_table or "variant_group" in columns.mapped else []
        self._parent = columns.use("a variant's product", parents)
        self._group = columns.use("a variant's product", groups or columns.named("item group id"))
        self._children = columns.use("a product's variants", columns.best("variants"))
        self._kind = columns.use("a row's kind", columns.best("row_kind"))
        self.are_named = bool(self._parent or self._group or self._children or self._kind)
        """Whether some column says which rows are variants."""
        self.have_ids = not self._kind
        """Whether a variant's id is one by which events may name it."""

    def products(
        self, rows: Callable[[], Rows], stock: list[str], sold: list[str], demerit: Callable[[Cells], Any]
    ) -> Iterator[list[Row] | Rejected]:
        """Each product's own row, and then its variants, of which that row may be one.

        A variant takes the `stock` cells that it lacks from its product, and a row is one only if it has such
        a cell or a `sold` one. A product without a row of its own takes that of the least `demerit`.
        """
        owners = self._owners(rows)
        groups = RowGroups()
        key = ""
        for row in rows():
            if isinstance(row, Rejected):
                yield row
                continue
            key, role = self._place(row, owners, key)
            if key:
                groups.add(key, Row(row.line, row.cells | {"": role}))
            else:
                parent = shown(first(row.cells, self._parent))
                yield Rejected(
                    row.line, f"its parent {parent} is not in the file: export products with their variations"
                )
        for key, group in groups:
            found: dict[Role, list[Row]] = {"own": [], "variant": [], "extra": []}
            for row in group:
                found[row.cells.pop("")].append(row)
            if found["own"] or not found["variant"]:
                *replaced, latest = self._versions(found["own"] or found["extra"])
                yield from (self._product(version, [], stock, sold) for version in replaced)
                own, *variants = self._product(latest, found["variant"], stock, sold)
                pictures = {
                    name: row.cells[name]
                    for row in found["extra"][::-1]
                    for name in self._images
                    if name in row.cells
                }
                yield [Row(own.line, pictures | own.cells), *variants]
            else:
                yield [self._standing_for(key, found["variant"], demerit), *found["variant"]]

    def _owners(self, rows: Callable[[], Rows]) -> DiskMap:
        """The product that each id or SKU means, and that of each variant which a product lists."""
        owners = DiskMap()
        if not (self._parent or self._group or self._children):
            return owners
        for row in rows():
            if (
                isinstance(row, Row)
                and self._parent_named(row.cells) is None
                and (key := self._id(row.cells))
            ):
                owners.put(f"id:{key}", key)
                for name in (row.cells[column] for column in self._names if column in row.cells):
                    owners.put(name_in(name), key)
                for child in _CHILD.findall(str(first(row.cells, self._children))):
                    owners.put(f"{_LISTED_CHILD}{child}", key)
        return owners

    def _place(self, row: Row, owners: DiskMap, above: str) -> tuple[str, Role]:
        """The key of a row's product, which is empty if that is missing, and the row's role in it."""
        cells = row.cells
        id_ = self._id(row.cells)
        if (kind := squashed(str(first(cells, self._kind)))) in (*_VARIANT_ROWS, *_EXTRA_ROWS):
            # Sorting a sheet parts a row from its product, which only a shared id survives.
            product = id_ if self._platform.rows_share_id else above
            return product or f"{_ROW_WITHOUT_ID}{row.line}", "variant" if kind in _VARIANT_ROWS else "extra"
        if self._children and (owner := owners.get(f"{_LISTED_CHILD}{id_}")):
            return owner, "variant"
        if (parent := self._parent_named(cells)) is not None:
            if owner := owners.get(parent) or (first(cells, self._group) is not None and parent):
                return owner, "variant"
            if self._platform.name:
                return "", "variant"
        continued = above if self._platform.blank_id_continues else ""
        return id_ or continued or f"{_ROW_WITHOUT_ID}{row.line}", "own"

    def _versions(self, rows: list[Row]) -> list[list[Row]]:
        """Splits a plain table's rows of one id where a row replaces the product, rather than adds to it."""
        versions = [rows[:1]]
        for row in rows[1:]:
            own = versions[-1][0].cells
            cells = row.cells
            is_unnamed = self._labels and None in (first(cells, self._labels), first(own, self._labels))
            is_other = any(cells.get(name) != own.get(name) for name in (*self._codes, *self._views))
            if self._platform.name or is_unnamed or is_other or cells.keys() < own.keys():
                versions[-1].append(row)
            else:
                versions.append([row])
        return versions

    def _product(self, rows: list[Row], variants: list[Row], stock: list[str], sold: list[str]) -> list[Row]:
        own = min(rows, key=lambda row: (first(row.cells, self._labels) is None, self._has_view(row)))
        untranslated = {self._id(row.cells) for row in variants if not self._has_view(row)}
        variants = [
            row for row in variants if not (self._has_view(row) and self._id(row.cells) in untranslated)
        ]
        if not variants:
            # Rows that only add an image or a translation say nothing of what is sold.
            alike = (row for row in rows if first(row.cells, self._views) == first(own.cells, self._views))
            return [
                own,
                *(row for row in alike if first(row.cells, [*stock, *sold, *self._codes]) is not None),
            ]
        inherited = {name: own.cells[name] for name in stock if name in own.cells}
        is_sold_too = first(own.cells, self._group) is not None
        return [own, *[own] * is_sold_too, *(Row(row.line, inherited | row.cells) for row in variants)]

    def _standing_for(self, key: str, variants: list[Row], demerit: Callable[[Cells], Any]) -> Row:
        """The best variant's row, under the product's id and the words that all the variants' names share."""
        line, cells = min(variants, key=lambda row: demerit(row.cells))
        label = next((name for name in self._labels if name in cells), None)
        titles = [str(row.cells[label]).split() for row in variants if label in row.cells]
        shared = set.intersection(*({word.strip(",()") for word in title} for title in titles or [[]]))
        name = " ".join(
            word for word in str(first(cells, self._labels)).split() if word.strip(",()") in shared
        )
        name = re.sub(r"( [-–/|])+( [-–/|])", r"\2", name).strip(" ,-–/|:")
        own = {label: name} if label and name else {}
        return Row(line, cells | own | {self._ids[0]: None if key.startswith(_ROW_WITHOUT_ID) else key})

    def _has_view(self, row: Row) -> bool:
        return first(row.cells, self._views) is not None

    def _id(self, cells: Cells) -> str:
        return "" if (id_ := first(cells, self._ids)) is None else name_in(id_)

    def _parent_named(self, cells: Cells) -> str | None:
        """The other product that a row says it is a variant of."""
        value = first(cells, [*self._group, *self._parent])
        return None if is_null(value) or name_in(value) in ("0", self._id(cells)) else name_in(value)
