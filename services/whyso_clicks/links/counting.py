"""Counts evidence into items' pairs and popularity. How evidence is cut into batches changes nothing."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper
from whyso.graph.counts import (
    BOUGHT,
    DAY_MS,
    DAYS_KEPT,
    MIN_USERS,
    PAIR,
    RECENT_HALF_LIFE,
    SUMMARY,
    Counts,
    find_person,
    landmark,
    person_of,
    recent_orders_of,
    with_person,
    without_person,
)
from whyso.graph.rows import Floats, Keys, Nodes, Records, joined
from whyso.graph.semantics import item_node, key_of
from whyso.model.sightings import Evidence, OrderLine, Sighting
from whyso.settings import Spreading

PAIRS_KEPT = 256
"""How many pairs an item keeps.

By the Space-Saving algorithm, a new pair takes the place of the weakest, and that one's strength as a head
start.
"""
_GAP_DAYS = 30
_GAP_POWER = 0.25
"""Two clicks g days apart count (1 + g / 30) to the power of minus this."""

_SIGHTING, _ORDER_LINE, _LOGIN = range(3)
_HEAD = np.dtype(
    [
        ("kind", np.int64),
        ("person", np.int64),
        ("end", np.int64),  # of its mentions, which begin where those of the evidence before end
        ("own", np.int64),  # the mention of the item that was clicked or bought
        ("is_counted", np.int64),  # whether that item gains a viewer or an order
        ("extra", np.int64),  # an order's size, or a login's visitor
    ]
)
_NOBODY = -1
_UPDATE = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),  # `_NOBODY` for a new viewer or order; -1 - f for the login of visitor f
        ("person", np.int32),
        ("day", np.int32),
        ("strength", np.float64),  # before fading
        ("incoming", np.float64),  # the strength of the same pair the other way
    ]
)


class _Columns(NamedTuple):
    """Evidence as arrays. Each piece of evidence has a head, and a *mention* for each item in it.

    `items`, `actions` and `times` have one entry for each mention.
    """

    heads: Records
    items: Keys
    actions: np.typing.NDArray[np.uint8]
    times: Keys
    pieces: Keys
    """For each mention, the index of its piece in `heads`."""


class EvidenceIndex:
    """Evidence by item. An item's counts depend on no other's, so a few items can be counted at a time."""

    def __init__(self, evidence: Iterable[Evidence], settings: Spreading) -> None:
        self._settings = settings
        self.item_ids, self._columns = _in_columns(evidence)
        self._keys = np.array([key_of(item_node(item_id)) for item_id in self.item_ids], np.int64)
        self._by_item = np.argsort(self._columns.items, kind="stable")
        self._bounds = np.append(0, np.bincount(self._columns.items).cumsum())

    def counted(self, first: int, known: Sequence[Counts | None]) -> list[Counts]:
        """Adds the evidence to the counts of some of `item_ids`, which begin at `first`."""
        before = [counts or Counts() for counts in known]
        settings = self._settings
        mentions = self._by_item[self._bounds[first] : self._bounds[first + len(known)]]
        updates, order_updates = (
            _updates(self._columns, mentions, first, kind, settings.nearness, settings.backward)
            for kind in (_SIGHTING, _ORDER_LINE)
        )
        summaries, _ = joined([counts.summary for counts in before], SUMMARY)

        # Forward decay: each item's landmark moves up to its newest evidence, and all is weighed by that.
        days = summaries["day"].astype(np.int64)
        half_life = settings.half_life_days
        old_landmarks = landmark(days, half_life)
        recent_orders = recent_orders_of(before, summaries, half_life)
        for table in (updates, order_updates):
            _raise_days(days, table)
        landmarks = landmark(days, half_life)
        fades = 2 ** (old_landmarks - landmarks)
        recent_orders *= 2 ** ((summaries["day"] - days) / RECENT_HALF_LIFE)
        orders = order_updates[order_updates["target"] == _NOBODY]
        np.add.at(
            recent_orders,
            orders["source"],
            2 ** ((orders["day"] - days[orders["source"]]) / RECENT_HALF_LIFE),
        )
        _move_on(summaries, days, fades)
        _sum_up(summaries, updates, False, landmarks, half_life)
        _sum_up(summaries, order_updates, True, landmarks, half_life)

        rows = _applied([counts.pairs for counts in before], updates, summaries, fades, self._keys)
        order_rows = _applied(
            [counts.order_pairs for counts in before], order_updates, summaries, fades, self._keys
        )
        packed = _split(summaries, np.arange(len(known)), np.ones(len(known), np.intp))
        return list(map(Counts, packed, rows, order_rows, recent_orders.tolist()))


def count_evidence(evidence: Iterable[Evidence], settings: Spreading) -> dict[str, Counts]:
    """The counts of a site that has had this evidence and no other."""
    index = EvidenceIndex(evidence, settings)
    return dict(zip(index.item_ids, index.counted(0, [None] * len(index.item_ids)), strict=True))


def _in_columns(evidence: Iterable[Evidence]) -> tuple[list[str], _Columns]:
    """The items, numbered in the order of their first mention, and the evidence by those numbers."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    heads = array("q")
    items = array("q")
    actions = bytearray()
    times = array("q")
    for each in evidence:
        first = len(items)
        if isinstance(each, Sighting):
            item_ids = each.item_ids
            done = each.actions
            when = each.times
            head = [_SIGHTING, each.person, first + len(item_ids), first + each.place, each.is_new_viewer, 0]
        elif isinstance(each, OrderLine):
            item_ids = [each.item_id, *each.others]
            done = bytes([BOUGHT]) * len(item_ids)
            when = [each.time] * len(item_ids)
            head = [_ORDER_LINE, each.person, first + len(item_ids), first, each.is_sale, each.size]
        else:
            item_ids = each.item_ids
            done = bytes(len(each.item_ids))
            when = [0] * len(each.item_ids)
            head = [_LOGIN, each.account, first + len(item_ids), -1, False, each.visitor]
        heads.fromlist(head)
        items.fromlist([*map(numbers.__getitem__, item_ids)])
        times.fromlist([*when])
        actions += done
    table = np.frombuffer(heads, _HEAD)
    pieces = np.arange(len(table)).repeat(np.diff(table["end"], prepend=0))
    columns = np.frombuffer(items, np.int64), np.frombuffer(actions, np.uint8), np.frombuffer(times, np.int64)
    return list(numbers), _Columns(table, *columns, pieces)


