"""The console's own data. None of it changes anything."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from msgspec import Meta, Struct, field

from whyso import limits
from whyso.errors import InvalidError, UnavailableError, shown
from whyso.events import Review, Weight
from whyso.events.field_types import Id, Stars
from whyso.events.options import Filters, MarketName, Options
from whyso.model.domain import Domain
from whyso.web.access import Owner, Viewer
from whyso.web.openapi import responses
from whyso.web.options import OptionsReader
from whyso.web.problems import json_response
from whyso_explain.answers.lists import recommend
from whyso_explain.answers.peers import ItemReport, WordedStop, report_on, site_stops
from whyso_explain.reports.drawing import Drawing, drawing_of
from whyso_explain.reports.listing import (
    Listing,
    Order,
    by_popularity,
    find_even_hidden,
    listed,
    ordered,
    searched,
)
from whyso_explain.reports.miner_trial import Mine, Trial, trial_of
from whyso_explain.retrieval.kinds import KINDS
from whyso_explain.schema.answers import Answer
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.store import Store


class Search(Options, frozen=True):
    q: Annotated[
        str,
        Meta(max_length=limits.ID_CHARACTERS, description="An id, or words of a label or linked attributes."),
    ] = ""
    filter: Filters = field(default_factory=list)
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=limits.RECOMMENDATIONS)] = 24
    hidden: Annotated[bool, Meta(description="Whether to list hidden items too.")] = False
    by_links: Annotated[bool, Meta(description="False matches only ids and labels.")] = True
    sort: Order = "popular"
    market: MarketName = None


class ItemQuery(Options, frozen=True):
    item_id: Id
    market: MarketName = None


class PastedReview(Options, frozen=True):
    text: Annotated[str, Meta(min_length=1, max_length=limits.REVIEW_CHARACTERS)]
    rating: Stars | None = None


_SEARCH = OptionsReader(Search)
_ITEM = OptionsReader(ItemQuery)
_PASTED = OptionsReader(PastedReview)
_RECOMMENDATION = OptionsReader(RecommendationQuery)


class DrawnAnswer(Struct):
    answer: Answer
    drawing: Drawing


class Kinds(Struct):
    titles: dict[str, str]
    """By kind of list, the default first."""


class SiteChoices(Struct):
    stops: list[WordedStop]
    weights: list[Weight]


def console_routes(store: Store, domain: Domain, mine: Mine) -> APIRouter:
    router = APIRouter(prefix="/v1/console", tags=["Console"])

    @router.get("/items", responses=responses(Listing), openapi_extra=_SEARCH.as_parameters())
    def search_items(_: Viewer, request: Request) -> Response:
        """Items by name and by the attributes that browsers may see."""
        search = _SEARCH.from_query_string(request)
        for name in {text.partition(":")[0] for text in search.filter} - domain.public_attributes:
            raise InvalidError(
                f"filter names {shown(name)}: give one of {', '.join(sorted(domain.public_attributes))}"
            )
        with store.reading() as (_visitor, home):
            snapshot = in_market(home, search.market)
            passing = by_popularity(search.filter, snapshot, search.hidden)
            nodes = searched(search.q, passing, snapshot, search.by_links)
            nodes = ordered(nodes, search.sort, snapshot)
            items = [
                listed(node, snapshot)
                for node in nodes[search.offset : search.offset + search.limit].tolist()
            ]
        return json_response(Listing(len(nodes), items))

    @router.get("/item", responses=responses(ItemReport, 404), openapi_extra=_ITEM.as_parameters())
    def item_against_peers(caller: Viewer, request: Request) -> Response:
        """An item's case and quotes, against the items that its page would recommend."""
        query = _ITEM.from_query_string(request)
        item_id = query.item_id
        with store.reading() as (_visitor, snapshot):
            if (node := find_even_hidden(item_id, snapshot)) is None:
                raise HTTPException(
                    404,
                    f"item_id is {shown(item_id)}, which is not in the catalogue: search for it",
                )
            return json_response(report_on(node, snapshot, query.market, caller.is_owner))

    @router.get(
        "/activation", responses=responses(DrawnAnswer), openapi_extra=_RECOMMENDATION.as_parameters()
    )
    def drawn_recommendations(_: Owner, request: Request) -> Response:
        """Recommendations, with a drawing of the paths that led to them."""
        query = _RECOMMENDATION.from_query_string(request)
        with store.reading(query.user_id) as (visitor, snapshot):
            answer = recommend(query, visitor, snapshot)
        return json_response(DrawnAnswer(answer, drawing_of(answer)))

    @router.get("/choices", responses=responses(SiteChoices))
    def choices_of_the_site(_: Owner) -> Response:
        """The stops and weights that hold for everyone."""
        with store.reading() as (_visitor, snapshot):
            return json_response(SiteChoices(site_stops(snapshot), list(snapshot.runs.site.weights)))

    @router.get("/kinds", responses=responses(Kinds))
    def kinds_of_list(_: Owner) -> Response:
        """The kinds of list, for the console's menus."""
        return json_response(Kinds({name: kind.title for name, kind in KINDS.items()}))

    @router.post("/mine", responses=responses(Trial), openapi_extra=_PASTED.as_body())
    def try_the_miner(_: Owner, pasted: Annotated[PastedReview, Depends(_PASTED.from_body)]) -> Response:
        """What the miner makes of a review. Nothing is stored."""
        review = Review("pasted", "pasted", text=pasted.text, rating=pasted.rating)
        try:
            return json_response(trial_of(review, mine, domain))
        except UnavailableError as error:  # the owner may see the cause, which is not the storage
            raise HTTPException(503, str(error)) from None

    return router
