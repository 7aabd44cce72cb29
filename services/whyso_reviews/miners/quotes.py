"""Chooses the words that a shopper sees beside a claim: a whole thought, on this item and this aspect."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from whyso.events import Review
from whyso.model.cases import BACKUP_BELOW, Polarity, Quote
from whyso.model.domain import Aspect
from whyso_reviews.miners.opinion import MIDDLING_STARS, Mined, Opinion
from whyso_reviews.text import Span, is_safe
from whyso_reviews.text.word_lists import FunctionWords, function_words

LONGEST = 140
_LONGEST_SENTENCE = 10 * LONGEST
"""A longer one is mostly markup, and not worth searching."""
_EASIEST = range(18, 91)
"""The lengths at which a quote says something and is still read at a glance."""
_PER_SECOND = 0.03 / (365.25 * 24 * 3600)
"""Ten years of age cost a quote about as much as doubtful wording does."""
_PER_STAR = 0.15
"""What a quote loses for each star that its review is away from agreeing with it."""

_PAUSE = re.compile(r"[,;:](?!\d)|[()]|\s[-–—]+\s|--|—")
_MARGIN = " \t,;:-–—*•>~=+/"
_LOST_EMOJI = re.compile(r" \?{2,}[.! ]*$")
"""What an export in another encoding leaves of a closing emoji."""
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|&")
_UNTIDY = re.compile(r"![.!]|\.[^\s\d]|,[^\s\d]|:[^\s\d]| [\s,.]|\xa0[\s,.]|i\b(?<!\wi)")
"""Careless typing. Each part starts with a plain character, so that the search skips all others."""
_SECOND_CAPITAL = re.compile(r"\w+ [A-Z][a-z]+ [a-z]")
"""A capitalised second word, which may make a name of the first."""
_OBSCENE_STARTS = ("crap", "bitch", "piss", "suck", "wtf", "scheis", "scheiß", "merd", "mierda", "cazz")
_OBSCENE = re.compile(
    r"fuck|shit|ass(?<!\wass)(?:hole)?\b|" + "|".join(rf"{start}(?<!\w{start})" for start in _OBSCENE_STARTS)
)


class _Names(NamedTuple):
    """What an aspect is called."""

    words: frozenset[str]
    """Each word of its label and its names. None of them is a person's name."""
    pattern: re.Pattern[str]
    """Matches a space and one of its names."""

    def are_in(self, text: str) -> bool:
        """Whether a text holds one of the names, or a word that starts with one."""
        return self.pattern.search(" " + text.lower().replace("-", " ")) is not None


@cache
def _names(label: str, *names: str) -> _Names:
    choices = "|".join(re.escape(name.lower()) for name in names) or "(?!)"
    return _Names(frozenset(" ".join([label, *names]).lower().split()), re.compile(f" (?:{choices})"))


_Excerpt = Callable[[Opinion, _Names, FunctionWords], Iterator[str]]


