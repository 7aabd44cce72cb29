"""Names the attribute that an export's column or a product's option becomes."""

import re


def attribute_name(header: str) -> str:
    """`Room Type` and `roomType` are both `room_type`. Shopify's metafields go by their titles."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])| \(\w+\.metafields\.[\w.-]+\)$", " ", header)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower())) or header
