"""Options are read alike from a query string, a JSON body and a placement."""

import re

import msgspec
import pytest
from starlette.requests import Request

from whyso.errors import InvalidError
from whyso.events import Placement
from whyso.events.codec import decode, encode, read
from whyso.events.options import ListOptions
from whyso.model.placements import Placements
from whyso.web.options import OptionsReader
from whyso_explain.schema.queries import ComplaintsQuery, ExplanationQuery, RecommendationQuery

READER = OptionsReader(RecommendationQuery)
LENIENT = {"like": 7, "candidate": [1, "b"], "limit": "4", "min_rating": "4.5", "include_seen": "on"}
CANONICAL = {"like": ["7"], "candidate": ["1", "b"], "limit": 4, "min_rating": 4.5, "include_seen": True}


def from_query_string(text):
    return READER.from_query_string(Request({"type": "http", "query_string": text.encode()}))


def test_lenient_spellings_mean_the_same_everywhere():
    expected = RecommendationQuery(**CANONICAL, given=frozenset(CANONICAL))
    assert READER.read(LENIENT) == expected
    text = "like=7&candidate=1&candidate=b&limit=9&limit=4&min_rating=4.5&include_seen=True"
    assert from_query_string(text) == expected
    placement = read({"event": "placement", "name": "cart", **LENIENT})
    assert placement == Placement(name="cart", **CANONICAL) == decode(encode(placement))


def test_null_is_taken_only_as_json_and_only_for_an_optional_value():
    assert READER.read({"user_id": None}).user_id is None
    assert from_query_string("user_id=null").user_id == "null"
    with pytest.raises(InvalidError, match="limit is None"):
        READER.read({"limit": None})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"limit": 101}, "limit is 101: send a whole number from 1 to 100"),
        ({"kind": "popular"}, "kind is 'popular': send one of bestsellers, bought_together"),
        ({"like": ["a"] * 101}, "send at most 100, not 101"),
        ({"exclude": ["a" * 257]}, "an id has at most 256 characters"),
        ({"filter": "Paris"}, "filter is 'Paris': send NAME:VALUE"),
        ({"language": "German"}, "language is 'German': send a code such as de"),
        ({"include_seen": "maybe"}, "send true or false"),
        ({"limt": 3}, "there is no option 'limt': did you mean limit?"),
        ({"given": ["limit"]}, "there is no option 'given'"),
        (["limit"], "a JSON object"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(given, message):
    with pytest.raises(InvalidError, match=re.escape(message)):
        READER.read(given)


@pytest.mark.parametrize(("given", "message"), [({}, "item_id is missing"), ({"item_id": []}, "at least 1")])
def test_a_required_option_must_be_given(given, message):
    with pytest.raises(InvalidError, match=message):
        OptionsReader(ExplanationQuery).read(given)


def test_openapi_lists_every_option_of_a_list():
    parameters = {each["name"]: each for each in READER.as_parameters()["parameters"]}
    assert parameters.keys() == {*ListOptions.__struct_fields__, "user_id", "follow_up", "placement"}
    assert parameters["exclude"]["description"] == "Items to leave out."
    assert parameters["limit"]["schema"] == {"type": "integer", "minimum": 1, "maximum": 100, "default": 10}


def test_a_stored_placement_opens_though_it_is_past_the_limits_of_a_request():
    stored = {"event": "placement", "name": "a", "language": "German", "like": [*map(str, range(101))]}
    held = msgspec.convert({"by_name": {"a": stored}}, Placements)
    assert held.by_name["a"] == read(stored) == Placement(name="a", language="German", like=stored["like"])


def test_options_that_are_each_sound_are_checked_together():
    with pytest.raises(InvalidError, match="after until: swap them"):
        OptionsReader(ComplaintsQuery).read({"since": "2024-03-02", "until": "2024-03-01"})
