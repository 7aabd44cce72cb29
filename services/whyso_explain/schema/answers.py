"""The shapes of the explanation service's answers."""

from datetime import date, datetime
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from whyso.events import Arm, Stop, Weight
from whyso.events.options import Kind
from whyso.model.cases import Polarity
from whyso.model.overruling import Correction

Source = Literal["activation", "fallback", "given", "bestsellers", "trending", "new", "history", "pinned"]
Origin = Literal["view", "cart", "purchase", "context", "like", "search", "bestsellers", "trending", "new"]
ImportanceSource = Literal["own_reviews", "read_reviews", "clicked_items", "weights", "crowd"]


class WordedPath(Struct, gc=False):
    """A way that energy really took, from the reason's start to the item."""

    nodes: list[str]
    labels: list[str]
    relations: list[str]
    length: int
    text: str
    words: list[str] | UnsetType = UNSET
    """On a path with a step by shared_words: the phrases that its text quotes."""


class Reason(Struct, gc=False):
    """One click's, or one context's, part of an item's activation."""

    start: str
    label: str
    action: Origin
    exogenous: bool
    age: int
    energy: float
    brief: str
    text: str
    paths: list[WordedPath] | UnsetType = UNSET
    """Not in a brief answer."""


class Quoted(Struct, frozen=True):
    review_id: str
    text: str
    language: str
    """The ISO 639 code of the language that the text is in."""
    polarity: Polarity
    date: date
    """When the review was written."""


class CardQuote(Quoted, frozen=True):
    """The one quote of an item in a brief answer."""

    aspect: str

    @classmethod
    def of(cls, quote: Quoted, aspect: str) -> "CardQuote":
        return cls(quote.review_id, quote.text, quote.language, quote.polarity, quote.date, aspect)


class _Votes(Struct, gc=False):
    """What every kind of finding has."""

    aspect: str
    label: str
    importance: float
    sentiment: float
    positive: int
    negative: int
    since: date | None
    """The votes are those from this day on. Null if they are all that there are."""
    text: str


class Finding(_Votes):
    """What an item's reviews say about one aspect. A brief answer leaves out `quotes`."""

    quotes: list[Quoted] | UnsetType = UNSET


class Pro(_Votes):
    """An aspect that reviewers like, and like more than at the `alternatives`.

    A brief answer leaves out `alternatives` and `quotes`.
    """

    better_than: float
    compelling: bool
    alternatives: list[str] | UnsetType = UNSET
    quotes: list[Quoted] | UnsetType = UNSET


class Con(_Votes):
    """An aspect that reviewers like less than at the `alternatives`.

    A brief answer leaves out `alternatives` and `quotes`.
    """

    worse_than: float
    compelling: bool
    alternatives: list[str] | UnsetType = UNSET
    quotes: list[Quoted] | UnsetType = UNSET


class FeedbackOption(Struct, frozen=True, gc=False):
    """Send `stop` in a feedback event to act on it, and as `unstop` to undo it."""

    text: str
    stop: Stop
    mild: bool = False
    """With `--method paper`: it only takes energy from the item, which may well stay in the list."""


class ExplainedItem(Struct, kw_only=True, gc=False):
    """An item of an answer, with why it is there and what its reviews say."""

    item_id: str
    label: str
    attributes: dict[str, Any]
    source: Source
    score: float
    activation: float
    strength: float
    summary: str
    strongest_link: str | UnsetType = UNSET
    """With `like`: the sentence of the summary that says what links the item to those items."""
    reasons: list[Reason] = []
    other_energy: float
    reviews: int
    rating: float | None
    """The mean of all its stars."""
    pros: list[Pro] = []
    cons: list[Con] = []
    counts: list[Finding] = []
    better_at: Finding | None = None
    """How it does on the aspect that the request's `better_at` names."""
    quote: CardQuote | UnsetType = UNSET
    """Only in a brief answer: the best of its findings' quotes, if they have any."""
    feedback: list[FeedbackOption] | UnsetType = UNSET
    """Not in a brief answer."""
    promoted: bool = False
    """Whether a pin or a boost of the shop's favoured it."""


class Answer(Struct):
    """Ranked items, each explained against the others."""

    recommendation_id: str
    items: list[ExplainedItem]
    importance_sources: list[ImportanceSource]
    language: str
    """Of the wording: the one that was asked for, if the site has it."""
    currency: str | None
    """The ISO 4217 code of the items' prices, if the domain gives one."""
    missing: list[str] = []
    kind: Kind | UnsetType = UNSET
    """The kind of list, if a placement applies."""
    arm: Arm | UnsetType = UNSET
    """The user's arm, if an experiment applies."""
    market: str | UnsetType = UNSET
    """That of the request or of its placement, unless it is the home market."""


Opinion = Literal["praised", "mixed", "criticised"]


