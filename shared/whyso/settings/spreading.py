"""How clicks become activation."""

from typing import Annotated, Any, Literal

from pydantic import Field

from whyso.settings.base import FromEnvironment

Share = Annotated[float, Field(ge=0, le=1)]
Energy = Annotated[float, Field(gt=0, le=100)]


class Spreading(FromEnvironment):
    injected: Energy = 0.5
    """The activation that a run injects into its start."""
    attenuation: Annotated[float, Field(gt=0, le=1)] = 0.5
    """The share of energy that survives each link."""
    activation_function: Literal["linear", "parabolic"] = "linear"
    """What a node passes on of the energy x it received: x, or x(2 - x) capped at 1."""
    max_processed: Annotated[int, Field(ge=1, le=10_000)] = 200
    """A run ends once this many nodes have passed their energy on."""
    max_activated: Annotated[int, Field(ge=1)] = 5_000
    """A run ends once this many nodes have received energy."""
    max_fan_out: Annotated[int, Field(ge=1)] = 500
    """The most catalogue links that one node passes energy along in one run."""
    run_items: Annotated[int, Field(ge=1)] = 200
    """How many of the items that a run reaches it keeps."""
    divide_by_degree: bool = True
    """Whether a node shares its energy among its links, so that a rare attribute says more."""
    learned_share: Share = 0.8
    """The share of an item's energy that is for its learned links; 0 learns none."""
    half_trust: Annotated[float, Field(gt=0)] = 15.0
    """The total strength at which an item's learned links get half their share: few clicks say little."""
    newcomer_share: Share = 0.1
    """The share of an answer's places that items with under three viewers may take with a lift."""
    newcomer_lift: Annotated[float, Field(ge=1, le=1000)] = 15.0
    """How many times its activation counts when such an item claims one of those places."""
    window: Annotated[int, Field(ge=1, le=50)] = 10
    """How many earlier clicks of the trail a click is linked with."""
    nearness: Annotated[float, Field(ge=0, le=4)] = 0.5
    """Two clicks d places apart strengthen their link by d to the power of minus this."""
    backward: Share = 0.7
    """How much a pair of clicks strengthens the link from the later to the earlier, next to the other way."""
    popularity_damping: Share = 0.5
    """A learned link's strength is divided by its target's viewers to this power."""
    stored_runs: Annotated[int, Field(ge=0)] = 100_000
    """How many of the most viewed items have a run stored in Redis; others are spread on demand."""
    decay: Annotated[float, Field(ge=0, lt=1)] = 0.25
    """The share of its energy that a click loses with each later click."""
    cart_energy: Energy = 2.0
    """The energy of putting an item in the cart, where a view has 1."""
    purchase_energy: Energy = 3.0
    """The energy of a purchase."""
    context_energy: Energy = 1.0
    """The energy of a context event."""
    replay: bool = False
    """Whether each run's queue is ordered by the user's total activation, so no run is shared."""


PAPER: dict[str, Any] = {
    "divide_by_degree": False,
    "learned_share": 0.0,
    "newcomer_share": 0.0,
    "decay": 0.05,
    "cart_energy": 1.0,
    "purchase_energy": 1.0,
    "replay": True,
}
