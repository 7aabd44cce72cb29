"""A review's text as every miner starts from it."""

from dataclasses import replace
from typing import NamedTuple

from whyso.events import Review
from whyso_reviews.text.language import language_of
from whyso_reviews.text.markup import Plain, strip_markup
from whyso_reviews.text.replies import reply_start


class ReviewText(NamedTuple):
    parts: list[Plain]
    """The title and the body, if it has them, without markup and without a reply from the shop."""
    language: str
    """The language of most of the text."""


def text_of(review: Review) -> ReviewText:
    parts = [_without_reply(strip_markup(raw)) for raw in (review.title, review.text) if raw]
    return ReviewText(parts, language_of(" ".join(part.text for part in parts)))


def _without_reply(part: Plain) -> Plain:
    end = reply_start(part.text)
    return replace(part, text=part.text[:end]) if end < len(part.text) else part