class Quoter:
    """Finds the quotes in one review."""

    def __init__(self, review: Review, mined: Mined, written_at: datetime) -> None:
        self._review = review
        self._recency = _PER_SECOND * written_at.timestamp()
        self._gists = [(opinion.gist or opinion.quote, opinion) for opinion in mined.opinions]
        self._gists_against = {
            side: [gist for gist, o in self._gists if o.polarity not in (side, "neutral")]
            for side in ("positive", "negative")
        }

    def best(self, opinions: list[Opinion], aspect: Aspect, side: Polarity) -> Quote | None:
        """The best that can be shown of the opinions on one aspect that take this side, or else a backup."""
        said = sorted([o for o in opinions if o.polarity == side], key=attrgetter("confidence"), reverse=True)
        names = _names(aspect.label, *aspect.words)
        score = self._recency - self._disagreement(side)
        return self._best_of([o for o in said if o.quotable], names, self._excerpt, score) or self._best_of(
            [o for o in said if o.backs_up], names, self._backup, score + 2 * BACKUP_BELOW
        )

    def _best_of(
        self, opinions: list[Opinion], names: _Names, excerpt: _Excerpt, base: float
    ) -> Quote | None:
        best = None
        for opinion in opinions:
            if best and base + opinion.confidence <= best.score:
                break
            language = opinion.language
            words = function_words(language)
            if words is None or len(opinion.sentence or opinion.quote) > _LONGEST_SENTENCE:
                continue
            for text in excerpt(opinion, names, words):
                if is_safe(text, language, names.words) and not _OBSCENE.search(text.lower()):
                    score = round(base + opinion.confidence - self._flaws(text, opinion, names, words), 4)
                    if best is None or score > best.score:
                        best = Quote(opinion.aspect, opinion.polarity, text, score, language)
                    break
        return best

    def _excerpt(self, opinion: Opinion, names: _Names, words: FunctionWords) -> Iterator[str]:
        """The parts of an opinion's sentence that state it as a whole thought, the longest first."""
        sentence, clause, gist = _located(opinion)
        part = None if "?" in sentence else self._between_contrasts(opinion, sentence, gist, words)
        if part and _is_stated(sentence[part[0] : part[1]], opinion.polarity, words):
            for start, end in _narrowing(sentence, part, clause, gist):
                text = _trimmed(sentence[start:end], words)
                if (
                    len(text) <= LONGEST
                    and not words.negation.search(sentence, part[0], start)
                    and _is_finished(text, words)
                    and _has_subject(text, words, names, starts_sentence=not start)
                    and not self._holds_other_side(text, opinion)
                ):
                    yield text

    def _backup(self, opinion: Opinion, names: _Names, words: FunctionWords) -> Iterator[str]:
        """The sentence, or less of it. What a "but" adds to praise is never cut off."""
        sentence, clause, gist = _located(opinion)
        turn = words.contrast.search(sentence, gist[1])
        is_praise = opinion.polarity == "positive"
        spans = _narrowing(sentence, (0, len(sentence)), clause, gist)
        for start, end in chain(spans, [(clause[0], gist[1]), gist]):
            cuts_turn = turn and end <= turn.end() and (is_praise or len(sentence) <= LONGEST)
            text = _trimmed(sentence[start:end], words)
            if (
                len(text) <= LONGEST
                and not cuts_turn
                and not words.negation.search(sentence, clause[0], start)
                and _is_finished(text, words)
            ):
                yield text

    def _between_contrasts(
        self, opinion: Opinion, sentence: str, gist: Span, words: FunctionWords
    ) -> Span | None:
        """The part of a sentence between one "but" and the next. None if what follows may take it back."""
        start = 0
        end = len(sentence)
        rest = ""
        for turn in words.contrast.finditer(sentence):
            if turn.end() <= gist[0]:
                if words.concession.fullmatch(turn[0]) and not sentence[start : turn.start()].strip(_MARGIN):
                    return None  # "although it is small, ..."
                start = turn.end()
            elif turn.start() < gist[1]:
                return None
            else:
                end = turn.start()
                rest = sentence[turn.end() :]
                if not self._changes_subject(rest, opinion, words):
                    return None
                return start, end
        following = self._after(sentence)
        if (opening := words.contrast.pattern.match(following)) and not words.concession.match(following):
            return (start, end) if self._changes_subject(following[opening.end() :], opinion, words) else None
        return start, end

    def _after(self, sentence: str) -> str:
        """The start of what follows a sentence in the review."""
        return self._review.text.partition(sentence)[2][:LONGEST].lstrip(_MARGIN + ".!\n")

    def _changes_subject(self, rest: str, opinion: Opinion, words: FunctionWords) -> bool:
        """Whether what follows a "but" has a subject of its own, and is about other aspects only."""
        about = {o.aspect for gist, o in self._gists if gist in rest}
        return bool(about and opinion.aspect not in about and words.articles.match(rest.lstrip(_MARGIN)))

    def _holds_other_side(self, text: str, opinion: Opinion) -> bool:
        return any(gist in text for gist in self._gists_against[opinion.polarity])

    def _flaws(self, text: str, opinion: Opinion, names: _Names, words: FunctionWords) -> float:
        """How far a quote is from a whole sentence of an easy length that names this aspect alone."""
        others = {o.aspect for gist, o in self._gists if o.quotable and gist in text}
        return (
            0.2 * (len(text) not in _EASIEST)
            + 0.1 * (not names.are_in(text))
            + 0.3 * (1 - len(opinion.gist or text) / len(text))
            + 0.2 * (opinion.polarity == "positive" and bool(words.negation.search(text)))
            + 0.2
            * bool(text[0].islower() and words.unfinished.match(text) and not words.articles.match(text))
            + 0.15 * (text != (opinion.sentence or opinion.quote))
            + 0.15 * (not text[0].isupper())
            + 0.05 * (text[-1] not in ".!")
            + 0.3 * text.isupper()
            + 0.1 * bool(_UNTIDY.search(text) or _SECOND_CAPITAL.match(text))
            + 0.05 * len(others - {opinion.aspect})
        )

    def _disagreement(self, side: Polarity) -> float:
        lean = (self._review.rating or MIDDLING_STARS) - MIDDLING_STARS
        return _PER_STAR * max(0, lean if side == "negative" else -lean)


