"""The backend's routes for carts, orders and refunds, and for what the storefront's lists have earned."""

from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from whyso.errors import shown
from whyso_demo.storefront.catalogue import find_products
from whyso_demo.storefront.client import Whyso
from whyso_demo.storefront.customers import Customer
from whyso_demo.storefront.placements import PLACEMENTS

router = APIRouter()


class Addition(Customer):
    variant_id: str


class Line(BaseModel):
    item_id: str
    variant_id: str
    quantity: Annotated[int, Field(ge=1, le=99)]


class Checkout(Customer):
    order_id: UUID
    """The page makes it, so that pressing Buy again after a lost answer makes no second order."""
    market: str = ""
    lines: Annotated[list[Line], Field(min_length=1)]


class Refund(BaseModel):
    """A shopper's request to refund all the units of one line of an order."""

    order_id: UUID
    market: str = ""
    variant_id: str
    quantity: int


@router.post("/cart")
async def add_to_cart(whyso: Whyso, addition: Addition) -> None:
    await whyso.send(
        {"event": "click", "action": "cart", "user_id": addition.user_id, "item_id": addition.variant_id}
    )


@router.post("/orders")
async def buy(whyso: Whyso, checkout: Checkout) -> list[float | None]:
    """Places an order at the catalogue's prices, never the page's, and answers with each line's price."""
    products = await find_products(whyso, [line.item_id for line in checkout.lines], checkout.market)
    prices = {each.id: each.price for product in products for each in product.variants if each.available}
    for line in checkout.lines:
        if line.variant_id not in prices:
            raise HTTPException(409, f"{shown(line.variant_id)} is not for sale: take it out of the cart")
    await whyso.send(
        {
            "event": "order",
            "order_id": f"demo-{checkout.order_id}",
            "market": checkout.market,
            "user_id": checkout.user_id,
            "lines": [
                {"item_id": line.variant_id, "price": prices[line.variant_id], "quantity": line.quantity}
                for line in checkout.lines
            ],
        }
    )
    return [prices[line.variant_id] for line in checkout.lines]


@router.post("/refunds")
async def refund(whyso: Whyso, refund: Refund) -> None:
    """The refund is named after its line, so it counts once however often it is sent."""
    await whyso.send(
        {
            "event": "refund",
            "order_id": f"demo-{refund.order_id}",
            "market": refund.market,
            "refund_id": refund.variant_id,
            "lines": [{"item_id": refund.variant_id, "quantity": refund.quantity}],
        }
    )


@router.get("/revenue")
async def revenue(whyso: Whyso) -> dict[str, Any]:
    """The report of the storefront's own placements. In your shop, only its owner would see this."""
    report = await whyso.get("reports/placements")
    own = [placement for placement in report["placements"] if placement["name"] in PLACEMENTS]
    return {"currency": report["currency"], "placements": own}
