"""A restart from a saved snapshot answers as one from Redis alone."""

import os
import time

import msgspec
import pytest

from tests.support.events import click, item, rated
from tests.support.site import KEY, eventually
from whyso.model.domain import parse_domain
from whyso.settings import load_settings
from whyso.store import keys
from whyso_explain.answers.lists import recommend
from whyso_explain.schema.queries import RecommendationQuery
from whyso_explain.snapshot import saving
from whyso_explain.snapshot.store import Store

SHOP = """
currency = "GBP"
[relations.brand]
[aspects.fit]
words = ["fit"]
[markets.de]
currency = "EUR"
language = "de"
"""
QUERIES = [
    RecommendationQuery(user_id="u", detail="full"),
    RecommendationQuery(user_id="u", market="de"),
    RecommendationQuery(query="mug", filter=["size:S", "price:..9"]),
    RecommendationQuery(kind="new"),
]


def answers(store):
    found = []
    for query in QUERIES:
        with store.reading(query.user_id) as (visitor, snapshot):
            found.append(msgspec.to_builtins(recommend(query, visitor, snapshot).items))
    return found


def rows_read(store):
    """How many rows a store that has just been made reads from Redis to catch up."""
    before = store._mirror.state.rows_patched
    with store.reading() as (_, snapshot):
        return snapshot.rows_patched - before


@pytest.fixture
def shop(start_site):
    site = start_site(SHOP)
    for n in range(8):
        variants = [{"id": f"{n}-s", "size": "S", "price": 5 + n}]
        entry = {"label": f"Becher {n}", "price": 6}
        site.send(item(str(n), label=f"Mug {n}", brand=f"b{n % 2}", variants=variants, markets={"de": entry}))
    site.send(*rated("2", "fit", 9), *rated("4", "fit", 1, 8), click("u", "0"))
    site.send(*(click(user, name) for user in "abcd" for name in ("0", "3-s")))
    site.settle()
    return site


@pytest.fixture
def start(redis, tmp_path):
    def started(domain=SHOP, **options):
        return Store(redis, parse_domain(domain), load_settings(secret_key=KEY, **options), started.file)

    started.file = tmp_path / "snapshot.pickle"
    return started


@pytest.fixture
def saved(shop, start, monkeypatch):
    """The answers of the store that saved the file, after it has filled its caches."""
    monkeypatch.setattr(saving, "LEAST_ROWS", 1)
    store = start()
    found = answers(store)
    store.save_if_due()
    eventually(start.file.exists)
    store.close()
    return found


def test_a_restart_reads_only_what_changed_since_the_save(shop, start, saved, redis):
    assert all(saved) and rows_read(start()) == 0 and answers(start()) == saved
    shop.send({"event": "delete_item", "id": "2"}, {"event": "update_item", "id": "1-s", "available": False})
    shop.send(item("9", label="Mug", brand="b0"), {"event": "site_feedback", "stop": {"node": "item:6"}})
    shop.settle()
    assert rows_read(start()) == 3
    assert answers(start()) == answers(Store(redis, parse_domain(SHOP), load_settings())) != saved


def test_the_file_holds_no_key(start, saved, redis):
    for key in (KEY.encode(), redis.get(keys.SIGNING_KEY)):
        assert key not in start.file.read_bytes()


@pytest.mark.parametrize("change", [{"domain": SHOP + "[relations.size]"}, {"attribute_share": 0.1}])
def test_a_file_of_another_domain_or_other_settings_is_deleted(start, saved, change):
    assert rows_read(start(**change)) > 8 and not start.file.exists()


def test_a_damaged_file_is_deleted(start, saved):
    os.truncate(start.file, start.file.stat().st_size // 2)
    assert answers(start()) == saved and not start.file.exists()


def test_a_file_from_before_a_restore_is_not_used(start, start_site, saved, redis):
    start_site.stop()
    redis.flushall()
    start_site(SHOP).send(item("only", size="S", price=1))
    assert [each["item_id"] for each in answers(start())[3]] == ["only"]


def test_it_saves_again_only_after_a_rest(shop, start, saved):
    written = start.file.stat().st_mtime_ns
    shop.send(item("9"), item("10"))
    store = start()
    store.save_if_due()
    assert store._file._writer is None
    os.utime(start.file, (time.time() - 3600,) * 2)
    store.save_if_due()
    eventually(lambda: start.file.stat().st_mtime_ns > written)
    store.close()
    assert rows_read(start()) <= 2


def test_a_file_older_than_erased_data_may_be_is_deleted_even_if_none_takes_its_place(
    start, saved, monkeypatch
):
    monkeypatch.setattr(saving, "LEAST_ROWS", 10**6)
    store = start()
    store.save_if_due()
    assert start.file.exists()
    os.utime(start.file, (time.time() - 25 * 3600,) * 2)
    store.save_if_due()
    assert not start.file.exists()


def test_items_that_were_deleted_before_a_restart_still_count_towards_a_rebuild(shop, start, monkeypatch):
    monkeypatch.setattr(saving, "LEAST_ROWS", 1)
    monkeypatch.setattr("whyso.graph.garbage.TOLERATED_NODES", 30)

    def snapshot_after_deleting(store, prefix):
        store.catch_up()
        shop.send(*(item(f"{prefix}{n}") for n in range(20)))
        shop.send(*({"event": "delete_item", "id": f"{prefix}{n}"} for n in range(20)))
        store.catch_up()
        return store._mirror.state

    first = start()
    snapshot_after_deleting(first, "a")
    first.save_if_due()
    eventually(start.file.exists)
    first.close()
    second = start()
    loaded = second._mirror.state
    assert snapshot_after_deleting(second, "b") is not loaded
