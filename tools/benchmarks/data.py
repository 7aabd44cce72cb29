"""What the benchmarks send: a generated shop with clicks, orders and reviews, or real hotels."""

import json
from itertools import count, islice
from pathlib import Path
from random import Random

from tests.support.events import click, item, review
from whyso.events.codec import encode
from whyso.model.domain import load_domain
from whyso_import import read_items, read_reviews

SHOP = Path(__file__).with_name("shop.toml")
"""The generated shop's domain file."""
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_PRAISE = "excellent", "great", "perfect", "lovely", "very good", "wonderful"
_COMPLAINTS = "terrible", "poor", "awful", "disappointing", "very bad", "horrible"
_SENTENCES = (
    "The {} is {}.",
    "I have had it for a month now, and the {} is {}.",
    "We bought this as a present for a friend, who says that the {} was {}.",
    "After a few weeks of daily use I can say that the {} is really {}.",
)
_STAYS_NEAR = 0.7
"""How often a user's next click is on one of the few items that are like the last."""


def real(folder):
    """The events of the folder's `items.*` and `reviews.*`."""
    items, reviews = (min(folder.glob(f"{kind}.*")) for kind in ("items", "reviews"))
    return _as_json(read_items(items)), _as_json(read_reviews(reviews))


def products(number, tags=5):
    """A shop's items. Half have three sizes as variants, and half are in one large category."""
    chance = Random(0)
    for n in range(number):
        item_id = str(100_000 + n)
        price = chance.randrange(5, 300)
        product = item(
            item_id,
            label=_title(n, number, chance),
            category="Clothing" if n % 2 else f"Category {n // 200}",
            brand=f"Brand {n // 40}-{n % 2}",
            tags=[f"Tag {tag}" for tag in chance.sample(range(12 * tags), tags)],
            price=price,
            url=f"https://shop.example/products/{item_id}",
            image=f"https://shop.example/images/{item_id}.jpg",
        )
        if n % 2:
            product["variants"] = [
                {"id": f"{item_id}-{size}", "size": size, "price": price, "available": chance.random() < 0.9}
                for size in "SML"
            ]
        yield product


def _title(place, items, chance):
    """Two words that neighbours in the catalogue share, and four with a long tail, as in real titles."""
    words = [place // 40, items + place // 10]
    words += (int((items // 2) ** chance.random()) for _ in range(4))
    chance.shuffle(words)
    return " ".join(map(word, words)).title()


def word(number):
    """A made-up word, which is another for each number."""
    rest, last = divmod(number + len(_SYLLABLES), len(_SYLLABLES))
    letters = _SYLLABLES[last]
    while rest:
        rest, last = divmod(rest, len(_SYLLABLES))
        letters += _SYLLABLES[last]
    return letters


def reviews(item_ids, number, prefix="r"):
    """Reviews of four sentences. Each item has its own chance of praise for each aspect."""
    chance = Random(prefix)
    aspects = list(load_domain(str(SHOP)).aspects.values())
    for n in range(number):
        place = _popular(len(item_ids), chance)
        sentences = []
        praised = 0
        for aspect in chance.sample(range(len(aspects)), 4):
            is_praise = chance.random() < 0.3 + 0.1 * ((place + 3 * aspect) % 7)
            praised += is_praise
            opinion = chance.choice(_PRAISE if is_praise else _COMPLAINTS)
            sentences.append(chance.choice(_SENTENCES).format(chance.choice(aspects[aspect].words), opinion))
        yield review(
            f"{prefix}{n}",
            item_ids[place],
            user_id=f"writer-{chance.randrange(number)}",
            text=" ".join(sentences),
            rating=1 + praised,
            timestamp=f"{chance.randint(2024, 2025)}-{chance.randint(1, 12):02}-15",
        )


def orders(item_ids, users, prefix="user-"):
    """An order of three lines for each user, as purchase clicks, which every release reads."""
    for line in clicks(item_ids, users, 3, f"order-{prefix}"):
        user_id = line["user_id"].removeprefix("order-")
        bought = {"action": "purchase", "order_id": f"order-{user_id}", "price": 40}
        yield line | bought | {"user_id": user_id, "id": f"order-{line['id']}"}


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


def _as_json(events):
    return [json.loads(encode(event)) for event in events]
