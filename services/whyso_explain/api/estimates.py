"""Forecasts a read's CPU time from its options alone. The constants are of a shop of 100,000 items."""

from whyso.events.options import Detail
from whyso_explain.schema.queries import ExplanationQuery, RecommendationQuery

_MICROSECONDS_AN_ITEM: dict[Detail, int] = {"brief": 60, "compelling": 120, "full": 200}
_MICROSECONDS_A_PASSED_ITEM = 10
_MICROSECONDS_A_START = 100
_MICROSECONDS_A_FILTER = 200
_MICROSECONDS_AN_ID = 1
_MICROSECONDS_A_LETTER = 20


def seconds_to_recommend(query: RecommendationQuery) -> float:
    microseconds = (
        _MICROSECONDS_AN_ITEM[query.detail] * query.limit
        + _MICROSECONDS_A_PASSED_ITEM * query.offset
        + _MICROSECONDS_A_START * len(query.like)
        + _MICROSECONDS_A_FILTER * (len(query.filter) + len(query.without))
        + _MICROSECONDS_AN_ID * (len(query.exclude) + len(query.candidate or ()))
        + _MICROSECONDS_A_LETTER * len(query.query or "")
    )
    return microseconds / 1e6


def seconds_to_explain(query: ExplanationQuery) -> float:
    return _MICROSECONDS_AN_ITEM[query.detail] * len(query.item_id) / 1e6
