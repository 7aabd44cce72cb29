"""Text handling that all miners share: markup, language, sentences and personal details."""

from whyso_reviews.text.language import ENGLISH, language_of
from whyso_reviews.text.markup import Plain, strip_markup
from whyso_reviews.text.privacy import is_safe
from whyso_reviews.text.review_text import ReviewText, text_of
from whyso_reviews.text.spans import Span, sentences

__all__ = [
    "ENGLISH",
    "Plain",
    "ReviewText",
    "Span",
    "is_safe",
    "language_of",
    "sentences",
    "strip_markup",
    "text_of",
]
