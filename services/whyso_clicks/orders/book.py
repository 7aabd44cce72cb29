"""Reads and changes orders' records within a transaction, and keeps users' lists of them in step."""

from collections.abc import Iterable

from whyso.model.orders import OrderRecord
from whyso.store.orders import ORDERS, ORDERS_KEPT, ORDERS_OF, order_id_of
from whyso.store.transaction import Transaction
from whyso.store.users import ids_of


class OrderBook:
    """The orders of one transaction.

    Whoever opens a record must save it, so that every id which it holds has it in their list.
    """

    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.changed: dict[str, None] = {}
        """The names of the orders that have yet to be counted again."""
        self._listed_by: dict[str, list[str]] = {}

    def open(self, name: str) -> OrderRecord:
        """A record to change, which is blank if there is none."""
        order = self.transaction.edit(ORDERS, name, OrderRecord)
        self._listed_by.setdefault(name, order.earners)
        self.changed[name] = None
        return order

    def save(self, name: str, order: OrderRecord | None) -> None:
        """Stores a record that was opened, or deletes it if None."""
        transaction = self.transaction
        transaction.put(ORDERS, name, order)
        earners = order.earners if order else []
        for user_id in self._listed_by[name]:
            if user_id not in earners and (listed := transaction.get(ORDERS_OF, user_id)):
                listed.pop(name, None)
                transaction.put(ORDERS_OF, user_id, listed or None)
        self._listed_by[name] = earners
        if order is None:
            return
        for user_id in earners:
            # Written even if it is unchanged, so that a list never expires before a record in it.
            listed = transaction.edit(ORDERS_OF, user_id, dict)
            listed[name] = order.time
            if len(listed) > ORDERS_KEPT:
                self._drop_oldest(user_id, listed)

    def orders_of(self, user_ids: list[str]) -> dict[str, int]:
        """The name and the time of each order that holds one of these ids."""
        self.transaction.fetch(ORDERS_OF, user_ids)
        lists = (self.transaction.get(ORDERS_OF, user_id) or {} for user_id in user_ids)
        return {name: time for listed in lists for name, time in listed.items()}

    def with_order_id(self, user_ids: list[str], order_id: str) -> dict[str, OrderRecord]:
        """These users' orders that have this id, in any market, by the names of their records."""
        ending = f":{order_id}"
        names = [
            name
            for name in self.orders_of(user_ids)
            if name.endswith(ending) and order_id_of(name) == order_id
        ]
        return {name: order for name in names if (order := self.transaction.get(ORDERS, name))}

    def all_ids(self, user_ids: Iterable[str]) -> list[str]:
        """These ids, and all that logins have joined to them."""
        return list(dict.fromkeys(each for user_id in user_ids for each in ids_of(self.transaction, user_id)))

    def _drop_oldest(self, user_id: str, listed: dict[str, int]) -> None:
        oldest = min(listed, key=listed.__getitem__)
        del listed[oldest]
        if self.transaction.get(ORDERS, oldest):
            order = self.open(oldest)
            order.forget(user_id)
            self.save(oldest, order)
