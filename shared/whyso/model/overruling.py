"""What a site's owner has overruled of one review: its corrected votes and its hidden quotes."""

import zlib
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from whyso.events import CorrectVote, HideQuotes, Overruling, Review, ShowQuotes
from whyso.model.cases import Contribution, Quote

Correction = Literal["positive", "negative", "none"]
_VOTES = {"positive": (1, 0, 0), "negative": (0, 1, 0)}


class Overruled(Struct, frozen=True, array_like=True):
    hides_all: bool = False
    hidden_aspects: frozenset[str] = frozenset()
    corrections: dict[str, Correction] = {}
    """The corrected votes, by aspect."""
    text: int | None = None
    """The checksum of the text that the corrections are about. None until the review has come."""

    @property
    def hides_any(self) -> bool:
        return self.hides_all or bool(self.hidden_aspects)

    @property
    def is_empty(self) -> bool:
        return not self.hides_any and not self.corrections

    def after(self, event: Overruling) -> "Overruled":
        match event:
            case HideQuotes(aspect=str(aspect)):
                return replace(self, hidden_aspects=self.hidden_aspects | {aspect})
            case HideQuotes():
                return replace(self, hides_all=True)
            case ShowQuotes(aspect=str(aspect)):
                return replace(self, hidden_aspects=self.hidden_aspects - {aspect})
            case ShowQuotes():
                return replace(self, hides_all=False, hidden_aspects=frozenset())
            case CorrectVote():
                corrections = {name: side for name, side in self.corrections.items() if name != event.aspect}
                if event.polarity != "mined":
                    corrections[event.aspect] = event.polarity
                return replace(self, corrections=corrections, text=self.text if corrections else None)

    def about(self, review: Review) -> "Overruled":
        """Ties the corrections to a review's text. They lapse if they were made for another."""
        if not self.corrections:
            return self
        # Exports of one text differ in their line ends.
        text = zlib.crc32(" ".join(f"{review.title} {review.text}".split()).encode())
        if self.text in (None, text):
            return replace(self, text=text)
        return replace(self, corrections={}, text=None)

    def corrected(self, mined: Contribution) -> Contribution:
        """The miner's contribution with the owner's votes, and without the quotes that contradict them."""
        if not self.corrections:
            return mined
        votes = {aspect: counts for aspect, counts in mined.votes.items() if aspect not in self.corrections}
        votes |= {aspect: _VOTES[side] for aspect, side in self.corrections.items() if side != "none"}
        quotes = [each for each in mined.quotes if self.corrections.get(each.aspect) in (None, each.polarity)]
        return replace(mined, votes=votes, quotes=quotes)

    def shown(self, quotes: list[Quote]) -> list[Quote]:
        """Those of a review's quotes that are not hidden. A hidden sentence shows under no other aspect."""
        if self.hides_all:
            return []
        hidden = {quote.text for quote in quotes if quote.aspect in self.hidden_aspects}
        return [quote for quote in quotes if quote.text not in hidden]

    def as_events(self, review_id: str) -> list[Overruling]:
        """The events that would make this again."""
        events: list[Overruling] = [HideQuotes(review_id)] if self.hides_all else []
        events += [HideQuotes(review_id, aspect) for aspect in sorted(self.hidden_aspects)]
        return events + [CorrectVote(review_id, *correction) for correction in self.corrections.items()]


class CountedReview(Struct, frozen=True):
    """A review with what it added to its item's case, after the owner's corrections."""

    review: Review
    time: int
    contribution: Contribution
    overruled: Overruled

    @property
    def shown_quotes(self) -> list[Quote]:
        return self.overruled.shown(self.contribution.quotes)
