"""Adds a click or a context to what is held on its user, and says what it teaches."""

from whyso.events import DERIVED_ID, Click, Context
from whyso.model.catalogue import Names
from whyso.model.purchases import Purchase, add_purchase, purchase_of, verify_purchase
from whyso.model.sightings import Evidence, fingerprint_of, order_line_of, sighting_of, with_departed
from whyso.model.trail import TRAIL_LENGTH, VIEW, Visit
from whyso.model.users import User
from whyso.settings import Spreading


def record(
    event: Click | Context,
    visit: Visit,
    user: User,
    history: list[Purchase] | None,
    names: Names,
    settings: Spreading,
) -> list[Evidence] | None:
    """Adds an event to its user's trail and purchases, and returns what it teaches.

    None if the event is a copy, or too old to keep. A purchase needs its user's history.
    """
    trail = user.trail
    is_undated_import = event.timestamp is None and (event.id or "").startswith(DERIVED_ID)
    if is_undated_import and not user.note_imported(visit):
        return None
    if visit.cause is VIEW and trail.has_other_half(visit, names.resolve):
        return None
    evidence: list[Evidence] = []
    person = person_of(event.user_id, user)
    window = window_of(settings)
    if history is not None and isinstance(event, Click):
        if verify_purchase(history, purchase := purchase_of(event, visit)):
            return []
        if not add_purchase(history, purchase, has_id=event.id is not None):
            return None
        if visit.teaches and window and (line := order_line_of(purchase, history, person, names)):
            evidence.append(line)
    sightings = add_to_trail(user, visit, person, window, names, visit.teaches)
    if sightings is None:
        return None if history is None else evidence
    return evidence + sightings


def add_to_trail(
    user: User, visit: Visit, person: int, window: int, names: Names, teaches: bool
) -> list[Evidence] | None:
    """Adds a visit to a user's trail, and returns what it teaches.

    None if the visit is a copy, or too old for a full trail.
    """
    trail = user.trail
    oldest = trail[0] if len(trail.starts) >= TRAIL_LENGTH else None
    if (place := trail.add(visit)) is None:
        return None
    if oldest:
        user.departed = with_departed(user.departed, oldest, names)
    sighting = sighting_of(trail, place, user.departed, person, window, names) if teaches else None
    return [sighting] if sighting else []


def person_of(user_id: str, user: User) -> int:
    """The fingerprint under which an id teaches, which is its account's once it has one."""
    return fingerprint_of(user.account[0] if user.account else user_id)


def window_of(settings: Spreading) -> int:
    """How many neighbours a click is paired with. The paper's method learns no links."""
    return 0 if settings.spreading == "paper" else settings.window
