"""Finds the target of each verdict: the mention that it is about."""

from whyso_reviews.miners.rules.clauses import FAULT, Clause, Mention, Verdict
from whyso_reviews.miners.rules.vocabulary import CUE, HINT

_LIST = 4
"""How many clauses a list of nouns or adjectives may run on for."""
_NEAR = 7
"""Within this many tokens a verdict keeps its whole strength."""

# How much of a verdict's strength reaches a mention that is...
_OBLIQUE = 0.5
_FAR = 0.7
_IN_ANOTHER_CLAUSE = 0.7
# ...or of another aspect than the one that the verdict names: "clean room", "dirty room".
_CROSS_ASPECT_PRAISE = 0.15
_CROSS_ASPECT_BLAME = 0.3
_DISPUTED = 0.6
"""What is left of a cue that the noun's aspect also claims: "expensive parking" says little of value."""
_ANNOUNCED_FAULT = 1.5


def assign_targets(clauses: list[Clause]) -> None:
    """Adds each verdict to the score of the mention that it is about."""
    _drop_hints(clauses)
    subject: Mention | None = None
    listed: list[Mention] = []  # bare nouns that wait for a verb
    complaining = False
    for number, clause in enumerate(clauses):
        if clause.opener in ("contrast", "stop"):
            listed = []
            complaining = False
        complaining = complaining or clause.mood == "complaint"
        nouns = [m for m in clause.mentions if m.naming != CUE]
        if clause.verdicts:
            if not nouns and (ahead := _modified_noun(clauses, number)):
                nouns = [ahead]
            elif subject and _lacks_subject(clause, nouns):
                subject = _carried_subject(subject, clause)
                nouns = [subject, *nouns]
            _score_targets(clause, nouns)
        if complaining or (clause.mood == "wish" and not clause.negated):
            _blame_nouns(clause, nouns, complaining)

        direct = [m for m in nouns if not m.oblique and m.start >= clause.start]
        if direct:
            listed = _extend_list(clauses, number, direct[0], subject, listed)
            subject = next((m for m in direct if m.aspect and not 0 <= clause.verb < m.start), direct[0])
        elif clause.personal:
            subject = None


def _drop_hints(clauses: list[Clause]) -> None:
    """Keeps a hint only where no other aspect is in play."""
    named: set[str] = set()
    for clause in clauses:
        if clause.verb >= 0 or clause.opener in ("contrast", "stop"):
            named = set()
        if clause.mentions:
            named = {m.aspect for m in clause.mentions if m.aspect and m.naming != HINT} or named
            if hints := [m for m in clause.mentions if m.naming == HINT]:
                named = named or {hints[0].aspect}
                clause.mentions = [m for m in clause.mentions if m.naming != HINT or m.aspect in named]


def _lacks_subject(clause: Clause, nouns: list[Mention]) -> bool:
    """Whether a clause has no subject of its own, or only "it" or "they"."""
    if clause.personal or not all(m.oblique for m in nouns):
        return False
    return clause.verb <= clause.start + 1 or (not nouns and clause.verdicts[0].start < clause.verb)


def _carried_subject(subject: Mention, clause: Clause) -> Mention:
    """The subject, mentioned anew unless a plain "and" leads on: "small but cosy" is two opinions."""
    if clause.opener != "join":
        subject = Mention(
            subject.start, subject.end, subject.aspect, subject.naming, subject.first, subject.last
        )
        clause.mentions.append(subject)
    return subject


def _modified_noun(clauses: list[Clause], number: int) -> Mention | None:
    """The noun that ends a run of adjectives: "clean, bright and spacious rooms"."""
    this = clauses[number]
    before = clauses[max(0, number - 1)]
    if this.verb >= 0 or this.verdicts[-1].end < this.end:
        return None
    if before.verb >= 0 and before.mentions and before.verdicts:
        return None
    for clause in clauses[number + 1 : number + _LIST]:
        if clause.opener == "stop" or not clause.verdicts or clause.verdicts[0].start > clause.start + 1:
            return None
        if noun := next((m for m in clause.mentions if m.naming != CUE), None):
            return noun if noun.start - clause.verdicts[0].end in (0, 1) and not noun.oblique else None
    return None


