"""One item's case: its votes, what they amount to in words, and the reviews behind them."""

from itertools import islice

from whyso.model.cases import POLARITIES, TENTHS, Polarity, importance
from whyso.model.periods import ALL_TIME, Period, first_day
from whyso.settings.ranking import ConsShown
from whyso_explain.opinions.comparing import opinion_of
from whyso_explain.schema.answers import CaseAnswer, CaseAspect, RecentVotes
from whyso_explain.snapshot.quotes import REVIEWS_QUOTED, Subject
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
