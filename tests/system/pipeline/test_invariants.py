"""What must hold for any events: the handlers on a real Redis, driven a batch at a time."""

import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import alias, click, erase, feedback, item, review
from whyso.events.codec import read
from whyso.model.domain import load_domain
from whyso.settings import load_settings
from whyso.store.connection import open_store
from whyso.store.items import ITEMS
from whyso.store.reviews import REVIEWS
from whyso.store.users import USERS
from whyso.stream import TOPICS, Partition, Record
from whyso.stream.consumer import CheckpointMovedError, Consumer
from whyso.stream.records import route
from whyso_explain.answers.lists import recommend
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot.store import Store
from whyso_runtime.wiring import worker

DOMAIN, SETTINGS = load_domain("hotels"), load_settings()
NOW = 1_800_000_000_000

users, items, review_ids = (
    st.sampled_from("uvw"),
    st.sampled_from("abcd"),
    st.sampled_from(["r1", "r2", "r3"]),
)
times = st.integers(1_700_000_000, 1_700_000_005)
stops = st.sampled_from([{"node": "city:Cork"}, {"node": "item:b"}, {"relation": "amenities"}])
reviews = st.builds(
    review,
    review_ids,
    items,
    user_id=users,
    text=st.sampled_from(["Lovely pool.", "Awful pool, great breakfast.", ""]),
    rating=st.sampled_from([None, 1, 4.5]),
    timestamp=times,
)
commuting = st.one_of(
    st.builds(
        item,
        items,
        city=st.sampled_from(["Cork", "Oslo"]),
        amenities=st.lists(st.sampled_from("xy")),
        hidden=st.none() | st.booleans(),
    ),
    st.fixed_dictionaries(
        {"event": st.just("update_item"), "id": items, "city": st.sampled_from(["Oslo", None])}
    ),
    st.fixed_dictionaries({"event": st.just("delete_item"), "id": items}),
    reviews,
    st.fixed_dictionaries(
        {"event": st.sampled_from(["delete_review", "hide_quotes", "show_quotes"]), "review_id": review_ids}
    ),
    st.fixed_dictionaries(
        {
            "event": st.just("correct_vote"),
            "review_id": review_ids,
            "aspect": st.just("pool"),
            "polarity": st.sampled_from(["positive", "none", "mined"]),
        }
    ),
    st.builds(click, users, items, timestamp=times),
    st.builds(click, users, items, id=st.sampled_from("123")),
    st.builds(feedback, users, stop=stops),
    st.builds(feedback, users, unstop=stops),
)
any_event = commuting | st.builds(alias, users, st.just("guest")) | st.builds(erase, users)


@cache
def workers(redis):
    return [worker(name, redis, DOMAIN, SETTINGS) for name in ("clicks", "reviews")]


class Log:
    """Empties Redis, and applies events as if a log had given each the time and partition asked for."""

    def __init__(self, redis):
        redis.flushall()
        open_store(redis)
        self.redis = redis
        self.consumers = {
            topic: Consumer(w, redis, "test", 400) for w in workers(redis) for topic in w.handlers
        }

    def apply(self, numbered, partition=0):
        for topic in TOPICS:
            consumer, place = self.consumers[topic], Partition(topic, partition)
            since = consumer.checkpoint(place)
            ours = [(n, event) for n, event in numbered if route(read(event))[0] == topic]
            if ours:
                records = [
                    Record(since + at, NOW + n, json.dumps(event).encode())
                    for at, (n, event) in enumerate(ours)
                ]
                consumer.apply(place, since, records)
        return self

    def sums(self):
        redis, state = self.redis, {}
        for pattern, reader in [
            ("case:*", redis.hgetall),
            ("profile:*", redis.hgetall),
            ("mined", redis.hgetall),
            ("written:*", redis.smembers),
            ("reviewed:*", lambda key: redis.zrange(key, 0, -1, withscores=True)),
            ("quotes:*", lambda key: redis.zrange(key, 0, -1, withscores=True)),
        ]:
            state |= {key: reader(key) for key in redis.keys(f"whyso:{pattern}")}
        return state

    def state(self):
        """All that is stored, less the stamps."""
        people = USERS.read(self.redis, [*"uvw", "guest"])
        return (
            self.sums(),
            [history and history.attributes for history in ITEMS.read(self.redis, "abcd")],
            [row and row.live for row in REVIEWS.read(self.redis, ["r1", "r2", "r3"])],
            [[(visit.start, visit.time) for visit in user.trail] if user else [] for user in people],
            [
                {(choice.stop, choice.undone) for choice in user.feedback} if user else set()
                for user in people
            ],
            [list(user.previous_ids) if user else [] for user in people],
        )


