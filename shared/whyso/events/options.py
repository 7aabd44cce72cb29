"""The options of a list. A request gives them, and a `placement` event stores defaults for them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from whyso import limits
from whyso.events.declared import Cure, ReadBy
from whyso.events.field_types import Id, Stars

Kind = Literal[
    "related", "similar", "bought_together", "bestsellers", "trending", "new", "buy_again", "recently_viewed"
]
FILTER_PATTERN = r"^[^:]+:[\s\S]"
FilterText = Annotated[
    str,
    Meta(pattern=FILTER_PATTERN, max_length=limits.NODE_CHARACTERS),
    Cure(f"send NAME:VALUE, such as brand:Acme, in at most {limits.NODE_CHARACTERS} characters"),
]
Filters = Annotated[list[FilterText], Meta(max_length=100)]
LanguageCode = Annotated[
    Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,4}$")] | None,
    Cure("send a code such as de or pt-BR"),
    Meta(description="Of the wording and of preferred quotes, such as `de`. By default the domain's."),
]

MarketName = Annotated[
    Id | None,
    Meta(description="The market whose items, names, prices, currency and language to use, such as `de`."),
]


def _read_search_text(value: object) -> str:
    """Takes a number too, since shoppers search for model numbers."""
    if type(value) not in (str, int) or len(str(value)) > limits.QUERY_CHARACTERS:
        raise ValueError(f"send a text of at most {limits.QUERY_CHARACTERS} characters")
    return str(value)


SearchText = Annotated[str, Meta(max_length=limits.QUERY_CHARACTERS), ReadBy(_read_search_text)]
Detail = Annotated[
    Literal["brief", "compelling", "full"],
    Meta(
        description="`brief` gives only what a card shows at first. "
        "`full` lists every pro and con, not only the compelling ones, and more reasons."
    ),
]


class Options(Struct, frozen=True):
    """The options of a request. `whyso.web.options` reads each one by its declared type."""

    def check(self) -> None:
        """Raises InvalidError for options that are each sound, but not together."""


class ListOptions(Options, frozen=True, kw_only=True):
    """The options of a list of recommendations. A request and a placement both take every one of them."""

    kind: Annotated[Kind, Meta(description="The kind of list.")] = "related"
    limit: Annotated[int, Meta(ge=1, le=limits.RECOMMENDATIONS)] = 10
    offset: Annotated[
        int,
        Meta(ge=0, le=limits.OFFSET, description="Leaves out so many of the items that are chosen first."),
    ] = 0
    query: Annotated[
        SearchText | None, Meta(description="The items whose words match, and then what they lead to.")
    ] = None
    filter: Annotated[
        Filters,
        Meta(
            description="`brand:Acme`, or a range of numbers or dates: `price:50..120`. "
            "OR within an attribute, AND between."
        ),
    ] = []
    without: Annotated[
        Filters, Meta(description="Leaves out the items that any of these filters would let pass.")
    ] = []
    min_rating: Annotated[Stars | None, Meta(description="Only items with this mean rating or more.")] = None
    like: Annotated[
        list[Id],
        Meta(
            max_length=limits.RECOMMENDATIONS,
            description="Spread from these items, not the trail: one for an item's page, several for a cart.",
        ),
    ] = []
    exclude: Annotated[list[Id], Meta(max_length=limits.CANDIDATES, description="Items to leave out.")] = []
    candidate: Annotated[
        Annotated[list[Id], Meta(max_length=limits.CANDIDATES)] | None,
        Meta(description="Choose only among these items."),
    ] = None
    include_seen: Annotated[
        bool, Meta(description="Whether items that the user has clicked or bought may be recommended.")
    ] = False
    rank_by: Annotated[
        Literal["blend", "strength", "activation"] | None,
        Meta(description="By default `blend`, but a kind that spreads no activation keeps its own order."),
    ] = None
    detail: Detail = "compelling"
    better_at: Annotated[
        Id | None,
        Meta(description="With one `like`: only related items rated clearly higher than it on this aspect."),
    ] = None
    language: LanguageCode = None
    market: MarketName = None
