"""Ways to divide a click history into what is learned from and what must be predicted."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.events import Click
from whyso.graph.semantics import key_of

TEST_SHARE = 0.1


class Split(NamedTuple):
    training: list[Click]
    test: list[Click]
    """The held-out clicks, in order.

    Each is predicted, and then joins its user's history without teaching any link.
    """
    unscored: int = 0
    """How many of the first test clicks only join their user's history."""


def leave_last_out(clicks: Sequence[Click]) -> Split:
    last = {click.user_id: place for place, click in enumerate(clicks)}
    training = [click for place, click in enumerate(clicks) if place != last[click.user_id]]
    return Split(training, [clicks[place] for place in sorted(last.values())])


def leave_two_out(clicks: Sequence[Click]) -> Split:
    """The protocol of the published neural models: neither of a user's last two clicks is learned from."""
    rest, last, _ = leave_last_out(clicks)
    training, before_last, _ = leave_last_out(rest)
    return Split(training, before_last + last, len(before_last))


def day_one(clicks: Sequence[Click]) -> Split:
    """Predicts each user's last click from their earlier ones, with nothing learned from anyone."""
    earlier, last, _ = leave_last_out(clicks)
    return Split([], earlier + last, len(earlier))


def by_time(clicks: Sequence[Click]) -> Split:
    """Holds out the latest clicks.

    Unlike leaving the last out, this lets nothing be learned from the future.
    """
    cut = round(len(clicks) * (1 - TEST_SHARE))
    return Split(list(clicks[:cut]), list(clicks[cut:]))


def is_hidden(item_id: str) -> bool:
    """Whether `unclicked_items` hides the item. It goes by the id alone, so that it betrays no click."""
    return key_of(item_id) % 1000 < 1000 * TEST_SHARE


def unclicked_items(clicks: Sequence[Click]) -> Split:
    """Hides a tenth of the items, and predicts each user's last click on one from their clicks before it."""
    hidden = {click.item_id for click in clicks if is_hidden(click.item_id)}
    last = {click.user_id: place for place, click in enumerate(clicks) if click.item_id in hidden}
    training = [
        click
        for place, click in enumerate(clicks)
        if click.item_id not in hidden and place < last.get(click.user_id, len(clicks))
    ]
    return Split(training, [clicks[place] for place in sorted(last.values())])
