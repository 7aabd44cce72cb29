"""What the site's owner can ask the collector."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from msgspec.structs import replace

from whyso.domain import Domain
from whyso.web.access import Owner
from whyso.web.problems import json_response
from whyso_collector.status import IdKind, Overview


def owner_routes(overview: Overview, domain: Domain) -> APIRouter:
    router = APIRouter()

    @router.get("/v1/status")
    def status(_: Owner) -> Response:
        """Counts, the backlog, dead letters, and whether everything accepted shows in reads."""
        return json_response(overview.status())

    @router.get("/v1/ids")
    def ids(_: Owner, kind: IdKind, cursor: Annotated[int, Query(ge=0, lt=2**64)] = 0) -> Response:
        """The ids that are live. Ask again with `cursor` until it is null; an id may come twice."""
        return json_response(overview.ids(kind, cursor))

    @router.get("/v1/domain")
    def running_domain(_: Owner) -> Response:
        """The aspects and relations in use."""
        return json_response(replace(domain, folder=""))

    return router
