"""Joins a file's products to the running catalogue, as `--update` and `--market` need."""

from collections.abc import Iterable, Iterator

from whyso.errors import shown
from whyso.events import DeleteItem, UpdateItem
from whyso.model.offers import PRICE
from whyso.model.products import (
    Product,
    Variant,
    event_of,
    joined_item,
    removal_of,
    summed_offer,
    update_of,
    variant_ids,
)
from whyso_import.on_disk import DiskCounter
from whyso_import.outcomes import Accepted, Outcome, Rejected, Skipped
from whyso_import.server import LiveCatalogue


def as_entries(outcomes: Iterable[Outcome], catalogue: LiveCatalogue) -> Iterator[Outcome]:
    """Makes each product the entry of the item that it joins. One that joins none becomes an item."""
    market = catalogue.market
    joined = DiskCounter()
    for outcome in outcomes:
        if isinstance(outcome, Rejected):
            yield outcome._replace(id=outcome.id and catalogue.as_market_means(outcome.id))
            continue
        if (product := outcome.product) is None:
            yield outcome
            continue
        item_id = joined_item(product, catalogue.items_named) or product.id
        if item_id in joined and item_id != product.id and not catalogue.is_item(product.id):
            item_id = product.id  # this store sells as two products what the catalogue has as one
        if isinstance(outcome, Skipped):
            is_listed = catalogue.is_listed(item_id) and item_id not in joined
            yield outcome._replace(removal=removal_of(item_id, market) if is_listed else None)
            continue
        joined.add(item_id)
        # It was an item of its own until the home market had it too.
        has_moved = item_id != product.id and catalogue.is_only_elsewhere(product.id)
        more = (removal_of(product.id, market),) if has_moved else ()
        yield outcome._replace(event=event_of(product, market, item_id), more=more)


def as_updates(outcomes: Iterable[Outcome], catalogue: LiveCatalogue) -> Iterator[Outcome]:
    """Makes each product the updates of the item or the variants that it names."""
    for outcome in outcomes:
        if isinstance(outcome, Rejected) or (product := outcome.product) is None:
            yield outcome
        elif (name := _known_name(product, catalogue)) is None:
            where = f"the market {catalogue.market}" if catalogue.market else "the catalogue"
            detail = f"{shown(product.id)} is no id, alias or SKU in {where}: import the item first"
            yield (
                outcome._replace(removal=None)
                if isinstance(outcome, Skipped)
                else Rejected(outcome.line, detail)
            )
        elif isinstance(outcome, Skipped):
            yield outcome._replace(removal=_withdrawal(name, catalogue))
        else:
            yield from _updates(outcome, product, name, catalogue)


def _known_name(product: Product, catalogue: LiveCatalogue) -> str | None:
    """The name by which an update reaches the row's item or variant."""
    if catalogue.market is None:
        return product.id if product.id in catalogue else None
    if catalogue.is_variant(product.id):
        return product.id
    item_id = catalogue.as_market_means(product.id)
    if not any(map(catalogue.is_listed, catalogue.items_named(item_id))):
        return None
    return item_id


def _withdrawal(name: str, catalogue: LiveCatalogue) -> DeleteItem | UpdateItem:
    if catalogue.is_variant(name):
        return update_of(name, {"available": False}, catalogue.market)
    return removal_of(catalogue.items_named(name)[0], catalogue.market)


def _updates(row: Accepted, product: Product, name: str, catalogue: LiveCatalogue) -> Iterator[Outcome]:
    market = catalogue.market
    assert isinstance(row.event, UpdateItem)
    by_name: dict[str, list[Variant]] = {}
    unknown = []
    for variant, variant_id in zip(product.variants, variant_ids(product), strict=True):
        names = (each for each in (variant.sku, variant_id) if each and each != product.id)
        if known := next(filter(catalogue.is_variant, names), None):
            by_name.setdefault(known, []).append(variant)
        else:
            unknown.append(variant_id)
    if not by_name:
        yield row._replace(event=update_of(name, row.event.attributes, market))
        return
    for variant_id in unknown:
        yield Rejected(row.line, f"{shown(product.id)} has no variant {shown(variant_id)}: import it first")
    # A file of stock has a row for each place that stocks a variant.
    changes = {known: summed_offer(variants) for known, variants in by_name.items()}
    of_variants = {"available", PRICE, *(option for each in product.variants for option in each.options)}
    if own := {field: value for field, value in row.event.attributes.items() if field not in of_variants}:
        changes[name] = own
    first, *more = (update_of(each, changed, market) for each, changed in changes.items())
    yield row._replace(event=first, more=tuple(more))
