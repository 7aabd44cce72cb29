"""The backend's routes for a customer's reviews, and for joining and erasing their ids."""

from hashlib import blake2b
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from whyso_demo.storefront.client import Whyso, WhysoClient

router = APIRouter()

AnonymousId = Annotated[str, Field(pattern="^anon:")]
"""Nobody logs in here. Such an id cannot be guessed, so whoever names one is its user."""


class Customer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user_id: AnonymousId


class JoinedCustomer(Customer):
    previous_id: AnonymousId


class Reviewer(Customer):
    item_id: str


class WrittenReview(Reviewer):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    rating: int


@router.post("/reviews")
async def publish_review(whyso: Whyso, review: WrittenReview, language: str | None = None) -> Any:
    """A customer has one review of an item, so an edit or a retry takes its place. Answers with its votes."""
    earlier = await _review_by(whyso, review)
    digest = blake2b(f"{review.user_id} {review.item_id}".encode(), digest_size=8).hexdigest()
    review_id = earlier["review_id"] if earlier else f"demo-{digest}"
    await whyso.send({"event": "review", "review_id": review_id, **review.model_dump()})
    return await _review_by(whyso, review, language)


@router.post("/own-review")
async def own_review(whyso: Whyso, reviewer: Reviewer) -> Any:
    """The text and the stars of the customer's review of the item, or null."""
    if not (own := await _review_by(whyso, reviewer)):
        return None
    page = await whyso.get("reviews", item_id=own["item_id"], since=own["timestamp"], until=own["timestamp"])
    whole = (review for review in page["reviews"] if review["review_id"] == own["review_id"])
    return next(({"text": review["text"], "rating": review["rating"]} for review in whole), None)


async def _review_by(whyso: WhysoClient, reviewer: Reviewer, language: str | None = None) -> Any:
    profile = await whyso.get("profile", user_id=reviewer.user_id, language=language)
    return next((review for review in profile["reviews"] if review["item_id"] == reviewer.item_id), None)


@router.post("/join")
async def join(whyso: Whyso, customer: JoinedCustomer) -> None:
    await whyso.send({"event": "alias", **customer.model_dump()})


@router.post("/erase")
async def erase(whyso: Whyso, customer: Customer) -> None:
    await whyso.send({"event": "erase_user", **customer.model_dump()})
