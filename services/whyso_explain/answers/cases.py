"""One item's case: its votes, what they amount to in words, and the reviews behind them."""

from collections.abc import Iterator
from itertools import islice

from whyso.events.stamps import as_datetime
from whyso.model.cases import POLARITIES, TENTHS, CountedReview, Polarity, importance
from whyso.model.periods import ALL_TIME, Period, first_day
from whyso.settings.ranking import ConsShown
from whyso_explain.opinions.comparing import opinion_of
from whyso_explain.schema.answers import CaseAnswer, CaseAspect, ListedReview, Quoted, RecentVotes, ReviewPage
from whyso_explain.schema.queries import ReviewsQuery
from whyso_explain.snapshot.quotes import REVIEWS_QUOTED, Subject, quoted
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording.claims import case_summary, count_text


def case_of(
    node: int,
    snapshot: Snapshot,
    period: Period = ALL_TIME,
    cons: ConsShown = "quotes",
    code: str | None = None,
) -> CaseAnswer:
    """Where cons are hidden, it lists only the aspects that are liked well enough to be a pro."""
    tally = snapshot.tally(node, period)
    settings = snapshot.settings.opinions
    (reviews, ratings, tenths), *votes = tally.tolist()
    shares = importance(tally[1:].sum(axis=1, dtype=float))
    recent = snapshot.cases.recent_votes[node]
    language = snapshot.languages.nearest(code)
    aspects = []
    for a, (name, aspect) in enumerate(language.aspects.items()):
        good, bad, neutral = votes[a]
        liked = good / (good + bad) if good + bad else None
        opinion = opinion_of(good, bad, reviews, settings)
        found = CaseAspect(name, aspect.label, good, bad, neutral, liked, shares.item(a), opinion)
        lately_good, lately_bad, among, since = recent[a].tolist()
        if since and period == ALL_TIME:
            lately = opinion_of(lately_good, lately_bad, among, settings)
            if cons != "hidden" or lately == "praised":
                found.recent = RecentVotes(first_day(since), lately_good, lately_bad, lately)
        is_liked = (liked or 0) > settings.pro_above and (found.recent or not since or period != ALL_TIME)
        if found.importance and (is_liked or cons != "hidden"):
            aspects.append(found)
    return CaseAnswer(
        item_id=snapshot.index.item_id(node),
        label=snapshot.index.label(node),
        reviews=reviews,
        rating=tenths / TENTHS / ratings if ratings else None,
        aspects=sorted(aspects, key=lambda aspect: -aspect.importance),
        language=language.code,
    )


def described(case: CaseAnswer, snapshot: Snapshot, node: int, period: Period, cons: ConsShown) -> CaseAnswer:
    """Adds words and quotes to a case."""
    sides: tuple[Polarity, ...] = POLARITIES[: 2 if cons == "quotes" else 1]
    language = snapshot.languages.nearest(case.language)
    subjects = [
        Subject(
            case.item_id,
            aspect.aspect,
            side,
            since=aspect.recent.since if aspect.recent else None,
            language=language.iso_code,
        )
        for aspect in case.aspects
        for side in sides
    ]
    if period == ALL_TIME:
        quotes = iter(snapshot.quotes.quotes(subjects))
    else:
        reviews = list(islice(snapshot.reviews(node, period), REVIEWS_QUOTED))
        quotes = (snapshot.quotes.among(reviews, subject) for subject in subjects)
    one_vote = snapshot.settings.opinions.one_vote
    for aspect in case.aspects:
        aspect.quotes = [quote for _ in sides for quote in next(quotes)]
        counts = aspect.positive, aspect.negative, case.reviews
        aspect.text = count_text(language, aspect.aspect, *counts, None, one_vote) if any(counts[:2]) else ""
    case.summary = case_summary(language, case)
    return case


def page_of(reviews: Iterator[CountedReview], query: ReviewsQuery) -> ReviewPage:
    def is_wanted(counted: CountedReview) -> bool:
        return (query.aspect, query.polarity) == (None, None) or any(
            query.aspect in (None, aspect) and query.polarity in (None, *sides)
            for aspect, sides in _sides(counted).items()
        )

    end = query.offset + query.limit
    found = list(islice(filter(is_wanted, reviews), query.offset, end + 1))
    return ReviewPage(list(map(_listed, found[: query.limit])), end if len(found) > query.limit else None)


def _sides(counted: CountedReview) -> dict[str, list[Polarity]]:
    return {
        aspect: [side for side, count in zip(POLARITIES, votes, strict=True) if count]
        for aspect, votes in counted.contribution.votes.items()
    }


def _listed(counted: CountedReview) -> ListedReview:
    review, time, contribution, quotes_hidden = counted
    quotes: dict[str, list[Quoted]] = {}
    for quote in contribution.quotes:
        quotes.setdefault(quote.aspect, []).append(quoted(review.review_id, quote, time))
    written = review.review_id, as_datetime(time), review.rating, review.title, review.text
    return ListedReview(*written, _sides(counted), quotes, quotes_hidden)
