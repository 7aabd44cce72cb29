"""Keeps people's names and contact details out of quotes."""

import re

from whyso_reviews.mining.text.markup import MARKUP

_PRIVATE = re.compile(r"@|https?:|www\.|\.com\b|\d(?:[\s().-]{0,2}\d){5}|(?<=\s)[A-Z][a-z]")


def is_safe_to_quote(span: str) -> bool:
    """Whether a span is free of names, contact details and markup."""
    return not _PRIVATE.search(span) and not MARKUP.search(span)