def _located(opinion: Opinion) -> tuple[str, Span, Span]:
    """An opinion's sentence, and where its quote and its gist are in it."""
    sentence = opinion.sentence or opinion.quote
    gist = opinion.gist or opinion.quote
    start = sentence.find(opinion.quote)
    first = sentence.find(gist, start)
    return sentence, (start, start + len(opinion.quote)), (first, first + len(gist))


def _narrowing(sentence: str, part: Span, clause: Span, gist: Span) -> Iterator[Span]:
    """A part of a sentence, then less and less of it around the gist, cut at marks or a clause's end."""
    yield part
    start, end = part
    for pause in _PAUSE.finditer(sentence, *part):
        if pause.end() <= gist[0]:
            start = pause.end()
        elif pause.start() >= gist[1]:
            end = pause.start()
            break
    inner = max(clause[0], start), min(clause[1], end)
    for span in dict.fromkeys([(part[0], end), (start, part[1]), (start, end), (start, inner[1]), inner]):
        if span != part:
            yield span


def _trimmed(text: str, words: FunctionWords) -> str:
    """A text without the marks at its ends, and without an "and" before a clause that has a subject."""
    text = _LOST_EMOJI.sub("", text).strip(_MARGIN)
    if text[:1].islower() and (link := words.links.match(text)) and link[0].islower() and len(link[0]) <= 3:
        rest = text[link.end() :].lstrip(_MARGIN)
        return rest if words.articles.match(rest) else text
    return text


def _is_stated(text: str, side: Polarity, words: FunctionWords) -> bool:
    """Whether a text says something of this item as a fact. A wish can only be a complaint."""
    wished = side == "positive" and words.wish.search(text)
    return not (wished or words.condition.search(text))


def _is_finished(text: str, words: FunctionWords) -> bool:
    """Whether a text is more than a word, and does not break off: "Bar" and "it is easy to" fail."""
    backwards = _WORD.finditer(text[::-1])
    last = next(backwards, None)
    if not (last and next(backwards, None)) or text.count("(") != text.count(")") or text.count('"') % 2:
        return False
    is_closed = text[-1] in ".!" and not text.endswith("..")
    return not (words.articles if is_closed else words.unfinished).fullmatch(last[0][::-1])


def _has_subject(text: str, words: FunctionWords, names: _Names, starts_sentence: bool) -> bool:
    """Whether a text says what it is about, or at least starts where its writer did."""
    if starts_sentence and not text[0].islower():
        return True
    if words.articles.match(text):
        return True
    return not words.unfinished.match(text) and (starts_sentence or names.are_in(text))
