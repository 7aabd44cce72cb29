import json
from pathlib import Path

import pytest
from jsonschema_rs import Draft202012Validator

from tests.support.events import alias, click, erase, feedback, item, review
from whyso.errors import InvalidError
from whyso.events.codec import KINDS, encode, read
from whyso.events.schemas import topic_schemas
from whyso.stream import TOPICS
from whyso.stream.records import route

FOLDER = Path(__file__).parents[3] / "docs" / "schemas"
SCHEMAS = {t: Draft202012Validator(json.loads((FOLDER / f"{t}.schema.json").read_text())) for t in TOPICS}

GOOD = [
    item("h1", label="Quay", city="Cork", price=80, amenities=["pool"], aliases=["sku", 7], hidden=False),
    {"event": "update_item", "id": 7, "price": None, "available": True, "type": "hotel"},
    {"event": "market_entry", "id": 7, "market": "de", "label": "Kai", "variants": [{"id": 8, "size": "M"}]},
    {"event": "delete_item", "id": "h1"},
    {
        "event": "store_product",
        "platform": "shopify",
        "id": 7,
        "state": "published",
        "details": {"label": "Kai"},
        "variants": [{"id": "8", "price": 2}],
        "variation_ids": [9],
    },
    {"event": "site_feedback", "weight": {"aspect": "wifi", "factor": 2}},
    review("r", "h1", user_id=3, text="Fine.", rating="4.5", aspect_ratings={"pool": 2}, timestamp=1.7e9),
    {"event": "delete_review", "review_id": "r"},
    {"event": "hide_quotes", "review_id": "r"},
    {"event": "show_quotes", "review_id": "r", "aspect": "pool"},
    {"event": "correct_vote", "review_id": "r", "aspect": "pool", "polarity": "none"},
    {"event": "review_read", "user_id": "u", "review_id": "r"},
    click("u", "h1", id="c", action="cart", timestamp="2024-03-01 04:00", unknown="is ignored"),
    {"event": "context", "user_id": "u", "node": "city:Cork", "timestamp": "1700000000000"},
    {"event": "context", "user_id": "u", "query": "sea view"},
    feedback("u", stop={"link": ["item:h1", "city:Cork"]}),
    feedback("u", unstop={"all": ["city:Cork"]}, stop=None),
    alias("u", "anon:1"),
    erase("u"),
    {
        "event": "order",
        "order_id": 7,
        "user_id": "u",
        "lines": [{"item_id": 3, "price": 2}],
        "currency": "EUR",
        "buyer_aliases": [4],
    },
    {"event": "refund", "order_id": 7, "refund_id": "r", "market": "de", "lines": [{"item_id": "h1"}]},
    {"event": "impression", "user_id": "u", "recommendation_id": "r"},
    {
        "event": "placement",
        "name": "cart",
        "kind": "new",
        "limit": 4,
        "without": ["brand:Acme"],
        "pin": [7],
        "boost": [{"filter": "margin:0.4..", "factor": 1.5}],
    },
    {"event": "delete_placement", "name": "cart"},
    {"event": "experiment", "name": "launch", "arms": {"whyso": 0.9, "none": 0.1}, "control": "none"},
    {"event": "end_experiment", "name": "launch"},
]
ODD = [None, " ", "x", "x" * 257, "city:Cork", 0, 3, 6, 2.5, True, [], ["city:Cork"], {}, {"node": "a:b"}]


def topics_taking(event):
    return [topic for topic, schema in SCHEMAS.items() if schema.is_valid(event)]


def topic_of(event):
    try:
        return [route(read(event))[0]]
    except InvalidError:
        return []


def test_the_published_schemas_are_current():
    published = {path.name: path.read_text() for path in FOLDER.glob("*.json")}
    assert published == topic_schemas(), "run: python -m whyso.events.schemas docs/schemas"


def test_each_event_is_valid_on_its_own_topic_alone():
    assert {event["event"] for event in GOOD} == KINDS.keys()
    for event in GOOD:
        assert topics_taking(event) == topics_taking(json.loads(encode(read(event)))) == topic_of(event) != []


@pytest.mark.parametrize("event", GOOD, ids=lambda event: event["event"])
def test_what_a_schema_allows_the_decoder_reads(event):
    for field in event:
        without = {name: value for name, value in event.items() if name != field}
        assert topics_taking(without) == topic_of(without)
        for changed in (event | {field: value} for value in ODD):
            assert topics_taking(changed) in ([], topic_of(changed)), changed
