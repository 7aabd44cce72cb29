"""Orders as the events that would make them again, each line with the id of the list that earned it."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace
from redis import Redis

from whyso.events import Click, Line, Order, Refund, ReturnedLine
from whyso.events.stamps import as_datetime
from whyso.model.attribution import last_click
from whyso.model.orders import OrderRecord, SoldLine
from whyso.model.recommendation_ids import id_of
from whyso.store import keys
from whyso.store.items import names_mirror
from whyso.store.orders import market_of, order_id_of


class OrderExport:
    def __init__(self, redis: Redis) -> None:
        self._key = redis.get(keys.SIGNING_KEY) or b""
        self._names = names_mirror(redis).current()
        self._credited_clicks: dict[tuple[str, str, datetime | None], str] = {}

    def events(self, name: str, order: OrderRecord) -> Iterator[Order | Refund]:
        """The statement and the refunds of an order.

        An order of purchase clicks gives only its refunds, and one without a buyer gives nothing.
        """
        order_id = order_id_of(name)
        market = market_of(name) or None
        if order.lines:
            if order.buyer is None:
                return
            lines = [
                Line(
                    each.item_id,
                    each.price,
                    each.quantity,
                    each.discount,
                    each.refunded,
                    self._earned_by(order, each),
                    each.teaches,
                )
                for each in order.lines.value
            ]
            yield Order(
                order_id,
                order.buyer,
                lines,
                timestamp=as_datetime(order.time),
                updated=as_datetime(order.lines.version.time),
                discount=order.discount_beyond_lines or None,
                refunded=(order.refunded and order.refunded.value) or None,
                currency=order.currency.value if order.currency else None,
                market=market,
                visitor_id=order.visitors[0].value if order.visitors else None,
                cancelled=(order.cancelled and order.cancelled.value) or None,
                unpaid=(order.unpaid and order.unpaid.value) or None,
                teaches=order.taught is not None,
                partial=any(line.price is None for line in lines),
            )
        for user_id, clicked in order.clicked:
            for line in clicked:
                if recommendation_id := self._earned_by(order, line):
                    purchase = user_id, line.item_id, as_datetime(line.time or 0)
                    self._credited_clicks[purchase] = recommendation_id
        if not order.is_erased:
            for refund_id, refund in order.refunds.items():
                returned = [ReturnedLine(item_id, quantity) for item_id, quantity in refund.units]
                yield Refund(order_id, refund_id, market, returned or None, refund.amount)

    def with_credit(self, click: Click) -> Click:
        """A purchase click with the list that earned it, once `events` has seen its order."""
        found = self._credited_clicks.get((click.user_id, click.item_id, click.timestamp))
        return replace(click, recommendation_id=found) if found and click.action == "purchase" else click

    def _earned_by(self, order: OrderRecord, line: SoldLine) -> str | None:
        item_id = self._names.resolve(line.item_id)
        clicks = (click for click in order.credits if self._names.resolve(click.item_id) == item_id)
        click = last_click(clicks, order.time if line.time is None else line.time)
        return id_of(self._key, click.answer) if click and click.answer else None
