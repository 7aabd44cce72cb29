"""Validates a request's events, and refuses those that its credential may not send."""

from collections.abc import Iterable

from fastapi import HTTPException
from msgspec import Struct
from msgspec.structs import replace

from whyso import limits
from whyso.errors import InvalidError, choose_from, shown
from whyso.events import (
    Alias,
    Click,
    Context,
    CorrectVote,
    EraseUser,
    Event,
    Feedback,
    HideQuotes,
    Impression,
    Order,
    Refund,
    Review,
    ReviewRead,
    SiteFeedback,
    name_of,
)
from whyso.events.anonymous import PREFIX, is_anonymous, is_nobody
from whyso.events.codec import check_size, decode, encode
from whyso.model.domain import OWN_RELATIONS, Domain
from whyso.observability.metrics import RECEIVED
from whyso.web.access import Caller
from whyso.web.credentials import Role
from whyso_collector.sent import Sent

_KINDS: dict[Role, tuple[type[Event], ...]] = {
    Role.WRITER: (Click, Impression, Review, Context, Alias, Order, Refund),
    Role.USER: (Click, Impression, Context, ReviewRead, Feedback, EraseUser),
}


def permitted(event: Event, caller: Caller) -> Event:
    """The event as this caller may send it. Raises 403 if they may not."""
    if caller.is_owner:
        return event
    kinds = _KINDS[caller.role]
    if not isinstance(event, kinds):
        raise HTTPException(
            403,
            f"{name_of(type(event))} events are not for {caller.role.value}, which may send "
            f"{', '.join(map(name_of, kinds))}: use the secret key",
        )
    match event:
        case Alias():
            _check_alias(event)
        case Order() | Refund() if caller.address is not None:
            raise HTTPException(
                403, "a write key that is in pages may state and refund no orders: use the secret key"
            )
        case Review():
            if caller.address is not None:
                raise HTTPException(
                    403, "a write key that is in pages may send no reviews: use the secret key"
                )
            # Whoever holds a write key can claim to be any review's author.
            return replace(event, replaces=False)
        case Click() | Impression() | Context() | ReviewRead() | Feedback() | EraseUser() if (
            caller.role is Role.USER
        ):
            caller.must_be(event.user_id)
    # Reports take no browser's word for a price or a time.
    if caller.address is not None and isinstance(event, Impression):
        return replace(event, timestamp=None)
    is_reported = isinstance(event, Click) and (event.action == "purchase" or event.recommendation_id)
    if caller.address is not None and is_reported:
        return replace(event, verified=False)
    return event


def _check_alias(alias: Alias) -> None:
    """Refuses an alias that would expose a trail: anyone can get a token for an anonymous id."""
    if not is_anonymous(alias.previous_id):
        raise HTTPException(
            403,
            f"previous_id is {shown(alias.previous_id)}: only the secret key may name an id "
            f"that does not start with {PREFIX}",
        )
    if is_anonymous(alias.user_id):
        raise HTTPException(
            403,
            f"user_id is {shown(alias.user_id)}: only the secret key may join a visitor to an anonymous id",
        )


# Spelt out for the log, 1e15 is four times as long; past the limit there, an event would be a dead letter.
_MAY_OUTGROW_FROM = limits.EVENT_BYTES // 8


class Rejection(Struct):
    index: int
    detail: str


def check(
    parts: Iterable[bytes], caller: Caller, domain: Domain, agent: str
) -> tuple[list[Sent], list[Rejection]]:
    """Splits a request's events into the valid and the rejected."""
    sent = []
    rejected = []
    for index, json in enumerate(parts):
        try:
            sent.append(Sent(checked(json, caller, domain), agent, caller.address, index))
        except InvalidError as error:
            rejected.append(Rejection(index, str(error)))
    return sent, rejected


def reported(*rejections: Iterable[Rejection]) -> list[Rejection]:
    """The rejections as a receipt lists them, one for each index, in order. Counts them for the metrics."""
    by_index = {rejection.index: rejection for some in rejections for rejection in some}
    if by_index:
        RECEIVED.labels("rejected").inc(len(by_index))
    return [by_index[index] for index in sorted(by_index)]


def checked(json: bytes, caller: Caller, domain: Domain) -> Event:
    """The event as it goes into the log. Raises InvalidError, or 403 if the caller may not send it."""
    event = _of_somebody(permitted(decode(json), caller))
    if isinstance(event, (Feedback, SiteFeedback)):
        _check_names(event, domain)
    elif isinstance(event, (HideQuotes, CorrectVote)):
        _check_aspect(event, domain)
    if len(json) > _MAY_OUTGROW_FROM:
        check_size(encode(event))
    return event


def _of_somebody(event: Event) -> Event:
    """Refuses a user id such as "undefined". A review counts without it, and an erasure may name it."""
    if isinstance(event, Order) and event.visitor_id and is_nobody(event.visitor_id):
        event = replace(event, visitor_id=None)
    if isinstance(event, EraseUser):
        return event
    for field in ("user_id", "previous_id"):
        if (user_id := getattr(event, field, None)) and is_nobody(user_id):
            if isinstance(event, Review):
                return replace(event, user_id=None)
            raise InvalidError(f"{field} is {shown(user_id)}, which names nobody: send the visitor's own id")
    return event


def _check_names(event: Feedback | SiteFeedback, domain: Domain) -> None:
    """Refuses an unknown relation or aspect. Undoing is not checked, since domains change."""
    weight = event.weight if event.weight and event.weight.factor != 1 else None
    relations = [*domain.relations, *OWN_RELATIONS]
    subject = event.stop or weight
    if subject and subject.relation is not None and subject.relation not in relations:
        raise InvalidError(
            f"relation is {shown(subject.relation)}: {choose_from(subject.relation, relations)}"
        )
    if weight and weight.aspect is not None and weight.aspect not in domain.aspects:
        raise InvalidError(f"aspect is {shown(weight.aspect)}: {choose_from(weight.aspect, domain.aspects)}")


def _check_aspect(event: HideQuotes | CorrectVote, domain: Domain) -> None:
    """Refuses an unknown aspect. Undoing is not checked, since domains change."""
    is_undoing = isinstance(event, CorrectVote) and event.polarity == "mined"
    if event.aspect is not None and event.aspect not in domain.aspects and not is_undoing:
        raise InvalidError(f"aspect is {shown(event.aspect)}: {choose_from(event.aspect, domain.aspects)}")
