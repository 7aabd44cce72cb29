"""Fits the model's reading of praise and complaint to a site's own stars."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from whyso.model.cases import NEGATIVE, POSITIVE, Floats
from whyso.model.domain import Aspect, FittedPolarity
from whyso_reviews.discovery.sentences import Sentences
from whyso_reviews.miners.model.download import tuning_digest
from whyso_reviews.miners.opinion import LOW_STARS

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

FEWEST_A_SIDE = 30
"""The reviews of low stars, and those of top stars, that must mention an aspect."""
_TOP_STARS = 4.5
"""Reviews of four stars are left out, since many of them hold a real complaint."""
_MENTIONED = 0.3
_RIDGE = 100
"""Holds the weights near zero, since stars are the verdict on a whole review and not on each sentence."""


def fit_polarity(
    sentences: Sentences, aspects: Mapping[str, Aspect], encoder: "Encoder"
) -> FittedPolarity | None:
    """Takes each mention of an aspect for praise under top stars, and for a complaint under low ones.

    Gives None if either kind of review is too rare.
    """
    stars = np.array([review.rating or np.nan for review in sentences.read])[sentences.reviews]
    telling = np.flatnonzero((stars < LOW_STARS) | (stars > _TOP_STARS))
    vectors = []
    presences = []
    origins = []
    for match in encoder.matches([sentences.texts[n] for n in telling], encoder.queries(aspects.values())):
        presence = match.presence()
        is_mentioned = presence >= _MENTIONED
        vectors += list(match.pooled()[is_mentioned])
        presences += list(presence[is_mentioned])
        origins += [telling[match.sentence]] * int(is_mentioned.sum())
    is_praise = stars[origins] > _TOP_STARS
    reviews = sentences.reviews[origins]
    if min(len(set(reviews[is_praise])), len(set(reviews[~is_praise]))) < FEWEST_A_SIDE:
        return None
    likelihoods = encoder.polarities(np.array(vectors))
    weights = _logistic_regression(
        np.array(vectors, np.float64),
        offsets=np.log(likelihoods[:, POSITIVE] / likelihoods[:, NEGATIVE]),
        signs=np.where(is_praise, 1.0, -1.0),
        importance=np.array(presences) * (likelihoods[:, POSITIVE] + likelihoods[:, NEGATIVE]),
    )
    return FittedPolarity(tuning_digest(), [round(weight, 3) for weight in weights])


def _logistic_regression(
    vectors: Floats, offsets: Floats, signs: Floats, importance: Floats
) -> Sequence[float]:
    """The weights that best correct the model's own log-odds, `offsets`. Both signs count alike in all."""
    from scipy.optimize import minimize  # slow to load
    from scipy.special import expit

    of_side = np.where(signs > 0, importance[signs > 0].sum(), importance[signs < 0].sum())
    balanced = importance * importance.sum() / (2 * of_side)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        margins = signs * (offsets + vectors @ weights)
        loss = balanced @ np.logaddexp(0, -margins) + _RIDGE / 2 * weights @ weights
        return float(loss), _RIDGE * weights - vectors.T @ (balanced * signs * expit(-margins))

    return list(
        minimize(loss_and_gradient, np.zeros(vectors.shape[1]), jac=True, method="L-BFGS-B").x.tolist()
    )
