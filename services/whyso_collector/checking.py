"""Sorting a request's events into the accepted and the rejected."""

from collections.abc import Iterable

from msgspec import Struct

from whyso import limits
from whyso.domain import KIND_OF, VIEWED_TOGETHER, Domain
from whyso.errors import InvalidError, shown
from whyso.events import Event, Feedback, SiteFeedback
from whyso.events.codec import check_size, decode, encode
from whyso.metrics import RECEIVED
from whyso.web.access import Caller
from whyso_collector.permissions import permitted

# Spelt out for the log, 1e15 is four times as long; past the limit there, an event would be a dead letter.
_MAY_OUTGROW_FROM = limits.EVENT_BYTES // 8


class Rejection(Struct):
    index: int
    detail: str


def check(parts: Iterable[bytes], caller: Caller, domain: Domain) -> tuple[list[Event], list[Rejection]]:
    accepted, rejected = [], []
    for index, json in enumerate(parts):
        try:
            accepted.append(checked(json, caller, domain))
        except InvalidError as error:
            rejected.append(Rejection(index, str(error)))
    RECEIVED.labels("rejected").inc(len(rejected))
    return accepted, rejected


def checked(json: bytes, caller: Caller, domain: Domain) -> Event:
    """The event as it goes into the log. Raises InvalidError, or 403 if the caller may not send it."""
    event = permitted(decode(json), caller)
    if isinstance(event, Feedback | SiteFeedback):
        _check_names(event, domain)
    if len(json) > _MAY_OUTGROW_FROM:
        check_size(encode(event))
    return event


def _check_names(event: Feedback | SiteFeedback, domain: Domain) -> None:
    """A misspelt stop would be accepted and do nothing. Undoing needs no check: domains change."""
    weight = event.weight if event.weight and event.weight.factor != 1 else None
    relations = [*domain.relations, VIEWED_TOGETHER, KIND_OF]
    subject = event.stop or weight
    if subject and subject.relation is not None and subject.relation not in relations:
        raise InvalidError(f"relation is {shown(subject.relation)}: send one of {', '.join(relations)}")
    if weight and weight.aspect is not None and weight.aspect not in domain.aspects:
        raise InvalidError(f"aspect is {shown(weight.aspect)}: send one of {', '.join(domain.aspects)}")