@compiled
def _updates(
    evidence: _Columns, mentions: Nodes, first_item: int, kind: int, nearness: float, backward: float
) -> Records:
    """Turns mentions into updates of their items' counts, for logins and for one other kind of evidence."""
    heads, items, actions, times, pieces = evidence
    size = 0
    count = 0
    for at in mentions:
        piece = pieces[at]
        size += heads[piece].end - (heads[piece - 1].end if piece else 0) if at == heads[piece].own else 1
    updates = np.zeros(size, _UPDATE)
    for at in mentions:
        head = heads[pieces[at]]
        first = heads[pieces[at] - 1].end if pieces[at] else 0
        if head.kind == _LOGIN or (head.kind == kind and at == head.own and head.is_counted):
            update = updates[count]
            count += 1
            update.source = items[at] - first_item
            update.person = head.person << 6
            update.target = _NOBODY - head.extra if head.kind == _LOGIN else _NOBODY
            update.day = max(times[at], 0) // DAY_MS
        if head.kind != kind:
            continue
        # The evidence's own item pairs with all the others, the earlier ones first and from the nearest on.
        for turn in range(head.end - first - 1 if at == head.own else 1):
            other = head.own if at != head.own else at - 1 - turn if turn < at - first else first + turn + 1
            earlier = min(at, other)
            later = max(at, other)
            update = updates[count]
            count += 1
            update.source = items[at] - first_item
            update.target = items[other]
            update.person = person_of(head.person, actions[at], actions[other])
            update.day = max(times[later], 0) // DAY_MS
            if kind == _ORDER_LINE:
                update.strength = head.extra**-0.5
            else:
                gap = (times[later] - times[earlier]) / DAY_MS / _GAP_DAYS
                forward = (later - earlier) ** -nearness * (1 + gap) ** -_GAP_POWER
                update.strength = forward if at == earlier else forward * backward
                update.incoming = forward * backward if at == earlier else forward
    return updates[:count]


@compiled
def _raise_days(days: Keys, updates: Records) -> None:
    for update in updates:
        days[update.source] = max(days[update.source], update.day)


@compiled
def _move_on(summaries: Records, days: Keys, fades: Floats) -> None:
    for n in range(len(summaries)):
        summary = summaries[n]
        daily = summaries["daily"][n]
        shift = days[n] - summary.day
        summary.day = days[n]
        for age in range(DAYS_KEPT - 1, -1, -1):
            daily[age] = daily[age - shift] if age >= shift else 0
        summary.popularity *= fades[n]
        summary.incoming *= fades[n]
        summary.orders *= fades[n]


