"""Applies a placement to a request: its options, pins and boosts, and the user's arm of an experiment."""

from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from whyso.errors import InvalidError, nearest, shown
from whyso.events import Arm, Placement
from whyso.graph.rows import Floats, Mask
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor

_Query = TypeVar("_Query", bound=RecommendationQuery)
_DEFAULTS = "kind", "limit", "like", "include_seen", "rank_by", "detail", "better_at", "language"
"""The options of a placement that a request may give otherwise. The others narrow the list."""


class Placed(NamedTuple):
    """What a placement adds to a request's own options."""

    name: str = ""
    allowed: Mask | None = None
    pins: tuple[int, ...] = ()
    boosts: Floats | None = None
    """What each node's activation, or its place in another kind of list, is multiplied by."""
    arm: Arm | None = None
    names_items: bool = False
    """Whether it has its own candidates."""

    def boost(self, node: int) -> float:
        return 1.0 if self.boosts is None else float(self.boosts[node])


UNPLACED = Placed()


def placed(
    query: _Query, visitor: Visitor, snapshot: Snapshot, draft: Placement | None = None
) -> tuple[_Query, Placed]:
    """The request with its placement's defaults, and the rest of that placement.

    Only a draft's mistakes are refused, since a refusal could show a browser a private attribute.
    """
    if query.placement is None and draft is None:
        return query, UNPLACED
    by_name = snapshot.placements.by_name
    if (placement := draft or by_name.get(query.placement or "")) is None:
        close = nearest(query.placement or "", by_name)
        cure = f"did you mean {close}?" if close else "send a placement event first"
        raise InvalidError(f"there is no placement {shown(query.placement)}: {cure}")

    if draft:
        allowed, boosts = _arrays(draft, snapshot, is_lenient=False)
    elif (key := ("placement", placement.name)) in snapshot.derived:
        allowed, boosts = snapshot.derived[key]
    else:
        allowed, boosts = snapshot.derived[key] = _arrays(placement, snapshot, is_lenient=True)
    given = query.model_fields_set
    defaults: dict[str, Any] = {
        name: value for name in _DEFAULTS if name not in given and (value := getattr(placement, name))
    }
    pins, arm = (
        tuple(snapshot.find_items(placement.pin)),
        None if draft else _arm(query.user_id, visitor, snapshot),
    )
    return query.model_copy(update=defaults), Placed(
        placement.name, allowed, pins, boosts, arm, placement.candidate is not None
    )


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
