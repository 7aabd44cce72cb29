"""The reads over HTTP."""

from typing import get_args

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

from whyso.errors import InvalidError, nearest, shown
from whyso.model.domain import Domain
from whyso.model.periods import ALL_TIME
from whyso.observability.metrics import ANSWERS, ITEMS_SERVED
from whyso.web.access import AnyCaller, Caller, CaseReader, Owner, Viewer
from whyso.web.bare_routes import bare
from whyso.web.credentials import Role
from whyso.web.openapi import responses
from whyso.web.options import OptionsReader
from whyso.web.problems import json_response
from whyso_explain.answers.cases import case_of, described
from whyso_explain.answers.lists import explain, recommend
from whyso_explain.answers.profile import profile_of
from whyso_explain.answers.why_not import why_not
from whyso_explain.api.answering import Answering
from whyso_explain.api.downloads import csv_response
from whyso_explain.api.estimates import seconds_to_explain, seconds_to_recommend
from whyso_explain.reports.complaints import rising_complaints, table_of
from whyso_explain.reports.review_pages import page_of, reviewed_items
from whyso_explain.schema.answers import Answer, CaseAnswer, Complaints, Profile, ReviewPage, Source, WhyNot
from whyso_explain.schema.queries import (
    CaseQuery,
    ComplaintsQuery,
    ExplanationQuery,
    ProfileQuery,
    RecommendationQuery,
    ReviewsQuery,
    WhyNotQuery,
)
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.store import Store
from whyso_explain.snapshot.visitor import Visitor

# A series that starts at zero shows its first answer, and a share of none is 0, not unknown.
_ANSWERS = {source: ANSWERS.labels(source) for source in (*get_args(Source), "mixed", "empty")}
_COMPARED = ITEMS_SERVED.labels("yes")
_UNCOMPARED = ITEMS_SERVED.labels("no")


def counted(answer: Answer) -> Answer:
    """Counts an answer for the quality dashboard."""
    sources = {item.source for item in answer.items}
    _ANSWERS["mixed" if len(sources) > 1 else next(iter(sources), "empty")].inc()
    compared = sum([bool(item.pros or item.cons) for item in answer.items])
    if compared:
        _COMPARED.inc(compared)
    if compared < len(answer.items):
        _UNCOMPARED.inc(len(answer.items) - compared)
    return answer


_RECOMMENDATION = OptionsReader(RecommendationQuery)
_EXPLANATION = OptionsReader(ExplanationQuery)
_CASE = OptionsReader(CaseQuery)
_REVIEWS = OptionsReader(ReviewsQuery)
_COMPLAINTS = OptionsReader(ComplaintsQuery)
_PROFILE = OptionsReader(ProfileQuery)
_WHY_NOT = OptionsReader(WhyNotQuery)


