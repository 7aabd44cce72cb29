"""Gets ahead of time everything that Whyso would download on first use."""

import sys
from collections.abc import Iterator
from pathlib import Path

from whyso.settings import Settings
from whyso_reviews.miners.model.download import fetch_encoder
from whyso_reviews.miners.paper.tagging import model_folder
from whyso_runtime.up.redis_server import redis_program

REDIS = "Redis"
SPACY_MODEL = "spaCy model"
ENCODER = "Sentence encoder"


def fetch_all(settings: Settings) -> Iterator[tuple[str, Path]]:
    """The name and path of each. What is cached, or named by a setting, is not downloaded."""
    if sys.platform != "win32":
        yield REDIS, redis_program(settings.service)
    yield SPACY_MODEL, model_folder(settings.opinions.spacy_model)
    yield ENCODER, fetch_encoder(settings.opinions.encoder)
