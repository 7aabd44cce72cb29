"""Rankings of all items that are the same for every user, such as by popularity."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from whyso.graph.counts import MIN_USERS
from whyso.graph.graph import Graph
from whyso.graph.rows import Floats, Keys, Mask, Nodes, best
from whyso.model.periods import latest_credible_time
from whyso_explain.snapshot.case_base import CaseBase

LEADERS = 1_000
_MOST_PATCHES = 1_000
"""A ranking that nobody has asked for during so many patches is made anew."""
_LEAST_RECENT_ORDERS = 0.5
"""What one order has faded to after two weeks, or a hundred after fifteen."""
_HOUR_MS = 3_600_000

Score = Callable[[Graph, CaseBase, Nodes | slice], Floats]
"""Scores these nodes. A score may change only when its item is patched, or with the hour or day."""


def popular(graph: Graph, cases: CaseBase, nodes: Nodes | slice) -> Floats:
    """How popular and well reviewed an item is. This is the order of the fallback."""
    attention = graph.popularity.levels["popularity"][nodes] + cases.cases["reviews"][nodes]
    scores: Floats = cases.smoothed_rating[nodes] ** 2 * np.log(2 + attention)
    return scores


def well_reviewed(_: Graph, cases: CaseBase, nodes: Nodes | slice) -> Floats:
    """By reviews alone: the fallback for a user who stopped viewed_together."""
    scores: Floats = cases.smoothed_rating[nodes] ** 2 * np.log(2 + cases.cases["reviews"][nodes])
    return scores


def most_ordered(graph: Graph, _: CaseBase, nodes: Nodes | slice) -> Floats:
    """By recent orders, then by older orders, and then by viewers."""
    levels = graph.popularity.levels[nodes]
    scores: Floats = (
        levels["recent_orders"] + 1e-4 * levels["orders"] + 1e-9 * np.log(2 + levels["popularity"])
    )
    return scores


def bestselling(graph: Graph, cases: CaseBase, nodes: Nodes | slice) -> Floats:
    """As `most_ordered`, but only the items that sell enough to be called bestsellers."""
    levels = graph.popularity.levels[nodes]
    # Half an order less, since the orders have faded.
    is_selling = (levels["orders"] > MIN_USERS - 0.5) & (levels["recent_orders"] > _LEAST_RECENT_ORDERS)
    scores: Floats = most_ordered(graph, cases, nodes) * is_selling
    return scores


def newest(graph: Graph, _: CaseBase, nodes: Nodes | slice) -> Floats:
    """By when an item was created, without those whose date lies in the future."""
    created = graph.nodes["created"][nodes]
    # Shifted, since an item may be older than 1970.
    scores: Floats = (created + 2.0**47) * (created <= latest_credible_time())
    return scores


def trending(graph: Graph, _: CaseBase, nodes: Nodes | slice) -> Floats:
    """By how far last week's new viewers exceed the usual, in standard deviations."""
    lately = graph.popularity.levels["last_week"][nodes]
    usual = graph.popularity.levels["usual_week"][nodes]
    scores: Floats = (lately - usual) / np.sqrt(lately + usual + 1) * (lately >= MIN_USERS)
    return scores


class Leaders(NamedTuple):
    """A ranking as it stands now."""

    levels: Floats
    """Each item's score, by node. An item whose score is not positive is not ranked."""
    keys: Keys
    """Each node's key. Of two items with the same score, the one with the lower key comes first."""
    leaders: Nodes
    """Up to a thousand of the best available items, in order. They spare most requests a pass over all."""
    is_complete: bool
    """Whether the leaders are all the available items that are ranked."""

    def among(self, eligible: Mask, count: int) -> Nodes:
        """Some of the eligible items, in no particular order, among which are the `count` best."""
        leading: Nodes = self.leaders[eligible[self.leaders]][:count]
        if len(leading) == count or self.is_complete:
            return leading
        return np.flatnonzero(eligible)

    def best(self, eligible: Mask, count: int) -> list[int]:
        """The `count` best of the eligible items, in order."""
        items = self.among(eligible, count)
        nodes: list[int] = items[best(self.levels[items], self.keys[items], count)].tolist()
        return nodes


class Ranking:
    """Keeps the leaders of one score in one market up to date, by scoring only the items that changed."""

    def __init__(self, score: Score) -> None:
        self._score = score
        self._leaders: Leaders | None = None
        self._basis: Hashable = None
        """What all the scores depend on."""
        self._changed: list[Nodes] = []

    def note_changed(self, nodes: Nodes) -> None:
        if len(self._changed) == _MOST_PATCHES:
            self._leaders = None
        if self._leaders is not None:
            self._changed.append(nodes)

    def current(self, graph: Graph, cases: CaseBase, available: Mask) -> Leaders:
        basis = len(graph.keys), graph.popularity.today, latest_credible_time() // _HOUR_MS
        leaders = self._leaders if basis == self._basis else None
        if leaders is not None and self._changed:
            changed = np.concatenate(self._changed)
            leaders = _patched(leaders, changed, self._score(graph, cases, changed), available)
        if leaders is None or not (leaders.is_complete or len(leaders.leaders) > LEADERS // 2):
            levels = self._score(graph, cases, slice(None))
            nodes = best(levels * available, graph.keys, LEADERS).copy()
            leaders = Leaders(levels, graph.keys, nodes, is_complete=len(nodes) < LEADERS)
        self._leaders = leaders
        self._basis = basis
        self._changed = []
        return leaders


def _patched(old: Leaders, changed: Nodes, scores: Floats, available: Mask) -> Leaders:
    """The leaders after some items' scores or availability have changed. They may be fewer than before."""
    levels = old.levels
    nodes = np.union1d(old.leaders, changed)
    if old.is_complete:
        levels[changed] = scores
    else:
        # An item that is now behind the last of the old leaders may be behind unchanged items too.
        last = old.leaders[-1]
        least = levels[last]
        levels[changed] = scores
        wins_tie = (levels[nodes] == least) & (old.keys[nodes] <= old.keys[last])
        nodes = nodes[(levels[nodes] > least) | wins_tie]
    nodes = nodes[best(levels[nodes] * available[nodes], old.keys[nodes], LEADERS)]
    return Leaders(levels, old.keys, nodes, is_complete=old.is_complete and len(nodes) < LEADERS)
