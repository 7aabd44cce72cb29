"""The sample's synthetic shoppers: those who teach the links, and those who fill the reports."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

from whyso_demo.sample.catalogue import Event, Product, catalogue

VISITOR = "demo-visitor"
VIEWED = ["Scree Boot", "Squall Jacket", "Ridge Boot"]
"""What that visitor has looked at, oldest first."""

_SHOPPERS = 450
_SHOPPING_DAYS = 42
_LIST_VIEWERS = 300
_REPORTED_DAYS = 28
_CLICKING = 0.45
_BUYING = 0.4
"""The same in every list and arm: the sample is no evidence that any of them earns more."""
_EXPERIMENT = "synthetic-launch"


def shopping_events(today: datetime) -> Iterator[Event]:
    """Six weeks of views and orders. Each shopper compares products of one category."""
    random = Random(1)
    known = {product.id: product for product in catalogue().products if not product.is_new}
    for number in range(_SHOPPERS):
        user_id = f"shopper-{number}"
        moment = today - timedelta(days=random.uniform(0.1, _SHOPPING_DAYS))
        viewed = _compared(random.choice(list(known.values())), list(known.values()), random)
        basket = [viewed[-1]]
        if random.random() < 0.6:
            basket.append(known[viewed[-1].goes_with])
            viewed.append(basket[-1])
        yield from _views(user_id, viewed, moment)
        if random.random() < 0.6:
            lines = [{"item_id": product.id, "price": product.price} for product in basket]
            yield _order(user_id, lines, moment + timedelta(minutes=20))
    by_label = {product.label: product for product in known.values()}
    yield from _views(VISITOR, [by_label[label] for label in VIEWED], today - timedelta(minutes=10))


def _compared(first: Product, products: list[Product], random: Random) -> list[Product]:
    """The first product and up to three rivals, mostly of a similar price."""
    rivals = [other for other in products if other.category == first.category and other is not first]
    rivals.sort(key=lambda other: abs(other.price / first.price - 1) + random.random())
    return [first, *rivals[: random.randint(0, 3)]]


def _views(user_id: str, products: list[Product], start: datetime) -> Iterator[Event]:
    for minutes, product in enumerate(products):
        moment = start + timedelta(minutes=minutes)
        yield {"event": "click", "user_id": user_id, "item_id": product.id, "timestamp": moment.isoformat()}


def _order(user_id: str, lines: list[Event], moment: datetime) -> Event:
    order_id = f"order-of-{user_id}"
    return {
        "event": "order",
        "order_id": order_id,
        "user_id": user_id,
        "lines": lines,
        "timestamp": moment.isoformat(),
    }


def experiment_start() -> Event:
    arms = {"whyso": 0.4, "unexplained": 0.3, "bestsellers": 0.3}
    return {"event": "experiment", "name": _EXPERIMENT, "arms": arms, "control": "bestsellers"}


def experiment_end() -> Event:
    return {"event": "end_experiment", "name": _EXPERIMENT}


def list_events(recommend: Callable[..., Any], placements: list[str], today: datetime) -> Iterator[Event]:
    """Four weeks of impressions, clicks and orders, up to yesterday. None of them teaches.

    A list's id is signed by the site that gave it, so each list is asked for with `recommend`.
    """
    random = Random(2)
    for number in range(_LIST_VIEWERS):
        user_id = f"synthetic-{number}"
        moment = today - timedelta(days=random.uniform(0.1, _REPORTED_DAYS))
        product = random.choice(catalogue().products)
        answer = recommend(user_id=user_id, placement=random.choice(placements), limit=3)
        seen = {
            "user_id": user_id,
            "recommendation_id": answer["recommendation_id"],
            "timestamp": moment.isoformat(),
        }
        yield {"event": "impression", **seen}
        if random.random() < _CLICKING:
            item = random.choice(answer["items"])
            yield {"event": "click", "item_id": item["item_id"], "teaches": False, **seen}
            if random.random() < _BUYING:
                line = {"item_id": item["item_id"], "price": item["attributes"]["price"], "teaches": False}
                yield _order(user_id, [line], moment + timedelta(minutes=10))
        elif random.random() < _BUYING:
            # The experiment has only just begun, so it counts only what is bought from now on.
            line = {"item_id": product.id, "price": product.price, "teaches": False}
            yield _order(user_id, [line], datetime.now(today.tzinfo))
