"""The kernels against their plain versions, on small graphs of every shape."""

import time
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.oracle import TwoSteps, paper_run, plain_graph
from tests.support.runs import DOMAIN, energies, links_of, offer, reached, spreader_of, stored_runs
from whyso.events import Stop, Weight
from whyso.graph.constraints import constrained, unconstrained
from whyso.graph.paper import PaperRun
from whyso.model.feedback import Steering
from whyso.settings import Spreading

IDS = list("abcdefgh")
ids, people = st.sampled_from(IDS), st.lists(st.sampled_from("pqrs"), max_size=3)
attributes = st.fixed_dictionaries(
    {
        "actor": people,
        "director": people,
        "genre": st.sampled_from(["jazz", "rock", "music", "painting", None]),
    },
    optional={
        "sequel_to": ids,
        "hidden": st.booleans(),
        "label": st.sampled_from(["Red mug", "Blue mug", "Red"]),
    },
)
catalogues = st.dictionaries(ids, attributes, min_size=1)
controls = st.builds(
    Spreading,
    attenuation=st.sampled_from([0.25, 0.5, 1.0]),
    activation_function=st.sampled_from(["linear", "parabolic"]),
    max_processed=st.sampled_from([1, 3, 200]),
    max_activated=st.sampled_from([2, 6, 5000]),
)
nodes = st.sampled_from(
    [*(f"item:{i}" for i in IDS), "person:p", "person:q", "genre:jazz", "genre:music", "genre:art"]
)
relations = st.sampled_from(["actor", "director", "genre", "kind_of", "shared_words", "viewed_together"])
stops = st.one_of(
    st.builds(Stop, node=nodes),
    st.builds(Stop, type=st.sampled_from(["person", "genre"])),
    st.builds(Stop, relation=relations),
    st.builds(Stop, link=st.tuples(nodes, nodes)),
)
steerings = st.builds(
    Steering,
    st.lists(stops, max_size=3).map(tuple),
    st.lists(st.builds(Weight, st.sampled_from([0.0, 0.5, 2.0]), relations), max_size=1).map(tuple),
)


sessions = st.lists(st.lists(ids, unique=True, min_size=2, max_size=5), max_size=12)


def allowance(steering):
    def allows(source, relation, target):
        for stop in steering.stops:
            if stop.node == target or stop.type == target.partition(":")[0] or stop.relation == relation:
                return 0
            if stop.link and set(stop.link) == {source, target}:
                return 0
        return np.prod([weight.factor for weight in steering.weights if weight.relation == relation])

    return allows


def assert_real(path, start, end, plain, allows):
    visited = [start, *(target for _, _, target in path)]
    assert visited[-1] == end
    for source, relation, target in path:
        assert relation in ("viewed_together", "shared_words") or relation in {
            n for n, _ in plain[source][target]
        }
        assert allows(source, relation, target) and plain.nodes[target]["is_open"]


@settings(max_examples=200)
@given(catalogues, controls, steerings)
def test_the_papers_run_agrees_with_networkx_and_no_path_crosses_a_stop(items, spreading, steering):
    start, allows, plain = f"item:{next(iter(items))}", allowance(steering), plain_graph(DOMAIN, items)
    is_open = start in plain and plain.nodes[start]["is_open"]
    graph = (spreader := spreader_of(items)).graph
    constraints = constrained(graph, steering, unconstrained(graph))
    run = PaperRun(spreader.network, spreading, constraints, graph.find(start), np.zeros(len(graph.keys)))
    places = {graph.node_names[node]: place for place, node in enumerate(run.nodes) if graph.is_item[node]}
    expected = paper_run(plain, start, spreading, allows) if is_open else {}
    assert {node: run.energies[place] for node, place in places.items()} == pytest.approx(expected)
    for node, place in places.items():
        for path in run.paths(place):
            assert_real(links_of(graph, path), start, node, plain, allows)


