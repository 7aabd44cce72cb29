"""Whatever arrives, the decoder gives an event or a reason; and what it gives survives the log."""

import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.events import click
from whyso.errors import InvalidError
from whyso.events.codec import KINDS, decode, encode, read, split
from whyso.events.fields import ATTRIBUTE_READERS
from whyso.stream.records import pack

numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
anything = st.recursive(
    st.none() | st.booleans() | numbers | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)
names = st.text(min_size=1, max_size=8).filter(str.strip)
ids, nodes = names | st.integers(-(2**63), 2**63), st.builds("{}:{}".format, st.just("city"), names)
stars = st.floats(1, 5) | st.sampled_from("12345")
stops = st.one_of(
    st.fixed_dictionaries({field: values})
    for field, values in {
        "node": nodes,
        "type": names,
        "relation": names,
        "link": st.lists(nodes, min_size=2, max_size=2),
        "all": st.lists(nodes, min_size=1, max_size=3),
    }.items()
)
weights = st.fixed_dictionaries({"factor": st.floats(0, 100), "aspect": names})
VALID = {
    "title": st.text(),
    "text": st.text(),
    "rating": stars,
    "aspect_ratings": st.dictionaries(names, stars, max_size=2),
    "timestamp": st.datetimes().map(str) | st.floats(1e5, 1e14),
    "action": st.sampled_from(["view", "Cart", "purchase"]),
    "teaches": st.booleans(),
    "replaces": st.booleans(),
    "opens_page": st.booleans(),
    "keeps_hidden": st.booleans(),
    "node": nodes,
    "price": st.floats(0, 1e6),
    "quantity": st.integers(1, 9),
    "name": st.text("ab é", min_size=1, max_size=8).filter(str.strip),
    "kind": st.just("trending"),
    "offset": st.integers(0, 500),
    "query": st.text(max_size=9),
    "limit": st.integers(1, 100),
    "min_rating": stars,
    "rank_by": st.just("strength"),
    "detail": st.just("full"),
    "boost": st.lists(st.fixed_dictionaries({"filter": nodes, "factor": st.floats(0.1, 9)}), max_size=2),
    "arms": st.just({"whyso": 3, "none": 1}),
    "control": st.just("none"),
    **dict.fromkeys(["filter", "without"], nodes | st.lists(nodes, max_size=2)),
    **dict.fromkeys(["verified", "include_seen", "cancelled", "partial", "keeps_markets"], st.booleans()),
    **dict.fromkeys(["discount", "refunded", "amount"], st.floats(0, 1e6)),
    "lines": st.lists(
        st.fixed_dictionaries({"item_id": ids, "price": st.floats(0, 1e6)}), min_size=1, max_size=2
    ),
    "updated": st.floats(1e5, 1e14),
    "currency": st.sampled_from(["EUR", "gbp"]),
    "market": st.just("de"),
    **dict.fromkeys(["unpaid", "has_more_variants", "shares_stock"], st.booleans()),
    **dict.fromkeys(["buyer_aliases", "variation_ids"], st.lists(ids, max_size=2)),
    "platform": st.just("shopify"),
    "state": st.just("published"),
    "details": st.dictionaries(st.just("brand"), st.none() | st.text()),
    "variants": st.just([{"id": "1", "price": 2.5, "available": False, "options": {"size": "M"}}]),
    "polarity": st.just("negative"),
}
CHOICES = {"stop": stops, "unstop": stops, "weight": weights}


@st.composite
def valid_events(draw):
    name = draw(st.sampled_from(sorted(KINDS)))
    fields = {field.name: field.required for field in msgspec.structs.fields(KINDS[name])}
    event = {"event": name}
    for field, is_required in fields.items():
        if field not in (*CHOICES, "attributes") and (is_required or draw(st.booleans())):
            event[field] = draw(VALID.get(field, ids))
    if "lines" in event:
        event.pop("amount", None)
    if "stop" in fields:
        choice = draw(st.sampled_from(sorted(CHOICES)))
        event[choice] = draw(CHOICES[choice])
    if name == "context":
        event.pop("node", None)
        event.pop("query", None)
        event |= draw(st.sampled_from([{"node": "city:Cork"}, {"query": "tea"}, {"query": 501}]))
    if "attributes" in fields:
        event |= draw(st.dictionaries(st.sampled_from(["city", "price", "attributes"]), anything))
    return event


@st.composite
def damaged_events(draw):
    event = draw(valid_events())
    event[draw(st.sampled_from([*event, *ATTRIBUTE_READERS]))] = draw(anything)
    body = json.dumps(event).encode()
    at = draw(st.integers(0, len(body)))
    return draw(st.sampled_from([body, body, body[:at] + draw(st.binary(max_size=3)) + body[at + 1 :]]))


@settings(max_examples=300)
@given(st.binary() | damaged_events())
@example(b"[" * 100_000)
@example(b'{"event": "click", "user_id": "\\ud800", "item_id": "a"}')
@example(b'{"event": "click", "user_id": 1' + b"0" * 5000 + b', "item_id": "a"}')
@example(b'{"event": "click", "user_id": "u", "item_id": "a", "timestamp": "0001-01-01T00:00+01:00"}')
@example(b'{"event": "click", "user_id": "u", "item_id": "a", "timestamp": 1e999}')
def test_any_bytes_give_an_event_or_a_reason(body):
    for part in [body, *split(body)]:
        with suppress(InvalidError):
            event = decode(part)
            assert encode(event) == encode(decode(encode(event)))


@settings(max_examples=100)
@given(st.lists(valid_events(), min_size=1, max_size=3))
def test_events_come_back_from_the_log_as_they_went_in(sent):
    sent = [event for event in sent if str(event.get("previous_id")) != str(event.get("user_id", ""))]
    events = [decode(json.dumps(event).encode()) for event in sent]
    assert [decode(part) for record in pack(events) for part in split(record)] == events


@pytest.mark.parametrize("form", ["[{0},{0}]", "{0}\n{0}", "\ufeff{0}\r\n\r\n{0}\r\n"])
def test_an_array_and_json_lines_mean_the_same(form):
    event = '{"event": "delete_item", "id": 7}'
    assert [decode(part).id for part in split(form.format(event).encode())] == ["7", "7"]


@pytest.mark.parametrize(
    "odd",
    [{"price": "$12.99"}, {"price": {"amount": 5}}, {"quantity": 0}, {"order_id": []}, {"verified": "?"}],
)
def test_only_a_purchase_is_refused_for_an_amount_or_an_order_that_cannot_be_read(odd):
    for plain in (click("u", "a"), click("u", "a", action="cart")):
        assert read(odd | plain) == read(plain)
    with pytest.raises(InvalidError, match=next(iter(odd))):
        read(odd | click("u", "a", action=" Purchase"))
