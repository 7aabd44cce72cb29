"""The options of the reads, the same in a query string and in a JSON body."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from whyso import limits
from whyso.errors import InvalidError, choose_from, shown
from whyso.events import Kind
from whyso.events.fields import read_id, read_timestamp
from whyso.model.cases import Polarity
from whyso.model.periods import EARLIEST, LATEST, Period

Id = Annotated[
    str,
    Field(min_length=1, max_length=limits.ID_CHARACTERS),
    BeforeValidator(read_id),
]
FilterText = Annotated[str, Field(pattern=r"(?s)^[^:]+:.+$", max_length=2 * limits.ID_CHARACTERS)]
LanguageCode = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,4}$")]
RankBy = Literal["blend", "strength", "activation", "given"]

_listed = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class Options(BaseModel):
    """Refuses an option that does not exist, which would otherwise be a silently wrong answer."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _name_mistakes(cls, given: object) -> object:
        for name in given.keys() - cls.__pydantic_fields__.keys() if isinstance(given, dict) else ():
            raise InvalidError(
                f"there is no option {shown(name)}: {choose_from(name, cls.__pydantic_fields__)}"
            )
        return given


def _last_moment(value: object) -> datetime:
    """A date without a time takes in that whole day."""
    is_day = isinstance(value, str) and len(value.strip()) == 10 and "-" in value
    return read_timestamp(value) + timedelta(days=1, milliseconds=-1) * is_day


class InPeriod(Options):
    since: Annotated[datetime | None, BeforeValidator(read_timestamp)] = None
    """The first day or moment that counts."""
    until: Annotated[datetime | None, BeforeValidator(_last_moment)] = None
    """The last day or moment that counts."""

    @property
    def period(self) -> Period:
        start = round(self.since.timestamp() * 1000) if self.since else EARLIEST
        end = round(self.until.timestamp() * 1000) + 1 if self.until else LATEST
        return Period(min(start, LATEST - 1), min(end, LATEST))

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise InvalidError(f"since is {self.since:%Y-%m-%d}, which is after until: swap them")
        return self


class Worded(Options):
    language: LanguageCode | None = None
    """Of the wording and of the quotes that are preferred, such as `de`. By default the domain's."""


class CaseQuery(InPeriod, Worded):
    item_id: Id
    detail: Literal["counts", "full"] = "counts"
    """`full` adds a summary, and each aspect's votes in words and its quotes."""


class ReviewsQuery(InPeriod):
    item_id: Id
    aspect: str | None = None
    """Only reviews that vote on this aspect."""
    polarity: Polarity | None = None
    """Only reviews with a vote on this side."""
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    limit: Annotated[int, Field(ge=1, le=100)] = 20


class ComplaintsQuery(InPeriod, Worded):
    limit: Annotated[int, Field(ge=1, le=200)] = 50


class ProfileQuery(Worded):
    user_id: Id


class Query(Worded):
    user_id: Id | None = None
    """Without it, nothing in the answer is personal."""
    detail: Literal["compelling", "full"] = "compelling"
    """`full` lists every pro and con, not only the compelling ones, and more reasons."""


class RecommendationQuery(Query):
    kind: Kind = "related"
    """The kind of list."""
    placement: Id | None = None
    """Applies the placement of this name."""
    limit: Annotated[int, Field(ge=1, le=limits.RECOMMENDATIONS)] = 10
    filter: Annotated[list[FilterText], Field(max_length=100), _listed] = Field(default_factory=list)
    """`city:Paris`, or a range of numbers or dates: `price:50..120`. OR within an attribute, AND between."""
    without: Annotated[list[FilterText], Field(max_length=100), _listed] = Field(default_factory=list)
    """Leaves out the items that any of these filters would let pass."""
    min_rating: Annotated[float, Field(ge=1, le=5)] | None = None
    """Only items with this mean rating or more."""
    exclude: Annotated[list[Id], Field(max_length=limits.CANDIDATES), _listed] = Field(default_factory=list)
    """Items to leave out."""
    like: Annotated[list[Id], Field(max_length=limits.RECOMMENDATIONS), _listed] = Field(default_factory=list)
    """Spread from these items, not from the trail: one for an item's page, several for a cart."""
    candidate: Annotated[list[Id] | None, Field(max_length=limits.CANDIDATES)] = None
    """Choose only among these items."""
    better_at: str | None = None
    """With one `like`: only related items that reviewers rate clearly higher than it on this aspect."""
    include_seen: bool = False
    """Whether items that the user has clicked or bought may be recommended."""
    rank_by: Literal["blend", "strength", "activation"] | None = None
    """By default `blend`, but a kind that spreads no activation keeps its own order."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind in ("buy_again", "recently_viewed") and self.user_id is None:
            raise InvalidError(f"kind is {self.kind}, which is a user's own list: give user_id")
        return self


class ExplanationQuery(Query):
    item_id: Annotated[list[Id], Field(min_length=1, max_length=limits.EXPLANATIONS), _listed]
    """The items to explain, each against the others."""
    rank_by: RankBy = "strength"


class WhyNotQuery(RecommendationQuery):
    item_id: Id
    """The item that was expected."""
