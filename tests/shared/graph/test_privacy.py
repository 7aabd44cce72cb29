"""Nothing that a visitor can steer tells them of a pair that fewer than three people made."""

from math import isclose

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.counts import sighting
from tests.support.runs import counts_of, energies, reached, spreader_of
from whyso.events import Stop, Weight
from whyso.graph.counts import BOUGHT, MIN_USERS, PAIR, VIEWED
from whyso.model.feedback import Steering
from whyso.settings import Spreading
from whyso_clicks.links.counting import count_evidence

IDS = list("abcdef")
OTHERS = {f"other{n}": {"actor": ["p"], "director": [f"d{n}"]} for n in range(30)}
"""More than a step follows, so that a rare pair could push its target in among those that it does."""
ids = st.sampled_from(IDS)
attributes = st.fixed_dictionaries(
    {
        "actor": st.lists(st.sampled_from("pqr"), max_size=2),
        "label": st.sampled_from(["", "", "Red mug", "Blue mug"]),
    }
)
catalogues = st.builds(
    dict.__or__, st.fixed_dictionaries(dict.fromkeys(IDS, attributes)), st.sampled_from([{}, OTHERS])
)
sessions = st.lists(st.lists(ids, unique=True, min_size=2, max_size=3), min_size=3, max_size=9)
nodes = st.sampled_from([*(f"item:{i}" for i in IDS), "person:p", "person:q"])
catalogue_relations = st.sampled_from(["actor", "shared_words"])
probes = st.one_of(
    st.builds(lambda stop: Steering((stop,)), st.builds(Stop, node=nodes)),
    st.builds(lambda stop: Steering((stop,)), st.builds(Stop, link=st.tuples(nodes, nodes))),
    st.builds(lambda stop: Steering((stop,)), st.builds(Stop, relation=catalogue_relations)),
    st.builds(lambda weight: Steering((), (weight,)), st.builds(Weight, st.just(3.0), catalogue_relations)),
)


def without_rare_pairs(counts):
    def public(packed):
        pairs = np.frombuffer(packed, PAIR)
        return pairs[pairs["users"] >= MIN_USERS].tobytes()

    return {item_id: replace(each, pairs=public(each.pairs)) for item_id, each in counts.items()}


def moved_by(steering, spreader):
    """The items whose energy from a the steering changes, other than those that it names."""
    before = energies(spreader, "item:a")
    after = energies(spreader, "item:a", steering)
    named = {name for stop in steering.stops for name in (stop.node, *(stop.link or ()))}
    return {name for name in before | after if before.get(name) != after.get(name)} - named


@settings(max_examples=300)
@given(catalogues, sessions, probes)
def test_a_stop_or_a_weight_moves_only_what_it_would_if_no_rare_pair_existed(items, sessions, probe):
    counts = counts_of(sessions)
    with_rare = moved_by(probe, spreader_of(items, counts=counts))
    assert with_rare <= moved_by(probe, spreader_of(items, counts=without_rare_pairs(counts)))


@settings(max_examples=100)
@given(
    catalogues, sessions, st.sampled_from(["viewed_together", "bought_together"]), st.sampled_from([0, 1, 5])
)
def test_two_buyers_change_no_wording_and_nothing_that_a_weight_does(items, sessions, relation, factor):
    def run_with(buyers):
        evidence = [
            sighting(1 + user, session[: place + 1])
            for user, session in enumerate(sessions)
            for place in range(len(session))
        ]
        bought = [
            replace(each, actions=bytes([VIEWED | BOUGHT]) * len(each.actions))
            if each.person <= buyers
            else each
            for each in evidence
        ]
        spreader = spreader_of(items, counts=count_evidence(bought, Spreading()))
        return reached(spreader, "item:a", Steering((), (Weight(factor, relation),)))

    assert run_with(buyers=2) == run_with(buyers=0)


@given(catalogues, sessions, st.sampled_from(IDS[1:]))
def test_a_filter_gives_an_item_the_energy_that_it_has_without_one(items, sessions, wanted):
    spreader = spreader_of(items, sessions)
    graph = spreader.graph
    expected = energies(spreader, "item:a").get(f"item:{wanted}", 0)
    is_wanted = np.arange(len(graph.keys)) == graph.find_item(wanted)
    (run,), (count,) = spreader.narrowed(np.array([graph.find_item("a")]), spreader.site, is_wanted)
    assert isclose(run[:count]["energy"].sum(), expected, rel_tol=1e-5)


def test_one_persons_pair_does_not_make_its_target_a_step():
    items = {name: {"actor": ["p", "q"]} for name in ("a", *(f"close{n}" for n in range(25)))}
    items |= {"far": {"actor": ["p"], "director": ["d"]}, "beyond": {"director": ["d"]}}
    spreader = spreader_of(items, [["a", "far"]])
    assert moved_by(Steering((Stop(link=("item:a", "item:far")),)), spreader) == set()
    assert "item:beyond" not in energies(spreader, "item:a")
