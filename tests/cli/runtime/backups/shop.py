"""A small shop with some of everything that a store holds, and the ways the tests look at it."""

import os
from unittest.mock import patch

from typer.testing import CliRunner

from tests.support.events import alias, click, erase, feedback, item, order, refund, review
from whyso_cli.main import app

VISITORS = ("ann", "bob", "cy", "dee", "anon-1", "gone", "eve")
ITEMS = ("quay", "harbour", "mill")

ROUNDS = [
    [
        item("quay", label="Quay Hotel", city="Cork", price=80, aliases=["Q-1"]),
        item("harbour", label="Harbour House", city="Cork", amenities=["Pool", "Spa"]),
        item("mill", label="Mühle ☕", city="Bern", available=False),
        item("secret", city="Cork", hidden=True),
        item("closed", city="Cork"),
        {"event": "delete_item", "id": "closed"},
        {"event": "update_item", "id": "quay", "price": 95},
        {"event": "site_feedback", "stop": {"node": "city:Bern"}},
    ],
    [
        review("r1", "quay", user_id="ann", text="The breakfast was excellent.", timestamp="2024-03-01"),
        review("r2", "Q-1", user_id="bob", rating=2, aspect_ratings={"wifi": 1, "pool": 5}),
        review("r3", "harbour", text="Lovely pool.", aspect_ratings={"wifi": 5}),
        review("r4", "harbour", user_id="gone", aspect_ratings={"wifi": 1}),
        {"event": "hide_quotes", "review_id": "r3"},
        {"event": "review_read", "user_id": "cy", "review_id": "r2"},
        *(click(user, name) for user in ("ann", "bob", "cy", "gone") for name in ("quay", "harbour")),
        click("ann", "harbour"),
        click("anon-1", "mill", action="cart", timestamp="2024-03-02T10:00:00Z"),
        click(
            "dee",
            "Q-1",
            id="c1",
            action="purchase",
            timestamp="2024-03-03T10:00:00Z",
            order_id="o1",
            price=9.5,
            quantity=2,
        ),
        click("cy", "not-yet"),
        {"event": "context", "user_id": "bob", "node": "city:Cork"},
        feedback("bob", stop={"relation": "amenities"}),
        feedback("bob", weight={"aspect": "wifi", "factor": 2}),
    ],
    [alias("dee", "anon-1"), erase("gone")],
    [
        order(
            "o2",
            "eve",
            ("mill", 20, 2),
            ("secret", 5),
            discount=9,
            currency="EUR",
            timestamp="2024-03-04",
            teaches=False,
        ),
        refund("o2", "r1", ("secret", 1)),
    ],
]


def stock(site):
    for events in ROUNDS:
        site.send(*events)
    site.settle()


def answers(site):
    """All that can be read, without what differs from one request to the next."""
    site.settle()
    return {
        "cases": {name: site.get("cases", item_id=name) for name in ITEMS},
        "profiles": {name: site.get("profile", user_id=name) for name in VISITORS},
        "items": {
            name: site.get("recommendations", user_id=name, include_seen=True, detail="full")["items"]
            for name in VISITORS
        },
    }


def whyso(*words, **variables):
    """Runs a command in this process, and returns what it printed. Raises the errors it would show."""
    with patch.dict(os.environ, variables):
        ran = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.output


def contents(redis):
    return {key: redis.dump(key) for key in redis.scan_iter()}
