"""The options of the reads, the same in a query string and in a JSON body.

The options of a list are in `whyso.events.ListOptions`, since a placement takes them too.
"""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta

from whyso import limits
from whyso.errors import InvalidError
from whyso.events.declared import ReadBy
from whyso.events.field_types import Id
from whyso.events.fields import read_timestamp
from whyso.events.options import Detail, LanguageCode, ListOptions, MarketName, Options
from whyso.model.cases import Polarity
from whyso.model.periods import EARLIEST, LATEST, Period

RankBy = Literal["blend", "strength", "activation", "given"]
UserId = Annotated[Id | None, Meta(description="Without it, nothing in the answer is personal.")]

FollowUp = Annotated[
    bool, Meta(description="True for more on items that are already shown, which metrics count as no answer.")
]


def _read_last_moment(value: object) -> datetime:
    """Reads a timestamp. A date without a time takes in that whole day."""
    is_day = isinstance(value, str) and len(value.strip()) == 10 and "-" in value
    return read_timestamp(value) + timedelta(days=1, milliseconds=-1) * is_day


class InPeriod(Options, frozen=True, kw_only=True):
    since: Annotated[
        datetime | None, ReadBy(read_timestamp), Meta(description="The first day or moment that counts.")
    ] = None
    until: Annotated[
        datetime | None, ReadBy(_read_last_moment), Meta(description="The last day or moment that counts.")
    ] = None

    @property
    def period(self) -> Period:
        start = round(self.since.timestamp() * 1000) if self.since else EARLIEST
        end = round(self.until.timestamp() * 1000) + 1 if self.until else LATEST
        return Period(min(start, LATEST - 1), min(end, LATEST))

    def check(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise InvalidError(f"since is {self.since:%Y-%m-%d}, which is after until: swap them")


class CaseQuery(InPeriod, frozen=True, kw_only=True):
    item_id: Id
    detail: Annotated[
        Literal["counts", "full"],
        Meta(description="`full` adds a summary, and each aspect's votes in words and its quotes."),
    ] = "counts"
    language: LanguageCode = None
    market: MarketName = None


class ReviewsQuery(InPeriod, frozen=True, kw_only=True):
    item_id: Annotated[Id | None, Meta(description="Without it, the reviews of every item that shows.")] = (
        None
    )
    q: Annotated[
        str, Meta(max_length=limits.QUERY_CHARACTERS, description="Only reviews that hold all these words.")
    ] = ""
    overruled: Annotated[bool, Meta(description="Only reviews with a corrected vote or a hidden quote.")] = (
        False
    )
    aspect: Annotated[str | None, Meta(description="Only reviews that vote on this aspect.")] = None
    polarity: Annotated[Polarity | None, Meta(description="Only reviews with a vote on this side.")] = None
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    market: MarketName = None


class ComplaintsQuery(InPeriod, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=200)] = 50
    format: Literal["json", "csv"] = "json"
    language: LanguageCode = None
    market: MarketName = None


class ProfileQuery(Options, frozen=True, kw_only=True):
    user_id: Id
    language: LanguageCode = None
    market: MarketName = None


class RecommendationQuery(ListOptions, frozen=True, kw_only=True):
    user_id: UserId = None
    placement: Annotated[Id | None, Meta(description="Applies the placement of this name.")] = None
    follow_up: FollowUp = False
    given: frozenset[str] = frozenset()
    """The options that the request named. Even at their default values, they beat a placement's."""


class ExplanationQuery(Options, frozen=True, kw_only=True):
    item_id: Annotated[
        list[Id],
        Meta(
            min_length=1,
            max_length=limits.EXPLANATIONS,
            description="The items to explain, each against the others.",
        ),
    ]
    user_id: UserId = None
    rank_by: RankBy = "strength"
    detail: Detail = "compelling"
    follow_up: FollowUp = False
    language: LanguageCode = None
    market: MarketName = None


class WhyNotQuery(RecommendationQuery, frozen=True, kw_only=True):
    item_id: Annotated[Id, Meta(description="The item that was expected.")]
