"""Reads a sentence as clauses, each with the things it mentions and the verdicts it gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from whyso_reviews.mining.vocabulary import CUE, Term

import os, json
P = dict(foreign=0.3, oblique=0.5, gripe=1.5, wish=0.8, inherit=0.8, carry=0.8, tone=0.2, prior=0.15, stress=1.4, denyneg=0.7, suppose=0.25, lack=0.9, slight=0.5, thr=0.45, nthr=0.45, reach=4, lreach=3, preach=3, personal=0.6, far=0.7, cuetone=0.1,farn=7, neg=1.0)
P.update(json.loads(os.environ.get("P", "{}")))

_FAR_BACK = -99
_BREAKS = frozenset({"pause", "join", "contrast", "stop"})
_MOODS = frozenset({"wish", "suppose", "gripe"})
_MODIFIERS = frozenset({"stress", "slight", "excess"})


@dataclass(slots=True, eq=False)
class Verdict:
    start: int
    end: int
    term: Term
    factor: float = 1.0
    """What stress, negation and mood make of the term's strength."""
    fault: float = 0.0
    """If not zero, the grammar makes this a complaint, whatever the word: "too soft"."""

    def strength(self, aspect: str) -> float:
        if self.fault:
            return -self.fault
        strength = self.term.strength_for.get(aspect, self.term.strength)
        # Denying a fault says less than denying a merit: "not dirty", "not clean".
        return strength * self.factor * (P["denyneg"] if self.factor < 0 and strength < 0 else P["neg"] if strength < 0 else 1)


@dataclass(slots=True, eq=False)
class Mention:
    """An aspect, or with no aspect some other thing that takes verdicts."""

    start: int
    end: int
    aspect: str
    naming: str
    first: int
    last: int
    """The score rests on the tokens from `first` to just before `last`."""
    oblique: bool = False
    """Whether it follows a preposition, as in "the safe in the room"."""
    score: float = 0.0


@dataclass(slots=True, eq=False)
class Clause:
    start: int
    opener: str
    """The role of the word or mark before it."""
    end: int = 0
    mentions: list[Mention] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    verb: int = -1
    """Where its first linking verb stands, if it has one."""
    personal: bool = False
    """Whether its subject is a person."""
    mood: str = ""


def parse(terms: Iterable[tuple[int, int, Term]], words: list[str]) -> list[Clause]:
    clause = Clause(0, "stop")
    clauses = [clause]
    ends: dict[str, int] = {}  # where the last word of each role ended, while it is in force
    for start, end, term in terms:
        if role := term.role:
            if role in _BREAKS:
                if words[start] in ("or", "nor") and (denial := _denial(ends, start - 1)):
                    ends[denial] = end
                else:
                    clause.end, clause, ends = start, Clause(end, role), {}
                    clauses.append(clause)
                continue
            ends[role] = end
            if role == "be":
                clause.verb = start if clause.verb < 0 else clause.verb
                ends.pop("place", None)
                if words[start] in ("is", "was", "are", "were"):
                    ends.pop("negate", None)
            elif role == "person":
                clause.personal = clause.personal or not clause.mentions
                ends.pop("place", None)
            elif role in _MOODS:
                clause.mood = clause.mood or role
            elif role in ("excess", "slight") and end < len(words) and not _denial(ends, start):
                clause.verdicts.append(Verdict(start, end + 1, term, fault=1.2 if role == "excess" else P["slight"]))
        verdict = _verdict(start, end, term, clause, ends) if term.strength or term.strength_for else None
        if term.aspect or role == "thing":
            clause.mentions.append(_mention(start, end, term, verdict, ends))
        if term.strength and ends:  # a negation is spent on one verdict
            if verdict and verdict.factor < 0 and words[end : end + 1] in (["or"], ["nor"]):
                continue
            ends.pop("negate", None)
            ends.pop("lack", None)
    clause.end = len(words)
    return clauses


def _denial(ends: dict[str, int], place: int) -> str:
    """The role of the negation that reaches this place, if one does."""
    if place - ends.get("negate", _FAR_BACK) < P["reach"]:
        return "negate"
    return "lack" if place - ends.get("lack", _FAR_BACK) < P["lreach"] else ""


def _verdict(start: int, end: int, term: Term, clause: Clause, ends: dict[str, int]) -> Verdict:
    verdict = Verdict(start, end, term)
    if ends:
        if denial := _denial(ends, start):
            verdict.factor, verdict.start = -1.0, start
        elif ends.get("stress") == start:
            verdict.factor = P["stress"]
        elif ends.get("excess") == start:
            verdict.fault = 0.6
    if clause.mood == "wish" and (term.strength > 0 or term.strength_for):
        verdict.fault = 0.9
    elif clause.mood == "suppose":
        verdict.factor *= P["suppose"]
    clause.verdicts.append(verdict)
    return verdict


def _mention(start: int, end: int, term: Term, verdict: Verdict | None, ends: dict[str, int]) -> Mention:
    mention = Mention(start, end, term.aspect, term.naming, start, end)
    if verdict and term.naming == CUE:
        mention.score = verdict.strength(term.aspect)
    elif start - ends.get("place", _FAR_BACK) < P["preach"]:
        mention.oblique = True
    elif start - ends.get("lack", _FAR_BACK) < P["lreach"] and not (verdict and verdict.strength(term.aspect)):
        mention.score = -P["lack"]
    return mention
