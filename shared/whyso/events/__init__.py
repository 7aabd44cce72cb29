"""Every write is an event. These are the events as the services see them, once checked."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from whyso import limits
from whyso.events.declared import Cure
from whyso.events.field_types import Id, Stars, Timestamp
from whyso.events.options import FilterText, ListOptions, SearchText

DERIVED_ID = "row-"
"""How the id starts that an import gives to a review or a click without one."""
Action = Literal["view", "cart", "purchase"]
Platform = Literal["shopify", "woocommerce"]
Arm = Literal["whyso", "unexplained", "bestsellers", "none"]


class Stop(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True):
    """One entry of a stop list. Exactly one field is given."""

    node: str | None = None
    type: str | None = None
    relation: str | None = None
    link: tuple[str, str] | None = None
    all: Annotated[tuple[str, ...], Meta(min_length=1, max_length=10)] | None = None


class Weight(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Makes one relation or one aspect count more or less. A factor of 1 undoes it."""

    factor: Annotated[float, Meta(ge=0, le=100)]
    relation: str | None = None
    aspect: str | None = None


class Boost(Struct, frozen=True, forbid_unknown_fields=True):
    """Multiplies the score of the items that pass a filter."""

    filter: FilterText
    factor: Annotated[float, Meta(gt=0, le=100)]


_BOOST_CURE = Cure("give each a filter as NAME:VALUE, such as brand:Acme, and a factor above 0 and up to 100")


class _Event(Struct, frozen=True, omit_defaults=True, tag_field="event"):
    pass


class Item(_Event, frozen=True, tag="item"):
    """Adds or replaces an item. In JSON its attributes stand beside `id`."""

    id: Id
    attributes: dict[str, Any] = {}


class UpdateItem(_Event, frozen=True, tag="update_item"):
    """Changes the given attributes of an item, or of the variant with this id or SKU; null removes one."""

    id: Id
    attributes: dict[str, Any] = {}


class MarketEntry(_Event, frozen=True, tag="market_entry"):
    """Adds or replaces an item's entry in one market. A new item is one that the home market lacks."""

    id: Id
    market: str
    attributes: dict[str, Any] = {}


class DeleteItem(_Event, frozen=True, tag="delete_item"):
    """Removes an item."""

    id: Id
    keeps_hidden: Annotated[bool, Meta(description="True keeps a hidden item hidden if it returns")] = False
    keeps_markets: Annotated[bool, Meta(description="True removes it only from the home market")] = False


class StoreVariant(Struct, frozen=True, omit_defaults=True):
    """One thing that a store lets a shopper put in a cart."""

    id: Id
    sku: Id | None = None
    price: float | None = None
    available: Annotated[
        bool | None, Meta(description="Null for a count of 0 that the store may not be tracking")
    ] = None
    tracked: Annotated[bool | None, Meta(description="Whether the store counts its stock, if known")] = None
    options: dict[str, str] = {}


class StoreProduct(_Event, frozen=True, tag="store_product"):
    """A product as a store's webhook gave it. Whyso makes these itself, and finds the item that each is."""

    platform: Platform
    id: Annotated[Id, Meta(description="The store's number for it, which is never edited")]
    state: Literal["published", "unpublished", "deleted"]
    market: str | None = None
    updated: Timestamp | None = None
    digest: Annotated[Id, Meta(description="Of the delivery, to know a retry")] | None = None
    handle: Annotated[Id, Meta(description="Its item's id, where that is not the number")] | None = None
    details: Annotated[dict[str, Any], Meta(description="The attributes it gives; null removes one")] = {}
    variants: list[StoreVariant] = []
    has_more_variants: Annotated[bool, Meta(description="True keeps those that it does not list")] = False
    variation_ids: Annotated[
        list[Id],
        Meta(description="Of variants that are sent apart. Its one variant then speaks for the whole"),
    ] = []
    shares_stock: Annotated[bool, Meta(description="True if those draw on the product's own stock")] = False
    parent_id: Annotated[Id, Meta(description="If it is such a variant, its product's number")] | None = None


