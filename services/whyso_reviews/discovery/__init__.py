"""Finds what a site's reviews talk about, for `whyso init --reviews` and `whyso learn`.

sample       draws the reviews
sentences    chooses those of their sentences that the model reads
catalogue    the written aspects to choose from
candidates   scores the sentences on all of them
choosing     keeps those that the reviews judge, each with its categories
features     finds the site's own words for them, and proposes aspects that the catalogue lacks
polarity     fits praise and complaint to the site's stars
aspects      these steps in order
domain_file  writes them as TOML
learner      the steps of `whyso learn`, which also fits the paper's miner and writes a folder
"""

from whyso_reviews.discovery.aspects import Found, TooFewReviewsError, find_aspects
from whyso_reviews.discovery.domain_file import aspect_tables
from whyso_reviews.discovery.learner import Learned, learn
from whyso_reviews.discovery.sample import draw

__all__ = [
    "Found",
    "Learned",
    "TooFewReviewsError",
    "aspect_tables",
    "draw",
    "find_aspects",
    "learn",
]
