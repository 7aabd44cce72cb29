"""Section 5 of "Great Explanations": what explanations hold, and how well their strength ranks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, pvariance
from typing import NamedTuple

from scipy.stats import spearmanr

from whyso.events import Review
from whyso_eval.offline import Detail, OfflineSite
from whyso_eval.report import Figure, Table, mean
from whyso_explain.schema.answers import ExplainedItem

MIN_WRITTEN = 3
"""The reviews that make a user's profile worth a session."""
_KINDS: dict[str, Detail] = {"Basic": "full", "Compelling": "compelling"}
_VARIED_SHARE = 5
"""Ranking is scored on one session in so many: those whose ratings vary most, as in the paper."""

Ratings = Mapping[str, float]


class Session(NamedTuple):
    user_id: str | None
    compared: list[str]
    """The booked item, then its alternatives."""


def sessions_of(reviews: Sequence[Review], sets: Mapping[str, list[str]]) -> list[Session]:
    """Each regular reviewer with the item that they reviewed last or, if there are none, each item."""
    reviewed = defaultdict(list)
    for review in reviews:
        if review.user_id:
            reviewed[review.user_id].append(review.item_id)
    booked = {user_id: items[-1] for user_id, items in reviewed.items() if len(items) >= MIN_WRITTEN}
    sessions = [Session(user_id, sets[item_id]) for user_id, item_id in booked.items() if item_id in sets]
    return sessions or [Session(None, compared) for compared in sets.values()]


def mean_ratings(reviews: Sequence[Review]) -> Ratings:
    given = defaultdict(list)
    for review in reviews:
        if review.rating is not None:
            given[review.item_id].append(review.rating)
    return {item_id: fmean(ratings) for item_id, ratings in given.items()}


def coverage(site: OfflineSite, sets: Mapping[str, list[str]]) -> Table:
    """The best that is said of each item among its alternatives."""
    said = Counter({"A compelling claim": 0, "Weaker claims": 0, "Plain counts": 0, "Nothing": 0})
    reviewed = Counter(said)
    for item_id, compared in sets.items():
        item = next(item for item in site.explain(compared, detail="full") if item.item_id == item_id)
        claims = [claim.compelling for claim in item.pros] + [claim.compelling for claim in item.cons]
        best = list(said)[[any(claims), bool(claims), bool(item.counts), True].index(True)]
        said[best] += 1
        reviewed[best] += item.reviews > 0
    rows: dict[str, Sequence[Figure]] = {
        best: (count, count / len(sets), reviewed[best]) for best, count in said.items()
    }
    title = f"What is said of {len(sets):,} items"
    return Table("coverage", title, ("items", "share", "with reviews"), rows, ["share"])


def section_5(site: OfflineSite, sessions: Sequence[Session], ratings: Ratings) -> Iterator[Table]:
    structures = {}
    rankings = {}
    rated = [session for session in sessions if all(item_id in ratings for item_id in session.compared)]
    rated.sort(key=lambda session: -pvariance([ratings[item_id] for item_id in session.compared]))
    for kind, detail in _KINDS.items():
        # Sorted, or the booked item would win every tie.
        answers = {id(s): site.explain(sorted(s.compared), s.user_id, detail) for s in sessions}
        structures[kind] = _structure([item for answer in answers.values() for item in answer])
        if rated:
            rankings[kind] = _ranking([(s.compared[0], answers[id(s)]) for s in rated], ratings)
    columns = "pros", "cons", "better than", "worse than", "compelling"
    yield Table("structure", f"Explanations in {len(sessions):,} sessions", columns, structures, columns[:4])
    if rankings:
        places = "better above", "better below", "worse above", "worse below"
        title = f"Ranking by strength, in the fifth of {len(rated):,} sessions whose ratings vary most"
        yield Table("ranking", title, ("booked rank", *places, "correlation", "in all"), rankings, places)


def _structure(items: list[ExplainedItem]) -> Sequence[Figure]:
    """Figure 4."""
    return (
        mean(len(item.pros) for item in items),
        mean(len(item.cons) for item in items),
        mean(pro.better_than for item in items for pro in item.pros),
        mean(con.worse_than for item in items for con in item.cons),
        mean(any(p.compelling for p in item.pros) or any(c.compelling for c in item.cons) for item in items),
    )


def _ranking(answers: list[tuple[str, list[ExplainedItem]]], ratings: Ratings) -> Sequence[Figure]:
    """Figure 5. The answers come most varied first."""
    varied = answers[: max(1, len(answers) // _VARIED_SHARE)]
    places = [_around(booked, [item.item_id for item in items], ratings) for booked, items in varied]
    correlations = [_correlation(items, ratings) for _, items in answers]
    return *map(mean, zip(*places, strict=True)), mean(correlations[: len(varied)]), mean(correlations)


def _around(booked: str, ranked: list[str], ratings: Ratings) -> tuple[int, ...]:
    """The booked item's rank, then how many better and worse rated items lie above and below it."""
    place = ranked.index(booked)
    gaps = [ratings[item_id] - ratings[booked] for item_id in ranked]
    sides = gaps[:place], gaps[place:]
    return place + 1, *(sum(sign * gap > 0 for gap in side) for sign in (1, -1) for side in sides)


def _correlation(items: list[ExplainedItem], ratings: Ratings) -> float:
    strengths = [item.strength for item in items]
    stars = [ratings[item.item_id] for item in items]
    is_flat = len(set(strengths)) == 1 or len(set(stars)) == 1
    return 0.0 if is_flat else float(spearmanr(strengths, stars).statistic)
