"""How clicks become links, and a user's trail becomes activation."""

from typing import Annotated, Any, Literal

from pydantic import Field

from whyso.settings.base import FromEnvironment

Share = Annotated[float, Field(ge=0, le=1)]
Energy = Annotated[float, Field(gt=0, le=100)]


class Spreading(FromEnvironment):
    spreading: Literal["two_steps", "paper"] = "two_steps"
    """How a run spreads: two steps over learned and attribute links, or the paper's branch and bound."""
    half_life_days: Annotated[float, Field(ge=1, le=100_000)] = 365
    """The days in which a click loses half its weight in links and popularity."""
    trend: Share = 0.1
    """How much an item gains from being clicked more in the last weeks than it used to be."""
    attribute_share: Annotated[float, Field(gt=0, le=100)] = 0.14
    """The weight of an unclicked item's attribute links, where learned links have up to 1."""
    second_step: Annotated[float, Field(ge=0, le=100)] = 4.0
    """The weight of an unclicked item's two-step paths, where direct links have 1."""
    popularity_damping: Share = 0.35
    """A learned link's strength is divided by its target's viewers, plus 300, to this power."""
    window: Annotated[int, Field(ge=1, le=50)] = 10
    """How many earlier items of the trail a click is linked with."""
    nearness: Annotated[float, Field(ge=0, le=4)] = 0.75
    """Two clicks d items apart strengthen their link by d to the power of minus this."""
    backward: Share = 0.35
    """How much a pair of clicks strengthens the link from the later to the earlier, next to the other way."""
    newcomer_share: Share = 0.1
    """The share of an answer's places that new items with under three viewers may take with a lift."""
    newcomer_lift: Annotated[float, Field(ge=1, le=10_000)] = 500.0
    """How many times its activation counts when such an item claims one of those places."""
    decay: Annotated[float, Field(ge=0, lt=1)] = 0.1
    """The share of its energy that a click loses with each later click."""
    recency: Annotated[float, Field(ge=0, le=4)] = 0.9
    """A click with n later ones also has its energy divided by n + 1 to this power."""
    cart_energy: Energy = 2.0
    """The energy of putting an item in the cart, where a view has 1."""
    purchase_energy: Energy = 3.0
    """The energy of a purchase."""
    context_energy: Energy = 1.0
    """The energy of a context event."""
    injected: Energy = 0.5
    """The activation that the paper's run injects into its start."""
    attenuation: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of energy that survives each link of the paper's run."""
    activation_function: Literal["linear", "parabolic"] = "linear"
    """What a node of the paper's run passes on of the energy x it received: x, or x(2 - x) capped at 1."""
    max_processed: Annotated[int, Field(ge=1, le=10_000)] = 200
    """The paper's run ends once this many nodes have passed their energy on."""
    max_activated: Annotated[int, Field(ge=1)] = 5_000
    """The paper's run ends once this many nodes have received energy."""
    max_fan_out: Annotated[int, Field(ge=1)] = 500
    """The most links that one node of the paper's run passes energy along."""


PAPER: dict[str, Any] = {
    "spreading": "paper",
    "trend": 0.0,
    "newcomer_share": 0.0,
    "decay": 0.05,
    "recency": 0.0,
    "cart_energy": 1.0,
    "purchase_energy": 1.0,
}