class RecentVotes(Struct):
    """The votes on which an item is compared, where older ones are left out."""

    since: date
    positive: int
    negative: int
    opinion: Opinion | None


class CaseAspect(Struct):
    aspect: str
    label: str
    positive: int
    negative: int
    neutral: int
    sentiment: float | None
    importance: float
    opinion: Opinion | None
    """What the votes amount to. Null if they are too few to say."""
    recent: RecentVotes | None = None
    text: str | UnsetType = UNSET
    """With `detail=full`: the votes in words."""
    quotes: list[Quoted] | UnsetType = UNSET
    """With `detail=full`: the best praise, and then the best complaints."""


class CaseAnswer(Struct):
    """What an item's reviews say, most mentioned first."""

    item_id: str
    label: str
    reviews: int
    rating: float | None
    aspects: list[CaseAspect]
    language: str
    summary: str | UnsetType = UNSET
    """With `detail=full`: the aspects' opinions in words."""


class ListedReview(Struct):
    review_id: str
    item_id: str
    label: str
    """Its item's."""
    timestamp: datetime
    rating: float | None
    title: str
    text: str
    votes: dict[str, list[Polarity]]
    """The sides that it takes on each aspect."""
    quotes: dict[str, list[Quoted]]
    """What may be quoted of it on each aspect, unless it is hidden."""
    quotes_hidden: bool
    """Whether all of its quotes are."""
    hidden_aspects: list[str]
    """The aspects whose quotes were hidden singly."""
    corrections: dict[str, Correction]
    """The owner's, by aspect. `votes` and `quotes` follow them."""


class ReviewPage(Struct):
    """Reviews, newest first."""

    reviews: list[ListedReview]
    next_offset: int | None
    """The `offset` of the next page, if there is one."""
    aspect_labels: dict[str, str]


class MonthOfComplaints(Struct):
    month: str
    """Such as 2024-06."""
    negative: int
    reviews: int


class Elsewhere(Struct):
    """The complaints about one aspect in all the reviews of the other items."""

    negative: int
    reviews: int


class Complaint(Struct):
    """An aspect on which a clearly greater share of an item's reviews complain than before."""

    item_id: str
    label: str
    aspect: str
    aspect_label: str
    since: datetime
    """When its period begins. Unless the request gave one, it may differ from the report's."""
    negative: int
    reviews: int
    negative_before: int
    reviews_before: int
    before_since: date
    """The time before runs from this day to `since`."""
    elsewhere: Elsewhere | None
    """What a new item, which has hardly any reviews from before, is compared with. Null for the others."""
    p_value: float
    """How often chance alone would give such a rise."""
    months: list[MonthOfComplaints]
    """Oldest first, with no gaps."""
    words: list[str]
    """The words or phrases that set its complaints apart, the most telling first."""
    quotes: list[Quoted]


class Complaints(Struct):
    """The surest first."""

    since: datetime | None
    """Null only if none was given and there are no reviews."""
    complaints: list[Complaint]


class ProfileClick(Struct):
    item_id: str
    label: str | None
    action: str
    timestamp: datetime


class ProfilePurchase(Struct):
    item_id: str
    label: str | None
    timestamp: datetime
    order_id: str | None
    price: float | None
    quantity: float
    currency: str | None
    """That of the market in which it was ordered, where that is known."""


class ProfileReview(Struct):
    """A review that the user wrote or read. Only one that they wrote has the last four fields."""

    review_id: str
    item_id: str
    label: str | None
    timestamp: datetime
    rating: float | None = None
    excerpt: str = ""
    praises: list[str] = []
    criticises: list[str] = []


class ProfileListClick(Struct):
    item_id: str
    placement: str
    timestamp: datetime


class ProfileContext(Struct):
    node: str | None
    """Null for a search."""
    timestamp: datetime
    query: str | UnsetType = UNSET


class Profile(Struct):
    """All that is held on a user. Clicks, purchases and contexts come newest first."""

    clicks: list[ProfileClick]
    purchases: list[ProfilePurchase]
    contexts: list[ProfileContext]
    lists_seen: list[datetime]
    """When each placement's list that they saw was given."""
    list_clicks: list[ProfileListClick]
    arms: dict[str, Arm]
    """By experiment."""
    importance: dict[str, float]
    aspect_labels: dict[str, str]
    importance_sources: list[ImportanceSource]
    stops: list[Stop]
    stop_texts: list[str]
    weights: list[Weight]
    reviews_written: list[str]
    reviews_read: list[str]
    reviews: list[ProfileReview]
    previous_ids: list[str]


Verdict = Literal[
    "recommended",
    "unknown",
    "hidden",
    "unavailable",
    "filtered",
    "stopped",
    "seen",
    "poorly_reviewed",
    "unreached",
    "outscored",
]


class WhyNot(Struct):
    """The first rule that kept an item out of a user's recommendations."""

    item_id: str
    verdict: Verdict
    text: str
    activation: float = 0.0
