"""A platform's product as an item."""

from whyso.events import Item, MarketEntry
from whyso.model.catalogue import Names
from whyso.model.products import Product, Variant, event_of, joined_item


def test_a_product_without_a_choice_has_its_own_price_and_stock():
    product = Product("mug", {"label": "Mug"}, ["1"], [Variant("2", "MUG", 10, False)])
    assert event_of(product) == Item(
        "mug", {"label": "Mug", "aliases": ["1", "MUG", "2"], "price": 10, "available": False}
    )


def test_a_sold_out_product_leaves_its_stock_to_its_variants():
    variants = [Variant(sku="S", available=False, options={"size": "S"}), Variant(available=False)]
    attributes = event_of(Product("tee", variants=variants)).attributes
    assert "available" not in attributes and [each["id"] for each in attributes["variants"]] == ["S", "tee#2"]


def test_another_markets_product_joins_by_sku_before_its_number():
    names = Names()
    names.patch({"40": {"aliases": ["MUG"]}, "12": {"aliases": ["POT"]}, "13": {"aliases": ["POT"]}})
    assert joined_item(Product("40", aliases=["POT"]), names.items_named) == "12"
    assert joined_item(Product("13", aliases=["POT"]), names.items_named) == "13"
    assert (
        joined_item(Product("40"), names.items_named) == "40"
        and joined_item(Product("9", aliases=["X"]), names.items_named) is None
    )
    event = event_of(Product("kanne", aliases=["POT"]), "de", "12")
    assert event == MarketEntry("12", "de", {"aliases": ["kanne", "POT"]})
