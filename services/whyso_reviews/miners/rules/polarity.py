"""Turns each mention's score into a polarity. Context and stars count only where the wording is doubtful."""

from msgspec import Struct

from whyso.model.cases import Polarity
from whyso_reviews.miners.opinion import CLEAR, MIDDLING_STARS
from whyso_reviews.miners.rules.clauses import Clause, Mention
from whyso_reviews.miners.rules.scope import UNASSERTED
from whyso_reviews.miners.rules.vocabulary import CUE, HINT

_POSITIVE_ABOVE = 0.45
_NEGATIVE_BELOW = -0.6
_CLEAR_FROM = 0.8
_HINTED = 0.55

# What a doubtful score gains from...
_PER_STAR = 0.5
_PER_TONE = 0.2  # the rest of its sentence,
_TONE_LIMIT = 1.5
_AS_SUBJECT = 0.2  # and being brought up at all, which is mostly to praise it.
_IN_A_LIST = 0.1

_LOW_STARS = 1.5
_HIGH_STARS = 4.5
_SHORT_CLAUSE = 3
_SHORT_SENTENCE = 12
_SHORT_GIST = 6


class TokenOpinion(Struct, eq=False, gc=False):
    """An opinion whose quote and gist are still ranges of tokens."""

    aspect: str
    polarity: Polarity
    confidence: float
    quote: tuple[int, int]
    """Its first token, and the one after its last."""
    gist: tuple[int, int]


def opinions_in(clauses: list[Clause], words: list[str], rating: float | None) -> list[TokenOpinion]:
    """The opinions in one sentence."""
    opinions: list[TokenOpinion] = []
    tone = None
    for number, clause in enumerate(clauses):
        for mention in clause.mentions:
            if not mention.aspect or (mention.start < clause.start and not mention.score):
                continue
            wording = mention.score * (_HINTED if mention.naming == HINT else 1)
            score = wording
            if abs(wording) < _CLEAR_FROM and clause.mood not in UNASSERTED:
                tone = _tone(clauses) if tone is None else tone
                score = _with_context(wording, _context(mention, clause, tone), rating)
                if not wording and _contradicts(score, clause, tone):
                    score = 0
            if _is_against(score, rating) and not _is_plain(mention, clause, len(words)):
                score = 0
            polarity: Polarity = (
                "positive"
                if score > _POSITIVE_ABOVE
                else "negative"
                if score < _NEGATIVE_BELOW
                else "neutral"
            )
            confidence = _confidence(0 if polarity == "neutral" else abs(wording), mention, clause)
            quote = _excerpt(mention, clauses, number)
            gist = (mention.first, mention.last)
            _add(TokenOpinion(mention.aspect, polarity, confidence, quote, gist), opinions)

    if len(words) <= _SHORT_SENTENCE and _is_one_sided(clauses, opinions):
        for opinion in opinions:
            opinion.quote = 0, len(words)
    return opinions


def _with_context(wording: float, context: float, rating: float | None) -> float:
    """A doubtful score after context and stars. It can be tipped or cancelled, but never reversed."""
    score = wording + context
    if score and rating:
        score += _PER_STAR * (rating - MIDDLING_STARS)
    return score if score * wording >= 0 else 0


def _is_against(score: float, rating: float | None) -> bool:
    """Whether a review's stars are at the other end of the scale from a score."""
    return rating is not None and (rating >= _HIGH_STARS if score < 0 else rating <= _LOW_STARS)


def _is_plain(mention: Mention, clause: Clause, sentence_length: int) -> bool:
    """Whether wording is direct enough to stand against the stars. Most that is not has been misread."""
    if clause.mood == "complaint":
        return True
    if mention.last - mention.first > _SHORT_GIST or mention.oblique or mention.naming == HINT:
        return False
    return (
        sentence_length <= _SHORT_SENTENCE
        or max(0, mention.first - _SHORT_CLAUSE) <= clause.verb <= mention.last
    )


def _contradicts(score: float, clause: Clause, tone: float) -> bool:
    """Whether a score that comes from context alone goes against a negation, a wish or a strong tone."""
    return (score > 0 and bool(clause.negated or clause.mood)) or (abs(tone) > 1 and score * tone < 0)


def _context(mention: Mention, clause: Clause, tone: float) -> float:
    """What the rest of its sentence adds to a doubtful mention's score."""
    if mention.score < 0:
        context = _PER_TONE * min(tone, 0)
    elif mention.oblique or clause.personal:
        context = _PER_TONE * tone
    else:
        listed = clause.verb < 0 and clause.end - clause.start <= _SHORT_CLAUSE
        context = _PER_TONE * tone + _AS_SUBJECT + _IN_A_LIST * listed
    return context * (_HINTED if mention.naming == HINT else 1)


def _tone(clauses: list[Clause]) -> float:
    """A sentence's overall sentiment. Praise that names its aspect does not rub off on the others."""
    verdicts = [v for c in clauses for v in c.verdicts if v.term.naming != CUE or v.term.strength < 0]
    return max(-_TONE_LIMIT, min(_TONE_LIMIT, sum([verdict.strength() for verdict in verdicts])))


def _confidence(strength: float, mention: Mention, clause: Clause) -> float:
    """Rises with strength, and passes `CLEAR` where doubt ends. Plain wording then rises fastest."""
    confidence = max(0.05, strength / (strength + _CLEAR_FROM))
    roundabout = mention.last - mention.first > _SHORT_GIST or mention.oblique or mention.naming == HINT
    if confidence > CLEAR and (roundabout or clause.mood == "wish"):
        return CLEAR + (confidence - CLEAR) / 4
    return confidence


def _excerpt(mention: Mention, clauses: list[Clause], number: int) -> tuple[int, int]:
    """The whole clauses that a mention's score comes from."""
    first = number
    last = number
    while first and clauses[first].start > mention.first:
        first -= 1
    while last + 1 < len(clauses) and clauses[last].end < mention.last:
        last += 1
    return min(clauses[first].start, mention.first), max(clauses[last].end, mention.last)


def _add(opinion: TokenOpinion, opinions: list[TokenOpinion]) -> None:
    """Adds an opinion unless it repeats the last on its aspect, as the two words of "friendly staff" do."""
    for other in reversed(opinions):
        if other.aspect == opinion.aspect:
            agree = other.polarity == opinion.polarity or "neutral" in (other.polarity, opinion.polarity)
            if agree and opinion.quote[0] < other.quote[1]:
                if _weight(opinion) > _weight(other):
                    opinions[opinions.index(other)] = opinion
                return
            break
    opinions.append(opinion)


def _weight(opinion: TokenOpinion) -> tuple[bool, float]:
    return opinion.polarity != "neutral", opinion.confidence


def _is_one_sided(clauses: list[Clause], opinions: list[TokenOpinion]) -> bool:
    return len({one.polarity for one in opinions}) == 1 and all(c.opener != "contrast" for c in clauses)
