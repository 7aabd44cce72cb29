"""What the benchmarks send: generated hotels, clicks and reviews, or real hotels and their reviews."""

import json
from functools import cache
from itertools import count, islice
from random import Random

from tests.support.events import click, item
from whyso.events.codec import encode
from whyso_demo.sample import today
from whyso_demo.sample.reviews import review_events
from whyso_import import read_items, read_reviews

_STAYS_NEAR = 0.7
"""How often a user's next click is on one of the few items that are like the last."""


def real(folder):
    """The events of the folder's `items.*` and `reviews.*`."""
    items, reviews = (min(folder.glob(f"{kind}.*")) for kind in ("items", "reviews"))
    return _as_json(read_items(items)), _as_json(read_reviews(reviews))


def hotels(number):
    """Every other one is in the same city."""
    chance = Random(0)
    for n in range(number):
        yield item(
            str(100_000 + n),
            label=f"Hotel {n}",
            city="Metropolis" if n % 2 else f"Town {n // 200}",
            neighbourhood=f"Quarter {n // 40}-{n % 2}",
            amenities=[f"Amenity {a}" for a in chance.sample(range(60), 5)],
            price=chance.randrange(40, 400),
        )


def reviews(item_ids, number, prefix="r"):
    """The sample's texts, stars and dates, about these items and by other users."""
    chance = Random(prefix)
    for n in range(number):
        yield chance.choice(_sample_reviews()) | {
            "review_id": f"{prefix}{n}",
            "item_id": item_ids[_popular(len(item_ids), chance)],
            "user_id": f"writer-{chance.randrange(number)}",
        }


def clicks(item_ids, users, each, prefix="user-", at_once=1000):
    """The visits of `at_once` users are interleaved."""
    chance, items = Random(prefix), len(item_ids)

    def visit(user):
        place = None
        for n in range(each):
            is_near = place is not None and chance.random() < _STAYS_NEAR
            place = (place + chance.randint(-10, 10)) % items if is_near else _popular(items, chance)
            yield click(f"{prefix}{user}", item_ids[place], id=f"{user}-{n}")

    for first in range(0, users, at_once):
        for turn in zip(*map(visit, range(first, min(first + at_once, users))), strict=True):
            yield from turn


def trails(item_ids, users, each, prefix):
    """Clicks that make trails and teach no links."""
    return (event | {"teaches": False} for event in clicks(item_ids, users, each, prefix))


def shop_writes(item_ids):
    """Endless batches of what a shop writes while it answers: ten clicks, a stock edit and a review."""
    chance, clicking = Random(0), clicks(item_ids, 10**9, 5, "passer-", at_once=10)
    for n in count():
        edited = item_ids[_popular(len(item_ids), chance)]
        edit = {"event": "update_item", "id": edited, "stock": n}
        yield [*islice(clicking, 10), edit, *reviews(item_ids, 1, f"late-{n}-")]


def _popular(items, chance):
    """A place in the catalogue, with a long tail: the first hundredth gets a fifth of the draws."""
    return int(items * chance.random() ** 3)


@cache
def _sample_reviews():
    return review_events(today())


def _as_json(events):
    return [json.loads(encode(event)) for event in events]