@compiled
def _sum_up(
    summaries: Records, updates: Records, are_orders: bool, landmarks: Floats, half_life: float
) -> None:
    """Adds updates to their items' summaries, and fades their strengths."""
    for update in updates:
        summary = summaries[update.source]
        weight = 2 ** (update.day / half_life - landmarks[update.source])
        if update.target == _NOBODY and are_orders:
            summary.orders += weight
        elif update.target == _NOBODY:
            summary.viewers += 1
            summary.popularity = summary.popularity + weight
            if summary.day - update.day < DAYS_KEPT:
                summaries["daily"][update.source, summary.day - update.day] += 1
        elif not are_orders:
            summary.evidence += update.strength
            summary.incoming += update.incoming * weight
        update.strength *= weight


def _applied(
    rows: list[bytes], updates: Records, summaries: Records, fades: Floats, keys: Keys
) -> list[bytes]:
    pairs, lengths = joined(rows, PAIR)
    return _split(*_apply(pairs, lengths, updates, summaries, fades, keys))


def _split(records: Records, starts: Nodes, lengths: Nodes) -> list[bytes]:
    data = records.view(np.uint8).data
    size = records.itemsize
    return [
        bytes(data[size * at : size * (at + n)])
        for at, n in zip(starts.tolist(), lengths.tolist(), strict=True)
    ]


@compiled
def _apply(
    old: Records, lengths: Nodes, updates: Records, summaries: Records, fades: Floats, keys: Keys
) -> tuple[Records, Nodes, Nodes]:
    """Applies updates to items' pairs. Returns all the pairs, where each item's begin, and their number."""
    new = np.zeros(min(len(old) + len(updates), len(lengths) * PAIRS_KEPT), PAIR)
    starts = np.zeros(len(lengths), np.intp)
    sizes = lengths.copy()
    # Apart from the records, so that searching them is fast.
    targets = np.empty(PAIRS_KEPT, np.int64)
    strengths = np.empty(PAIRS_KEPT, np.float32)
    read = 0
    written = 0
    at = 0
    for item in range(len(lengths)):
        pairs = new[written:]
        size = lengths[item]
        for place in range(size):
            pairs[place] = old[read + place]
            pairs[place].strength *= fades[item]
            pairs[place].error *= fades[item]
            targets[place] = pairs[place].target
            strengths[place] = pairs[place].strength
        while at < len(updates) and updates[at].source == item:
            update = updates[at]
            at += 1
            if update.target < _NOBODY:
                visitor = _NOBODY - update.target
                summaries[item].retractions += _join(pairs[:size], strengths, visitor, update.person)
            if update.target < 0:
                continue
            place = _place_of(targets[:size], keys[update.target])
            if place < 0:
                place, size = (size, size + 1) if size < PAIRS_KEPT else (_weakest(strengths), size)
                pair = pairs[place]
                pair.target = keys[update.target]
                targets[place] = pair.target
                pair.error = pair.strength
                pair.users = 0
                pair.people = 0
            pair = pairs[place]
            known = find_person(pair.people, update.person >> 6)
            if known | update.person != known:
                pair.users += known == 0
                pair.people = with_person(pair.people, update.person)
                pair.strength += np.float32(update.strength)
                strengths[place] = pair.strength
        starts[item] = written
        sizes[item] = size
        read = read + lengths[item]
        written = written + size
    return new, starts, sizes


@compiled_helper
def _place_of(targets: Keys, key: int) -> int:
    found = -1
    for place in range(len(targets)):  # with no early exit, so that it is vectorised
        found = max(found, place if targets[place] == key else -1)
    return found


@compiled_helper
def _weakest(strengths: np.typing.NDArray[np.float32]) -> int:
    # Positive floats order as their bits do, and a least integer is found without branches.
    bits = strengths.view(np.int32)
    least = np.int64(1) << 62
    for place in range(len(bits)):
        least = min(least, np.int64(bits[place]) << 16 | place)
    return int(least & 0xFFFF)


@compiled_helper
def _join(pairs: Records, strengths: np.typing.NDArray[np.float32], visitor: int, account: int) -> bool:
    """Puts a visitor's pairs in the name of their account, and says whether that leaves one too few users.

    A pair that both had made loses a user.
    """
    is_short = False
    for place in range(len(pairs)):
        pair = pairs[place]
        person = find_person(pair.people, visitor)
        if person and visitor != account >> 6:
            if find_person(pair.people, account >> 6):
                pair.strength -= (pair.strength - pair.error) / pair.users
                strengths[place] = pair.strength
                pair.users -= 1
                is_short = is_short or pair.users < MIN_USERS
            pair.people = with_person(without_person(pair.people, visitor), account | person & 63)
    return is_short
