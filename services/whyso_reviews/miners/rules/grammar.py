"""Reads a sentence as clauses, each with the things it mentions and the verdicts it gives."""

from whyso_reviews.miners.rules.clauses import FAULT, Clause, Mention, Verdict
from whyso_reviews.miners.rules.scope import UNASSERTED, Scope
from whyso_reviews.miners.rules.sentence import Sentence
from whyso_reviews.miners.rules.tokens import EMOJI
from whyso_reviews.miners.rules.vocabulary import CUE, NAME, Term
from whyso_reviews.miners.rules.weighing import EXCESS_FAULT, spend_negation, weigh

_BREAKS = frozenset({"join", "pause", "contrast", "stop"})
_PLACE_REACH = 4
_LACK_REACH = 3
_SLIGHT_FAULT = 0.5


def parse(terms: list[tuple[int, int, Term]], sentence: Sentence) -> list[Clause]:
    """The clauses of a sentence, from the terms that the vocabulary found in its words."""
    scope = Scope(sentence, Clause(0, "stop"))
    clauses = [scope.clause]
    for number, (start, end, term) in enumerate(terms):
        if term.role in _BREAKS:
            if not scope.spans_conjunction(start, end):
                scope = scope.next_clause(start, end, term.role)
                clauses.append(scope.clause)
        elif term.is_emoji:
            scope = _add_emoji(scope, clauses, Verdict(start, end, term))
        elif term.may_stress and _precedes_verdict(terms, number):  # "stupidly cheap"
            scope.note("stress", start, end)
        else:
            _add_term(scope, start, end, term)
    scope.clause.end = len(sentence.words)
    return clauses


def _precedes_verdict(terms: list[tuple[int, int, Term]], number: int) -> bool:
    end = terms[number][1]
    return any(start == end and term.is_verdict for start, _, term in terms[number + 1 : number + 2])


def _add_term(scope: Scope, start: int, end: int, term: Term) -> None:
    if term.may_request:
        scope.note_request(start, end)
    if term.role:
        scope.note(term.role, start, end)
    if term.role in ("excess", "slight") and end < len(scope.sentence.words) and scope.affirms(start):
        fault = EXCESS_FAULT if term.role == "excess" else _SLIGHT_FAULT
        scope.clause.verdicts.append(Verdict(start, end + 1, term, fault=fault))
    verdict = _add_verdict(scope, Verdict(start, end, term)) if term.is_verdict else None
    if term.aspect or term.role == "thing":
        _add_mention(scope, start, end, term, verdict)
    if verdict:
        spend_negation(scope, verdict)


def _add_verdict(scope: Scope, verdict: Verdict) -> Verdict:
    clause = scope.clause
    if clause.verdicts and clause.verdicts[-1].end > verdict.start:
        clause.verdicts.pop()  # "too" or "a bit" stood in for this word, which has a strength of its own
    weigh(scope, verdict)
    clause.verdicts.append(verdict)
    if clause.verb < 0:
        return verdict
    cue = next((m for m in reversed(clause.mentions) if not m.oblique), None)
    if (
        cue
        and cue.naming == CUE
        and cue.end <= clause.verb
        and (cue.end == clause.verb or cue.start <= clause.start + 1)
    ):
        cue.score = verdict.strength(cue.aspect) or cue.score  # "noise was never a problem"
        cue.extend_to(verdict.start, verdict.end)
    return verdict


def _add_mention(scope: Scope, start: int, end: int, term: Term, own: Verdict | None) -> None:
    mentions = scope.clause.mentions
    mention = Mention(start, end, term.aspect, term.naming, start, end)
    before = mentions[-1] if mentions else None
    if own and term.naming == CUE:
        mention.score = own.strength(term.aspect)
    elif before and before.end == start and term.naming == NAME and before.naming != CUE:
        mentions.pop()  # "bar staff" are staff
        mention.start = before.start
        mention.first = before.start
        mention.oblique = before.oblique
        mention.score = before.score
    elif scope.follows("place", start, _PLACE_REACH):
        mention.oblique = True
    elif scope.follows("lack", start, _LACK_REACH) and not (own and own.strength(term.aspect)):
        mention.score = 0 if scope.clause.mood in UNASSERTED else -FAULT
    mentions.append(mention)


def _add_emoji(scope: Scope, clauses: list[Clause], emoji: Verdict) -> Scope:
    """Makes an emoji the verdict of a clause that has no other, and ends the clause as a comma would."""
    clause = scope.clause
    leads = EMOJI.match(scope.sentence.words[0]) is not None
    if leads and clause.mentions:  # "👍 pool 👎 wifi"
        scope = scope.next_clause(emoji.start, emoji.start, "stop")
        clauses.append(clause := scope.clause)
    if not clause.verdicts and clause.mood not in UNASSERTED and not clause.negated:
        clause.verdicts.append(emoji)
    elif emoji.strength() < 0:
        for verdict in clause.verdicts:  # "great wifi 🙄"
            if verdict.strength() > 0:
                clause.mood = "suppose"
                clause.mute(verdict)
    if not leads and emoji.end < len(scope.sentence.words):
        scope = scope.next_clause(emoji.end, emoji.end, "stop")
        clauses.append(scope.clause)
    return scope