@settings(max_examples=200)
@given(st.fixed_dictionaries({i: st.sets(st.sampled_from("pqrs"), max_size=3) for i in IDS}), sessions)
def test_a_run_is_the_formulas_sum_and_pools_rare_pairs_only_of_three_people(tags, sessions):
    spreader = spreader_of({i: {"actor": sorted(own)} for i, own in tags.items()}, sessions)
    expected = TwoSteps(tags, sessions, Spreading()).run("a")
    assert energies(spreader, "item:a") == pytest.approx(
        {f"item:{i}": e for i, e in expected.items()}, rel=1e-4
    )


@settings(max_examples=300)
@given(catalogues, sessions, steerings)
def test_every_step_of_a_path_is_real_and_crosses_no_stop(items, sessions, steering):
    start, plain = f"item:{next(iter(items))}", plain_graph(DOMAIN, items)
    for node, (energy, paths) in reached(spreader_of(items, sessions), start, steering).items():
        assert 0 < energy < np.inf and paths
        for path in paths:
            assert_real(path, start, node, plain, allowance(steering))


@settings(max_examples=300)
@given(catalogues, sessions, st.lists(steerings, min_size=2, max_size=2), steerings)
def test_runs_that_are_kept_or_spared_are_those_that_the_whole_steering_would_make(
    items, sessions, sites, user
):
    start, kept = f"item:{next(iter(items))}", spreader_of(items, sessions)
    offer(kept, stored_runs(kept, [start[5:]]))
    for site in (*sites, Steering()):
        made = reached(spreader_of(items, sessions), start, user, site, spares=False)
        assert reached(kept, start, user, site) == made == reached(kept, start, user, site)


@settings(max_examples=300)
@given(catalogues, sessions, steerings, steerings)
def test_no_steering_changes_what_two_intact_items_share(items, sessions, site, user):
    start = f"item:{next(iter(items))}"
    thorough = spreader_of(items, sessions)
    thorough.steer(site)
    thorough.site = thorough.site._replace(is_intact=np.zeros_like(thorough.site.is_intact))
    quick, expected = (
        {node: energy for node, (energy, _) in reached(spreader, start, user, site).items()}
        for spreader in (spreader_of(items, sessions), thorough)
    )
    assert quick == pytest.approx(expected, rel=1e-5)


@given(st.lists(st.dictionaries(ids, st.none() | attributes), max_size=6), catalogues, sessions)
def test_a_patched_graph_is_the_graph_built_afresh(edits, final, sessions):
    patched = spreader_of({}, sessions)
    for changes in [*edits, dict.fromkeys(IDS) | final]:
        patched.patch_items(changes, {})
    fresh = spreader_of(dict(reversed(final.items())), sessions)
    for item_id in final:
        assert reached(patched, f"item:{item_id}") == reached(fresh, f"item:{item_id}")


@given(catalogues, sessions, st.dictionaries(ids, st.none() | attributes, min_size=1))
def test_no_run_from_before_an_edit_gives_a_path_that_the_edit_broke(items, sessions, edit):
    spreader, other = spreader_of(items, sessions), spreader_of(items, sessions)
    stored = stored_runs(spreader, items)
    for each in (spreader, other):
        each.patch_items(edit, {})
    offer(other, stored)
    plain = plain_graph(DOMAIN, {i: attributes for i, attributes in (items | edit).items() if attributes})
    for each, item_id in product((spreader, other), items):
        for node, (_, paths) in reached(each, f"item:{item_id}").items():
            assert paths
            for path in paths:
                assert_real(path, f"item:{item_id}", node, plain, lambda *_: 1)


@given(catalogues, sessions)
def test_a_stored_run_reads_the_same_in_another_process(items, sessions):
    maker, reader = spreader_of(items, sessions), spreader_of(dict(reversed(items.items())), sessions)
    stored = stored_runs(maker, items)
    assert not len(reader.out_of_date(reader.adopt([*stored], [*stored.values()])))
    for item_id in items:
        assert reached(reader, f"item:{item_id}") == reached(maker, f"item:{item_id}")


