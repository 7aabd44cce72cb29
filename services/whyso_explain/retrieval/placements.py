"""Applies a placement to a request: its options, pins and boosts, and the user's arm of an experiment."""

from functools import partial
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from whyso.errors import InvalidError, nearest, shown
from whyso.events import Arm, Placement
from whyso.events.options import ListOptions
from whyso.graph.rows import Floats, Mask
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.markets import in_market
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

_Query = TypeVar("_Query", bound=RecommendationQuery)
_NARROWING = {"filter", "without", "min_rating", "exclude", "candidate"}
"""The options of a placement that hold as well as the request's. The others are defaults for the request."""
_DEFAULTS = {
    name: value for name, value in msgspec.structs.asdict(ListOptions()).items() if name not in _NARROWING
}


class Placed(NamedTuple):
    """What a placement adds to a request's own options."""

    name: str = ""
    allowed: Mask | None = None
    pins: tuple[int, ...] = ()
    boosts: Floats | None = None
    """What each node's activation, or its place in another kind of list, is multiplied by."""
    arm: Arm | None = None
    names_items: bool = False
    """Whether the placement lists the items to choose among, so that poor reviews keep none of them out."""

    def boost(self, node: int) -> float:
        return 1.0 if self.boosts is None else float(self.boosts[node])


UNPLACED = Placed()


def placed(
    query: _Query, visitor: Visitor, snapshot: Snapshot, draft: Placement | None = None
) -> tuple[_Query, Placed, Snapshot]:
    """The request with its placement's defaults, the rest of that placement, and their market's snapshot.

    Only a draft's mistakes are refused, since a refusal could show a browser a private attribute.
    """
    if query.placement is None and draft is None:
        return query, UNPLACED, in_market(snapshot, query.market)
    by_name = snapshot.placements.by_name
    if (placement := draft or by_name.get(query.placement or "")) is None:
        close = nearest(query.placement or "", by_name)
        cure = f"did you mean {close}?" if close else "send a placement event first"
        raise InvalidError(f"there is no placement {shown(query.placement)}: {cure}")

    query = _with_defaults(query, placement)
    snapshot = in_market(snapshot, query.market)
    if draft:
        allowed, boosts = _arrays(draft, snapshot, is_lenient=False)
    else:
        allowed, boosts = snapshot.derived(_stored_arrays, placement.name)
    if placement.filter and query.filter:  # one variant must meet the options of both
        allowed = allowed & snapshot.index.matching(placement.filter, is_lenient=True, also=query.filter)
    pins = tuple(snapshot.find_items(placement.pin))
    arm = None if draft else _arm(query.user_id, visitor, snapshot)
    names_items = placement.candidate is not None
    return query, Placed(placement.name, allowed, pins, boosts, arm, names_items), snapshot


def _with_defaults(query: _Query, placement: Placement) -> _Query:
    """The query, with the placement's value of each option that the query does not give."""
    taken = {
        name: getattr(placement, name)
        for name, default in _DEFAULTS.items()
        if name not in query.given and getattr(query, name) == default
    }
    return msgspec.structs.replace(query, **taken)


def _stored_arrays(snapshot: Snapshot, name: str) -> tuple[Mask, Floats | None]:
    return _arrays(snapshot.placements.by_name[name], snapshot, is_lenient=True)


def _arrays(placement: Placement, snapshot: Snapshot, is_lenient: bool) -> tuple[Mask, Floats | None]:
    """The items that a placement allows, and their boosts."""
    matching = partial(snapshot.index.matching, is_lenient=is_lenient)
    allowed = matching(placement.filter, placement.without).copy()
    allowed[snapshot.find_items(placement.exclude)] = False
    if placement.min_rating is not None:
        allowed &= snapshot.cases.rated_at_least(placement.min_rating)
    if placement.candidate is not None:
        allowed &= snapshot.marked(snapshot.find_items(placement.candidate))
    if not placement.boost:
        return allowed, None
    boosts = np.ones(len(allowed))
    for boost in placement.boost:
        np.multiply(boosts, boost.factor, out=boosts, where=matching([boost.filter]))
    return allowed, boosts


def _arm(user_id: str | None, visitor: Visitor, snapshot: Snapshot) -> Arm | None:
    """The arm that the person has joined, or else that of their first id, which a login does not change."""
    if (run := snapshot.placements.running) is None or user_id is None:
        return None
    enrolments = (exposure.enrolment for exposure in visitor.exposures)
    joined = [each for each in enrolments if each and each.experiment == run.experiment.name]
    return (
        min(joined, key=lambda each: each.joined).arm
        if joined
        else run.arm_of(next(iter(visitor.previous_ids), user_id))
    )