def _score_targets(clause: Clause, nouns: list[Mention]) -> None:
    if not nouns:
        return
    for verdict in clause.verdicts:
        target = nouns[0] if len(nouns) == 1 else _target(verdict, nouns, clause.verb)
        strength = verdict.strength(target.aspect)
        if target.start < clause.start:
            strength *= _IN_ANOTHER_CLAUSE
        elif target.oblique and verdict.end < target.start - 1:
            strength *= _OBLIQUE
        elif abs(target.start - verdict.start) > _NEAR:
            strength *= _FAR
        if verdict.term.naming == CUE:
            strength *= _tie_cue(verdict, target, clause)
        if strength:
            target.score += strength
            target.extend_to(verdict.start, verdict.end)


def _target(verdict: Verdict, nouns: list[Mention], verb: int) -> Mention:
    """The noun that a verdict stands before, or else the one that it is said of."""
    before = None
    for noun in nouns:
        gap = noun.start - verdict.end
        if noun.start <= verdict.start < noun.end:
            return noun
        if gap < 0:
            if not noun.oblique and (
                not before or (noun.aspect and (not before.aspect or noun.start > verb))
            ):
                before = noun
        elif gap <= (0 if noun.oblique else 1):
            # In "the pool is a great place", the praise is the pool's.
            return before if before and verb >= 0 and not noun.aspect else noun
    direct = (noun for noun in nouns if not noun.oblique)
    return before or next(direct, None) or min(nouns, key=lambda noun: abs(noun.start - verdict.start))


def _tie_cue(verdict: Verdict, noun: Mention, clause: Clause) -> float:
    """Ties a cue to the noun that it is said of, and gives the share of it that the noun takes."""
    claimed = noun.aspect in verdict.term.strength_for
    for cue in clause.mentions:
        if cue.start == verdict.start:
            cue.extend_to(noun.start, noun.end)
            cue.score *= _DISPUTED if claimed and cue.aspect != noun.aspect else 1
    if claimed or verdict.term.aspect == noun.aspect:
        return 1
    return _CROSS_ASPECT_PRAISE if verdict.strength() > 0 else _CROSS_ASPECT_BLAME


def _blame_nouns(clause: Clause, nouns: list[Mention], complaining: bool) -> None:
    """Makes a complaint of each thing that is named after "my only complaint" or "could do with"."""
    for noun in [m for m in nouns if not m.oblique] or nouns:
        if noun.start >= clause.start and (complaining or not noun.score):
            noun.score -= _ANNOUNCED_FAULT if complaining else FAULT
            noun.extend_to(clause.start, noun.end if complaining else clause.end)


def _extend_list(
    clauses: list[Clause], number: int, head: Mention, subject: Mention | None, listed: list[Mention]
) -> list[Mention]:
    """Shares a verdict along a list of nouns. Returns those that still wait for one."""
    clause = clauses[number]
    if clause.verb > head.start:  # "the pool and the gym were great"
        for noun in listed:
            _share(head, noun, 1)
    if clause.verb >= 0 or head.score or clause.personal:
        return []
    if subject and clause.opener != "contrast" and not _awaits_verb(clauses, number):
        _share(subject, head, _IN_ANOTHER_CLAUSE)  # "great pool and gym"
    return [] if head.score else [*listed[-_LIST:], head]


def _awaits_verb(clauses: list[Clause], number: int) -> bool:
    for clause in clauses[number + 1 : number + _LIST]:
        if clause.opener in ("contrast", "stop") or not clause.mentions:
            return False
        if clause.verb >= 0 or clause.verdicts:
            return clause.verb > clause.mentions[0].start
    return False


def _share(source: Mention, noun: Mention, weight: float) -> None:
    """Gives a noun part of the score of another in the same list."""
    if source.score:
        noun.score += weight * source.score
        noun.extend_to(source.first, source.last)
