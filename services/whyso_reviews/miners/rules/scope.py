"""The scope of negation, stress and mood: which words of grammar are in force at each place in a clause."""

from whyso_reviews.miners.rules import word_classes
from whyso_reviews.miners.rules.clauses import Clause, Verdict
from whyso_reviews.miners.rules.sentence import Sentence

UNASSERTED = frozenset({"suppose", "other", "longing", "asking"})
"""The moods in which nothing is stated of this item.

A longing is a wish about the writer, not the item. Questions and orders are both "asking".
"""

# How many tokens a negation reverses. Beyond them it only mutes praise.
NEGATE_REACH = 4
_LACK_REACH = 3
_OUT_OF_REACH = -99


class Scope:
    """Follows one clause from left to right."""

    __slots__ = (
        "_other_subject",
        "clause",
        "ends",
        "is_denied",
        "is_emphatic",
        "is_shadowed",
        "list_factor",
        "sentence",
    )

    def __init__(self, sentence: Sentence, clause: Clause) -> None:
        self.sentence = sentence
        self.clause = clause
        clause.mood = clause.mood or ("" if clause.start else sentence.mood)
        self.ends: dict[str, int] = {}
        """Where the last word of each role ended, for as long as it is in force."""
        self.is_denied = False
        """Whether a negative subject or a negated belief waits for its predicate."""
        self.is_shadowed = False
        """Whether a negation, though spent or out of reach, may still cover what follows."""
        self.is_emphatic = False
        """Whether that negation is a "never" or a "cannot", which makes a superlative of a comparison."""
        self.list_factor = 0.0
        """The factor for praise that carries on a negated list: "not clean, quiet or safe"."""
        self._other_subject = not clause.start and sentence.mood == "other"

    # Clause boundaries

    def spans_conjunction(self, start: int, end: int) -> bool:
        """Carries a negation over "or", in which case the clause goes on."""
        if (
            self.sentence.words[start] in word_classes.ALTERNATIVE
            and not self.is_denied
            and (role := self.negator(start - 1))
        ):
            self.ends[role] = end
            return True
        return False

    def next_clause(self, start: int, end: int, opener: str) -> "Scope":
        """Ends this clause at a conjunction or mark, and starts the next with what stays in force."""
        self.clause.end = start
        clause = self.clause
        link = self.sentence.at(start)
        first = self.sentence.at(end)
        scope = Scope(self.sentence, Clause(end, opener))
        joined = opener == "join"
        carries_on = self._other_subject and opener != "stop" and first not in word_classes.NEW_SUBJECT
        if link == "with":
            scope.clause.mood = clause.mood
        elif clause.mood == "other" and (
            carries_on or link in word_classes.RELATIVE or first in word_classes.RELATIVE
        ):
            scope.clause.mood = "other"
            scope._other_subject = True
        elif joined and link != "," and clause.mood in ("wish", "suppose") and self._ends_in_praise(start):
            scope.clause.mood = clause.mood if first not in word_classes.NEW_SUBJECT | {"it", "they"} else ""
        if joined and self.is_denied and clause.verb < 0 and (link != "," or clause.mentions):
            scope._deny()  # "neither the pool nor the gym"
        elif joined and link != "with" and self._ends_in_negated_praise(start):
            in_list = not word_classes.ALTERNATIVE.isdisjoint(self.sentence.words[start : end + 5])
            scope.list_factor = -1.0 if in_list else 0.0
            if in_list or link != ",":
                scope.ends["list"] = end
                scope.clause.negated = True
        elif link == "with" and not clause.verdicts and self.follows("negate", start, 2):
            scope.note("negate", start, end)  # "does not come with"
        elif link == "with" and self._ends_in_denied_fault(start):
            scope.note("relief", start, end)  # "no problem with noise"
        elif link == "nor":
            scope._deny()
        return scope

    def _ends_in_praise(self, end: int) -> bool:
        last = self.clause.verdicts[-1] if self.clause.verdicts else None
        return last is not None and last.end == end and last.term.strength >= 0

    def _ends_in_negated_praise(self, end: int) -> bool:
        return self._ends_in_praise(end) and self.clause.verdicts[-1].factor < 0

    def _ends_in_denied_fault(self, end: int) -> bool:
        last = self.clause.verdicts[-1] if self.clause.verdicts else None
        if last is None or last.end != end or last.strength() <= 0:
            return False
        return last.factor < 0 or self.sentence.words[last.start] in ("no", "not", "never")

    # Words of grammar

    def note(self, role: str, start: int, end: int) -> None:
        """Puts a word of grammar in force."""
        clause = self.clause
        ends = self.ends
        if role == "none":
            role = self._negative_subject(start, end)
        if role == "be":
            self._note_verb(start, end)
        elif role == "person":
            clause.personal = clause.personal or not clause.mentions
            ends.pop("place", None)
            self.is_shadowed = False
        elif role in ("negate", "lack"):
            self.negate(start)
            if clause.verb == start - 1 and self.sentence.ends_clause(end):  # "comfortable it is not"
                for verdict in clause.verdicts:
                    clause.mute(verdict)
        elif role == "dismissal":
            self.take_back_faults(clause.verdicts)
        elif role == "belief":
            self._note_belief(start)
        elif role == "wish":
            if not self.is_denied:  # "nobody could be kinder"
                self._note_mood("longing" if self._is_longing(start, end) else role, start)
        elif role == "other":
            self._note_other(start, end)
        elif role in ("suppose", "asking", "complaint"):
            self._note_mood(role, start)
        ends[role] = end

    def negate(self, start: int) -> None:
        """Notes a negation, which may cover the rest of the clause."""
        self.clause.negated = True
        self.is_shadowed = True
        self.is_emphatic = self.sentence.is_emphatic(start)

    def _deny(self) -> None:
        """Notes a negative subject, which reverses the verdict that follows."""
        self.clause.negated = True
        self.is_denied = True

    def take_back_faults(self, verdicts: list[Verdict]) -> None:
        """Mutes the complaints among some verdicts, and keeps the stars from bringing them back."""
        self.clause.mood = self.clause.mood or "suppose"
        for verdict in verdicts:
            if verdict.strength() < 0 or (verdict.factor > 0 and verdict.term.strength_for):
                self.clause.mute(verdict)

    def _note_mood(self, mood: str, start: int) -> None:
        clause = self.clause
        if not clause.mood and self.sentence.words[start] == "would" and clause.verb < 0:
            for verdict in clause.verdicts:  # "a good breakfast would be nice"
                if not self.is_presupposed(verdict):
                    clause.mute(verdict)
        if clause.mood in ("", "asking"):
            clause.mood = mood

    def note_request(self, start: int, end: int) -> None:
        """Makes a wish of a verb of repair that is asked for: "please improve", "clean your rooms"."""
        clause = self.clause
        at = self.sentence.at
        before = start - 1
        while at(before) in word_classes.ADVERBS:
            before -= 1
        before -= at(before) in ("be", ",")  # "must be cleaned", "please, improve"
        if at(start).endswith("ing"):
            requested = at(before) in ("recomend", "suggest", "consider")
        elif before < 0 or (before < clause.start and clause.opener != "join"):
            requested = at(end) in word_classes.DETERMINERS and not at(start).endswith("ed")
        else:
            asked = at(before) in word_classes.ASKING or (
                at(before) == "to" and at(before - 1) in word_classes.NEEDING
            )
            by_the_writer = clause.personal or self.ends.get("person") == before
            requested = (asked and not by_the_writer) or (clause.mood == "asking" and at(before) == "they")
        if requested and clause.mood != "other":
            clause.mood = "wish"
            for verdict in clause.verdicts:
                if verdict.end == start:
                    clause.mute(verdict)

    def _negative_subject(self, start: int, end: int) -> str:
        """Notes "none of" or "nobody" as a subject. Anywhere else it is a plain negation."""
        clause = self.clause
        if clause.verb >= 0 or clause.personal or self.follows("place", start, 1):
            return "negate"
        if self.sentence.at(end) in word_classes.NEW_SUBJECT - word_classes.DEFINITE | {
            "everything",
            "all",
            "it",
        }:
            return "none"  # a bare "Nothing", in answer to what the writer disliked
        self._deny()
        self.is_emphatic = True
        return "none"

    def _note_verb(self, start: int, end: int) -> None:
        clause = self.clause
        word = self.sentence.words[start]
        subject = clause.mentions[-1] if clause.mentions else None
        if clause.verb < 0:
            clause.verb = start
            if (
                subject
                and (subject.start - 1, subject.end) == (clause.start, start)
                and self._opens_with_no()
            ):
                self.ends["no_subject"] = self.ends.pop("lack")  # "no room was clean"
                return
        self.ends.pop("place", None)
        if word in word_classes.FINITE:
            self.ends.pop("relief", None)
            self.is_denied |= self.ends.pop("negate", None) == start  # "not once was it clean"
            self.is_shadowed &= self.sentence.at(start - 1) in ("who", "that")
            if clause.mood == "other" and not self._other_subject and self.sentence.at(start - 1) != "that":
                clause.mood = ""  # "unlike other hotels the rooms are clean"
        elif self.is_denied and word in word_classes.HAVING:
            self.ends["lack"] = end
        elif self.follows("negate", start, 2) and word in ("feel", "seem", "look"):
            self.ends["negate"] = end
        if word in ("feel", "felt") and clause.personal and self.sentence.at(end) in word_classes.DEFINITE:
            self._note_belief(start)

    def _opens_with_no(self) -> bool:
        return self.sentence.words[self.clause.start] == "no" and "lack" in self.ends

    def _note_belief(self, start: int) -> None:
        """Lets the negation of "think" or "say" reach what is thought or said."""
        if self.follows("negate", start, 3):
            enthusing = self.is_emphatic and "enough" in self.sentence.words[start:]
            self.is_denied = not enthusing
            self.is_emphatic = True
            self.clause.personal = False  # what is believed has a subject of its own
            del self.ends["negate"]

    def _note_other(self, start: int, end: int) -> None:
        """Notes that the clause turns to another product, as its subject or in a comparison."""
        clause = self.clause
        if self.sentence.at(end) in word_classes.TIMES:
            return
        words = self.sentence.words
        compared = words[clause.start] in ("unlike", "compared") or not word_classes.COMPARING.isdisjoint(
            words[max(0, start - 2) : start]
        )
        self._other_subject = not compared and not clause.verdicts and (clause.verb < 0 or clause.personal)
        clause.mood = "other"

    def _is_longing(self, start: int, end: int) -> bool:
        """Whether a wish is about the writer: "I could have stayed all week", "wish I could take it home"."""
        at = self.sentence.at
        if at(start) in ("wish", "wished"):
            after = at(end + 1) if at(end) in ("that", "only") else at(end)
            return after in ("i", "we", "i'd", "we'd", "my", "all", "every", "more", "other", "to")
        modal = at(end - 1) in ("have", "been", "could've", "should've")
        return modal and self.follows("person", start, 2) and at(end) not in ("used", "done")

    # What is in force

    def follows(self, role: str, place: int, reach: int) -> bool:
        return place - self.ends.get(role, _OUT_OF_REACH) < reach

    def affirms(self, place: int) -> bool:
        """Whether what stands at this place is stated, and not negated."""
        return not (self.is_denied or self.negator(place) or self.clause.mood in UNASSERTED)

    def negator(self, place: int) -> str:
        """The role of the negation that reaches this place, if one does."""
        if self.follows("negate", place, NEGATE_REACH):
            return "negate"
        return "lack" if self.follows("lack", place, _LACK_REACH) else ""

    def is_presupposed(self, verdict: Verdict) -> bool:
        """Whether a verdict is taken for granted in any mood, as in "that comfortable bed"."""
        sentence = self.sentence
        before = verdict.start - 1 - (verdict.start == self.ends.get("stress"))
        word = sentence.words[verdict.start]
        if sentence.is_comparative(verdict) or word.endswith("est") or sentence.at(before + 1) == "most":
            return False
        return sentence.at(before) in word_classes.DEFINITE
