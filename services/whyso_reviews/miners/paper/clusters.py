"""Mapping review features to item features (our aspects): k-means on sentence co-occurrence.

The paper leaves the details "beyond the scope of this work". Here a feature is a point with one axis
for each aspect, and k-means starts with a cluster on each axis and one at the origin, for no aspect.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from whyso.model.cases import Floats

_UNSEEN_SENTENCES = 5
"""Added to each feature's own, so that a rare feature is not mapped by coincidence."""
_MOST_ROUNDS = 300


def co_occurrence(
    sentences: Sequence[list[str]], axes: Sequence[set[int]], features: list[str], dimensions: int
) -> Floats:
    """The share of each feature's sentences about each aspect. `axes` are each sentence's aspects."""
    row = {feature: n for n, feature in enumerate(features)}
    shared = np.zeros((len(features), dimensions))
    totals = np.full((len(features), 1), _UNSEEN_SENTENCES)
    for sentence, of_sentence in zip(sentences, axes, strict=True):
        rows = sorted({row[feature] for feature in sentence})
        shared[np.ix_(rows, sorted(of_sentence))] += 1
        totals[rows] += 1
    shared /= totals
    return shared


def k_means(points: Floats, weights: list[float]) -> list[int]:
    """Each point's cluster: the axis on which that cluster started, or the next number for the origin's."""
    axes = points.shape[1]
    centres = np.eye(axes + 1, axes)
    # The starts are points as well, which keeps an aspect's cluster from drifting away or emptying.
    members = np.vstack([points, centres])
    member_weights = np.array(weights + [1] * len(centres))
    clusters = np.full(len(members), -1)
    for _ in range(_MOST_ROUNDS):
        distances = [((members - centre) ** 2).sum(axis=1) for centre in centres]
        nearest = np.argmin(distances, axis=0)
        if np.array_equal(nearest, clusters):
            break
        clusters = nearest
        for cluster in np.unique(clusters):
            is_member = clusters == cluster
            centres[cluster] = np.average(members[is_member], axis=0, weights=member_weights[is_member])
    return [int(cluster) for cluster in clusters[: len(points)]]


def map_to_aspects(
    sentences: Sequence[list[str]], topics: Sequence[list[str]], seeds: Mapping[str, str]
) -> dict[str, list[str]]:
    """From the features of each sentence, and the aspect of each seed word, to each aspect's new features.

    A sentence is about the aspects whose seed words it holds, and about its `topics`. Seed words alone would
    map next to nothing, since people write "the chunks are huge" and not "the chunks of the toppings".
    """
    aspects = list(dict.fromkeys(seeds.values()))
    mentions = Counter(feature for sentence in sentences for feature in sentence)
    features = sorted(mentions)
    about = [
        {*of_sentence, *(seeds[feature] for feature in sentence if feature in seeds)}
        for sentence, of_sentence in zip(sentences, topics, strict=True)
    ]
    sentence_axes = [{axis for axis, aspect in enumerate(aspects) if aspect in each} for each in about]
    if not features:
        return {}
    clusters: dict[str, list[str]] = {aspect: [] for aspect in aspects}
    # Common features weigh more, which keeps each centre near its aspect's own words.
    points = co_occurrence(sentences, sentence_axes, features, len(aspects))
    axes = k_means(points, [mentions[f] ** 0.5 for f in features])
    for feature, axis in zip(features, axes, strict=True):
        if axis < len(aspects) and feature not in seeds:
            clusters[aspects[axis]].append(feature)
    return {aspect: found for aspect, found in clusters.items() if found}
