"""Mapping review features to item features (our aspects): k-means on sentence co-occurrence."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from whyso.cases import Floats

# The paper leaves these, and how a cluster finds its aspect, "beyond the scope of this work".
MOST_FEATURES = 2_000
FEATURES_PER_CLUSTER = 4


def co_occurrence(features: Sequence[str], sentences: Sequence[set[str]]) -> Floats:
    """Each feature as a unit vector: how much oftener than by chance each feature shares its sentences."""
    row = {feature: n for n, feature in enumerate(features)}
    counts = np.zeros((len(features), len(features)))
    for sentence in sentences:
        rows = [row[feature] for feature in sentence if feature in row]
        counts[np.ix_(rows, rows)] += 1
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return np.asarray(normalize(np.log(np.maximum(counts / chance, 1))))


def k_means(features: Sequence[str], vectors: Floats) -> list[list[str]]:
    k = max(len(features) // FEATURES_PER_CLUSTER, 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer than k is fine
        labels = KMeans(k, random_state=0).fit_predict(vectors)
    return [[features[n] for n in np.flatnonzero(labels == label)] for label in range(k)]


def aspect_of_cluster(cluster: list[str], seeds: Mapping[str, str], counts: Counter[str]) -> str | None:
    """The aspect whose own words make up most of the cluster's mentions, if there is one."""
    mentions: Counter[str | None] = Counter()
    for feature in cluster:
        mentions[seeds.get(feature)] += counts[feature]
    return max(mentions, key=mentions.__getitem__, default=None)


def map_to_aspects(sentences: Sequence[list[str]], seeds: Mapping[str, str]) -> dict[str, list[str]]:
    """From the features of each sentence, and the aspect of each seed word, to each aspect's new features."""
    counts = Counter(feature for sentence in sentences for feature in sentence)
    features = [feature for feature, _ in counts.most_common(MOST_FEATURES)]
    mapped: dict[str, list[str]] = {aspect: [] for aspect in seeds.values()}
    if features:
        for cluster in k_means(features, co_occurrence(features, [set(found) for found in sentences])):
            if aspect := aspect_of_cluster(cluster, seeds, counts):
                mapped[aspect] += [feature for feature in cluster if feature not in seeds]
    return {aspect: sorted(found) for aspect, found in mapped.items() if found}
