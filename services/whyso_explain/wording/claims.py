"""Pros, cons and plain counts in words. They say what was measured: most cons are still liked by most."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

from whyso_explain.schema.answers import CaseAnswer, Opinion
from whyso_explain.wording.grammar import capitalised
from whyso_explain.wording.language import KEPT_TEXTS, Language

_ASPECTS_SUMMED_UP = 3
_OPINIONS: tuple[Opinion, ...] = "praised", "mixed", "criticised"


class Claim(NamedTuple):
    """What a summary says of a pro or a con."""

    aspect: str
    beaten: int
    """How many of the alternatives a pro beats, or how many beat a con."""
    alternatives: int
    share: str
    """Its `share_text`."""


@lru_cache(KEPT_TEXTS)
def share_text(language: Language, positive: int, negative: int, since: date | None) -> str:
    """92% positive since June 2024."""
    return language.say(
        "share", percent=_percent(language, positive, negative), since=_since(language, since)
    )


@lru_cache(KEPT_TEXTS)
def claim_text(language: Language, is_pro: bool, beaten: int, alternatives: int, share: str) -> str:
    """Rated higher than 7 of 9 alternatives (92% positive)."""
    return language.fill("pro" if is_pro else "con", beaten=beaten, count=alternatives, share=share)


@lru_cache(KEPT_TEXTS)
def count_text(
    language: Language,
    aspect: str,
    positive: int,
    negative: int,
    reviews: int,
    since: date | None,
    one_vote: bool,
) -> str:
    """Words votes among those who gave an opinion: "3 of 4 opinions on the sound are positive".

    Where every review gave one, it reads "3 of 4 reviews praise the sound (1 against)".
    """
    words = language.aspects[aspect]._asdict()
    period = _since(language, since)
    if positive == negative:
        return language.fill("split", count=positive, since=period, **words)
    total = positive + negative
    most = max(positive, negative)
    rest = total - most
    if one_vote and total < reviews:
        message = f"{'most' if rest else 'all'}_{'positive' if positive > negative else 'negative'}"
        return language.fill(message, some=most, count=total, since=period, **words)
    side = "praise" if positive > negative else "criticism"
    subject = language.fill("of_reviews" if one_vote else "of_mentions", some=most, count=total, since=period)
    text = language.fill(side, subject=subject, count=most, **words)
    return language.fill(f"{side}_disputed", text=text, count=rest) if rest else text


@lru_cache(KEPT_TEXTS)
def verdict(language: Language, pro: Claim | None, con: Claim | None) -> str:
    """Guests rate it higher than 7 of 9 alternatives for service, but lower than 6 of 9 for value."""
    if pro is None and con is None:
        return ""
    message = "rated_higher_lower" if pro and con else "rated_higher" if pro else "rated_lower"
    higher = _comparison(language, "higher", pro) if pro else ""
    lower = _comparison(language, "lower_too" if pro else "lower", con) if con else ""
    return capitalised(language.template(message)(reviewers=language.reviewers, higher=higher, lower=lower))


@lru_cache(KEPT_TEXTS)
def _comparison(language: Language, message: str, claim: Claim) -> str:
    words = language.aspects[claim.aspect]._asdict()
    return language.fill(message, beaten=claim.beaten, count=claim.alternatives, share=claim.share, **words)


def better_text(
    language: Language, aspect: str, rival: str, share: str, theirs: tuple[int, int] | None
) -> str:
    """Rated higher than A for comfort. `theirs` are the rival's positive and negative votes, if they show."""
    if theirs:
        share = language.say("share_against", share=share, percent=_percent(language, *theirs))
    return language.say("better_at", rival=rival, share=share, **language.aspects[aspect]._asdict())


def case_summary(language: Language, case: CaseAnswer) -> str:
    """The most mentioned aspects of each opinion. One that has changed is told as it is now."""
    groups: dict[tuple[Opinion, date | None], list[str]] = {(opinion, None): [] for opinion in _OPINIONS}
    for aspect in case.aspects:
        opinion = aspect.opinion
        since = None
        if aspect.recent and aspect.recent.opinion != opinion:
            opinion = aspect.recent.opinion
            since = aspect.recent.since
        if opinion:
            groups.setdefault((opinion, since), []).append(language.aspects[aspect.aspect].the_aspect)
    sentences: list[str] = []
    for (opinion, since), named in groups.items():
        if named:
            who = language.say("they") if sentences else language.reviewers
            text = language.say(opinion, reviewers=who, aspects=language.listed(named[:_ASPECTS_SUMMED_UP]))
            if since:
                text = language.say("changed", text=text, month=language.date(since, "month_pattern"))
            sentences.append(capitalised(text))
    return " ".join(sentences)


def _since(language: Language, since: date | None) -> str:
    return language.say("since", month=language.date(since, "month_pattern")) if since else ""


def _percent(language: Language, positive: int, negative: int) -> str:
    """The share of praise in words. It is rounded to 0% or 100% only if that is exact."""
    percent = round(100 * positive / (positive + negative))
    return language.say("percent", number=min(max(percent, 1 if positive else 0), 99 if negative else 100))
