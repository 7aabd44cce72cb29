"""Decides which aspect each verdict is about."""

from dataclasses import replace

from whyso_reviews.mining.grammar import P, Clause, Mention, Verdict
from whyso_reviews.mining.vocabulary import CUE, HINT

_AHEAD = 4
"""How many clauses a list may run on for."""


def attach(clauses: list[Clause]) -> None:
    """Adds each verdict to the score of the mention that it is about."""
    _drop_hints(clauses)
    subject: Mention | None = None
    listed: list[Mention] = []
    griping = False
    tone = 0.0
    for number, clause in enumerate(clauses):
        if clause.opener in ("contrast", "stop"):
            listed, griping, tone = [], False, 0.0
        griping = griping or clause.mood == "gripe"
        if not clause.mentions and not clause.verdicts:
            if clause.personal: subject = None
            continue
        nouns = [m for m in clause.mentions if m.naming != CUE]
        direct = [m for m in nouns if not m.oblique]

        if clause.verdicts:
            continues = subject is not None and not direct and not clause.personal and (clause.verb < 0 or clause.verb <= clause.start + 1)
            if not nouns and (ahead := _qualified(clauses, number)):
                nouns = direct = [ahead]
                continues = False
            elif continues and subject and clause.opener != "join":
                # "Small but cosy" is two opinions.
                subject = replace(subject, score=0.0)
                clause.mentions.append(subject)
            for verdict in clause.verdicts:
                tone += verdict.strength("")
                if target := _target(verdict, nouns, direct, clause, continues):
                    weight = P["oblique"] if target.oblique and verdict.end < target.start - 1 else 1
                    if clause.personal and target.end < verdict.start: weight *= P["personal"]
                    if abs(target.start - verdict.start) > P["farn"]: weight *= P["far"]
                    _give(verdict, target, weight, clause)
                elif continues and subject:
                    _give(verdict, subject, P["carry"], clause)

        for mention in direct or nouns:
            if griping:
                mention.score -= P["gripe"]
                mention.first = min(mention.first, clause.start)
            elif clause.mood == "wish" and not mention.score:
                mention.score, mention.first, mention.last = -P["wish"], clause.start, clause.end

        if direct:
            head = direct[0]
            if clause.verb > head.start:  # "the pool and the gym were great"
                for mention in listed:
                    _share(head, mention, 1)
            if clause.verb < 0 and not head.score and not clause.personal:
                if subject and clause.opener != "contrast" and not _awaits_verb(clauses, number):
                    _share(subject, head, P["inherit"])  # "great pool and gym"
                listed = [] if head.score else [*listed[-_AHEAD:], head]
            else:
                listed = []
            subject = next((m for m in direct if m.aspect and (clause.verb < 0 or m.start < clause.verb)), head)
        elif clause.personal:
            subject = None
    tone = None
    for clause in clauses:
        for m in clause.mentions:
            if m.aspect and abs(m.score) < 0.45 and clause.mood != "suppose":
                if tone is None:
                    tone = max(-1.5, min(1.5, sum(v.strength("") for c in clauses for v in c.verdicts)))
                m.score += P["tone"] * tone + (P["prior"] if not m.oblique and not clause.personal else 0)


def _drop_hints(clauses: list[Clause]) -> None:
    """Keeps a hint only where no other aspect is in play."""
    named: set[str] = set()
    for clause in clauses:
        if clause.verb >= 0 or clause.opener in ("contrast", "stop"):
            named = set()
        if not clause.mentions:
            continue
        named = {m.aspect for m in clause.mentions if m.aspect and m.naming != HINT} or named
        if any(m.naming == HINT for m in clause.mentions):
            named = named or {min((m for m in clause.mentions if m.aspect), key=lambda m: m.start).aspect}
            clause.mentions = [m for m in clause.mentions if m.naming != HINT or m.aspect in named]


def _target(
    verdict: Verdict, nouns: list[Mention], direct: list[Mention], clause: Clause, continues: bool
) -> Mention | None:
    """The noun that a verdict stands before, or else the one that it is said of."""
    before = None
    for mention in nouns:
        if mention.start == verdict.start:
            return mention
        if mention.start < verdict.start:
            if not mention.oblique and (before is None or (mention.aspect and (not before.aspect or clause.verb < 0 or mention.start > clause.verb))):
                before = mention
        elif mention.start - verdict.end <= (0 if mention.oblique and not before else 1):
            if mention.oblique and mention.start > verdict.end: break
            # In "the pool is a great place", the praise is the pool's.
            return mention if mention.aspect or not before or clause.verb < 0 else before
    if before or direct:
        return before or direct[0]
    return None if continues or not nouns else min(nouns, key=lambda m: abs(m.start - verdict.start))


def _qualified(clauses: list[Clause], number: int) -> Mention | None:
    """The noun that ends a run of adjectives: "clean, bright and spacious rooms"."""
    if clauses[number].verb >= 0 and number and clauses[number].verb <= clauses[number].start + 1:
        return None
    if number and clauses[number - 1].verb >= 0 and clauses[number - 1].mentions and clauses[number - 1].verdicts:
        return None
    if clauses[number].verb >= 0 or clauses[number].verdicts[-1].end < clauses[number].end:
        return None
    for clause in clauses[number + 1 : number + _AHEAD]:
        if clause.opener == "stop" or not clause.verdicts or clause.verdicts[0].start > clause.start + 1:
            return None
        for mention in clause.mentions:
            if mention.naming != CUE:
                return mention if mention.start - clause.verdicts[0].end in (0, 1) and not mention.oblique else None
    return None


def _awaits_verb(clauses: list[Clause], number: int) -> bool:
    """Whether a bare noun opens a list that a later verb speaks of."""
    for clause in clauses[number + 1 : number + _AHEAD]:
        if clause.opener in ("contrast", "stop") or not clause.mentions:
            return False
        if clause.verb >= 0 or clause.verdicts:
            return clause.verb > clause.mentions[0].start
    return False


def _give(verdict: Verdict, mention: Mention, weight: float, clause: Clause) -> None:
    term = verdict.term
    if term.naming == CUE and term.aspect != mention.aspect:
        if mention.aspect in term.strength_for:  # a "quiet area" is about the location alone
            clause.mentions = [m for m in clause.mentions if m.start != verdict.start]
        else:
            weight *= P["foreign"]
    if strength := weight * verdict.strength(mention.aspect):
        mention.score += strength
        mention.first, mention.last = min(mention.first, verdict.start), max(mention.last, verdict.end)


def _share(source: Mention, mention: Mention, weight: float) -> None:
    if source.score:
        mention.score += weight * source.score
        mention.first, mention.last = min(mention.first, source.first), max(mention.last, source.last)
