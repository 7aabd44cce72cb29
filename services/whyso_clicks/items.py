"""Applies the `items` topic: the catalogue, and the site's own stops and weights."""

from collections.abc import Sequence

from whyso.catalogue import ItemHistory
from whyso.events import DeleteItem, Item, SiteFeedback, UpdateItem
from whyso.feedback import SITE_CHOICES, choice_of, latest, steering
from whyso.stamps import Stamp, Stamped
from whyso.store import keys
from whyso.store.items import ITEMS, ITEMS_FEED, SITE_FEED, SITE_FEEDBACK, SITE_ROW
from whyso.store.step import Step

ItemChange = Item | UpdateItem | DeleteItem


def apply_items(events: Sequence[Stamped], step: Step) -> list[Stamped]:
    step.fetch(ITEMS, (event.id for event, _ in events if isinstance(event, ItemChange)))
    return [stamped for stamped in events if _apply(step, stamped)]


def _apply(step: Step, stamped: Stamped) -> bool:
    event, stamp = stamped
    if isinstance(event, ItemChange):
        return _change_item(step, event, stamp)
    assert isinstance(event, SiteFeedback)
    before = step.get(SITE_FEEDBACK, SITE_ROW) or []
    after = latest([*before, choice_of(event, stamp)], SITE_CHOICES)
    step.put(SITE_FEEDBACK, SITE_ROW, after)
    step.touch(SITE_FEED, SITE_ROW)
    return steering(before) != steering(after)


def _change_item(step: Step, event: ItemChange, stamp: Stamp) -> bool:
    history = step.get(ITEMS, event.id) or ItemHistory()
    before = history.attributes
    history.apply(event, stamp)
    step.put(ITEMS, event.id, history)
    if (after := history.attributes) == before:
        return False
    step.touch(ITEMS_FEED, event.id)
    for name in {event.id, *after.get("aliases", ())} if after is not None else ():
        step.write("ZREM", keys.UNKNOWN_ITEMS, name)
    return True
