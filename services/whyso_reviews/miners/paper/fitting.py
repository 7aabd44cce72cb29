"""The paper's pass over all reviews, which finds features, clusters and patterns, and their files."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import msgspec
import tomlkit
from msgspec import Struct
from tomlkit.items import Array

from whyso.errors import InvalidError
from whyso.model.domain import Domain
from whyso_reviews.miners.paper.clusters import map_to_aspects
from whyso_reviews.miners.paper.features import Finder, aspects_by_feature, review_features
from whyso_reviews.miners.paper.sentiment import (
    nearest_sentiment_word,
    opinion_pattern,
    sentiment_words,
    valid_patterns,
)
from whyso_reviews.miners.paper.tagging import Sentence

FOLDER = "paper"
_HEADINGS = {
    "features": "Every review feature, with its count. For reading: the miner uses the clusters.",
    "clusters": "The review features that k-means mapped to each aspect. domain.toml overrules them.",
    "patterns": "The valid opinion patterns, with their counts. Any other pattern makes a mention neutral.",
}


class Fitted(Struct, frozen=True):
    features: dict[str, int]
    clusters: dict[str, list[str]]
    patterns: dict[str, int]


def fit(
    sentences: list[Sentence], topics: list[list[str]], domain: Domain, lexicon: Mapping[str, float]
) -> Fitted:
    """`topics` are the aspects that each sentence is known to be about, whether it names them or not."""
    features = review_features(sentences, lexicon)
    seeds = aspects_by_feature(domain, {})
    finder = Finder([*features, *seeds])
    mentioned: list[list[str]] = []
    patterns: Counter[str] = Counter()
    for sentence in sentences:
        mentions = list(finder.mentions(sentence))
        places = sentiment_words(sentence, lexicon)
        mentioned.append([mention.feature for mention in mentions])
        for mention in mentions:
            w_min = nearest_sentiment_word(places, mention)
            if w_min is not None and (pattern := opinion_pattern(sentence, mention, w_min)):
                patterns[pattern] += 1
    return Fitted(
        features, map_to_aspects(mentioned, topics, seeds), valid_patterns(dict(patterns.most_common()))
    )


def write_fitted(fitted: Fitted, domain_folder: Path) -> None:
    (domain_folder / FOLDER).mkdir()
    for name, heading in _HEADINGS.items():
        document = tomlkit.document().add(tomlkit.comment(heading)).add(tomlkit.nl())
        for key, value in getattr(fitted, name).items():
            document[key] = _one_a_line(value) if isinstance(value, list) else value
        (domain_folder / FOLDER / f"{name}.toml").write_text(tomlkit.dumps(document), encoding="utf-8")


def _one_a_line(features: list[str]) -> Array:
    array = tomlkit.array().multiline(True)
    array.extend(features)
    return array


def read_fitted(domain_folder: Path) -> Fitted | None:
    """None if the folder holds nothing for this miner."""
    if not (domain_folder / FOLDER).is_dir():
        return None
    tables = {}
    for field in msgspec.structs.fields(Fitted):
        path = domain_folder / FOLDER / f"{field.name}.toml"
        try:
            tables[field.name] = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), field.type)
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise InvalidError(f"cannot read {path}: {error}. Mend it, or run `whyso learn` again") from None
    return Fitted(**tables)
