"""Whyso's own events, as `whyso export` writes them."""

import msgspec
from msgspec.structs import replace

from whyso.events import Click, Item, Order, Refund, Review, codec
from whyso.model.products import Product
from whyso_import.outcomes import Accepted, Outcome, Row
from whyso_import.rows.reader import Reader


class EventReader(Reader):
    """Reads each record as /v1/events would, so that an export loads as it was."""

    def prepare(self) -> None:
        self.description = f"Whyso's own events: {self.description}"
        self.columns.use("kept as it is", self.source.names)

    def read(self, row: Row) -> Outcome:
        event = codec.decode(msgspec.json.encode(row.cells))
        assert isinstance(event, Item | Review | Click | Order | Refund)
        if isinstance(event, Order | Refund) and self.options.market:
            event = replace(event, market=self.options.market)
        if isinstance(event, Item):
            attributes = dict(event.attributes)
            aliases = attributes.pop("aliases", None) or []
            return Accepted(row.line, event, product=Product(event.id, attributes, aliases))
        return Accepted(row.line, event)
