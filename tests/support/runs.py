"""Runs on small graphs that are made in memory."""

from itertools import pairwise

import numpy as np

from tests.support.counts import sighting
from whyso.graph.constraints import constrained
from whyso.graph.counts import LINK_KINDS
from whyso.graph.graph import Graph
from whyso.graph.network import catalogue_of
from whyso.graph.paths import ALL_PATHS, trace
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


def counts_of(sessions):
    """Each session is one user's views."""
    evidence = [
        sighting(1 + user, [*session[:place], item])
        for user, session in enumerate(sessions)
        for place, item in enumerate(session)
    ]
    return count_evidence(evidence, Spreading())


def spreader_of(items, sessions=(), counts=None, room=None):
    spreader = Spreader(Graph(DOMAIN, Spreading()), room)
    spreader.patch_items(items, {})
    spreader.patch_counts(counts or counts_of(sessions))
    return spreader


def stored_runs(spreader, item_ids):
    return dict(zip(item_ids, spreader.packed(np.array(spreader.graph.item_nodes(item_ids))), strict=True))


def offer(spreader, stored):
    """Tells a spreader of runs that another has stored. Returns the ids that it then reads, as it does."""
    read = []
    spreader.read_stored = lambda item_ids: [read.append(each) or stored[each] for each in item_ids]
    spreader.note_stored([*stored])
    return read


def links_of(graph, path):
    names = graph.node_names
    relations = graph.model.relation_names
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
    entries = run[:count][constraints.is_offered[run[:count]["target"]]]
    starts = np.full(len(entries), start)
    traced = trace(catalogue_of(graph), constraints, starts, entries, np.full(len(entries), ALL_PATHS))
    return {
        graph.node_names[item]: (energy, [links_of(graph, path) for path in paths])
        for (item, energy, *_), paths in zip(entries.tolist(), traced, strict=True)
    }


def energies(spreader, start, steering=None):
    return {node: energy for node, (energy, _) in reached(spreader, start, steering).items()}
