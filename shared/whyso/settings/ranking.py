"""How activation and strength choose and order the items of an answer."""

from typing import Annotated, Any

from pydantic import Field

from whyso.settings.base import FromEnvironment

Share = Annotated[float, Field(ge=0, le=1)]


class Ranking(FromEnvironment):
    strength_share: Share = 0.4
    """The weight of strength in the blend; relative activation has the rest."""
    near_tie: Share = 0.1
    """How much less activation a better reviewed item may have and still be chosen first."""
    variety: Share = 0.25
    """The share of its claim to a place that an item loses for each near-copy already chosen."""


PAPER: dict[str, Any] = {"near_tie": 0.0, "variety": 0.0}
