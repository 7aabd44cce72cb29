"""The quotes that claims show, kept in memory until an item's reviews change."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from msgspec import Struct

from whyso.events.stamps import as_datetime
from whyso.model.cases import BACKUP_BELOW, Polarity, Quote
from whyso.model.overruling import CountedReview
from whyso.settings import Showing
from whyso_explain.schema.answers import Quoted

REVIEWS_QUOTED = 500
"""The quotes of a period come from its newest so many reviews."""
_SUBJECTS_KEPT = 30_000
_DEPTHS = (1, 4, 40)
"""How many stored quotes to read for each one shown: at first, and again while too many are blocked or alike.
"""


class Subject(Struct, frozen=True, gc=False):
    item_id: str
    aspect: str
    polarity: Polarity
    is_claim: bool = False
    """Whether the quotes are for a pro or a con. Those show a weak quote rather than none."""
    since: date | None = None
    """The first day of the votes that it illustrates. Older quotes show only if there are no others."""
    language: str = "en"
    """Quotes in this language come first."""


QuoteSource = Callable[[Sequence[Subject], int], list[list[tuple[float, Quoted]]]]
"""Reads stored quotes. For each subject it gives up to so many, with their scores, from each of English, the
subject's language and all other languages.
"""


def quoted(review_id: str, quote: Quote, time: int) -> Quoted:
    return Quoted(review_id, quote.text, quote.language, quote.polarity, as_datetime(time).date())


def no_quotes(subjects: Sequence[Subject], depth: int) -> list[list[tuple[float, Quoted]]]:
    return [[] for _ in subjects]


class QuoteCache:
    def __init__(self, names_of: Callable[[str], list[str]], settings: Showing, source: QuoteSource) -> None:
        """Takes a function that gives the ids under which an item has reviews, and one that reads quotes."""
        self._names_of = names_of
        self._source = source
        self._shown = settings.quotes
        words = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in settings.blocked_words)
        self._blocked = re.compile(rf"(?<!\w)(?:{words or '(?!)'})(?!\w)", re.IGNORECASE)
        self._kept: dict[Subject, list[Quoted]] = {}
        self._subjects: dict[str, set[Subject]] = {}
        """The subjects whose quotes are in memory, by item id. The item that was read first is dropped first.
        """
        self._prefetched: set[str] = set()

    def drop(self, item_ids: Iterable[str]) -> None:
        for item_id in item_ids:
            self._prefetched.discard(item_id)
            for subject in self._subjects.pop(item_id, ()):
                del self._kept[subject]

    def quotes(self, subjects: Sequence[Subject]) -> list[list[Quoted]]:
        if len(self._kept) > _SUBJECTS_KEPT:
            self.drop(list(self._subjects)[: len(self._subjects) // 4])
        missing = [subject for subject in subjects if subject not in self._kept]
        for depth in _DEPTHS:
            if missing:
                missing = self._read(missing, depth * self._shown)
        return [self._kept[subject] for subject in subjects]

    def prefetch(self, item_id: str, subjects: Sequence[Subject]) -> None:
        """Reads quotes of an item before a request asks for them."""
        self.quotes(subjects)
        self._prefetched.add(item_id)

    def is_prefetched(self, item_id: str) -> bool:
        return item_id in self._prefetched

    def among(self, reviews: Sequence[CountedReview], subject: Subject) -> list[Quoted]:
        """The best quotes on a subject from the given reviews, such as those of one period."""
        scored = [
            (quote.score, quoted(counted.review.review_id, quote, counted.time))
            for counted in reviews
            for quote in counted.shown_quotes
            if (quote.aspect, quote.polarity) == (subject.aspect, subject.polarity)
        ]
        return self._best(scored, subject)

    def _read(self, subjects: list[Subject], depth: int) -> list[Subject]:
        """Reads up to `depth` quotes for each subject, and keeps the best.

        Returns the subjects that got too few good ones and have more to read.
        """
        parts = [
            [Subject(name, s.aspect, s.polarity, language=s.language) for name in self._names_of(s.item_id)]
            for s in subjects
        ]
        found = iter(
            (self._source if depth else no_quotes)([part for group in parts for part in group], depth)
        )
        short = []
        for subject, group in zip(subjects, parts, strict=True):
            scored = [quote for _ in group for quote in next(found)]
            best = self._best(scored, subject)
            is_short = len(scored) >= depth and (len(best) < self._shown or not _is_recent(best, subject))
            if is_short and depth < _DEPTHS[-1] * self._shown:
                short.append(subject)
            else:
                self._kept[subject] = best
                self._subjects.setdefault(subject.item_id, set()).add(subject)
        return short

    def _best(self, scored: list[tuple[float, Quoted]], subject: Subject) -> list[Quoted]:
        distinct: dict[str, Quoted] = {}
        for score, quote in sorted(scored, key=lambda pair: (pair[0], pair[1].review_id), reverse=True):
            if score < BACKUP_BELOW and (distinct or not subject.is_claim):
                break
            if not self._blocked.search(quote.text):
                distinct.setdefault(re.sub(r"\W", "", quote.text.casefold()), quote)
        recent = [quote for quote in distinct.values() if _is_recent([quote], subject)]
        return sorted(recent or distinct.values(), key=lambda quote: quote.language != subject.language)[
            : self._shown
        ]


def _is_recent(quotes: list[Quoted], subject: Subject) -> bool:
    return subject.since is None or all(quote.date >= subject.since for quote in quotes)
