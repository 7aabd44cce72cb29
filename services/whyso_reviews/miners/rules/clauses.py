"""What the grammar makes of a sentence: clauses, with the things they mention and the verdicts they give."""

from msgspec import Struct

from whyso_reviews.miners.rules.vocabulary import Term

FAULT = 0.9
"""The strength of a complaint that grammar alone makes: "no lift", "could be bigger"."""
_DENIED_FAULT = 0.7
"""Denying a fault says less than denying a merit: "not dirty", "not clean"."""


class Verdict(Struct, eq=False, gc=False):
    """A sentiment word or phrase, and what the grammar around it makes of it."""

    start: int
    end: int
    term: Term
    factor: float = 1.0
    """What stress, negation and mood make of the term's strength."""
    fault: float = 0.0
    """If not zero, the grammar makes this a complaint whatever the word: "too soft"."""

    def cancel(self) -> None:
        """Makes this neither praise nor a complaint."""
        self.factor = 0.0
        self.fault = 0.0

    def strength(self, aspect: str = "") -> float:
        if self.fault:
            return -self.fault
        strength = self.term.strength_for.get(aspect, self.term.strength)
        if self.factor < 0 < strength and self.term.aspect:
            strength = max(strength, FAULT)  # a phrase may be faint praise, but to deny it is a complaint
        return strength * self.factor * (_DENIED_FAULT if self.factor < 0 and strength < 0 else 1)


class Mention(Struct, eq=False, gc=False):
    """An aspect or, with no aspect, some other thing that takes verdicts."""

    start: int
    end: int
    aspect: str
    naming: str
    first: int
    last: int
    """The score comes from the tokens from `first` to just before `last`."""
    oblique: bool = False
    """Whether it follows a preposition, as the room does in "the safe in the room"."""
    score: float = 0.0

    def extend_to(self, first: int, last: int) -> None:
        if first < self.first:
            self.first = first
        if last > self.last:
            self.last = last


class Clause(Struct, eq=False, gc=False):
    """The tokens between two conjunctions or punctuation marks."""

    start: int
    opener: str
    """The role of the word or mark before it."""
    mood: str = ""
    """The role of the word that keeps it from being a plain statement about this item, if one does."""
    end: int = 0
    mentions: list[Mention] = []
    verdicts: list[Verdict] = []
    verb: int = -1
    """Where its first linking verb stands, if it has one."""
    personal: bool = False
    """Whether its subject is a person."""
    negated: bool = False
    """Whether it holds a negation."""

    def mute(self, verdict: Verdict) -> None:
        """Takes back a verdict, and the score that it gave its own aspect."""
        verdict.cancel()
        for mention in self.mentions:
            if mention.start == verdict.start:
                mention.score = 0.0
