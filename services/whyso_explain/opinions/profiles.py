"""What matters to a user: the importance of each aspect ("Great Explanations", equation 10)."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled
from whyso.graph.rows import Mask, Nodes
from whyso.model.cases import Floats, Votes
from whyso_explain.schema.answers import ImportanceSource
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor

_SOURCES: tuple[ImportanceSource, ...] = "own_reviews", "read_reviews", "clicked_items", "crowd"
_OWN, _READ, _CLICKED, _CROWD = range(len(_SOURCES))
_WORTH = 30, 10, 5, 15
"""The most mentions that each of `_SOURCES` counts as, when they are mixed into a user's profile.

The crowd always counts in full, or one review about a pool would hide every other con.
"""
_CLICKS_READ = 10


class Importance(NamedTuple):
    of_aspects: Floats
    sources: list[ImportanceSource]


def importance_for(resolved: ResolvedVisitor, snapshot: Snapshot) -> Importance:
    visitor = resolved.visitor
    cases = snapshot.cases
    if not (cases.has_votes or visitor.steering.weights):
        return Importance(np.zeros(len(cases.aspects)), ["crowd"])
    numbers = cases.aspect_numbers
    mentions = np.zeros((len(_SOURCES), len(cases.aspects)))
    mentions[_CROWD] = cases.crowd
    for source, counts in ((_OWN, visitor.own_mentions), (_READ, visitor.read_mentions)):
        for aspect in counts.keys() & numbers.keys():
            mentions[source, numbers[aspect]] = counts[aspect]
    factors = [
        (numbers[weight.aspect], weight.factor)
        for weight in snapshot.runs.site.weights + visitor.steering.weights
        if weight.aspect in numbers
    ]
    only_own = snapshot.settings.opinions.own_reviews_only
    shares, is_used = _mixed(mentions, cases.all_votes, resolved.clicked[-_CLICKS_READ:], only_own)
    sources = [*compress(_SOURCES, is_used.tolist())]
    if factors:
        for number, factor in factors:
            shares[number] *= factor
        shares /= shares.sum() or 1
        if any(weight.aspect in numbers for weight in visitor.steering.weights):
            sources.append("weights")
    return Importance(shares, sources)


@compiled
def _mixed(mentions: Floats, votes: Votes, clicked: Nodes, only_own: bool) -> tuple[Floats, Mask]:
    """Each aspect's share of the mentions of all sources, and whether each source had a say."""
    for n in range(len(clicked)):
        for aspect in range(votes.shape[1] if clicked[n] not in clicked[:n] else 0):
            for side in range(votes.shape[2]):
                mentions[_CLICKED, aspect] += votes[clicked[n], aspect, side]
    mixed = np.zeros(mentions.shape[1])
    is_used = np.zeros(len(mentions), np.bool_)
    for source in range(len(mentions)):
        total = mentions[source].sum()
        is_used[source] = total > 0 or source == _CROWD
        if only_own and source != _OWN:
            is_used[source] = source == _CROWD and not is_used[_OWN]
        for aspect in range(len(mixed) if is_used[source] and total else 0):
            worth = _WORTH[source] if source == _CROWD else min(total, _WORTH[source])
            mixed[aspect] += mentions[source, aspect] * worth / total
    whole = mixed.sum()
    for aspect in range(len(mixed) if whole else 0):
        mixed[aspect] /= whole
    return mixed, is_used
