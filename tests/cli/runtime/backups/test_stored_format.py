"""Every release opens the data of every format. Nothing here depends on how scores are tuned."""

import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest

from tests.support.counts import pairs, viewers
from tests.support.events import click, erase, review
from whyso.store.connection import FORMAT_VERSION, open_store
from whyso.store.dead_letters import read_dead_letters
from whyso.store.transaction import Transaction
from whyso_runtime.backups.archive import KEYS, read_frames
from whyso_runtime.backups.dump import Entry
from whyso_runtime.backups.restore import commands_to_write

HERE = Path(__file__).parent


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_data_opens_and_takes_more_events(start_site, redis, run, version):
    run("restore", HERE / f"format-{version}.zip")
    site = start_site()
    site.settle()

    quay = site.get("explanations", item_id="Q-1")["items"][0]
    assert (quay["item_id"], quay["label"], quay["attributes"]["price"]) == ("quay", "Quay Hotel", 95)
    assert set(site.recommended("nobody")) == {"quay", "harbour"}
    assert site.votes("quay") == {"breakfast": (1, 0), "wifi": (0, 1), "pool": (1, 0)}
    march = site.get("cases", item_id="quay", since="2024-03-01", until="2024-03-31")
    assert [aspect["aspect"] for aspect in march["aspects"]] == ["breakfast"]
    assert [each["review_id"] for each in site.get("reviews", item_id="quay")["reviews"]] == ["r2", "r1"]
    assert [each["review_id"] for each in site.get("reviews", overruled=True)["reviews"]] == ["r3"]
    assert site.clicked("ann") == ["harbour", "harbour", "quay"]
    assert site.clicked("cy") == ["not-yet", "harbour", "quay", "mill"]
    assert site.get("profile", user_id="dee")["clicks"][-1]["timestamp"].startswith("2024-03-02T10:00:00")
    assert site.get("profile", user_id="bob")["stops"] == [{"relation": "amenities"}]
    assert [letter.topic for _, letter in read_dead_letters(redis)] == ["clicks"]
    assert (viewers(redis, "quay"), max(pairs(redis, "quay")["users"])) == ([5], 4)
    assert site.activated("nobody", like="quay")["harbour"]["reasons"][0]["paths"][0]["relations"] == [
        "viewed_together"
    ]
    assert site.recommended("dee", kind="buy_again") == ["quay"]

    site.send(
        click("dee", "Q-1", id="c1"),
        click("gone", "quay", timestamp="2024-01-01"),
        review("r2", "quay", aspect_ratings={"wifi": 5}),
        erase("ann"),
    )
    assert (len(site.clicked("dee")), site.clicked("gone")) == (2, [])
    assert site.votes("quay") == {"wifi": (1, 0)}


def load_format_1(redis):
    """As release 0.1 left its Redis, with clicks that it had yet to learn from."""
    redis.flushall()
    with ZipFile(HERE / "format-1.zip") as archive:
        for entry in read_frames(archive, KEYS, Entry):
            for command in commands_to_write(entry):
                redis.execute_command(*command)
    redis.xadd(
        "whyso:sightings",
        {"sightings": msgspec.msgpack.encode([["mill", 7, ["quay"], []]])},
        "1700000000000-0",
    )
    redis.hset("whyso:runs", "item:quay", "a run of format 1")
    redis.set("whyso:format", 1)


def converted(redis):
    rows = {
        key: redis.get(key)
        for kind in ("counts", "bought", "learned")
        for key in redis.keys(f"whyso:{kind}:*")
    }
    rows |= {key: redis.hgetall(key) for key in redis.keys("whyso:case:*")}
    rows |= {key: redis.zrange(key, 0, -1, withscores=True) for key in redis.keys("whyso:reviewed:*")}
    return (
        rows,
        [fields for _, fields in redis.xrange("whyso:evidence")],
        redis.exists("whyso:sightings", "whyso:runs"),
    )


def test_a_migration_that_is_killed_at_any_point_ends_the_same(redis, monkeypatch):
    load_format_1(redis)
    open_store(redis)
    whole, commit = converted(redis), Transaction.commit
    assert b"whyso:bought:dee" in whole[0] and len(whole[1]) == 1 and not whole[2]
    assert whole[0][b"whyso:case:quay"] == {b"2024-03:reviews": b"1", b"2024-03:breakfast:positive": b"1"}
    for allowed in count(1):
        load_format_1(redis)
        left = iter(range(allowed))
        with monkeypatch.context() as patched, suppress(StopIteration):
            patched.setattr(
                Transaction,
                "commit",
                lambda *given, left=left, **options: (next(left), commit(*given, **options)),
            )
            open_store(redis)
            break
        assert redis.get("whyso:format") == b"%d" % FORMAT_VERSION
        open_store(redis)
        assert converted(redis) == whole
    assert allowed > 4


def test_the_format_page_lists_every_key_in_the_fixture():
    with ZipFile(HERE / f"format-{FORMAT_VERSION}.zip") as archive:
        stored = {entry.key.split(b":")[1].decode() for entry in read_frames(archive, KEYS, Entry)}
    page = (HERE.parents[3] / "shared/whyso/store/README.md").read_text().partition("## Redis keys")[2]
    assert stored - set(re.findall(r"^\| `(\w+)", page, re.M)) == set()
