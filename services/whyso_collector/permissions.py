"""Which events each credential may send."""

from fastapi import HTTPException
from msgspec.structs import replace

from whyso.errors import shown
from whyso.events import Alias, Click, Context, EraseUser, Event, Feedback, Review, ReviewRead, name_of
from whyso.events.anonymous import PREFIX, is_anonymous
from whyso.web.access import Caller
from whyso.web.credentials import Role

_KINDS: dict[Role, tuple[type[Event], ...]] = {
    Role.WRITER: (Click, Review, Context, Alias),
    Role.USER: (Click, Context, ReviewRead, Feedback, EraseUser),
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
        case Review():
            if caller.address is not None:
                raise HTTPException(
                    403, "a write key that is in pages may send no reviews: use the secret key"
                )
            # Whoever holds a write key can claim to be any review's author.
            return replace(event, replaces=False)
        case Click() | Context() | ReviewRead() | Feedback() | EraseUser() if caller.role is Role.USER:
            caller.must_be(event.user_id)
    return event


def _check_alias(alias: Alias) -> None:
    """`user_id` comes to read the trail of `previous_id`, and anyone can get an anonymous id's token."""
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
