"""Folds text for the owner's searches."""

import unicodedata

_PLAIN_MARKS = str.maketrans("‘’‚ʼ´“”„‐‑–—", "'''''\"\"\"----")


def folded(text: str) -> str:
    """The text without case, accents or typographic marks, so that "hotel" finds "Hôtel"."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_MARKS))
    return "".join(character for character in plain if not unicodedata.combining(character))
