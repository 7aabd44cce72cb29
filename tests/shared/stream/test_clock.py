"""A clock that was ahead or behind loses no event, and deletes nothing."""

import json
import time

import pytest

from tests.support.events import click, erase, feedback, item, review
from whyso.events.codec import read
from whyso.events.stamps import DAY_MS, LAST_ERA
from whyso.model.domain import load_domain
from whyso.model.feedback import steering
from whyso.model.users import User
from whyso.settings import load_settings
from whyso.store import keys
from whyso.store.connection import open_store
from whyso.store.items import ITEMS
from whyso.store.lease import Lease
from whyso.store.reviews import REVIEWS
from whyso.store.users import TOMBSTONES, USERS
from whyso.stream import Partition, Record
from whyso.stream.consumer import Consumer
from whyso.stream.records import route
from whyso.stream.redis_streams import HEAD, StreamsLog
from whyso_explain.reports.complaints import rising_complaints
from whyso_explain.schema.queries import ComplaintsQuery
from whyso_explain.snapshot.store import Store
from whyso_runtime.wiring import worker

NOW = 1_800_000_000_000
AHEAD = NOW + 30 * DAY_MS


@pytest.fixture
def apply(redis):
    """Applies pairs of a time and an event, which are of one topic, as one batch."""
    open_store(redis)
    workers = [worker(name, redis, load_domain("hotels"), load_settings()) for name in ("clicks", "reviews")]
    consumers = {topic: Consumer(each, redis, "log", 400) for each in workers for topic in each.handlers}

    def apply(*timed):
        partition = Partition(route(read(timed[0][1]))[0], 0)
        since = (consumer := consumers[partition.topic]).checkpoint(partition)
        records = [
            Record(n, time, json.dumps(event).encode()) for n, (time, event) in enumerate(timed, since)
        ]
        consumer.apply(partition, since, records)

    return apply


def user(redis, user_id):
    return USERS.read(redis, [user_id])[0] or User()


@pytest.mark.parametrize("step", [1, 30 * DAY_MS])
def test_the_later_event_wins_whatever_its_time(apply, redis, step):
    for number in range(LAST_ERA + 2):
        apply((NOW + step, item("a", stock=-1)), (NOW, item("a", stock=number)))
        assert ITEMS.read(redis, ["a"])[0].attributes == {"stock": number}


def test_later_clicks_and_choices_follow_those_of_the_wrong_clock(apply, redis):
    apply(*((AHEAD, click("u", f"h{n}")) for n in range(100)), (AHEAD, feedback("u", stop={"type": "inn"})))
    apply((NOW, click("u", "new", timestamp=NOW - 500)), (NOW, feedback("u", unstop={"type": "inn"})))
    assert user(redis, "u").trail[-1].start == "new" and user(redis, "u").trail[-1].time == NOW - 500
    assert steering(user(redis, "u").feedback).stops == ()


def test_an_erasure_removes_what_the_wrong_clock_dated_after_it(apply, redis):
    apply((AHEAD, click("u", "a", action="purchase")))
    apply((AHEAD, review("r", "a", user_id="u", rating=5)))
    apply((NOW, erase("u")))
    assert user(redis, "u") == User() and REVIEWS.read(redis, ["r"])[0].live is None


def test_an_erasure_by_the_wrong_clock_keeps_out_a_history_but_nothing_new(apply, redis):
    apply((AHEAD, erase("u")))
    apply((NOW, click("u", "old", timestamp=NOW - DAY_MS)), (NOW, click("u", "new", timestamp=NOW - 500)))
    apply(
        (NOW, review("old", "a", user_id="u", timestamp=NOW - DAY_MS)), (NOW, review("new", "a", user_id="u"))
    )
    assert [visit.start for visit in user(redis, "u").trail] == ["new"]
    assert [bool(row.live) for row in REVIEWS.read(redis, ["old", "new"])] == [False, True]


@pytest.mark.parametrize(("step", "is_evened_out"), [(30_000, True), (30 * DAY_MS, False)])
def test_the_embedded_log_follows_a_large_step_back(redis, step, is_evened_out):
    log, ahead = StreamsLog(redis), time.time_ns() // 10**6 + step
    redis.hset(HEAD, "time", ahead)
    log.append_records([("clicks", b"{}")])
    assert (log.oldest_waiting({}) == ahead) is is_evened_out
    assert redis.hget(keys.VERSIONS, keys.ERA) == (None if is_evened_out else b"1")


