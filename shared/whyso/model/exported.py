"""What is held on a user, as the events that would make it again."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from whyso.events import Action, Alias, Click, Context, Event, Feedback
from whyso.events.stamps import as_datetime
from whyso.model.feedback import steering
from whyso.model.purchases import Purchase
from whyso.model.trail import Cause, by_time
from whyso.model.users import User


def events_of_user(user_id: str, user: User, purchases: list[Purchase]) -> Iterator[Event]:
    yield from _visits(user_id, user, purchases)
    stops, weights = steering(user.feedback)
    yield from (Feedback(user_id, stop=stop) for stop in stops)
    yield from (Feedback(user_id, weight=weight) for weight in weights)
    yield from (Alias(user_id, previous_id) for previous_id in user.previous_ids)


def _visits(user_id: str, user: User, purchases: list[Purchase]) -> Iterator[Event]:
    """A user's clicks and contexts, without the lines of stated orders, which are exported whole."""
    visits = {visit.stamp: visit for visit in (*user.trail, *purchases)}
    for line in purchases:
        if line.market is not None:
            visits.pop(line.stamp, None)
    alike: Counter[tuple[str, int, Cause]] = Counter()
    ordered: set[tuple[str, str | None]] = set()
    for visit in sorted(visits.values(), key=by_time):
        # Without an id of its own, a repeat within one millisecond would be taken for a copy.
        repeats = alike[visit.start, visit.time, visit.cause]
        alike[visit.start, visit.time, visit.cause] += 1
        own_id = visit.stamp.hex() if repeats else None
        time = as_datetime(visit.time)
        if visit.cause is Cause.CONTEXT:
            yield Context(user_id, visit.start if visit.query is None else None, own_id, time, visit.query)
            continue
        action = cast(Action, visit.cause.name.lower())
        click = Click(user_id, visit.start, own_id, action, time, teaches=visit.teaches)
        if isinstance(visit, Purchase):
            # So would an order's second line of one item.
            is_again = visit.order_id and (visit.start, visit.order_id) in ordered
            ordered.add((visit.start, visit.order_id))
            click = replace(click, order_id=visit.order_id, price=visit.price, quantity=visit.quantity)
            click = replace(click, id=visit.stamp.hex() if is_again else own_id, verified=visit.is_verified)
        yield click
