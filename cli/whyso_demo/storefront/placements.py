"""The spots of the storefront that show a list, by their placements' names."""

from typing import Any

PLACEMENTS: dict[str, dict[str, Any]] = {
    "demo-home": {"limit": 4},
    "demo-bestsellers": {"kind": "bestsellers", "limit": 4},
    "demo-browse": {"limit": 12, "include_seen": True},
    "demo-product": {"limit": 4},
    "demo-cart": {"kind": "bought_together", "limit": 4},
}
