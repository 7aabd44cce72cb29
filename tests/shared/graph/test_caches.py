"""What a spreader keeps, reads from the store, or leaves out in a large catalogue changes no true answer."""

from random import Random

import numpy as np
import pytest

from tests.support.runs import counts_of, energies, offer, reached, spreader_of, stored_runs
from whyso.events import Stop
from whyso.graph.constraints import constrained
from whyso.graph.counts import SUMMARY, Counts
from whyso.graph.spreader import Room
from whyso.model.feedback import Steering

CHANCE = Random(0)
ITEMS = {str(n): {"actor": CHANCE.sample(range(40), 3), "director": [f"d{n // 9}"]} for n in range(300)}
SESSIONS = [CHANCE.sample(sorted(ITEMS)[:60], 4) for _ in range(900)]
CHAIN = {"a": {"actor": ["p"]}, "b": {"actor": ["p", "q"]}, "c": {"actor": ["q"]}}


def test_a_spreader_with_little_room_makes_the_runs_of_one_that_keeps_all():
    cramped = spreader_of(ITEMS, SESSIONS, room=Room(runs=3, weighed_nodes=50))
    roomy = spreader_of(ITEMS, SESSIONS)
    for item_id in CHANCE.choices(sorted(ITEMS)[:80], k=120):
        assert energies(cramped, f"item:{item_id}") == energies(roomy, f"item:{item_id}")


def test_a_narrow_spreader_stores_the_same_runs():
    narrow = spreader_of(ITEMS, SESSIONS, room=Room(is_narrow=True))
    assert stored_runs(narrow, ITEMS) == stored_runs(spreader_of(ITEMS, SESSIONS), ITEMS)


def test_a_stored_run_is_read_when_it_is_first_needed_and_again_once_it_is_replaced():
    reader = spreader_of(CHAIN)
    stored = stored_runs(spreader_of(CHAIN, ["ac"] * 9), CHAIN)
    read = offer(reader, stored)
    learned = energies(spreader_of(CHAIN, ["ac"] * 9), "item:a")
    assert energies(reader, "item:a") == learned == energies(reader, "item:a")
    assert read == ["a"]
    stored |= stored_runs(spreader_of(CHAIN), "a")
    reader.note_stored(["a"])
    assert energies(reader, "item:a") == energies(spreader_of(CHAIN), "item:a") != learned


def test_a_stored_run_that_was_not_read_yet_does_not_hide_a_new_neighbour():
    reader = spreader_of(CHAIN)
    offer(reader, stored_runs(spreader_of(CHAIN), CHAIN))
    reader.patch_items({"new": {"actor": ["p"]}}, {})
    assert "item:new" in reached(reader, "item:a")


@pytest.mark.parametrize("is_noted_first", [True, False])
def test_a_stored_run_does_not_name_a_pair_that_a_login_has_since_made_rare(is_noted_first):
    items = {"a": {}, "b": {}}
    reader = spreader_of(items, ["ab"] * 3)
    stored = stored_runs(reader, items)
    offer(reader, stored)
    rare = counts_of(["ab"] * 2)["a"]
    summary = np.frombuffer(rare.summary, SUMMARY).copy()
    summary["retractions"] = 1
    reader.patch_counts({"a": Counts(summary.tobytes(), rare.pairs)})
    if not is_noted_first:
        offer(reader, stored)
    assert reached(reader, "item:a") == {}


@pytest.mark.parametrize(("before", "after"), [([], ["sku"]), (["sku"], [])])
def test_the_sites_stop_follows_an_alias_that_nobody_has_clicked(before, after):
    site = Steering((Stop(node="item:sku"),))
    spreader = spreader_of(CHAIN | {"b": CHAIN["b"] | {"aliases": before}})
    assert ("item:b" in reached(spreader, "item:a", site=site)) == (not before)
    spreader.patch_items({"b": CHAIN["b"] | {"aliases": after}}, {})
    assert ("item:b" in reached(spreader, "item:a", site=site)) == (not after)


def test_after_an_import_every_run_is_made_again_but_those_that_another_process_keeps_fresh():
    imported = {f"new{n}": {"actor": ["p"]} for n in range(600)}
    maker = spreader_of(CHAIN)
    reader = spreader_of(CHAIN)
    offer(reader, stored_runs(maker, CHAIN))
    before = reached(reader, "item:a")
    for spreader in (maker, reader):
        spreader.patch_items(imported, {})
    assert len(reached(maker, "item:a")) == 100 and reached(reader, "item:a").keys() == before.keys()
    offer(reader, stored_runs(maker, CHAIN))
    assert reached(reader, "item:a") == reached(maker, "item:a")


@pytest.mark.parametrize(
    ("stop", "left"), [(Stop(relation="director"), {"item:b"}), (Stop(node="item:d"), {"item:b", "item:c"})]
)
def test_in_a_large_catalogue_only_a_stop_on_items_leaves_the_second_step(monkeypatch, stop, left):
    monkeypatch.setattr("whyso.graph.spreader.LARGE", 3)
    items = CHAIN | {"a": {"actor": ["p"], "director": ["r"]}, "d": {"director": ["r"]}}
    assert set(reached(spreader_of(items), "item:a", Steering((stop,)))) == left


def test_in_a_large_catalogue_a_stop_leaves_out_the_light_starts_whose_runs_it_changes(monkeypatch):
    monkeypatch.setattr("whyso.graph.spreader.LARGE", 3)
    spreader = spreader_of(CHAIN | {"x": {"actor": ["z"]}, "y": {"actor": ["z"]}})
    constraints = constrained(spreader.graph, Steering((Stop(node="person:q"),)), spreader.site)
    starts = np.array(spreader.graph.item_nodes("abx"))
    _, counts = spreader.runs(starts, constraints, lambda: np.array([True, False, False]))
    assert counts.tolist() == [1, 0, 1]
