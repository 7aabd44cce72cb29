"""The owner's routes: status, ids, dead letters and diagnostics."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from msgspec import defstruct
from msgspec.structs import replace
from pydantic import StringConstraints
from redis import Redis

from whyso.model.domain import Domain
from whyso.stream import Log, Partition, Topic
from whyso.web.access import Owner
from whyso.web.openapi import responses
from whyso.web.problems import json_response
from whyso_collector.admin.diagnostics import CheckResult, check_up
from whyso_collector.admin.repairs import Letters, Refusal, Repairs, Stopped
from whyso_collector.admin.status import IdKind, Ids, Status, StatusReader
from whyso_collector.ingest.intake import Intake
from whyso_collector.sources import Sources

LETTERS_AT_ONCE = 200

LetterId = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]{0,15}-[0-9]{1,15}$")]
LetterIds = Annotated[list[LetterId], Body(embed=True, min_length=1, max_length=LETTERS_AT_ONCE)]
TopicName = Annotated[Topic, Body()]
Number = Annotated[int, Body(ge=0)]


Replayed = defstruct("Replayed", [("replayed", int), ("rejected", list[Refusal])])
Discarded = defstruct("Discarded", [("discarded", int)])
Resumed = defstruct("Resumed", [("offset", int)])
Checkup = defstruct("Checkup", [("findings", list[CheckResult])])


def admin_routes(redis: Redis, log: Log, intake: Intake, sources: Sources, domain: Domain) -> APIRouter:
    router = APIRouter(tags=["Operations"])
    reader = StatusReader(redis, log, sources, intake.names)
    repairs = Repairs(redis, log)

    @router.get("/v1/status", responses=responses(Status))
    def status(_: Owner) -> Response:
        """Counts, the backlog, dead letters, and whether everything accepted shows in reads."""
        return json_response(reader.status())

    @router.get("/v1/ids", responses=responses(Ids))
    def ids(
        _: Owner, kind: IdKind, cursor: Annotated[int, Query(ge=0, lt=2**64)] = 0, market: str | None = None
    ) -> Response:
        """The ids that are live. Ask again with `cursor` until it is null; an id may come twice.

        `listed` are the items that one market has, and `variants` the ids and SKUs of their variants there.
        With `market`, `aliases` are those that its entries give.
        """
        return json_response(reader.ids(kind, cursor, market))

    @router.get("/v1/domain", responses=responses(Domain))
    def running_domain(_: Owner) -> Response:
        """The aspects and relations in use."""
        return json_response(replace(domain, folder=""))

    @router.get("/v1/dead-letters", responses=responses(Letters))
    def dead_letters(
        _: Owner, limit: Annotated[int, Query(ge=1, le=LETTERS_AT_ONCE)] = 50, before: LetterId | None = None
    ) -> Response:
        """Dead letters, newest first, and the partitions that have stopped. `before` takes an id."""
        return json_response(repairs.letters(limit, before))

    @router.post("/v1/dead-letters/replay", responses=responses(Replayed))
    def replay_dead_letters(_: Owner, ids: LetterIds) -> Response:
        """Sends letters to the log again, each to its right topic. One that still cannot be read stays."""
        events, refusals = repairs.readable(ids)
        if events:
            intake.append(list(events.values()))
            repairs.discard(list(events))
        return json_response(Replayed(len(events), refusals))

    @router.post("/v1/dead-letters/discard", responses=responses(Discarded))
    def discard_dead_letters(_: Owner, ids: LetterIds) -> Response:
        """Deletes letters for good."""
        return json_response(Discarded(repairs.discard(ids)))

    @router.post("/v1/dead-letters/set-aside", responses=responses(Stopped))
    def set_aside(_: Owner, topic: TopicName, partition: Number) -> Response:
        """Has the worker make a dead letter of the one event that has stopped a partition."""
        return json_response(repairs.set_aside(Partition(topic, partition)))

    @router.post("/v1/dead-letters/accept-gap", responses=responses(Resumed))
    def accept_gap(
        _: Owner, topic: TopicName, partition: Number, offset: Annotated[int | None, Body(ge=0)] = None
    ) -> Response:
        """Lets a partition go on without the records that the log has lost."""
        return json_response(Resumed(repairs.accept_gap(Partition(topic, partition), offset)))

    @router.get("/v1/checkup", responses=responses(Checkup))
    def checkup(_: Owner) -> Response:
        """Whether Redis and the log are set up to lose nothing, and whether webhooks arrive."""
        return json_response(Checkup(check_up(redis, log, sources.read)))

    return router
