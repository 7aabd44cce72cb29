"""What an item offers in each market, for its page in the console."""

from msgspec import Struct

from whyso.model.catalogue import Attributes, variants_of
from whyso.model.offers import NOT_OPTIONS, PRICE, is_available, number_of
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.snapshot import Snapshot


class OfferedVariant(Struct):
    id: str
    sku: str | None
    price: float | None
    available: bool
    options: Attributes


class Offer(Struct):
    market: str | None
    """Null for the home market."""
    label: str
    price: float | None
    currency: str | None
    available: bool
    variants: list[OfferedVariant]


def markets_with(node: int, home: Snapshot) -> list[str | None]:
    """The markets that have an item, the home market first."""
    others = [name for name, index in home.markets.items() if index.listed[node]]
    return [None, *others] if home.index.listed[node] else [*others]


def offers_of(node: int, home: Snapshot, is_owner: bool) -> list[Offer]:
    """Anyone but the owner gets only the prices and options that browsers may see, and no SKUs."""

    def is_shown(name: str) -> bool:
        return is_owner or name in home.public_attributes

    def price_of(fields: Attributes) -> float | None:
        return number_of(fields.get(PRICE)) if is_shown(PRICE) else None

    def variant(fields: Attributes) -> OfferedVariant:
        sku = str(fields["sku"]) if "sku" in fields and is_shown("sku") else None
        options = {
            name: value for name, value in fields.items() if name not in NOT_OPTIONS and is_shown(name)
        }
        return OfferedVariant(str(fields["id"]), sku, price_of(fields), is_available(fields), options)

    def offer(market: str | None) -> Offer:
        snapshot = in_market(home, market)
        attributes = snapshot.index.attributes_of(node)
        return Offer(
            market=market,
            label=snapshot.index.label(node),
            price=price_of(attributes),
            currency=snapshot.domain.currency or None,
            available=attributes.get("available") is not False,
            variants=list(map(variant, variants_of(attributes))),
        )

    return list(map(offer, markets_with(node, home)))
