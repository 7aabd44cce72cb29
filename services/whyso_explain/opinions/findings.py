"""Compares a set of items, and picks the pros, cons and plain counts that each of them shows."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper, compiled_in_place, int64
from whyso.graph.rows import Nodes, Records, best
from whyso.model.cases import NEGATIVE, POSITIVE, Floats, Votes
from whyso_explain.opinions.comparing import Thresholds, compare, compelling, is_stray
from whyso_explain.snapshot.case_base import REVIEWS, SINCE
from whyso_explain.snapshot.snapshot import Snapshot

PRO, CON, COUNT, BETTER = range(4)
"""The kinds of finding. A count says what an item's reviews say, without any comparison."""
_COUNTS_SHOWN = 3
_BRIEF_PROS = 3
_BRIEF_CONS = 2
_ROW = np.dtype(
    [
        ("kind", np.int64),
        ("aspect", np.int64),
        ("positive", np.int64),
        ("negative", np.int64),
        ("reviews", np.int64),
        ("since", np.int64),  # the first month whose votes count, or 0 if all do
        ("is_compelling", np.bool_),
        ("first", np.int64),  # where a pro's or a con's alternatives begin in `Findings.alternatives`
        ("last", np.int64),  # and where they end
    ],
    align=True,
)
Row = tuple[int, int, int, int, int, int, bool, int, int]
"""One finding, with the fields of `_ROW`."""


class Findings(NamedTuple):
    strengths: list[float]
    by_item: list[list[Row]]
    """Each item's pros and cons by importance, then its counts, and then how it does against the rival."""
    alternatives: list[int]
    """The places among the items of those that each pro beats, or that beat each con."""
    importance: list[float]
    """By aspect."""


def findings_of(
    nodes: Nodes,
    importance: Floats,
    snapshot: Snapshot,
    detail: str,
    may_criticise: bool,
    better_at: int,
) -> Findings:
    """Compares each of these items with the others. `better_at` is the number of that aspect, or -1."""
    if not snapshot.cases.has_votes:
        return Findings([0.0] * len(nodes), [[]] * len(nodes), [], [])
    votes = snapshot.cases.recent_votes.take(nodes, axis=0)
    thresholds = Thresholds.of(snapshot.settings.opinions)
    strengths, records, bounds, alternatives = _pick(
        votes, importance, thresholds, detail != "full", detail == "brief", may_criticise, better_at
    )
    rows = records.tolist()
    by_item = [rows[first:end] for first, end in pairwise(bounds.tolist())]
    return Findings(
        strengths.tolist(), by_item, [] if detail == "brief" else alternatives.tolist(), importance.tolist()
    )


@compiled
def _pick(
    votes: Votes,
    importance: Floats,
    thresholds: Thresholds,
    only_compelling: bool,
    is_brief: bool,
    may_criticise: bool,
    better_at: int,
) -> tuple[Floats, Records, Nodes, Nodes]:
    """The items' strengths, all their rows, where each item's rows begin, and the rows' alternatives."""
    items = len(votes)
    aspects = len(importance)
    beating, shares, strengths = compare(votes, importance, thresholds, only_compelling)
    rows = np.zeros(items * (2 * aspects + 1), _ROW)
    bounds = np.zeros(items + 1, np.intp)
    alternatives = np.empty(beating.size, np.intp)
    row_count = 0
    alternative_count = 0
    by_importance = best(importance, np.arange(aspects), aspects)
    for i in range(items):
        pros = 0
        cons = 0
        for a in by_importance:
            is_pro = shares[i, a] > 0 and not (is_brief and pros == _BRIEF_PROS)
            is_con = shares[i, a] < 0 and may_criticise and not (is_brief and cons == _BRIEF_CONS)
            if is_pro or is_con:
                row = rows[row_count]
                row_count += 1
                _fill(row, int64(PRO if is_pro else CON), a, votes[i])
                row.is_compelling = compelling(abs(shares[i, a]))
                row.first = alternative_count
                for j in range(items):
                    if beating[a, i, j] if is_pro else beating[a, j, i]:
                        alternatives[alternative_count] = j
                        alternative_count += 1
                row.last = alternative_count
                pros += is_pro
                cons += is_con
        if pros == 0:
            # Beside cons, the one count is praise, so that every card gives a reason to choose its item.
            limit = 1 if cons else _COUNTS_SHOWN if only_compelling else aspects
            counted = _counted(votes[i], importance, thresholds, may_criticise and cons == 0)
            if cons and not len(counted):
                counted = _mostly_liked(votes[i], importance, shares[i])
            for a in counted[:limit]:
                _fill(rows[row_count], int64(COUNT), a, votes[i])
                row_count += 1
        if better_at >= 0:
            _fill(rows[row_count], int64(BETTER), better_at, votes[i])
            row_count += 1
        bounds[i + 1] = row_count
    return strengths, rows[:row_count], bounds, alternatives[:alternative_count]


@compiled_helper
def _counted(votes: Votes, importance: Floats, thresholds: Thresholds, may_criticise: bool) -> Nodes:
    """The aspects to give as counts: the best-supported praise, then the most votes weighed by importance."""
    weights = np.zeros(len(importance))
    is_praised = np.zeros(len(importance), np.bool_)
    for a in range(len(importance)):
        positive = int64(votes[a, POSITIVE])
        negative = int64(votes[a, NEGATIVE])
        is_praised[a] = positive > thresholds.pro_above * (positive + negative)
        if (is_praised[a] or may_criticise) and not is_stray(max(positive, negative), int(votes[a, REVIEWS])):
            weights[a] = (positive + negative) * np.sqrt(importance[a])
    for a in best(weights, np.arange(len(weights)), len(weights)):
        if is_praised[a]:
            weights[a] = np.inf
            break
    return best(weights, np.arange(len(weights)), len(weights))


@compiled_helper
def _mostly_liked(votes: Votes, importance: Floats, shares: Floats) -> Nodes:
    """The aspects that are no con and have more praise than complaints, the widest margin first."""
    margins = np.zeros(len(importance))
    for a in range(len(importance)):
        if importance[a] > 0 and shares[a] == 0:
            margins[a] = max(votes[a, POSITIVE] - votes[a, NEGATIVE], 0)
    return best(margins, np.arange(len(margins)), len(margins))


@compiled_in_place
def _fill(row: np.record, kind: int, aspect: int, votes: Votes) -> None:
    row.kind = kind
    row.aspect = aspect
    row.positive = votes[aspect, POSITIVE]
    row.negative = votes[aspect, NEGATIVE]
    row.reviews = votes[aspect, REVIEWS]
    row.since = votes[aspect, SINCE]
