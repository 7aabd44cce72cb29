"""The kinds of list. This table says how each one chooses its items."""

from typing import NamedTuple

from whyso.errors import InvalidError
from whyso.events.options import Kind
from whyso_explain.retrieval import lists
from whyso_explain.retrieval.activation import Links
from whyso_explain.schema.queries import RecommendationQuery


class ListKind(NamedTuple):
    title: str
    """What the console calls it."""
    lister: lists.Lister | None = None
    """Puts the items in order. A kind without a lister chooses them by their activation."""
    links: Links = "all"
    """The links along which activation spreads."""
    is_history: bool = False
    """Whether it lists the user's own past, so that it needs a user and holds items that they have seen."""
    is_filled: bool = True
    """Whether popular items fill the places that are left."""
    lifts_new_items: bool = False


KINDS: dict[Kind, ListKind] = {
    "related": ListKind("Related to what the visitor looks at", lifts_new_items=True),
    "similar": ListKind("Alternatives to the item on the page", links="alternatives", is_filled=False),
    "bought_together": ListKind("Bought together", links="orders"),
    "bestsellers": ListKind("Bestsellers", lists.bestsellers),
    "trending": ListKind("Trending", lists.trending),
    "new": ListKind("New arrivals", lists.new),
    "buy_again": ListKind("Buy it again", lists.buy_again, is_history=True, is_filled=False),
    "recently_viewed": ListKind("Recently viewed", lists.recently_viewed, is_history=True, is_filled=False),
}


def check_kind(query: RecommendationQuery) -> None:
    """Refuses a request for a user's own list that names no user."""
    if KINDS[query.kind].is_history and query.user_id is None:
        raise InvalidError(f"kind is {query.kind}, which is a user's own list: give user_id")
