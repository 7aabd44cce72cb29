"""The scope of negation, stress and mood: which words of grammar are in force at each place in a clause.

Where the rules cannot tell which way a verdict goes, they mute it. No vote is better than a reversed one.
"""

from msgspec import Struct

from whyso_reviews.miners.rules.clauses import FAULT, Clause, Verdict
from whyso_reviews.miners.rules.vocabulary import CUE

UNASSERTED = frozenset({"suppose", "other", "longing", "asking"})
"""The moods in which nothing is stated of this item.

A longing is a wish about the writer, not the item. Questions and orders are both "asking".
"""
EXCESS_FAULT = 1.2

# How many tokens a negation reverses. Beyond them it only mutes praise.
_NEGATE_REACH = 4
_LACK_REACH = 3
_DISMISSAL_REACH = 5
_OUT_OF_REACH = -99
_STRESSED = 1.4
_HEDGED = 0.7


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FINITE = _words("is was are were")
_HAVING = _words("has had have offer offered")
_ALTERNATIVE = _words("or nor")
_DEFINITE = _words("the this that these those their")
_DETERMINERS = _DEFINITE | _words("your our my some more a an it them up")
_RELATIVE = _words("which where")
_THIS_ITEM = _words("this these here")
_NEW_SUBJECT = _THIS_ITEM | _words("i we i'm i've the so now a an our my")
_ADVERBS = _words("really just definitely also seriously probably certainly perhaps maybe do")
_ASKING = _words("please pls plz kindly should must could can ought")
_NEEDING = _words("need needs needed have has ought time")
_NOT_COMPARATIVE = _words("super clever proper tender bitter eager sheer killer winner bother disaster")
_ENTHUSING = _words("recomend praise thank say speak stress rate compliment comend emphasize emphasise")
_QUESTIONING = _FINITE | _words("not do does did can could would will should where what why how who")
_ORDERING = _words("be bring buy get give hire install invest keep make provide put serve use")
_COMPARING = _words("than to with like over")
_DENYING = _words("no not never nothing")
_ABOUT = _words("about with regarding from")
_TIMES = _words("night day morning evening afternoon visit stay trip week minute meal")


class Sentence(Struct, frozen=True, gc=False):
    words: list[str]
    """Its tokens as the vocabulary spells them."""
    written: list[str]
    """The same as they were written, which tells "couldn't" from "wasn't"."""
    mood: str = ""
    """The mood that it starts in: a question's, or that of the sentence which it carries on."""

    def at(self, place: int) -> str:
        return self.words[place] if 0 <= place < len(self.words) else ""


def opening_mood(words: list[str], ending: str, after_other: bool) -> str:
    """The mood that a sentence starts in. After one about another product, "it" is that product."""
    first = words[0] if words else ""
    if after_other and first in ("it", "they", "its", "it's", "their"):
        return "other"
    # A run of question marks is often an emoji that an export lost.
    is_question = ending.count("?") == 1 or ("?" in ending and first in _QUESTIONING)
    return "asking" if is_question or first in _ORDERING else ""


