"""The console's own data. None of it changes anything."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

from whyso import limits
from whyso.errors import InvalidError, shown
from whyso.events import Review
from whyso.model.domain import Domain
from whyso.web.access import Owner, Viewer
from whyso.web.openapi import responses
from whyso.web.problems import json_response
from whyso_explain.reports.drawing import Drawing, drawing_of
from whyso_explain.reports.listing import (
    Listing,
    by_popularity,
    facets_of,
    find_even_hidden,
    listed,
    searched,
)
from whyso_explain.reports.miner_trial import Mine, Trial, trial_of
from whyso_explain.reports.peers import ItemReport, report_on
from whyso_explain.retrieval.recommender import recommend
from whyso_explain.schema.answers import Answer
from whyso_explain.schema.queries import FilterText, Id, Options, RecommendationQuery
from whyso_explain.snapshot.store import Store


class Search(Options):
    q: Annotated[str, Field(max_length=limits.ID_CHARACTERS)] = ""
    """An id, or words of a label or of linked attributes."""
    filter: Annotated[list[FilterText], Field(max_length=100, default_factory=list)]
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Annotated[int, Field(ge=1, le=limits.RECOMMENDATIONS)] = 24
    facets: bool = False
    """Whether to list values to filter by."""
    hidden: bool = False
    """Whether to list hidden items too."""
    by_links: bool = True
    """False matches only ids and labels."""


class PastedReview(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, Field(min_length=1, max_length=limits.REVIEW_CHARACTERS)]
    rating: Annotated[float, Field(ge=1, le=5)] | None = None


class DrawnAnswer(Struct):
    answer: Answer
    drawing: Drawing


def console_routes(store: Store, domain: Domain, mine: Mine) -> APIRouter:
    router = APIRouter(prefix="/v1/console", tags=["Console"])

    @router.get("/items", responses=responses(Listing))
    def search_items(_: Viewer, search: Annotated[Search, Query()]) -> Response:
        """Items by name and by the attributes that browsers may see."""
        for name in {text.partition(":")[0] for text in search.filter} - domain.public_attributes:
            raise InvalidError(
                f"filter names {shown(name)}: give one of {', '.join(sorted(domain.public_attributes))}"
            )
        with store.reading() as (_visitor, snapshot):
            passing = by_popularity(search.filter, snapshot, search.hidden)
            nodes = searched(search.q, passing, snapshot, search.by_links)
            items = [
                listed(node, snapshot)
                for node in nodes[search.offset : search.offset + search.limit].tolist()
            ]
            facets = facets_of(search.filter, snapshot) if search.facets else []
        return json_response(Listing(len(nodes), items, facets))

    @router.get("/item", responses=responses(ItemReport, 404))
    def item_against_peers(_: Viewer, item_id: Id) -> Response:
        """An item's case and quotes, against the items that its page would recommend."""
        with store.reading() as (_visitor, snapshot):
            if (node := find_even_hidden(item_id, snapshot)) is None:
                raise HTTPException(
                    404,
                    f"item_id is {shown(item_id)}, which is not in the catalogue: search for it",
                )
            return json_response(report_on(node, snapshot))

    @router.get("/activation", responses=responses(DrawnAnswer))
    def drawn_recommendations(_: Owner, query: Annotated[RecommendationQuery, Query()]) -> Response:
        """Recommendations, with a drawing of the paths that led to them."""
        with store.reading(query.user_id) as (visitor, snapshot):
            answer = recommend(query, visitor, snapshot).decoded()
        return json_response(DrawnAnswer(answer, drawing_of(answer)))

    @router.post("/mine", responses=responses(Trial))
    def try_the_miner(_: Owner, pasted: PastedReview) -> Response:
        """What the miner makes of a review. Nothing is stored."""
        review = Review("pasted", "pasted", text=pasted.text, rating=pasted.rating)
        return json_response(trial_of(review, mine, domain))

    return router