@given(events=st.lists(any_event, max_size=25), size=st.integers(2, 25))
def test_batch_boundaries_never_change_the_state(redis, events, size):
    numbered, states = list(enumerate(events)), []
    for length in (1, size):
        log = Log(redis)
        for first in range(0, len(numbered), length):
            log.apply(numbered[first : first + length])
        states.append(log.state())
    assert states[0] == states[1]


@given(events=st.lists(any_event, max_size=20))
def test_sending_every_event_twice_changes_nothing(redis, events):
    once = Log(redis).apply([(2 * n, event) for n, event in enumerate(events)]).state()
    assert (
        Log(redis).apply([(2 * n + copy, e) for n, e in enumerate(events) for copy in (0, 1)]).state() == once
    )


@given(data=st.data(), events=st.lists(commuting, max_size=15))
def test_the_order_in_which_partitions_are_read_never_changes_the_state(redis, data, events):
    states = []
    for order in (list(enumerate(events)), data.draw(st.permutations(list(enumerate(events))))):
        log = Log(redis)
        for n, event in order:
            log.apply([(n, event)], partition=n)
        states.append(log.state())
    assert states[0] == states[1]


@given(before=st.lists(reviews, max_size=5), versions=st.lists(reviews, min_size=1, max_size=3))
def test_adding_a_review_and_deleting_it_restores_every_sum(redis, before, versions):
    log = Log(redis).apply(list(enumerate(before)))
    sums = log.sums()
    log.apply(list(enumerate((version | {"review_id": "extra"} for version in versions), 10)))
    assert log.sums() != sums
    assert log.apply([(20, {"event": "delete_review", "review_id": "extra"})]).sums() == sums


@given(events=st.lists(commuting, max_size=30), clicked=st.lists(items, min_size=1, max_size=8))
def test_reasons_add_up_and_start_from_real_clicks(redis, events, clicked):
    catalogue = [item(name, city="Cork", amenities=["x"]) for name in "abcdef"]
    Log(redis).apply(list(enumerate([*catalogue, *events, *(click("u", name) for name in clicked)])))
    with Store(redis, DOMAIN, SETTINGS).reading("u") as (visitor, known):
        for found in recommend(RecommendationQuery(include_seen=True), visitor, known).items:
            assert sum(reason.energy for reason in found.reasons) + found.other_energy == pytest.approx(
                found.activation
            )
            assert (found.source == "activation") == bool(found.reasons)
            for reason in found.reasons:
                assert reason.start.removeprefix("item:") in visitor.trail.starts
                assert {(p.nodes[0], p.nodes[-1]) for p in reason.paths} == {
                    (reason.start, f"item:{found.item_id}")
                }


def test_a_batch_that_is_not_at_the_checkpoint_writes_nothing(redis):
    log = Log(redis).apply([(0, click("u", "a"))])
    before = log.state()
    with pytest.raises(CheckpointMovedError) as refusal:
        log.consumers["clicks"].apply(
            Partition("clicks", 0), 0, [Record(0, NOW, json.dumps(click("u", "b")).encode())]
        )
    assert (refusal.value.checkpoint, log.state()) == (1, before)