class Review(_Event, frozen=True, tag="review"):
    """Adds or replaces a review."""

    review_id: Id
    item_id: Id
    user_id: Id | None = None
    title: str = ""
    text: Annotated[str, Meta(max_length=limits.REVIEW_CHARACTERS)] = ""
    rating: Stars | None = None
    aspect_ratings: dict[str, Stars] = {}
    timestamp: Timestamp | None = None
    replaces: Annotated[bool, Meta(description="False adds the review only if its id is new")] = True


class DeleteReview(_Event, frozen=True, tag="delete_review"):
    """Removes a review and all that it added."""

    review_id: Id


class HideQuotes(_Event, frozen=True, tag="hide_quotes"):
    """The review still counts but is not quoted, even after it is sent again."""

    review_id: Id
    aspect: Annotated[Id, Meta(description="Hides only its quote on this aspect")] | None = None


class ShowQuotes(_Event, frozen=True, tag="show_quotes"):
    """Undoes every `hide_quotes` of a review."""

    review_id: Id
    aspect: Annotated[Id, Meta(description="Undoes only the one that named this aspect")] | None = None


class CorrectVote(_Event, frozen=True, tag="correct_vote"):
    """Overrules the miner's vote on one aspect, for as long as the review keeps its text."""

    review_id: Id
    aspect: Id
    polarity: Annotated[
        Literal["positive", "negative", "none", "mined"], Meta(description="`mined` undoes the correction")
    ]


class ReviewRead(_Event, frozen=True, tag="review_read"):
    """A user read a review or marked it useful, which feeds their profile."""

    user_id: Id
    review_id: Id


class Click(_Event, frozen=True, tag="click"):
    """A user viewed an item, put it in the cart or bought it."""

    user_id: Id
    item_id: Id
    id: Id | None = None
    action: Action = "view"
    timestamp: Timestamp | None = None
    recommendation_id: Id | None = None
    teaches: Annotated[
        bool, Meta(description="False keeps the click out of learned links and popularity")
    ] = True
    order_id: Annotated[Id, Meta(description="Purchases with one order_id are one order")] | None = None
    price: Annotated[float, Meta(description="Of one unit")] | None = None
    quantity: float = 1
    verified: Annotated[
        bool, Meta(description="False keeps a purchase out of reports. A browser's always is")
    ] = True
    opens_page: Annotated[
        bool, Meta(description="True for a click in a list: it and the view of the item's page count once")
    ] = False


class Line(Struct, frozen=True, omit_defaults=True):
    """One line of an order."""

    item_id: Id
    price: (
        Annotated[float, Meta(description="Of one unit. Only a partial statement may leave it out")] | None
    ) = None
    quantity: float = 1
    discount: Annotated[float, Meta(description="Off this whole line")] = 0
    refunded: Annotated[float, Meta(description="The units that have come back so far")] = 0
    recommendation_id: Annotated[Id, Meta(description="Of the list that earned this line")] | None = None
    teaches: bool = True


class Order(_Event, frozen=True, tag="order"):
    """States an order as it now stands. It replaces an earlier statement with the same market and id."""

    order_id: Id
    user_id: Id
    lines: list[Line]
    timestamp: Timestamp | None = None
    updated: Timestamp | None = None
    discount: Annotated[float, Meta(description="Off the whole order, besides its lines' own")] | None = None
    refunded: Annotated[float, Meta(description="The sum of all its refunds so far")] | None = None
    currency: str | None = None
    market: str | None = None
    visitor_id: Annotated[Id, Meta(description="The browser whose clicks and arm get the credit")] | None = (
        None
    )
    cancelled: bool | None = None
    teaches: bool = True
    partial: Annotated[
        bool,
        Meta(description="True keeps the prices, the discount and the cancellation that it does not give"),
    ] = False
    unpaid: Annotated[
        bool | None, Meta(description="True earns and teaches nothing, until a statement says otherwise")
    ] = None
    order_alias: Annotated[Id, Meta(description="Another id by which refunds may name it")] | None = None
    buyer_aliases: Annotated[
        list[Id],
        Meta(
            max_length=2, description="Other ids of the buyer, which purchase clicks or an erasure may name"
        ),
    ] = []


