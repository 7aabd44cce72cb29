"""Reads Shopify's products.json as the table that its CSV export is."""

from collections.abc import Iterator
from typing import Any

from whyso_import.files.source import Source
from whyso_import.outcomes import Rejected, Row

_OF_PRODUCT = {
    "Handle": "handle", "ID": "id", "Title": "title", "Vendor": "vendor", "Type": "product_type",
    "Tags": "tags", "Status": "status", "Created At": "created_at", "Description": "body_html",
}  # fmt: skip
_OF_VARIANT = {
    "Variant ID": "id", "Variant SKU": "sku", "Variant Price": "price",
    "Variant Inventory Tracker": "inventory_management", "Variant Inventory Qty": "inventory_quantity",
    "Variant Inventory Policy": "inventory_policy",
    "Option1 Value": "option1", "Option2 Value": "option2", "Option3 Value": "option3",
}  # fmt: skip
_OPTIONS = ("Option1 Name", "Option2 Name", "Option3 Name")


def is_shopify_json(records: Source) -> bool:
    is_foreign = records.kind == "items" and not records.holds_events
    return is_foreign and {"handle", "title", "variants", "product_type"} <= set(records.names)


class ShopifyProducts(Source):
    is_table = True

    def __init__(self, records: Source) -> None:
        super().__init__(records.content)
        self._records = records
        self.description = records.description
        self.unit = records.unit
        self.names = [*_OF_PRODUCT, "Published", "Image Src", *_OPTIONS, *_OF_VARIANT]

    def rows(self) -> Iterator[Row | Rejected]:
        for row in self._records.rows():
            if isinstance(row, Rejected):
                yield row
                continue
            product = _product(row.cells)
            for variant in _objects(row.cells.get("variants")) or [{}]:
                cells = product | _variant(variant)
                yield Row(row.line, {name: cell for name, cell in cells.items() if cell not in (None, "")})


def _product(product: dict[str, Any]) -> dict[str, Any]:
    cells = {name: product.get(key) for name, key in _OF_PRODUCT.items()}
    options = (option.get("name") for option in _objects(product.get("options")))
    images = _objects(product.get("images")) or _objects([product.get("image")]) or [{}]
    cells |= zip(_OPTIONS, options, strict=False)
    return cells | {"Published": bool(product.get("published_at", True)), "Image Src": images[0].get("src")}


def _variant(variant: dict[str, Any]) -> dict[str, Any]:
    cells = {name: variant.get(key) for name, key in _OF_VARIANT.items()}
    if "available" in variant:  # the storefront's own answer, in place of counts
        cells |= {"Variant Inventory Tracker": "shopify", "Variant Inventory Qty": variant["available"]}
    return cells


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
