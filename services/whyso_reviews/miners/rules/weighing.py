"""Applies the negation, stress and mood that are in force to a verdict.

Where the rules cannot tell which way a verdict goes, they mute it. No vote is better than a reversed one.
"""

from whyso_reviews.miners.rules import word_classes
from whyso_reviews.miners.rules.clauses import FAULT, Verdict
from whyso_reviews.miners.rules.scope import NEGATE_REACH, UNASSERTED, Scope
from whyso_reviews.miners.rules.vocabulary import CUE

EXCESS_FAULT = 1.2
_DISMISSAL_REACH = 5
_STRESSED = 1.4
_HEDGED = 0.7


def weigh(scope: Scope, verdict: Verdict) -> None:
    """Applies negation, degree and mood to a verdict."""
    if verdict.term.negates and scope.sentence.enthuses(verdict.start):
        verdict.factor = -2 * _STRESSED
    elif scope.follows("dismissal", verdict.start, _DISMISSAL_REACH):
        verdict.factor = 0.0
    elif scope.ends or scope.clause.negated:
        _apply_negation(scope, verdict)
    if scope.clause.mood:
        _apply_mood(scope, verdict)


def spend_negation(scope: Scope, verdict: Verdict) -> None:
    """Ends a negation at the verdict that it reversed, and starts one at a phrase that holds its own."""
    term = verdict.term
    if _denies_fault(scope, verdict):
        _extend_denial(scope, verdict)
    if term.strength and verdict.factor and scope.sentence.at(verdict.end) not in word_classes.ALTERNATIVE:
        scope.ends.pop("negate", None)
        scope.ends.pop("lack", None)
        if term.strength < 0 and verdict.factor < 0:  # "no annoying hiss"
            scope.ends["relief"] = verdict.end + 2 - NEGATE_REACH
        if scope.is_denied:
            scope.is_denied = False
            scope.is_shadowed = True
    elif (
        scope.is_denied and verdict.factor < 0 and scope.sentence.at(verdict.end) in word_classes.ALTERNATIVE
    ):
        scope.is_denied = False
        scope.ends["negate"] = verdict.end
    if term.negates and verdict.factor >= 0:  # "does not last long"
        scope.ends["negated_verb"] = verdict.end
        scope.negate(verdict.start)


def _denies_fault(scope: Scope, verdict: Verdict) -> bool:
    """Whether a verdict is praise by way of a negation: "never woke us", "no complaints"."""
    is_negated = verdict.factor < 0 or scope.sentence.words[verdict.start] in word_classes.DENYING
    return is_negated and verdict.strength() > 0


def _extend_denial(scope: Scope, denial: Verdict) -> None:
    """Lets a denial cover the fault that it is said of, whether that comes before it or after."""
    at = scope.sentence.at
    if at(denial.end) in word_classes.ABOUT or at(denial.end - 1) in (
        "a",
        "any",
        "the",
    ):  # "never heard any noise"
        scope.ends["relief"] = denial.end
    for subject in scope.clause.verdicts[-2:-1]:  # "the noise never woke us"
        is_subject = subject.end >= denial.start - 3 and scope.clause.verb < 0
        if is_subject and subject.term.naming == CUE and subject.strength() < 0:
            scope.take_back_faults([subject])


def _apply_negation(scope: Scope, verdict: Verdict) -> None:
    """Reverses, mutes, stresses or hedges a verdict, by the first of these rules that fits it."""
    start = verdict.start
    ends = scope.ends
    term = verdict.term
    negated = scope.is_denied or bool(scope.negator(start))
    is_praise = term.strength > 0 or (not term.strength and max(term.strength_for.values()) > 0)
    degree = start - (start == ends.get("stress"))
    if (negated or scope.is_shadowed) and scope.is_emphatic and _is_superlative(scope, verdict):
        verdict.factor = max(_STRESSED, 1.2 / abs(term.strength or 1))
    elif scope.is_denied and scope.is_presupposed(verdict):
        verdict.factor = 0.0  # "none of the lovely staff"
    elif negated or (term.strength < 0 and scope.follows("relief", start, NEGATE_REACH)):
        verdict.factor = -1.0
    elif "no_subject" in ends:
        verdict.factor = -1.0 if is_praise else 0.0  # "no wifi was a pain" is ambiguous
    elif is_praise and degree == ends.get("negated_verb"):
        verdict.factor = -1.0
    elif is_praise and degree == ends.get("list") and scope.sentence.ends_clause(verdict.end):
        verdict.factor = scope.list_factor
    elif is_praise and scope.is_shadowed and _is_in_shadow(scope, verdict):
        verdict.factor = 0.0
    elif start == ends.get("stress"):
        verdict.factor = _STRESSED
    elif start == ends.get("excess") and term.strength > 1:  # "too beautiful" may be either
        scope.clause.mood = scope.clause.mood or "suppose"
        verdict.factor = 0.0
    elif start == ends.get("excess"):
        verdict.fault = EXCESS_FAULT
    elif start in (ends.get("hedge"), ends.get("slight")):
        verdict.factor = _HEDGED
    elif is_praise and scope.follows("excess", start, 5) and scope.sentence.at(start - 2) == "to":
        verdict.factor = -1.0  # "too thin to be comfortable"


def _apply_mood(scope: Scope, verdict: Verdict) -> None:
    """Mutes a verdict that the clause does not assert, and makes a complaint of praise that is wished for."""
    clause = scope.clause
    term = verdict.term
    if clause.mood == "other":
        if not word_classes.THIS_ITEM.isdisjoint(
            scope.sentence.words[scope.ends.get("other", clause.start) : verdict.end]
        ):
            clause.mood = ""
        else:
            verdict.cancel()
    elif clause.mood == "asking":  # "why is it so noisy?" still complains
        if verdict.factor < 0 or term.strength >= 0:
            verdict.factor = 0.0
    elif clause.mood == "complaint" or (verdict.factor > 0 and scope.is_presupposed(verdict)):
        return
    elif clause.mood == "longing" and term.strength >= 0 and scope.sentence.is_comparative(verdict):
        verdict.fault = FAULT
    elif clause.mood in UNASSERTED or verdict.factor > _STRESSED:
        verdict.cancel()
    elif term.strength > 0 or term.strength_for:
        verdict.fault = FAULT
    elif verdict.factor < 0:  # "I wish it were not so noisy"
        verdict.factor = 1.0
    elif scope.sentence.is_comparative(verdict):  # "could have been worse"
        clause.mood = "suppose"
        verdict.factor = 0.0


def _is_in_shadow(scope: Scope, verdict: Verdict) -> bool:
    """Whether praise may belong to an earlier negation, unlike that in "no frills great value"."""
    last = scope.clause.verdicts[-1] if scope.clause.verdicts else None
    if last and last.strength() > 0 and last.factor:
        return False
    return "lack" not in scope.ends


def _is_superlative(scope: Scope, verdict: Verdict) -> bool:
    """Whether a negation stresses this verdict: "never seen such", "cannot praise it enough"."""
    sentence = scope.sentence
    start = verdict.start
    if scope.sentence.is_comparative(verdict):
        return True
    if sentence.words[start] in word_classes.ENTHUSING:
        return "enough" in sentence.words[start:]
    degree = sentence.at(start - 2 if sentence.at(start - 1) in ("a", "an") else start - 1)
    return degree in ("such", "so") and not scope.is_denied and sentence.at(start - 2) != "be"
