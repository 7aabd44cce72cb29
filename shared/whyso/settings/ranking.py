"""How an answer's items are chosen and ordered, and what its explanations show."""

from typing import Annotated, Any, Literal

from pydantic import Field

from whyso.settings.base import CommaSeparated, FromEnvironment

Share = Annotated[float, Field(ge=0, le=1)]
ConsShown = Literal["quotes", "counts", "hidden"]


class Ranking(FromEnvironment):
    strength_share: Share = 0.4
    """The weight of strength in the blend; relative activation has the rest."""
    rating_power: Annotated[float, Field(ge=0, le=10)] = 1.0
    """Among the leading few, an item is chosen by its activation times this power of its smoothed rating."""
    poor_rating: Annotated[float, Field(ge=1, le=5)] = 2.5
    """An item whose recent reviews are clearly below so many stars is offered only if the site names it."""
    variety: Share = 0.35
    """The share of its score that an item loses to a fourth near-copy chosen, and more to each after."""


PAPER: dict[str, Any] = {"rating_power": 0.0, "poor_rating": 1.0, "variety": 0.0}


class Showing(FromEnvironment):
    quotes: Annotated[int, Field(ge=0, le=10)] = 2
    """How many quotes a pro or a con shows."""
    blocked_words: CommaSeparated = ()
    """Words and phrases, separated by commas. A quote that holds one is never shown."""
    browser_cons: ConsShown = "quotes"
    """Whether browsers see cons with their quotes, as counts only, or not at all."""
