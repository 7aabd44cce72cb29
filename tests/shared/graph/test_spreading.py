"""The kernels against their plain versions, on small graphs of every shape."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.counts import sighting
from tests.support.oracle import TwoSteps, paper_run, plain_graph
from whyso.events import Stop, Weight
from whyso.graph.constraints import constrained, unconstrained
from whyso.graph.counts import LINK_KINDS
from whyso.graph.graph import Graph
from whyso.graph.links import WIDTH
from whyso.graph.paper import PaperRun
from whyso.graph.paths import trace
from whyso.graph.run import REACHED
from whyso.graph.spreader import Spreader
from whyso.model.domain import parse_domain
from whyso.model.feedback import Steering
from whyso.settings import Spreading
from whyso_clicks.links.counting import count_evidence

DOMAIN = parse_domain("""
[relations.actor]
type = "person"
[relations.director]
type = "person"
weight = 1.5
[relations.genre]
weight = 0.5
classes = { music = ["jazz", "rock"], art = ["music", "painting"] }
[relations.sequel_to]
type = "item"
""")
IDS = list("abcdefgh")
ids, people = st.sampled_from(IDS), st.lists(st.sampled_from("pqrs"), max_size=3)
attributes = st.fixed_dictionaries(
    {
        "actor": people,
        "director": people,
        "genre": st.sampled_from(["jazz", "rock", "music", "painting", None]),
    },
    optional={"sequel_to": ids, "hidden": st.booleans()},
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
relations = st.sampled_from(["actor", "director", "genre", "kind_of", "viewed_together"])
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


def counts_of(sessions):
    evidence = [
        sighting(1 + user, [*session[:place], item])
        for user, session in enumerate(sessions)
        for place, item in enumerate(session)
    ]
    return count_evidence(evidence, Spreading())


def spreader_of(items, sessions=()):
    graph = Graph(DOMAIN, Spreading())
    graph.patch_items(items)
    graph.patch_counts(counts_of(sessions))
    return Spreader(graph)


def links_of(graph, path):
    names, relations = graph.node_names, graph.model.relation_names
    return [
        (names[a], relations[code // 2] if code >= 0 else LINK_KINDS[~code].relation, names[b])
        for (a, b), code in zip(pairwise(path.nodes), path.codes, strict=True)
    ]


def reached(spreader, start, steering=None, site=None, spares=True):
    """The energy of each item, and its paths as lists of (source, relation, target)."""
    graph = spreader.graph
    spreader.steer(site or Steering())
    constraints = constrained(graph, steering or Steering(), spreader.site)
    if not spares:
        constraints = constraints._replace(is_spared=np.zeros_like(graph.is_open))
    start = graph.find(start)
    (run,), (count,) = spreader.runs(np.array([start]), constraints)
    entries = run[:count][constraints.is_open[run[:count]["target"]]]
    traced = trace(spreader.network, constraints, np.full(len(entries), start), entries)
    return {
        graph.node_names[item]: (energy, [links_of(graph, path) for path in paths])
        for (item, energy, *_), paths in zip(entries.tolist(), traced, strict=True)
    }


def energies(spreader, start):
    return {node: energy for node, (energy, _) in reached(spreader, start).items()}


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
        assert relation == "viewed_together" or relation in {name for name, _ in plain[source][target]}
        assert allows(source, relation, target) and plain.nodes[target]["is_open"]


@settings(max_examples=200)
@given(catalogues, controls, steerings)
def test_the_papers_run_agrees_with_networkx_and_no_path_crosses_a_stop(items, spreading, steering):
    start, allows, plain = f"item:{next(iter(items))}", allowance(steering), plain_graph(DOMAIN, items)
    is_open = start in plain and plain.nodes[start]["is_open"] and Stop(node=start) not in steering.stops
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
    kept.adopt({start[5:]: kept.packed(np.array([kept.graph.find(start)]))[0]}, is_kept_fresh=True)
    for site in (*sites, Steering()):
        both = Steering(site.stops + user.stops, site.weights + user.weights)
        made = reached(spreader_of(items, sessions), start, both, spares=False)
        assert reached(kept, start, user, site) == made == reached(kept, start, user, site)


@given(st.lists(st.dictionaries(ids, st.none() | attributes), max_size=6), catalogues, sessions)
def test_a_patched_graph_is_the_graph_built_afresh(edits, final, sessions):
    patched = spreader_of({}, sessions)
    for changes in [*edits, dict.fromkeys(IDS) | final]:
        patched.graph.patch_items(changes)
    fresh = spreader_of(dict(reversed(final.items())), sessions)
    for item_id in final:
        assert reached(patched, f"item:{item_id}") == reached(fresh, f"item:{item_id}")


@given(catalogues, sessions, st.dictionaries(ids, st.none() | attributes, min_size=1))
def test_no_run_from_before_an_edit_gives_a_path_that_the_edit_broke(items, sessions, edit):
    spreader, other = spreader_of(items, sessions), spreader_of(items, sessions)
    stored = dict(zip(items, spreader.packed(np.array(spreader.graph.item_nodes(items))), strict=True))
    for each in (spreader, other):
        each.note_edits(each.graph.patch_items(edit))
    other.adopt(stored, is_kept_fresh=True)
    plain = plain_graph(DOMAIN, {i: attributes for i, attributes in (items | edit).items() if attributes})
    for each, item_id in product((spreader, other), items):
        for node, (_, paths) in reached(each, f"item:{item_id}").items():
            assert paths
            for path in paths:
                assert_real(path, f"item:{item_id}", node, plain, lambda *_: 1)


@given(catalogues, sessions)
def test_a_stored_run_reads_the_same_in_another_process(items, sessions):
    maker, reader = spreader_of(items, sessions), spreader_of(dict(reversed(items.items())), sessions)
    stored = maker.packed(np.array(maker.graph.item_nodes(items)))
    starts = reader.adopt(dict(zip(items, stored, strict=True)), is_kept_fresh=True)
    assert not len(reader.out_of_date(np.array(starts)))
    for item_id in items:
        assert reached(reader, f"item:{item_id}") == reached(maker, f"item:{item_id}")


def test_an_edit_outdates_only_the_runs_that_it_touches():
    items = {f"{shelf}{n}": {"actor": [shelf]} for shelf in "xyz" for n in range(5)}
    graph = (spreader := spreader_of(items)).graph

    def outdated_by(changes):
        spreader.packed(starts := np.array(graph.item_nodes(items)))
        spreader.note_edits(graph.patch_items(changes))
        return {graph.item_id(node)[0] for node in spreader.out_of_date(starts)}

    assert outdated_by({"x0": {"actor": ["x"], "label": "New name", "available": False}}) == set()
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
    stored = dict(zip(items, maker.packed(np.array(maker.graph.item_nodes(items))), strict=True))

    def left_to_make(reader):
        starts = np.array(reader.adopt(stored, is_kept_fresh=True))
        return {reader.graph.item_id(node)[0] for node in reader.out_of_date(starts)}

    assert (left_to_make(same), left_to_make(plain)) == (set(), {"x", "y"})
    assert reached(same, "item:x1", site=Steering((stop,))) == reached(plain, "item:x1", Steering((stop,)))


def test_an_edit_that_brings_a_step_under_the_sites_stop_outdates_the_run():
    items, site = (
        {"a": {"actor": ["p"]}, "b": {"actor": ["p", "q"]}, "c": {"actor": ["q"]}},
        Stop(type="film"),
    )
    spreader = spreader_of(items)
    assert "item:c" in reached(spreader, "item:a", site=Steering((site,)))
    spreader.note_edits(spreader.graph.patch_items({"b": items["b"] | {"type": "film"}}))
    assert not reached(spreader, "item:a", site=Steering((site,)))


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
    graph, out = spreader.graph, np.zeros(WIDTH, REACHED)
    wanted = np.isin(np.arange(len(graph.keys)), graph.item_nodes(["0", "2", "3", "6998"]))
    count = spreader.narrow(graph.find("item:0"), unconstrained(graph), wanted, out)
    assert {graph.item_id(node) for node in out["target"][:count]} == {"2", "6998"}


def test_different_starts_reach_different_members_of_a_hub():
    spreader = spreader_of({str(n): {"actor": ["star"]} for n in range(5000)})
    assert len({node for n in range(10) for node in reached(spreader, f"item:{n}")}) > 500


def test_a_run_keeps_a_few_newcomers_past_its_cut():
    viewed, new = [f"v{n}" for n in range(120)], ["new1", "new2"]
    items = {name: {"actor": ["p", "q"]} for name in ("start", *viewed)} | {
        name: {"actor": ["p"]} for name in new
    }
    kept = list(reached(spreader_of(items, [["start", name] for name in viewed * 3]), "item:start"))
    assert [name.startswith("item:new") for name in kept] == [False] * 100 + [True] * 2
