"""Are claims true? Each is set against the stars that reviewers gave that aspect."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from whyso.errors import InvalidError
from whyso.events import Review
from whyso_eval.offline import OfflineSite
from whyso_eval.report import Figure, Table, mean
from whyso_explain.schema.answers import ExplainedItem
from whyso_import.headers import squashed

MIN_STARS = 5
"""The ratings of an aspect that an item needs before their mean is trusted."""

Stars = Mapping[tuple[str, str], float]


def mean_stars(reviews: Iterable[Review], site: OfflineSite) -> Stars:
    """The mean of the reviews' own stars, by item and aspect."""
    aspects = site.snapshot.domain.aspects
    names = {squashed(spelling): name for name in aspects for spelling in (aspects[name].label, name)}
    given = defaultdict(list)
    for review in reviews:
        for spelling, stars in review.aspect_ratings.items():
            if aspect := names.get(squashed(spelling)):
                given[site.snapshot.graph.names.resolve(review.item_id), aspect].append(stars)
    if trusted := {subject: fmean(stars) for subject, stars in given.items() if len(stars) >= MIN_STARS}:
        return trusted
    raise InvalidError(
        f"no item has {MIN_STARS} ratings of one of the domain's aspects: give reviews with aspect_ratings, "
        "or a file of them with --stars"
    )


def score_claims(site: OfflineSite, sets: Mapping[str, list[str]], stars: Stars) -> Table:
    claims: defaultdict[str, list[bool | None]] = defaultdict(list)
    for item_id, compared in sets.items():
        item = next(item for item in site.explain(compared) if item.item_id == item_id)
        for aspect, side in _claims(item):
            claims[aspect].append(_is_confirmed(item_id, aspect, side, compared, stars))

    def figures(verdicts: list[bool | None]) -> Sequence[Figure]:
        checked = [verdict for verdict in verdicts if verdict is not None]
        return len(verdicts), len(checked), len(checked) / len(sets), mean(checked)

    rows = {"All claims": figures([verdict for verdicts in claims.values() for verdict in verdicts])}
    rows |= {aspect: figures(claims[aspect]) for aspect in sorted(claims) if set(claims[aspect]) != {None}}
    title = f"Compelling claims about {len(sets):,} items, against reviewers' own stars"
    return Table("claims", title, ("claims", "checkable", "an item", "confirmed"), rows, ["confirmed"])


def _claims(item: ExplainedItem) -> list[tuple[str, int]]:
    return [(pro.aspect, 1) for pro in item.pros] + [(con.aspect, -1) for con in item.cons]


def _is_confirmed(item_id: str, aspect: str, side: int, compared: list[str], stars: Stars) -> bool | None:
    """Whether the stars put the item on that side of most alternatives; None if it has too few."""
    if (item_id, aspect) not in stars:
        return None
    others = (stars[other, aspect] for other in compared if (other, aspect) in stars)
    gaps = [side * (stars[item_id, aspect] - theirs) for theirs in others]
    return sum(gap > 0 for gap in gaps) > sum(gap < 0 for gap in gaps)