class ReturnedLine(Struct, frozen=True, omit_defaults=True):
    item_id: Id
    quantity: float = 1


class Refund(_Event, frozen=True, tag="refund"):
    """Takes back some units of an order, or an amount. With neither, it takes back all that is left."""

    order_id: Id
    refund_id: Id
    market: str | None = None
    lines: list[ReturnedLine] | None = None
    amount: float | None = None


class Impression(_Event, frozen=True, tag="impression"):
    """A user saw a list."""

    user_id: Id
    recommendation_id: Id
    timestamp: Timestamp | None = None


class Context(_Event, frozen=True, tag="context"):
    """Activation from outside the user's clicks. Exactly one of `node` and `query` is given."""

    user_id: Id
    node: Annotated[str, Meta(description="Such as a place or a category: city:Dublin")] | None = None
    id: Id | None = None
    timestamp: Timestamp | None = None
    query: Annotated[SearchText, Meta(pattern=r"\S", description="What the user searched for")] | None = None


class Feedback(_Event, frozen=True, tag="feedback"):
    """Steers one user's recommendations. Exactly one of `stop`, `unstop` and `weight` is given."""

    user_id: Id
    stop: Stop | None = None
    unstop: Stop | None = None
    weight: Weight | None = None


class SiteFeedback(_Event, frozen=True, tag="site_feedback"):
    """Steers everyone's recommendations. Exactly one of `stop`, `unstop` and `weight` is given."""

    stop: Stop | None = None
    unstop: Stop | None = None
    weight: Weight | None = None


class Alias(_Event, frozen=True, tag="alias"):
    """An anonymous visitor logged in: the account reads both trails as one."""

    user_id: Id
    previous_id: Id


class EraseUser(_Event, frozen=True, tag="erase_user"):
    """Forgets a user, their earlier ids and their reviews."""

    user_id: Id


class Placement(_Event, ListOptions, frozen=True, kw_only=True, tag="placement"):
    """Adds or replaces a named spot on the site, with the options of its list."""

    name: str
    pin: list[Id] = []
    boost: Annotated[list[Annotated[Boost, _BOOST_CURE]], Meta(max_length=20)] = []
    # Stored placements may hold more in these options than a request may.
    like: list[Id] = []
    exclude: list[Id] = []
    candidate: list[Id] | None = None
    language: Id | None = None


class DeletePlacement(_Event, frozen=True, tag="delete_placement"):
    """Removes a placement. Its figures stay."""

    name: str


class Experiment(_Event, frozen=True, tag="experiment"):
    """Starts an experiment, and ends the one before. `arms` gives each arm's share of the visitors."""

    name: str
    arms: Annotated[dict[Arm, Annotated[float, Meta(gt=0, le=100)]], Meta(min_length=2)]
    control: Arm


class EndExperiment(_Event, frozen=True, tag="end_experiment"):
    """Ends an experiment. Its report stays."""

    name: str


PlacementEvent = Placement | DeletePlacement | Experiment | EndExperiment
ItemEvent = Item | UpdateItem | MarketEntry | DeleteItem | StoreProduct | SiteFeedback | PlacementEvent
Overruling = HideQuotes | ShowQuotes | CorrectVote
ReviewEvent = Review | DeleteReview | Overruling | ReviewRead
UserEvent = Click | Impression | Context | Feedback | Alias | EraseUser | Order | Refund
Event = ItemEvent | ReviewEvent | UserEvent


def name_of(kind: type[Event]) -> str:
    """The value of `event` in JSON."""
    return str(kind.__struct_config__.tag)
