"""Finds the item that a store's product is, and the changes that bring that item up to date."""

from collections.abc import Callable
from typing import cast

from whyso.events import DeleteItem, Item, StoreProduct, StoreVariant, codec
from whyso.model.catalogue import Attributes, Names, aliases_in, variants_of
from whyso.model.item_history import ItemChange, ItemHistory
from whyso.model.listings import Listing, product_of, with_variation
from whyso.model.products import Product, event_of, joined_item, removal_of
from whyso.store.items import LISTED_AS, LISTINGS
from whyso.store.transaction import Transaction


class StoreProducts:
    """Turns a store's products into changes to items.

    Reads the catalogue through a batch's `history_of` and `names_among`, which show its own changes.
    """

    def __init__(
        self,
        transaction: Transaction,
        history_of: Callable[[str], ItemHistory],
        names_among: Callable[[set[str]], Names],
    ) -> None:
        self._transaction = transaction
        self._history_of = history_of
        self._names_among = names_among

    def changes_for(self, event: StoreProduct) -> list[ItemChange]:
        """The changes that bring the product's item up to date.

        Empty for a copy or a late retry. Raises InvalidError if the product makes no valid item.
        """
        listing = self._transaction.edit(LISTINGS, _row(event, event.id), Listing)
        if not listing.takes(event):
            return []
        if listing.parent_id:
            is_on_sale = event.state == "published" and event.variants
            changes = self._change_variation(
                event, listing.parent_id, event.variants[0] if is_on_sale else None
            )
        elif event.state == "published":
            changes = self._publish(event, listing)
        else:
            changes = self._withdraw(event, listing)
        # An export must be able to write the item as an event.
        return [cast(ItemChange, codec.decode(codec.encode(change))) for change in changes]

    def _publish(self, event: StoreProduct, listing: Listing) -> list[ItemChange]:
        former_id = self._item_of(event, event.id)
        item_id = event.handle or event.id
        if event.market:
            item_id = former_id or self._joined_item(event, listing) or self._free_id(event, item_id)
        elif former_id and not self._was_handle(event, listing, former_id):
            item_id = former_id
        held = self._fields(event, former_id or item_id)
        if not former_id and self._is_another_products(event, item_id, event.id):
            held = {}
        product = product_of(event, listing, held)
        self._note_item(event, listing, item_id)
        listing.handle = event.handle
        listing.skus = [each.sku for each in event.variants if each.sku]
        if former_id and former_id != item_id:
            return self._rename(product, former_id)
        return [event_of(product, event.market, item_id)]

    def _was_handle(self, event: StoreProduct, listing: Listing, item_id: str) -> bool:
        """Whether an item goes by its handle. A shop may have imported it under its number or a SKU."""
        if listing.handle:
            return listing.handle == item_id
        other_ids = {event.id, *(each.sku for each in event.variants)}
        return item_id not in other_ids and event.handle not in aliases_in(self._fields(event, item_id))

    def _rename(self, product: Product, former_id: str) -> list[ItemChange]:
        """Moves an item to its edited handle, which is the id that an import now gives it."""
        product.aliases.append(former_id)
        former = self._history_of(former_id).attributes or {}
        kept = {name: former[name] for name in ("hidden", "markets") if name in former}
        return [Item(product.id, event_of(product).attributes | kept), DeleteItem(former_id)]

    def _withdraw(self, event: StoreProduct, listing: Listing) -> list[ItemChange]:
        item_id = self._item_of(event, event.id)
        if item_id is None and event.state == "unpublished":
            item_id = self._joined_item(event, listing) if event.market else event.handle
            if item_id and self._is_another_products(event, item_id, event.id):
                item_id = None
        if item_id is None:
            return self._remove_imported_variation(event)
        # A product that comes back is the same item, also in a market that it had joined by a SKU.
        self._note_item(event, listing, None if event.state == "deleted" else item_id)
        return [removal_of(item_id, event.market)] if self._is_in_store(event, item_id) else []

    def _change_variation(
        self, event: StoreProduct, parent_id: str, stated: StoreVariant | None
    ) -> list[ItemChange]:
        """Changes one variation of a product.

        It is also remembered, since its product may be a draft so far.
        """
        self._transaction.edit(LISTINGS, _row(event, parent_id), Listing).variations[event.id] = stated
        return self._with_variation(event, self._item_of(event, parent_id), stated)

    def _remove_imported_variation(self, event: StoreProduct) -> list[ItemChange]:
        """Removes the variation with a deletion's number, if an import made one."""
        return self._with_variation(event, self._item_with_variant(event, event.id), None)

    def _with_variation(
        self, event: StoreProduct, item_id: str | None, stated: StoreVariant | None
    ) -> list[ItemChange]:
        if not (item_id and self._is_in_store(event, item_id)):
            return []
        held = self._fields(event, item_id)
        if stated is None and event.id not in aliases_in(held):
            return []
        return [event_of(with_variation(item_id, held, event.id, stated), event.market)]

    def _item_of(self, event: StoreProduct, number: str) -> str | None:
        """The item that the product with this number has been so far, by a webhook or by an import."""
        listing = self._transaction.get(LISTINGS, _row(event, number))
        candidates = [listing.item_id] if listing and listing.item_id else []
        if event.market or event.platform == "shopify":
            claimants = sorted(self._names_among({number}).claimants(number))
            candidates += [each for each in claimants if _is_alias(number, self._fields(event, each))]
        if self._is_in_store(event, number):
            candidates.append(number)
        for item_id in candidates:
            if self._history_of(item_id).exists and not self._is_another_products(event, item_id, number):
                return item_id
        return None

    def _item_with_variant(self, event: StoreProduct, variant_id: str) -> str | None:
        for item_id in sorted(self._names_among({variant_id}).claimants(variant_id)):
            if any(str(each["id"]) == variant_id for each in variants_of(self._fields(event, item_id))):
                return item_id
        return None

    def _joined_item(self, event: StoreProduct, listing: Listing) -> str | None:
        """The item that a product of another market joins, by the rule that an import follows."""
        product = product_of(event, listing, {})
        item_id = joined_item(product, self._names_among(set(product.names)).items_named)
        return None if item_id and self._is_another_products(event, item_id, event.id) else item_id

    def _free_id(self, event: StoreProduct, wanted: str) -> str:
        """The id of a new item of another market. Two stores may give one number to different products."""
        return f"{event.market}:{wanted}" if self._history_of(wanted).exists else wanted

    def _is_another_products(self, event: StoreProduct, item_id: str, number: str) -> bool:
        """Whether an item stands for another of the store's products.

        A handle may pass from one product to another, whose webhooks come in any order.
        """
        return self._transaction.get(LISTED_AS, _row(event, item_id)) not in (None, number)

    def _note_item(self, event: StoreProduct, listing: Listing, item_id: str | None) -> None:
        former_id = listing.item_id
        if former_id and not self._is_another_products(event, former_id, event.id):
            self._transaction.put(LISTED_AS, _row(event, former_id), None)
        if item_id:
            self._transaction.put(LISTED_AS, _row(event, item_id), event.id)
        listing.item_id = item_id

    def _is_in_store(self, event: StoreProduct, item_id: str) -> bool:
        return self._history_of(item_id).fields_in(event.market) is not None

    def _fields(self, event: StoreProduct, item_id: str) -> Attributes:
        return self._history_of(item_id).fields_in(event.market) or {}


def _row(event: StoreProduct, name: str) -> str:
    return f"{event.platform}:{event.market or ''}:{name}"


def _is_alias(name: str, fields: Attributes) -> bool:
    """Whether a name is one of the product's own, and not a variant's."""
    return name in aliases_in(fields) and name not in aliases_in({"variants": variants_of(fields)})