class Scope:
    """Follows one clause from left to right."""

    __slots__ = (
        "_denied",
        "_emphatic",
        "_ends",
        "_listed",
        "_other_subject",
        "_shadowed",
        "clause",
        "sentence",
    )

    def __init__(self, sentence: Sentence, clause: Clause) -> None:
        self.sentence = sentence
        self.clause = clause
        clause.mood = clause.mood or ("" if clause.start else sentence.mood)
        self._ends: dict[str, int] = {}
        """Where the last word of each role ended, for as long as it is in force."""
        self._denied = False
        """Whether a negative subject or a negated belief waits for its predicate."""
        self._shadowed = False
        """Whether a negation, though spent or out of reach, may still cover what follows."""
        self._emphatic = False
        """Whether that negation is a "never" or a "cannot", which makes a superlative of a comparison."""
        self._listed = 0.0
        """The factor for praise that carries on a negated list: "not clean, quiet or safe"."""
        self._other_subject = not clause.start and sentence.mood == "other"

    # Clause boundaries

    def spans_conjunction(self, start: int, end: int) -> bool:
        """Carries a negation over "or", in which case the clause goes on."""
        if (
            self.sentence.words[start] in _ALTERNATIVE
            and not self._denied
            and (role := self._negator(start - 1))
        ):
            self._ends[role] = end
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
        carries_on = self._other_subject and opener != "stop" and first not in _NEW_SUBJECT
        if link == "with":
            scope.clause.mood = clause.mood
        elif clause.mood == "other" and (carries_on or link in _RELATIVE or first in _RELATIVE):
            scope.clause.mood = "other"
            scope._other_subject = True
        elif joined and link != "," and clause.mood in ("wish", "suppose") and self._ends_in_praise(start):
            scope.clause.mood = clause.mood if first not in _NEW_SUBJECT | {"it", "they"} else ""
        if (
            joined and self._denied and clause.verb < 0 and (link != "," or clause.mentions)
        ):  # "neither the pool nor the gym"
            scope._denied = scope.clause.negated = True
        elif joined and link != "with" and self._ends_in_negated_praise(start):
            in_list = not _ALTERNATIVE.isdisjoint(self.sentence.words[start : end + 5])
            scope._listed = -1.0 if in_list else 0.0
            if in_list or link != ",":
                scope._ends["list"] = end
                scope.clause.negated = True
        elif link == "with" and not clause.verdicts and self.follows("negate", start, 2):
            scope.note("negate", start, end)  # "does not come with"
        elif link == "with" and self._ends_in_denied_fault(start):
            scope.note("relief", start, end)  # "no problem with noise"
        elif link == "nor":
            scope._denied = scope.clause.negated = True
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
        ends = self._ends
        if role == "none":
            role = self._negative_subject(start, end)
        if role == "be":
            self._note_verb(start, end)
        elif role == "person":
            clause.personal = clause.personal or not clause.mentions
            ends.pop("place", None)
            self._shadowed = False
        elif role in ("negate", "lack"):
            clause.negated = self._shadowed = True
            self._emphatic = self._is_emphatic(start)
            if clause.verb == start - 1 and self._ends_clause(end):  # "comfortable it is not"
                for verdict in clause.verdicts:
                    clause.mute(verdict)
        elif role == "dismissal":
            self._take_back_faults(clause.verdicts)
        elif role == "belief":
            self._note_belief(start)
        elif role == "wish":
            if not self._denied:  # "nobody could be kinder"
                self._note_mood("longing" if self._is_longing(start, end) else role, start)
        elif role == "other":
            self._note_other(start, end)
        elif role in ("suppose", "asking", "complaint"):
            self._note_mood(role, start)
        ends[role] = end

    def _take_back_faults(self, verdicts: list[Verdict]) -> None:
        """Mutes the complaints among some verdicts, and keeps the stars from bringing them back."""
        self.clause.mood = self.clause.mood or "suppose"
        for verdict in verdicts:
            if verdict.strength() < 0 or (verdict.factor > 0 and verdict.term.strength_for):
                self.clause.mute(verdict)

    def _note_mood(self, mood: str, start: int) -> None:
        clause = self.clause
        if not clause.mood and self.sentence.words[start] == "would" and clause.verb < 0:
            for verdict in clause.verdicts:  # "a good breakfast would be nice"
                if not self._is_presupposed(verdict):
                    clause.mute(verdict)
        if clause.mood in ("", "asking"):
            clause.mood = mood

    def note_request(self, start: int, end: int) -> None:
        """Makes a wish of a verb of repair that is asked for: "please improve", "clean your rooms"."""
        clause = self.clause
        at = self.sentence.at
        before = start - 1
        while at(before) in _ADVERBS:
            before -= 1
        before -= at(before) in ("be", ",")  # "must be cleaned", "please, improve"
        if at(start).endswith("ing"):
            requested = at(before) in ("recomend", "suggest", "consider")
        elif before < 0 or (before < clause.start and clause.opener != "join"):
            requested = at(end) in _DETERMINERS and not at(start).endswith("ed")
        else:
            asked = at(before) in _ASKING or (at(before) == "to" and at(before - 1) in _NEEDING)
            by_the_writer = clause.personal or self._ends.get("person") == before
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
        if self.sentence.at(end) in _NEW_SUBJECT - _DEFINITE | {"everything", "all", "it"}:
            return "none"  # a bare "Nothing", in answer to what the writer disliked
        clause.negated = self._denied = self._emphatic = True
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
                self._ends["no_subject"] = self._ends.pop("lack")  # "no room was clean"
                return
        self._ends.pop("place", None)
        if word in _FINITE:
            self._ends.pop("relief", None)
            self._denied |= self._ends.pop("negate", None) == start  # "not once was it clean"
            self._shadowed &= self.sentence.at(start - 1) in ("who", "that")
            if clause.mood == "other" and not self._other_subject and self.sentence.at(start - 1) != "that":
                clause.mood = ""  # "unlike other hotels the rooms are clean"
        elif self._denied and word in _HAVING:
            self._ends["lack"] = end
        elif self.follows("negate", start, 2) and word in ("feel", "seem", "look"):
            self._ends["negate"] = end
        if word in ("feel", "felt") and clause.personal and self.sentence.at(end) in _DEFINITE:
            self._note_belief(start)

    def _opens_with_no(self) -> bool:
        return self.sentence.words[self.clause.start] == "no" and "lack" in self._ends

    def _note_belief(self, start: int) -> None:
        """Lets the negation of "think" or "say" reach what is thought or said."""
        if self.follows("negate", start, 3):
            enthusing = self._emphatic and "enough" in self.sentence.words[start:]
            self._denied = not enthusing
            self._emphatic = True
            self.clause.personal = False  # what is believed has a subject of its own
            del self._ends["negate"]

    def _note_other(self, start: int, end: int) -> None:
        """Notes that the clause turns to another product, as its subject or in a comparison."""
        clause = self.clause
        if self.sentence.at(end) in _TIMES:
            return
        words = self.sentence.words
        compared = words[clause.start] in ("unlike", "compared") or not _COMPARING.isdisjoint(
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

    def _is_emphatic(self, start: int) -> bool:
        """Whether a negation is "never", "cannot" or "have not"."""
        written = self.sentence.written[start].lower()
        modals = ("can", "could", "have")
        return written.startswith(("never", *modals)) or self.sentence.at(start - 1) in modals

    def _enthuses(self, start: int) -> bool:
        """Whether a negation starts praise such as "cannot recommend it enough"."""
        words = self.sentence.words
        return (
            self._is_emphatic(start)
            and self.sentence.at(start + 1) in _ENTHUSING
            and "enough" in words[start:]
        )

    # What is in force

    def follows(self, role: str, place: int, reach: int) -> bool:
        return place - self._ends.get(role, _OUT_OF_REACH) < reach

    def affirms(self, place: int) -> bool:
        """Whether what stands at this place is stated, and not negated."""
        return not (self._denied or self._negator(place) or self.clause.mood in UNASSERTED)

    def _negator(self, place: int) -> str:
        """The role of the negation that reaches this place, if one does."""
        if self.follows("negate", place, _NEGATE_REACH):
            return "negate"
        return "lack" if self.follows("lack", place, _LACK_REACH) else ""

    # Verdicts

    def weigh(self, verdict: Verdict) -> None:
        """Applies negation, degree and mood to a verdict."""
        if verdict.term.negates and self._enthuses(verdict.start):
            verdict.factor = -2 * _STRESSED
        elif self.follows("dismissal", verdict.start, _DISMISSAL_REACH):
            verdict.factor = 0.0
        elif self._ends or self.clause.negated:
            self._apply_negation(verdict)
        if self.clause.mood:
            self._apply_mood(verdict)

    def spend_negation(self, verdict: Verdict) -> None:
        """Ends a negation at the verdict that it reversed, and starts one at a phrase that holds its own."""
        term = verdict.term
        if self._denies_fault(verdict):
            self._extend_denial(verdict)
        if term.strength and verdict.factor and self.sentence.at(verdict.end) not in _ALTERNATIVE:
            self._ends.pop("negate", None)
            self._ends.pop("lack", None)
            if term.strength < 0 and verdict.factor < 0:  # "no annoying hiss"
                self._ends["relief"] = verdict.end + 2 - _NEGATE_REACH
            if self._denied:
                self._denied = False
                self._shadowed = True
        elif self._denied and verdict.factor < 0 and self.sentence.at(verdict.end) in _ALTERNATIVE:
            self._denied = False
            self._ends["negate"] = verdict.end
        if term.negates and verdict.factor >= 0:  # "does not last long"
            self._ends["negated_verb"] = verdict.end
            self.clause.negated = self._shadowed = True
            self._emphatic = self._is_emphatic(verdict.start)

    def _denies_fault(self, verdict: Verdict) -> bool:
        """Whether a verdict is praise by way of a negation: "never woke us", "no complaints"."""
        is_negated = verdict.factor < 0 or self.sentence.words[verdict.start] in _DENYING
        return is_negated and verdict.strength() > 0

    def _extend_denial(self, denial: Verdict) -> None:
        """Lets a denial cover the fault that it is said of, whether that comes before it or after."""
        at = self.sentence.at
        if at(denial.end) in _ABOUT or at(denial.end - 1) in ("a", "any", "the"):  # "never heard any noise"
            self._ends["relief"] = denial.end
        for subject in self.clause.verdicts[-2:-1]:  # "the noise never woke us"
            is_subject = subject.end >= denial.start - 3 and self.clause.verb < 0
            if is_subject and subject.term.naming == CUE and subject.strength() < 0:
                self._take_back_faults([subject])

    def _apply_negation(self, verdict: Verdict) -> None:
        start = verdict.start
        ends = self._ends
        term = verdict.term
        negated = self._denied or bool(self._negator(start))
        is_praise = term.strength > 0 or (not term.strength and max(term.strength_for.values()) > 0)
        degree = start - (start == ends.get("stress"))
        if (negated or self._shadowed) and self._emphatic and self._is_superlative(verdict):
            verdict.factor = max(_STRESSED, 1.2 / abs(term.strength or 1))
        elif self._denied and self._is_presupposed(verdict):
            verdict.factor = 0.0  # "none of the lovely staff"
        elif negated or (term.strength < 0 and self.follows("relief", start, _NEGATE_REACH)):
            verdict.factor = -1.0
        elif "no_subject" in ends:
            verdict.factor = -1.0 if is_praise else 0.0  # "no wifi was a pain" is ambiguous
        elif is_praise and degree == ends.get("negated_verb"):
            verdict.factor = -1.0
        elif is_praise and degree == ends.get("list") and self._ends_clause(verdict.end):
            verdict.factor = self._listed
        elif is_praise and self._shadowed and self._is_in_shadow(verdict):
            verdict.factor = 0.0
        elif start == ends.get("stress"):
            verdict.factor = _STRESSED
        elif start == ends.get("excess") and term.strength > 1:  # "too beautiful" may be either
            self.clause.mood = self.clause.mood or "suppose"
            verdict.factor = 0.0
        elif start == ends.get("excess"):
            verdict.fault = EXCESS_FAULT
        elif start in (ends.get("hedge"), ends.get("slight")):
            verdict.factor = _HEDGED
        elif is_praise and self.follows("excess", start, 5) and self.sentence.at(start - 2) == "to":
            verdict.factor = -1.0  # "too thin to be comfortable"

    def _apply_mood(self, verdict: Verdict) -> None:
        clause = self.clause
        term = verdict.term
        if clause.mood == "other":
            if not _THIS_ITEM.isdisjoint(
                self.sentence.words[self._ends.get("other", clause.start) : verdict.end]
            ):
                clause.mood = ""
            else:
                verdict.factor = verdict.fault = 0.0
        elif clause.mood == "asking":  # "why is it so noisy?" still complains
            if verdict.factor < 0 or term.strength >= 0:
                verdict.factor = 0.0
        elif clause.mood == "complaint" or (verdict.factor > 0 and self._is_presupposed(verdict)):
            return
        elif clause.mood == "longing" and term.strength >= 0 and self._is_comparative(verdict):
            verdict.fault = FAULT
        elif clause.mood in UNASSERTED or verdict.factor > _STRESSED:
            verdict.factor = verdict.fault = 0.0
        elif term.strength > 0 or term.strength_for:
            verdict.fault = FAULT
        elif verdict.factor < 0:  # "I wish it were not so noisy"
            verdict.factor = 1.0
        elif self._is_comparative(verdict):  # "could have been worse"
            clause.mood = "suppose"
            verdict.factor = 0.0

    def _is_in_shadow(self, verdict: Verdict) -> bool:
        """Whether praise may belong to an earlier negation, unlike that in "no frills great value"."""
        last = self.clause.verdicts[-1] if self.clause.verdicts else None
        if last and last.strength() > 0 and last.factor:
            return False
        return "lack" not in self._ends

    def _is_presupposed(self, verdict: Verdict) -> bool:
        """Whether a verdict is taken for granted in any mood, as in "that comfortable bed"."""
        before = verdict.start - 1 - (verdict.start == self._ends.get("stress"))
        word = self.sentence.words[verdict.start]
        if self._is_comparative(verdict) or word.endswith("est") or self.sentence.at(before + 1) == "most":
            return False
        return self.sentence.at(before) in _DEFINITE

    def _is_comparative(self, verdict: Verdict) -> bool:
        word = self.sentence.words[verdict.start]
        inflected = word == "worse" or (word.endswith("er") and word not in _NOT_COMPARATIVE)
        return verdict.end == verdict.start + 1 and (
            inflected or self.sentence.at(verdict.start - 1) == "more"
        )

    def _is_superlative(self, verdict: Verdict) -> bool:
        """Whether a negation stresses this verdict: "never seen such", "cannot praise it enough"."""
        sentence = self.sentence
        start = verdict.start
        if self._is_comparative(verdict):
            return True
        if sentence.words[start] in _ENTHUSING:
            return "enough" in sentence.words[start:]
        degree = sentence.at(start - 2 if sentence.at(start - 1) in ("a", "an") else start - 1)
        return degree in ("such", "so") and not self._denied and sentence.at(start - 2) != "be"

    def _ends_clause(self, place: int) -> bool:
        return self.sentence.at(place) in ("", ",", "and", "or", "nor", "but", "at", "either")
