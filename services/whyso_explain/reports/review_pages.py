"""Lists reviews for the owner: those behind a count, those with some words, and those that were overruled."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from whyso.events.stamps import as_datetime
from whyso.graph.words import is_unspaced
from whyso.model.cases import POLARITIES, Polarity
from whyso.model.overruling import CountedReview
from whyso_explain.reports.folding import folded
from whyso_explain.schema.answers import ListedReview, Quoted, ReviewPage
from whyso_explain.schema.queries import ReviewsQuery
from whyso_explain.snapshot.quotes import quoted
from whyso_explain.snapshot.snapshot import Snapshot

_PUNCTUATION = ".,;:!?\"'()«»"


class ReviewedItem(NamedTuple):
    item_id: str
    label: str


def reviewed_items(node: int | None, snapshot: Snapshot) -> dict[str, ReviewedItem]:
    """One item, or else all that show and have reviews, under each id by which reviews name them."""
    is_reviewed = (snapshot.cases.cases["reviews"] > 0) & snapshot.graph.is_open
    nodes = np.flatnonzero(is_reviewed).tolist() if node is None else [node]
    labels = snapshot.index.labels(nodes) if node is None else [snapshot.index.label(node)]
    items = map(ReviewedItem, map(snapshot.index.item_id, nodes), labels)
    return {name: item for item in items for name in snapshot.cases.reviewed_names(item.item_id)}


def page_of(
    reviews: Iterator[CountedReview],
    query: ReviewsQuery,
    items: Mapping[str, ReviewedItem],
    aspect_labels: dict[str, str],
) -> ReviewPage:
    """The page that a query asks for, of these reviews of these items."""
    words = _word_patterns(query.q)
    wanted = (each for each in reviews if _votes_as_asked(each, query) and _holds(each, words))
    end = query.offset + query.limit
    found = list(islice(wanted, query.offset, end + 1))
    listed = [_listed(each, items[each.review.item_id]) for each in found[: query.limit]]
    return ReviewPage(listed, end if len(found) > query.limit else None, aspect_labels)


def _word_patterns(text: str) -> list[re.Pattern[str]]:
    """Each word matches at the beginning of one, so "zip" finds "zipper", but "old" does not find "cold"."""
    words = {word.strip(_PUNCTUATION) or word for word in folded(text).split()}
    return [
        re.compile((r"(?<!\w)" if word[0].isalnum() and not is_unspaced(word) else "") + re.escape(word))
        for word in words
    ]


def _holds(counted: CountedReview, words: list[re.Pattern[str]]) -> bool:
    if not words:
        return True
    text = folded(f"{counted.review.title} {counted.review.text}")
    return all(word.search(text) for word in words)


def _votes_as_asked(counted: CountedReview, query: ReviewsQuery) -> bool:
    return (query.aspect, query.polarity) == (None, None) or any(
        query.aspect in (None, aspect) and query.polarity in (None, *sides)
        for aspect, sides in _sides(counted).items()
    )


def _sides(counted: CountedReview) -> dict[str, list[Polarity]]:
    return {
        aspect: [side for side, count in zip(POLARITIES, votes, strict=True) if count]
        for aspect, votes in counted.contribution.votes.items()
    }


def _listed(counted: CountedReview, item: ReviewedItem) -> ListedReview:
    review = counted.review
    quotes: dict[str, list[Quoted]] = {}
    for quote in counted.contribution.quotes:
        quotes.setdefault(quote.aspect, []).append(quoted(review.review_id, quote, counted.time))
    return ListedReview(
        review_id=review.review_id,
        item_id=item.item_id,
        label=item.label,
        timestamp=as_datetime(counted.time),
        rating=review.rating,
        title=review.title,
        text=review.text,
        votes=_sides(counted),
        quotes=quotes,
        quotes_hidden=counted.overruled.hides_all,
        hidden_aspects=sorted(counted.overruled.hidden_aspects),
        corrections=counted.overruled.corrections,
    )
