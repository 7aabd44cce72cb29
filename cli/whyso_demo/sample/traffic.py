"""The sample's placements and experiment, and a month of synthetic visitors who fill their reports.

A list's id is signed by the site that gave it, so these events cannot be shipped in a file.
"""

import time
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

Json = dict[str, Any]

_HOME = "synthetic-home"
_HOTEL_PAGE = "synthetic-hotel-page"
_EXPERIMENT = "synthetic-launch"
_VISITORS = 400
_DAYS = 28
_CLICKING = 0.5
_BOOKING = 0.4
"""The same in every arm: the sample is no evidence that any list earns more."""

SETUP: list[Json] = [
    {"event": "placement", "name": _HOME, "limit": 6, "pin": ["lis-13"]},
    {
        "event": "placement",
        "name": _HOTEL_PAGE,
        "limit": 4,
        "boost": [{"filter": "amenities:pool", "factor": 1.5}],
    },
    {
        "event": "experiment",
        "name": _EXPERIMENT,
        "arms": {"whyso": 0.4, "unexplained": 0.3, "bestsellers": 0.3},
        "control": "bestsellers",
    },
]
END: list[Json] = [{"event": "end_experiment", "name": _EXPERIMENT}]


def visits(recommend: Callable[..., Json]) -> Iterator[Json]:
    """The events of visitors who see the lists that `recommend` gives. None of them teaches."""
    random = Random(4)
    now = time.time()
    for number in range(_VISITORS):
        user_id = f"synthetic-{number}"
        moment = int(now - random.uniform(3600, _DAYS * 86_400))
        hotel_page = {"placement": _HOTEL_PAGE, "like": f"lis-{random.randint(1, 12):02}"}
        answer = recommend(user_id=user_id, limit=2, **random.choice([{"placement": _HOME}, hotel_page]))
        seen = {"user_id": user_id, "recommendation_id": answer["recommendation_id"]}
        yield {"event": "impression", **seen, "timestamp": moment}
        if random.random() < _CLICKING:
            hotel = random.choice(answer["items"])
            click = {"event": "click", "user_id": user_id, "item_id": hotel["item_id"], "teaches": False}
            yield click | seen | {"timestamp": moment + 20}
            if random.random() < _BOOKING:
                nights = {"price": hotel["attributes"]["price"], "quantity": random.randint(1, 4)}
                yield click | nights | {"action": "purchase", "order_id": user_id, "timestamp": moment + 600}
        # The experiment has only just begun, so it counts only what its visitors book from now on.
        if random.random() < _CLICKING * _BOOKING:
            booking = {
                "item_id": "lis-13",
                "price": random.randint(80, 160),
                "quantity": random.randint(1, 4),
            }
            yield {"event": "click", "user_id": user_id, "action": "purchase", "teaches": False} | booking