def read_routes(store: Store) -> APIRouter:
    router = APIRouter(tags=["Reads"])
    answering = Answering(store)

    async def recommended(caller: Caller, request: Request, query: RecommendationQuery) -> Response:
        def read(visitor: Visitor, snapshot: Snapshot) -> Answer:
            if (query.filter or query.without) and not caller.is_owner:
                _check_public(query.filter + query.without, snapshot.domain)
            answer = recommend(query, visitor, snapshot, caller.is_owner)
            return answer if query.follow_up else counted(answer)

        return await answering.answer(request, caller, query.user_id, read, seconds_to_recommend(query))

    async def explained(caller: Caller, request: Request, query: ExplanationQuery) -> Response:
        def read(visitor: Visitor, snapshot: Snapshot) -> Answer:
            answer = explain(query, visitor, snapshot, caller.is_owner)
            return answer if query.follow_up else counted(answer)

        return await answering.answer(request, caller, query.user_id, read, seconds_to_explain(query))

    @router.get(
        "/v1/recommendations", responses=responses(Answer), openapi_extra=_RECOMMENDATION.as_parameters()
    )
    @bare
    async def recommendations(caller: AnyCaller, request: Request) -> Response:
        """Ranked items, each with the reasons, pros and cons that ranked it."""
        return await recommended(caller, request, _RECOMMENDATION.from_query_string(request))

    @router.post("/v1/recommendations", responses=responses(Answer), openapi_extra=_RECOMMENDATION.as_body())
    @bare
    async def recommendations_by_post(caller: AnyCaller, request: Request) -> Response:
        """The same as by GET, for lists too long for a query string."""
        return await recommended(caller, request, await _RECOMMENDATION.from_body(request))

    @router.get("/v1/explanations", responses=responses(Answer), openapi_extra=_EXPLANATION.as_parameters())
    @bare
    async def explanations(caller: AnyCaller, request: Request) -> Response:
        """The site's own set of items, each explained against the others."""
        return await explained(caller, request, _EXPLANATION.from_query_string(request))

    @router.post("/v1/explanations", responses=responses(Answer), openapi_extra=_EXPLANATION.as_body())
    @bare
    async def explanations_by_post(caller: AnyCaller, request: Request) -> Response:
        """The same as by GET, for lists too long for a query string."""
        return await explained(caller, request, await _EXPLANATION.from_body(request))

    @router.get("/v1/cases", responses=responses(CaseAnswer, 404), openapi_extra=_CASE.as_parameters())
    @bare
    async def case(caller: CaseReader, request: Request) -> Response:
        """What an item's reviews say about each aspect."""
        query = _CASE.from_query_string(request)

        def read(_: Visitor, home: Snapshot) -> CaseAnswer:
            snapshot = in_market(home, query.market)
            node = _find(query.item_id, snapshot)
            cons = snapshot.cons_shown(caller.role is not Role.USER)
            if snapshot.index.is_elsewhere(node):
                raise HTTPException(
                    404, f"item_id is {shown(query.item_id)}, which only other markets have: name one"
                )
            found = case_of(node, snapshot, query.period, cons, query.language)
            return described(found, snapshot, node, query.period, cons) if query.detail == "full" else found

        return await answering.answer(request, caller, None, read, blocks=query.period != ALL_TIME)

    @router.get("/v1/reviews", responses=responses(ReviewPage, 404), openapi_extra=_REVIEWS.as_parameters())
    def reviews(_: Viewer, request: Request) -> Response:
        """Reviews, newest first: those behind a count, with some words, or that the owner overruled."""
        query = _REVIEWS.from_query_string(request)
        with store.reading() as (_visitor, home):
            snapshot = in_market(home, query.market)
            if query.aspect is not None:
                query = msgspec.structs.replace(query, aspect=snapshot.domain.aspect_named(query.aspect))
            items = reviewed_items(_find(query.item_id, snapshot) if query.item_id else None, snapshot)
            labels = {name: aspect.label for name, aspect in snapshot.languages.default.aspects.items()}
        found = store.reviews_of(list(items), query.period, query.overruled)
        return json_response(page_of(found, query, items, labels))

    @router.get(
        "/v1/reports/complaints",
        responses=responses(Complaints, or_csv=True),
        openapi_extra=_COMPLAINTS.as_parameters(),
    )
    def complaints(_: Viewer, request: Request) -> Response:
        """Where complaints have clearly risen against the time before, the surest first."""
        query = _COMPLAINTS.from_query_string(request)
        report = rising_complaints(query, store.reading)
        return (
            json_response(report) if query.format == "json" else csv_response(table_of(report), "complaints")
        )

    @router.get("/v1/profile", responses=responses(Profile), openapi_extra=_PROFILE.as_parameters())
    async def profile(caller: AnyCaller, request: Request) -> Response:
        """All that is held on a user."""
        query = _PROFILE.from_query_string(request)

        def read(visitor: Visitor, home: Snapshot) -> Profile:
            snapshot = in_market(home, query.market)
            written = store.reviews_written([query.user_id, *visitor.previous_ids])
            reviews = store.live_reviews([*dict.fromkeys(written + visitor.reviews_read)])
            return profile_of(visitor, written, reviews, snapshot.languages.nearest(query.language), snapshot)

        return await answering.answer(request, caller, query.user_id, read, blocks=True)

    @router.get("/v1/why-not", responses=responses(WhyNot), openapi_extra=_WHY_NOT.as_parameters())
    def why_not_this_item(_: Owner, request: Request) -> Response:
        """Why an item is not among the recommendations that the same options would give."""
        query = _WHY_NOT.from_query_string(request)
        with store.reading(query.user_id) as (visitor, snapshot):
            return json_response(why_not(query, visitor, snapshot))

    return router


def _find(item_id: str, snapshot: Snapshot) -> int:
    if (node := snapshot.graph.find_item(item_id)) is None:
        raise HTTPException(
            404, f"item_id is {shown(item_id)}, which is not in the catalogue: send the item first"
        )
    return node


def _check_public(filters: list[str], domain: Domain) -> None:
    """Filtering on an attribute would reveal its values as surely as showing it."""
    public = domain.public_attributes | {"label", "type", "created"}
    types = {relation.type for relation in domain.relations.values()}
    for name in (text.partition(":")[0] for text in filters):
        if name not in public | types:
            # Only public names decide between the two refusals, or the refusal would reveal the others.
            if close := nearest(name, public):
                raise InvalidError(f"a browser cannot filter on {shown(name)}: did you mean {close}?")
            raise HTTPException(
                403,
                f"filter names {shown(name)}: a browser may filter on {', '.join(sorted(public))}. "
                "List others under `shown` in the domain file",
            )
