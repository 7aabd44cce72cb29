"""Applies the `items` topic: the catalogue, the site's own stops and weights, and its placements."""

from collections.abc import Sequence

from whyso.errors import InvalidError
from whyso.events import (
    PlacementEvent,
    SiteFeedback,
)
from whyso.events.stamps import Stamp, Stamped, append_time
from whyso.model.catalogue import Names
from whyso.model.domain import Domain
from whyso.model.feedback import SITE_CAPACITY, Choices, choice_of, to_store
from whyso.model.placements import Placements
from whyso.store import keys
from whyso.store.items import SITE_FEED, SITE_FEEDBACK, SITE_ROW
from whyso.store.mirror import Mirror
from whyso.store.reports import PLACEMENTS, PLACEMENTS_ROW
from whyso.store.transaction import Transaction
from whyso_clicks.attribution.batch import Attribution
from whyso_clicks.attribution.recount import take_awaited
from whyso_clicks.item_changes import ItemBatch
from whyso_clicks.orders.book import OrderBook


class ItemHandler:
    def __init__(self, names: Mirror[Names], domain: Domain) -> None:
        self._names = names
        self._domain = domain

    def __call__(self, events: Sequence[Stamped], transaction: Transaction) -> list[Stamped]:
        batch = ItemBatch(transaction, self._names)
        applied = batch.apply(events) + _apply_to_site(events, transaction)
        if batch.new_names:
            self._credit_waiting_orders(batch, transaction)
        return applied

    def _credit_waiting_orders(self, batch: ItemBatch, transaction: Transaction) -> None:
        """Counts again the orders that waited for one of the batch's ids."""
        book = OrderBook(transaction)
        if take_awaited(book, batch.new_names):
            names = self._names.current()
            # The batch may fail to commit, so the mirror must not keep its changes.
            with names.patched_meanwhile(batch.changes):
                Attribution(book, names, self._domain).finish()


def _apply_to_site(events: Sequence[Stamped], transaction: Transaction) -> list[Stamped]:
    """Applies the events that are about no item. The site's stops are read and stored once."""
    applied = []
    choices: Choices | None = None
    for stamped in events:
        event, stamp = stamped
        try:
            if isinstance(event, SiteFeedback):
                choices = choices or Choices(transaction.get(SITE_FEEDBACK, SITE_ROW) or ())
                has_changed = choices.add(choice_of(event, stamp), SITE_CAPACITY)
            else:
                has_changed = isinstance(event, PlacementEvent) and _change_placements(
                    transaction, event, stamp
                )
        except InvalidError as error:
            transaction.refused.append((stamped, str(error)))
            continue
        if has_changed:
            applied.append(stamped)
    if choices:
        transaction.put(SITE_FEEDBACK, SITE_ROW, to_store(choices.by_subject.values(), SITE_CAPACITY))
        transaction.touch(SITE_FEED, SITE_ROW)
    return applied


def _change_placements(transaction: Transaction, event: PlacementEvent, stamp: Stamp) -> bool:
    placements = transaction.get(PLACEMENTS, PLACEMENTS_ROW) or Placements()
    before = set(placements.experiments)
    if not placements.apply(event, append_time(stamp)):
        return False
    for name in before - placements.experiments.keys():
        transaction.write("DEL", keys.experiment(name))
    transaction.put(PLACEMENTS, PLACEMENTS_ROW, placements)
    transaction.touch(SITE_FEED, SITE_ROW)
    return True