def test_popularity_and_trends_go_by_the_right_clock_again(apply, redis, monkeypatch):
    def learn(time, item_id, viewers):
        monkeypatch.setattr("whyso.store.links.today", lambda: time // DAY_MS)
        apply(*((time, click(f"{item_id} {time} {n}", item_id)) for n in range(viewers)))
        list(worker("clicks", redis, load_domain("hotels"), load_settings()).task.count())
        with store.reading() as (_, snapshot):
            levels = snapshot.graph.popularity.levels[snapshot.find_items(["a", "b"])]
            return levels["popularity"], levels["last_week"]

    store = Store(redis, load_domain("hotels"), load_settings())
    apply((NOW, item("a")), (NOW, item("b")))
    learn(NOW + 3_000 * DAY_MS, "a", viewers=1)
    popularity, last_week = learn(NOW, "b", viewers=4)
    assert popularity[1] == pytest.approx(4) and last_week.tolist() == [0, 4]
    popularity, last_week = learn(NOW, "a", viewers=3)
    assert popularity[0] > 3 and last_week.tolist() == [3, 4]


@pytest.mark.parametrize("misdated", ["a", "b"])
def test_a_review_by_the_wrong_clock_hides_no_complaints(apply, redis, misdated):
    def reviews(count, text, days_ago):
        written = now - days_ago * DAY_MS
        return [(now, review(f"{text} {n}", "a", text=text, timestamp=written)) for n in range(count)]

    now = time.time_ns() // 10**6
    apply((now, item("a")), (now, item("b")))
    apply(*reviews(30, "The pool was wonderful.", 400), *reviews(15, "The pool was awful.", 200))
    apply((now + 365 * DAY_MS, review("ahead", misdated, text="The staff were kind.")))
    report = rising_complaints(
        ComplaintsQuery(), Store(redis, load_domain("hotels"), load_settings()).reading
    )
    assert [(each.item_id, each.aspect, each.negative) for each in report.complaints] == [("a", "pool", 15)]


def test_a_review_by_the_wrong_clock_leaves_an_items_recent_reviews_recent(apply, redis):
    def rated(count, stars, days_ago):
        written = now - days_ago * DAY_MS
        return [
            (now, review(f"{i} {stars} {n}", i, rating=stars, timestamp=written))
            for i in "ab"
            for n in range(count)
        ]

    now = time.time_ns() // 10**6
    apply((now, item("a")), (now, item("b")))
    apply(*rated(30, 5, 100), *rated(15, 1, 1), (now, review("now", "a", rating=3)))
    apply((now + 3_000 * DAY_MS, review("ahead", "b", rating=3)))
    with Store(redis, load_domain("hotels"), load_settings()).reading() as (_, snapshot):
        of_a, of_b = snapshot.cases.smoothed_rating[snapshot.find_items(["a", "b"])]
    assert of_a == of_b


def set_clock_back(redis, days, days_ago=0):
    """Leaves the store as it would be if Redis's clock had gone back, which a test cannot make it do."""
    now = redis.time()[0]
    times = {"latest": now + days * 86_400, "doubted_since": now - days_ago * 86_400}
    redis.hset(keys.LATEST_TIME, mapping=times)


def days_left(redis, key):
    return round(redis.ttl(key) / 86_400)


def test_what_is_written_under_a_clock_that_is_behind_expires_by_the_right_one(apply, redis):
    apply((NOW, click("ann", "a")))
    assert days_left(redis, USERS.key("ann")) == 400
    assert int(redis.hget(keys.LATEST_TIME, "latest")) == pytest.approx(redis.time()[0], abs=60)
    set_clock_back(redis, days=730)
    apply((NOW, click("ann", "b")), (NOW, click("newcomer", "b")), (NOW, erase("bob")))
    written = USERS.key("ann"), USERS.key("newcomer"), TOMBSTONES.key("bob")
    assert [days_left(redis, key) for key in written] == [730 + 400] * 3


@pytest.mark.parametrize(("days_ago", "days_kept"), [(29, 20_400), (31, 400)])
def test_a_clock_that_was_once_far_ahead_does_not_keep_users_for_ever(apply, redis, days_ago, days_kept):
    set_clock_back(redis, days=20_000, days_ago=days_ago)
    apply((NOW, click("ann", "a")))
    assert days_left(redis, USERS.key("ann")) == days_kept


def test_a_lease_from_a_clock_that_was_ahead_holds_nobody_up(redis):
    assert Lease(redis, "task").take() and not Lease(redis, "task").take()
    redis.expire(keys.lease("task"), 365 * 86_400)
    assert Lease(redis, "task").take()
