"""Reads what people said the right answers are: labelled opinions, and stars for aspects."""

import re
from collections.abc import Iterator
from pathlib import Path

from whyso.errors import InvalidError, shown
from whyso.events import Review
from whyso.model.cases import POLARITIES
from whyso.model.domain import Domain
from whyso_import import Options, read_reviews
from whyso_import.files import open_source
from whyso_import.headers import squashed
from whyso_import.outcomes import Accepted, Rejected, Row
from whyso_import.rows.reviews import LooseReviewReader

Label = tuple[str, str]
"""An aspect or a category, and a polarity."""


def read_labelled(path: Path, domain: Domain) -> Iterator[tuple[Review, set[Label]]]:
    """Reviews with a `gold` column: a list of pairs, or text such as "rooms: positive; wifi: negative"."""
    try:
        with open_source(path, "reviews", Options()) as source:
            column = next((name for name in source.names if squashed(name) == "gold"), None)
            if column is None:
                raise InvalidError("no column is named gold: add one that holds the right opinions")
            gold = {row.line: row.cells.get(column) for row in source.rows() if isinstance(row, Row)}
            for outcome in LooseReviewReader(source, Options(ignore=[column]), domain).outcomes():
                place = f"{source.unit} {outcome.line}"
                if isinstance(outcome, Rejected):
                    raise InvalidError(f"{place}: {outcome.detail}")
                if isinstance(outcome, Accepted) and isinstance(outcome.event, Review):
                    yield outcome.event, _labels(gold[outcome.line], place)
    except InvalidError as error:
        raise InvalidError(f"{path}: {error}") from None


def _labels(cell: object, place: str) -> set[Label]:
    labels = set()
    name = list[str]()
    for word in re.findall(r"[^\W_]+", str(cell or "").casefold()):
        if name and word in (*POLARITIES, "conflict"):
            labels.add((squashed("".join(name)), word))
            name = []
        else:
            name.append(word)
    if name:
        raise InvalidError(f"{place}: gold is {shown(cell)}: write pairs such as rooms: positive")
    return labels


def read_stars(path: Path, domain: Domain) -> Iterator[Review]:
    """Reviews with `aspect_ratings`, which a file that holds nothing else may call `stars`."""
    with open_source(path, "reviews", Options()) as source:
        starred = [name for name in source.names if name.casefold().startswith("stars.")]
    mapped = [(f"aspect_ratings.{name.partition('.')[2]}", name) for name in starred]
    return read_reviews(path, domain, Options(map=mapped))
