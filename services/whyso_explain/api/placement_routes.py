"""The routes about placements and experiments: what they are, a preview, and what they have earned."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from msgspec import Meta, Struct, field
from redis import Redis

from whyso.errors import choose_from, shown
from whyso.events import Experiment, Placement
from whyso.events.codec import read
from whyso.events.options import MarketName, Options
from whyso.model.domain import Domain
from whyso.store.reports import (
    read_arm_sums,
    read_exchange,
    read_item_sums,
    read_placement_sums,
    read_placements,
)
from whyso.web.access import Owner, Viewer
from whyso.web.openapi import responses
from whyso.web.options import OptionsReader
from whyso.web.problems import json_response
from whyso_explain.answers.lists import recommend
from whyso_explain.api.downloads import csv_response
from whyso_explain.reports.earnings import (
    ExperimentReport,
    PlacementReport,
    experiment_report,
    item_figures,
    placement_report,
)
from whyso_explain.schema.answers import Answer
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.store import Store

_EPOCH = date(1970, 1, 1)


class ReportQuery(Options, frozen=True):
    format: Literal["json", "csv"] = "json"


class PlacementReportQuery(ReportQuery, frozen=True):
    by: Annotated[Literal["placement", "item"], Meta(description="`item` adds each item's figures.")] = (
        "placement"
    )
    since: date = _EPOCH
    until: Annotated[date, Meta(description="The last day that counts.")] = date.max
    market: Annotated[
        MarketName, Meta(description="Whose names the items get. Figures are of all markets.")
    ] = None


class ExperimentReportQuery(ReportQuery, frozen=True):
    name: Annotated[str | None, Meta(description="By default, the latest.")] = None


class Preview(Options, frozen=True):
    placement: Annotated[dict[str, Any], Meta(description="The fields of a placement event.")]
    request: RecommendationQuery = field(default_factory=RecommendationQuery)


_PREVIEW = OptionsReader(Preview)
_PLACEMENT_REPORT = OptionsReader(PlacementReportQuery)
_EXPERIMENT_REPORT = OptionsReader(ExperimentReportQuery)


class Setup(Struct):
    """The placements and the running experiment, as the events that would make them again."""

    placements: list[Placement]
    experiment: Experiment | None


def placement_routes(redis: Redis, store: Store, domain: Domain) -> APIRouter:
    router = APIRouter(tags=["Placements"])

    @router.get("/v1/placements", responses=responses(Setup))
    def placements(_: Owner) -> Response:
        """Every placement, and the experiment that is running."""
        held = read_placements(redis)
        return json_response(
            Setup(list(held.by_name.values()), held.running.experiment if held.running else None)
        )

    @router.post("/v1/placements/preview", responses=responses(Answer), openapi_extra=_PREVIEW.as_body())
    def preview_placement(_: Owner, preview: Annotated[Preview, Depends(_PREVIEW.from_body)]) -> Response:
        """What a placement would give for a request. Nothing is stored, and no experiment applies."""
        draft = read({"name": "preview", **preview.placement, "event": "placement"})
        assert isinstance(draft, Placement)
        with store.reading(preview.request.user_id) as (visitor, snapshot):
            return json_response(recommend(preview.request, visitor, snapshot, draft=draft))

    @router.get(
        "/v1/reports/placements",
        responses=responses(PlacementReport, or_csv=True),
        openapi_extra=_PLACEMENT_REPORT.as_parameters(),
    )
    def report_placements(_: Viewer, request: Request) -> Response:
        """Impressions, clicks, orders and net revenue, for each placement and day or for each item."""
        query = _PLACEMENT_REPORT.from_query_string(request)
        if query.market:
            domain.market_named(query.market)
        first_day = (query.since - _EPOCH).days
        last_day = (query.until - _EPOCH).days
        exchange = read_exchange(redis, domain)
        sums = read_placement_sums(redis, first_day, last_day)
        report = placement_report(read_placements(redis), sums, exchange)
        if query.by == "placement":
            return _answer(report, query, "placements")
        by_item = read_item_sums(redis, first_day, last_day)
        with store.reading() as (_visitor, snapshot):
            nodes = zip(by_item, snapshot.graph.find_items(list(by_item)), strict=True)
            index = in_market(snapshot, query.market).index
            labels = {item_id: index.label(node) for item_id, node in nodes if node is not None}
        report.items = item_figures(by_item, labels, exchange)
        return _answer(report, query, "items")

    @router.get(
        "/v1/reports/experiment",
        responses=responses(ExperimentReport, 404, or_csv=True),
        openapi_extra=_EXPERIMENT_REPORT.as_parameters(),
    )
    def report_experiment(_: Viewer, request: Request) -> Response:
        """Each arm's revenue per visitor, and whether it differs from the control's."""
        query = _EXPERIMENT_REPORT.from_query_string(request)
        held = read_placements(redis)
        name = query.name or next(reversed(held.experiments), "")
        if name not in held.experiments:
            cure = (
                choose_from(name, held.experiments) if held.experiments else "send an experiment event first"
            )
            raise HTTPException(404, f"there is no experiment{f' {shown(name)}' if name else ''}: {cure}")
        return _answer(
            experiment_report(
                held.experiments[name], held, read_arm_sums(redis, name), read_exchange(redis, domain)
            ),
            query,
            "experiment",
        )

    return router


def _answer(report: PlacementReport | ExperimentReport, query: ReportQuery, name: str) -> Response:
    return json_response(report) if query.format == "json" else csv_response(report.rows(), name)
