"""Click histories as analytics tools export them, and the lines of orders as shops do."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from whyso import limits
from whyso.errors import InvalidError, shown
from whyso.events import Action, Click
from whyso.events.fields import read_flag
from whyso_import import doubts
from whyso_import.cells import is_null, read_cell, scan_columns
from whyso_import.cells.lists import listed_codes
from whyso_import.cells.numbers import name_in
from whyso_import.columns import first
from whyso_import.headers import squashed
from whyso_import.outcomes import Accepted, OrderPart, Outcome, Rejected, Row, Skipped
from whyso_import.relations import Relations
from whyso_import.rows.actions import Actions
from whyso_import.rows.orders import Orders
from whyso_import.rows.reader import NO_ITEM, Reader, Times

_PRODUCT_KEYS = ("productid", "itemid", "id", "sku", "variantid")


class ClickReader(Reader):
    def prepare(self) -> None:
        columns = self.columns
        unit = self.source.unit
        self.stand_ins = Relations(columns, self.joining).stand_ins()
        self._users = columns.every("user_id")
        baskets = columns.named("products", "items", "line items", "properties products", "ecommerce items")
        baskets = [name for name in baskets if name not in columns.mapped.get("item_id", [])]
        self._items = [name for name in columns.every("item_id") if name not in baskets] + baskets
        self._baskets = columns.use("item_id, a click for each", baskets)
        self._id = columns.one("id")
        self._recommendation = columns.one("recommendation_id")
        self._flags = {field: columns.one(field) for field in ("teaches", "verified", "opens_page")}
        actions = Actions(columns, self.options.action)
        self._actions = actions
        self._times = Times(columns, self.options.date_order)
        orders = Orders(columns, self.options, [*self._users, *self._times.names])
        self._orders = orders
        self.require_items(self._items)
        self._listing = [
            name for name in self._items if any(map(self._listed_items, columns.samples[name].cells.values()))
        ]
        if not (self._users or orders.id or orders.buyer):
            doubts.refuse_unread(columns, "user", "order")
            doubts.refuse_unread(columns, "visitor")
        columns.require("user_id", self._users or orders.id or orders.buyer)
        unread = [(sample.column, sample) for sample in columns.unread()]
        scan_columns(self._observed(), [*self._times.scanners, *orders.scanners.items(), *unread])
        self._times.dates.decide(unit)
        actions.decide(unit)
        orders.decide(unit)
        self._refuse_unread()
        if orders.are_in_file and not actions.column:
            self.description = f"order lines: {self.description}"

    def _observed(self) -> Iterator[Row | Rejected]:
        for row in self.source.rows():
            if isinstance(row, Row):
                self._orders.observe(row, has_actions=bool(self._actions.column))
                if self._item_columns(row.cells):
                    self._actions.observe(row.line, row.cells)
            yield row

    def _refuse_unread(self) -> None:
        columns = self.columns
        orders = self._orders
        looks = [] if self._times.names else ["time"]
        if not self._actions.column and orders.are_in_file:
            looks += ["order_status", "kept_quantity", "returned_quantity", "returned"]
            looks += [] if orders.has_quantities or self._baskets else ["quantity"]
        elif not self._actions.column:
            looks.append("action")
        if not columns.has_values(self._users):
            looks.append("user")
        elif self.stand_ins & set(map(name_in, columns.samples[self._users[-1]].cells.values())):
            looks.append("visitor")
        lacks_price = orders.are_in_file and not (orders.price or self._baskets)
        doubts.refuse_unread(columns, *looks, *(["unit_price"] if lacks_price else []))
        # These stand in only where no column looks like a unit's price, or a customer's id.
        lacks_buyer = orders.are_in_file and not (self._users or orders.buyer)
        doubts.refuse_unread(
            columns, *(["line_total"] if lacks_price else []), *(["buyer"] if lacks_buyer else [])
        )

    def _listed_items(self, cell: object) -> list[str]:
        """The items of a cell such as "MUG, JUG", unless the catalogue knows that whole, or none of them."""
        codes = [code for code in listed_codes(cell) if code != cell]
        catalogue = self.catalogue or ()
        return codes if any(code in catalogue for code in codes) and str(cell) not in catalogue else []

    def parts(self, row: Row) -> list[Row]:
        """Splits an order into one row for each product that it lists."""
        row = self._orders.completed(row)
        for name in self._listing:
            if codes := self._listed_items(row.cells.get(name)):
                own = {column: cell for column, cell in row.cells.items() if column not in self._items}
                amounts = self._orders.amounts_of_each(row.cells, len(codes))
                return [
                    Row(row.line, own | each | {name: code})
                    for code, each in zip(codes, amounts, strict=True)
                ]
        if not self._baskets:
            return [row]
        products = _products(first(row.cells, self._baskets))
        own = {name: cell for name, cell in row.cells.items() if name not in self._baskets}
        if not products or self._item_columns(own) or self._actions.is_skipped(own):
            return [Row(row.line, own)]
        return [Row(row.line, own | self._product_cells(product)) for product in products]

    def read(self, row: Row) -> Outcome:
        line, cells = row
        name, action = self._actions.read(cells)
        if action == "skip":
            return Skipped(line, f"not a click ({shown(name)})")
        if not self._actions.column and self._orders.is_line(cells):
            action = "purchase"
        is_purchase = action == "purchase"
        why_not_sold = self._orders.why_not_sold(cells) if is_purchase else None
        items = self.ids(cells, self._item_columns(cells))
        if not items and not why_not_sold and self._actions.may_lack_item(name):
            return Skipped(line, f"not a click ({shown(name) if name else 'an event'} without an item)")
        if why_not_sold or (not items and is_purchase and not name):
            why = (
                why_not_sold or "an order's line without an item, such as shipping or a product without a SKU"
            )
            # It teaches nothing, but it may change what its order earns.
            purchase = self._click(cells, name, "purchase", items) if first(cells, self._orders.id) else None
            return Skipped(
                line,
                why,
                part=self._orders.part_of(line, purchase, cells, not why_not_sold) if purchase else None,
            )
        if not items:
            raise InvalidError(NO_ITEM)
        if (click := self._click(cells, name, action, items)) is None:
            if is_purchase and not name:
                return Skipped(line, "a guest's line without an order")
            if self.stand_ins.intersection(self.ids(cells, self._users)):
                return Skipped(line, "a guest without an id of their own")
            raise InvalidError("the row names no user: fill in its user id or its anonymous id")
        part = self._orders.part_of(line, click, cells, is_sold=True) if is_purchase else None
        if click.id is None and click.timestamp is None:
            click = replace(
                click, id=self._undated_id(click.user_id, items[0], action, is_limited=part is None)
            )
        return Accepted(line, click, part)

    def attempt(self, *rows: Row) -> Outcome:
        """Reads a row. A faulty one holds back its whole order, which would replace a fuller statement."""
        outcome = super().attempt(*rows)
        if isinstance(outcome, Rejected):
            with suppress(InvalidError):
                if order_id := read_cell(rows[0].cells, self._orders.id, self.read_id):
                    return outcome._replace(part=OrderPart(outcome.line, order_id, "rejected"))
        return outcome

    def _click(self, cells: Mapping[str, Any], name: str, action: Action, items: list[str]) -> Click | None:
        """A row as a click, or None if it names no user. `name` is that of its event."""
        is_purchase = action == "purchase"
        user = self.user(
            cells, self._users, has_guests=is_purchase and self._orders.is_line(cells) and not name
        )
        if (user := user or (self._orders.guest(cells, self.read_id) if is_purchase else None)) is None:
            return None
        flags = {"opens_page": self._actions.opens_page(name)}
        for field, columns in self._flags.items():
            if columns and (flag := read_cell(cells, columns, read_flag)) is not None:
                flags[field] = flag
        click = Click(
            user,
            self.known_item(items) if items else "",
            read_cell(cells, self._id, self.read_id),
            action,
            self._times.read(cells),
            read_cell(cells, self._recommendation, self.read_id),
            **flags,  # type: ignore[arg-type]
        )
        return self._orders.added_to(click, cells, self.read_id) if is_purchase else click

    def _undated_id(self, user: str, item: str, action: str, is_limited: bool) -> str:
        if is_limited and self.repeats.add(f"\n{user}") > limits.UNDATED_CLICKS:
            raise InvalidError(
                f"the user {shown(user)} has over {limits.UNDATED_CLICKS:,} clicks without a time, "
                "which would count again in the next import: give them their timestamps"
            )
        return self.derived_id(user, item, action)

    def _item_columns(self, cells: Mapping[str, Any]) -> list[str]:
        return [column for column in self._items if not is_null(cells.get(column))]

    def _product_cells(self, product: object) -> dict[str, Any]:
        """A listed product's price, its quantity, and the first of its ids that the catalogue knows."""
        if not isinstance(product, dict):
            return {self._baskets[0]: product}
        fields = {squashed(key): value for key, value in product.items()}
        ids = [fields[key] for key in _PRODUCT_KEYS if not is_null(fields.get(key))]
        known = next((id_ for id_ in ids if str(id_) in (self.catalogue or ())), ids[0] if ids else None)
        return {self._baskets[0]: known} | self._orders.listed_amounts(fields)


def _products(cell: object) -> list[object]:
    """The list in a cell, which a warehouse's table holds as JSON. Anything else may be a mere count."""
    if isinstance(cell, str) and cell.startswith("["):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(cell, type=list[object])
    return cell if isinstance(cell, list) else []
