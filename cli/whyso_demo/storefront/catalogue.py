"""The backend's routes for the shop's menu and products.

Your shop has a database for these. The demo reads them from Whyso, so that it can show any catalogue.
"""

from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from whyso_demo.storefront.client import Whyso, WhysoClient
from whyso_demo.storefront.placements import PLACEMENTS

router = APIRouter()
_MOST_SECTIONS = 8


class Variant(BaseModel):
    id: str
    size: str | None
    price: float | None
    available: bool
    """Whether it can be bought, which takes stock and a price."""


class Product(BaseModel):
    """What a page may show of an item. The secret key also reads private attributes, which stay here."""

    id: str
    label: str
    description: str
    image: str
    facts: list[str]
    currency: str | None
    variants: list[Variant]
    """An item without variants has one, with its own id and no size."""


@router.get("/site")
async def site(request: Request, whyso: Whyso, market: str = "") -> dict[str, Any]:
    """What every page needs. A market that the domain lacks is taken for the home market."""
    domain = await whyso.get("domain")
    markets = {"": domain} | domain.get("markets", {})
    market = market if market in markets else ""
    stored = {placement["name"] for placement in (await whyso.get("placements"))["placements"]}
    answer = await whyso.get("recommendations", market=market or None, limit=100, detail="brief")
    return {
        "data_id": request.state.data_id,
        "market": market,
        "markets": {name: each.get("currency") for name, each in markets.items()},
        "language": answer["language"],
        "is_sample": stored >= PLACEMENTS.keys(),
        "placements": PLACEMENTS,
        "sections": _sections(domain, [item["attributes"] for item in answer["items"]]),
    }


def _sections(domain: dict[str, Any], items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The menu: the commonest values of the domain's first relation, each with the sizes that it has."""
    relations = domain.get("relations", {})
    attribute = next((name for name in relations if "bands" not in relations[name]), "")
    counts = Counter(value for item in items for value in _texts(item.get(attribute)))
    sections = []
    for value in sorted(value for value, _ in counts.most_common(_MOST_SECTIONS)):
        inside = [item for item in items if value in _texts(item.get(attribute))]
        sizes = max((_texts(item.get("size")) for item in inside), key=len)
        is_public = "size" in domain.get("shown", [])
        sections.append(
            {"label": value, "filter": f"{attribute}:{value}", "sizes": sizes if is_public else []}
        )
    return sections


@router.get("/products")
async def products(whyso: Whyso, id: Annotated[list[str], Query()], market: str = "") -> list[Product]:
    return await find_products(whyso, id, market)


async def find_products(whyso: WhysoClient, item_ids: list[str], market: str) -> list[Product]:
    """Fetches these products from Whyso, but for those that are unknown, hidden or not in the market."""
    domain = await whyso.get("domain")
    answer = await whyso.get("explanations", item_id=item_ids, market=market or None, detail="brief")
    return [_product(item, domain, answer["currency"]) for item in answer["items"]]


def _product(item: dict[str, Any], domain: dict[str, Any], currency: str | None) -> Product:
    attributes = item["attributes"]
    linked = [
        name for name, relation in domain.get("relations", {}).items() if relation.get("type") != "item"
    ]
    is_described = "description" in domain.get("shown", [])
    return Product(
        id=item["item_id"],
        label=item["label"],
        description=str(attributes.get("description", "")) if is_described else "",
        image=str(attributes.get("image", "")),
        facts=[text for name in linked for text in _texts(attributes.get(name))],
        currency=currency,
        variants=_variants(item["item_id"], attributes),
    )


def _variants(item_id: str, attributes: dict[str, Any]) -> list[Variant]:
    listed = [each for each in _values(attributes.get("variants")) if isinstance(each, dict) and "id" in each]
    variants = []
    for each in listed or [{"id": item_id, "size": None}]:
        price = each.get("price", attributes.get("price"))
        is_priced = isinstance(price, int | float)
        in_stock = each.get("available", True) and attributes.get("available", True)
        size = each.get("size", each.get("label", each["id"]))
        variants.append(
            Variant(
                id=str(each["id"]),
                size=None if size is None else str(size),
                price=price if is_priced else None,
                available=bool(in_stock and is_priced),
            )
        )
    return variants


def _values(attribute: Any) -> list[Any]:
    """An attribute may hold one value or a list."""
    return attribute if isinstance(attribute, list) else [attribute]


def _texts(attribute: Any) -> list[str]:
    return [value for value in _values(attribute) if isinstance(value, str)]
