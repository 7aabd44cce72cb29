"""A visitor: what is held on one person, under all their ids."""

from msgspec import Struct, field

from whyso.graph.constraints import Constraints
from whyso.graph.rows import Nodes
from whyso.model.exposure import Exposure
from whyso.model.feedback import Steering
from whyso.model.purchases import Purchase
from whyso.model.trail import Trail


class Visitor(Struct):
    trail: Trail = field(default_factory=Trail)
    purchases: list[Purchase] = []
    """Oldest first."""
    steering: Steering = Steering()
    own_mentions: dict[str, int] = {}
    """How often their own reviews mention each aspect."""
    read_mentions: dict[str, int] = {}
    """How often the reviews that they read mention each aspect."""
    reviews_read: list[str] = []
    previous_ids: list[str] = []
    """The ids that they had before they logged in, in the order of those logins."""
    exposures: list[Exposure] = []


class ResolvedVisitor(Struct, frozen=True):
    """A visitor whose trail and stops have been looked up in a snapshot. It holds until that is patched."""

    visitor: Visitor
    starts: Nodes
    """The node of each visit of the trail, or -1 if it is unknown or hidden."""
    clicked: Nodes
    """The nodes of the items that they clicked, oldest first."""
    constraints: Constraints
    """What the site's steering and the visitor's allow together."""
    is_owner: bool
    """Whether the site's own server asks for them, so that a query may match private texts."""
