"""People whom format 1 counted in a pair count once, whichever release converted the store."""

from zlib import crc32

import numpy as np
import pytest

from tests.support.counts import pairs
from tests.support.events import alias, click, item
from whyso.graph.counts import PAIR, Counts
from whyso.graph.semantics import item_node, key_of
from whyso.model.sightings import FINGERPRINTS, Sighting, fingerprint_of
from whyso.store import keys
from whyso.store.connection import open_store
from whyso.store.links import COUNTS, queue_evidence
from whyso.store.transaction import Transaction

VIEWED_BOTH = 0b001001


def old(user_id):
    """A person in a pair, as the conversion to format 2 leaves them."""
    return (crc32(user_id.encode()) & 0xFFFF) % FINGERPRINTS + 1 << 6


def new(user_id):
    return fingerprint_of(user_id) << 6 | VIEWED_BOTH


@pytest.fixture
def stopped_site(start_site, redis):
    """A store of format 2 in which ann, bob and cy have viewed a and b, and nothing is counted."""
    site = start_site()
    site.send(item("a", aliases=["sku"]), item("b"))
    site.send(*(click(user, name) for user in ("ann", "bob", "cy", "anon:1") for name in ("sku", "b")))
    site.send(alias("ann", "anon:1"))
    site.settle()
    start_site.stop()
    redis.delete(COUNTS.key("a"), COUNTS.key("b"))
    redis.set(keys.FORMAT, 2)


def store_pair(redis, people, users):
    packed = sum(person << 21 * place for place, person in enumerate(people))
    pair = np.array([(key_of(item_node("b")), packed, users, 0, users)], PAIR)
    redis.set(COUNTS.key("a"), COUNTS.encode(Counts(pairs=pair.tobytes())))


@pytest.mark.parametrize(
    ("people", "users", "true_users"),
    [
        ([old("bob"), old("ann")], 2, 2),
        ([new("ann"), old("bob"), old("ann")], 3, 2),
        ([new("bob"), new("ann"), old("bob")], 4, 2),
        ([new("cy"), old("bob"), old("ann")], 3, 3),
        ([old("anon:1"), old("ann")], 2, 1),
        ([new("ann"), old("erased"), old("bob")], 3, 2),
        ([old("ann")], 7, 7),
    ],
)
def test_a_pair_counts_each_person_once(stopped_site, redis, people, users, true_users):
    store_pair(redis, people, users)
    for _ in range(2):
        open_store(redis)
        assert pairs(redis, "a")[["users", "strength"]].tolist() == [(true_users, true_users)]
        redis.set(keys.FORMAT, 2)


def test_a_person_who_returns_makes_no_link_and_a_third_does(stopped_site, redis, start_site):
    store_pair(redis, [old("bob")], 1)
    waiting = Transaction(redis, 1)
    queue_evidence(waiting, [Sighting(old("ann") >> 6, True, 1, ["a", "b"], b"\0\0", [0, 0])])
    waiting.commit()
    site = start_site()
    site.send(click("ann", "b", action="cart"), click("bob", "b", action="cart"))
    site.settle()
    assert pairs(redis, "a")["users"].tolist() == [2]
    site.send(click("dee", "a"), click("dee", "b"))
    site.settle()
    assert pairs(redis, "a")["users"].tolist() == [3]