def test_an_edit_outdates_only_the_runs_that_it_touches():
    items = {f"{shelf}{n}": {"actor": [shelf]} for shelf in "xyz" for n in range(5)}
    graph = (spreader := spreader_of(items)).graph

    def outdated_by(changes):
        spreader.packed(starts := np.array(graph.item_nodes(items)))
        spreader.patch_items(changes, {})
        return {graph.item_id(node)[0] for node in spreader.out_of_date(starts)}

    assert outdated_by({"x0": {"actor": ["x"], "stock": 3, "available": False}}) == set()
    assert outdated_by({"x0": {"actor": ["y"]}}) == {"x", "y"}
    assert outdated_by({"new": {"actor": ["z"]}}) == {"z"}


def test_runs_are_stored_under_the_sites_steering_and_taken_only_under_the_same():
    items, stop = (
        {f"{shelf}{n}": {"actor": [shelf, n]} for shelf in "xy" for n in "12"},
        Stop(node="person:x"),
    )
    items |= {name: {"actor": ["z"]} for name in ("z1", "z2")}
    maker, same, plain = (spreader_of(items) for _ in range(3))
    for spreader in (maker, same):
        spreader.steer(Steering((stop,)))
    stored = stored_runs(maker, items)

    def left_to_make(reader):
        starts = reader.adopt([*stored], [*stored.values()])
        return {reader.graph.item_id(node)[0] for node in reader.out_of_date(starts)}

    assert (left_to_make(same), left_to_make(plain)) == (set(), {"x", "y"})
    assert reached(same, "item:x1", site=Steering((stop,))) == reached(plain, "item:x1", Steering((stop,)))


def test_an_edit_that_brings_an_item_under_the_sites_stop_takes_it_out_of_the_run():
    items = {"a": {"actor": ["p"]}, "b": {"actor": ["p", "q"]}, "c": {"actor": ["q"]}}
    site = Steering((Stop(type="film"),))
    spreader = spreader_of(items)
    assert set(reached(spreader, "item:a", site=site)) == {"item:b", "item:c"}
    spreader.patch_items({"b": items["b"] | {"type": "film"}}, {})
    assert set(reached(spreader, "item:a", site=site)) == {"item:c"}


def test_a_stop_on_a_value_spares_the_runs_that_are_far_from_it():
    graph = spreader_of({f"{shelf}{n}": {"actor": [shelf]} for shelf in "xy" for n in range(3)}).graph
    constraints = constrained(graph, Steering((Stop(node="person:x"),)), unconstrained(graph))
    assert {graph.item_id(node)[0] for node in np.flatnonzero(constraints.is_spared)} == {"y"}


def test_a_run_keeps_the_catalogue_path_beside_a_stronger_learned_link():
    spreader = spreader_of({"a": {"actor": ["p"]}, "b": {"actor": ["p"]}}, ["ab"] * 9)
    assert reached(spreader, "item:a")["item:b"][1] == [
        [("item:a", "viewed_together", "item:b")],
        [("item:a", "actor", "person:p"), ("person:p", "actor", "item:b")],
    ]


def test_a_narrowed_run_in_a_large_catalogue_reaches_just_the_wanted_items_that_are_related():
    spreader = spreader_of({str(n): {"actor": ["pq"[n % 2]]} for n in range(7000)})
    graph = spreader.graph
    wanted = np.isin(np.arange(len(graph.keys)), graph.item_nodes(["0", "2", "3", "6998"]))
    (out,), (count,) = spreader.narrowed(np.array([graph.find("item:0")]), unconstrained(graph), wanted)
    assert {graph.item_id(node) for node in out["target"][:count]} == {"2", "6998"}


def test_different_starts_reach_different_members_of_a_hub():
    spreader = spreader_of({str(n): {"actor": ["star"]} for n in range(5000)})
    assert len({node for n in range(10) for node in reached(spreader, f"item:{n}")}) > 500


def test_a_run_keeps_a_few_newcomers_past_its_cut():
    viewed, new = [f"v{n}" for n in range(120)], ["new1", "new2"]
    items = {name: {"actor": ["p", "q"]} for name in ("start", *viewed)} | {
        name: {"actor": ["p"], "created": time.time()} for name in new
    }
    kept = list(reached(spreader_of(items, [["start", name] for name in viewed * 3]), "item:start"))
    assert [name.startswith("item:new") for name in kept] == [False] * 100 + [True] * 2
