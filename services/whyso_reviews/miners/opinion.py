"""The interface of a miner, and the opinions that it returns."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Protocol

import msgspec
from msgspec import Struct

from whyso.events import Review
from whyso.model.cases import Polarity
from whyso_reviews.text import ENGLISH

CLEAR = 0.5
"""The confidence from which wording is clear, and so beyond the reach of stars."""
MIDDLING_STARS = 3.5
"""The rating that leans neither way. Most reviews give four or five, so three is a mild complaint."""
LOW_STARS = 2.5
HIGH_STARS = 3.5
"""A rating below the first is a complaint, and one above the second is praise."""


class Opinion(Struct, frozen=True):
    """One mention of an aspect."""

    aspect: str
    polarity: Polarity
    quote: str
    """Verbatim from the review's title or text. It may still be unfit to show."""
    confidence: float = 1.0
    """From 0 to 1: how clearly the words themselves give this aspect and polarity."""
    gist: str = ""
    """The part of the quote that carries the opinion, and that a shortened quote must keep."""
    sentence: str = ""
    """The sentence that holds the quote, if it is more than the quote."""
    quotable: bool = True
    """Whether the miner is sure enough for the words to be shown. That takes more than a vote does."""
    backs_up: bool = True
    """Whether the words may be shown all the same, for a pro or con that has no better quote."""
    language: str = ENGLISH
    """The language of its sentence."""


class Mined(Struct, frozen=True):
    """What a miner found in one review."""

    opinions: list[Opinion] = []
    foreign: bool = False
    """Whether some of the text is not in English. Only the model finds opinions there."""
    unread: bool = False
    """Whether the text must be mined again once the encoder is there."""


class Miner(Protocol):
    @property
    def fingerprint(self) -> str:
        """A digest of the miner's version and of the words and files that it was given."""

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        """One answer for each review, in order. No answer depends on the other reviews."""


def fingerprint_of(*parts: object) -> str:
    """A short digest of everything that decides a miner's output."""
    return blake2b(msgspec.msgpack.encode(parts, order="deterministic"), digest_size=6).hexdigest()
