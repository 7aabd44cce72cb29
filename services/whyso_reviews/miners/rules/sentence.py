"""A sentence's tokens, and what can be told from them without following its clauses."""

from msgspec import Struct

from whyso_reviews.miners.rules import word_classes
from whyso_reviews.miners.rules.clauses import Verdict


class Sentence(Struct, frozen=True, gc=False):
    words: list[str]
    """The tokens, as the vocabulary spells them."""
    written: list[str]
    """The tokens as they were written, which tells "couldn't" from "wasn't"."""
    mood: str = ""
    """The mood that it starts in: a question's, or that of the sentence which it carries on."""

    def at(self, place: int) -> str:
        return self.words[place] if 0 <= place < len(self.words) else ""

    def is_emphatic(self, start: int) -> bool:
        """Whether a negation is "never", "cannot" or "have not"."""
        written = self.written[start].lower()
        modals = ("can", "could", "have")
        return written.startswith(("never", *modals)) or self.at(start - 1) in modals

    def enthuses(self, start: int) -> bool:
        """Whether a negation starts praise such as "cannot recommend it enough"."""
        return (
            self.is_emphatic(start)
            and self.at(start + 1) in word_classes.ENTHUSING
            and "enough" in self.words[start:]
        )

    def is_comparative(self, verdict: Verdict) -> bool:
        """Whether a verdict is a word such as "cleaner", or follows "more"."""
        word = self.words[verdict.start]
        inflected = word == "worse" or (word.endswith("er") and word not in word_classes.NOT_COMPARATIVE)
        return verdict.end == verdict.start + 1 and (inflected or self.at(verdict.start - 1) == "more")

    def ends_clause(self, place: int) -> bool:
        return self.at(place) in ("", ",", "and", "or", "nor", "but", "at", "either")


def opening_mood(words: list[str], ending: str, after_other: bool) -> str:
    """The mood that a sentence starts in. After one about another product, "it" is that product."""
    first = words[0] if words else ""
    if after_other and first in ("it", "they", "its", "it's", "their"):
        return "other"
    # A run of question marks is often an emoji that an export lost.
    is_question = ending.count("?") == 1 or ("?" in ending and first in word_classes.QUESTIONING)
    return "asking" if is_question or first in word_classes.ORDERING else ""
