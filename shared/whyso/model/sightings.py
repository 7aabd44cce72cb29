"""What a user's events teach, as they wait to be counted into links."""

from collections.abc import Sequence
from zlib import crc32

from msgspec import Struct

from whyso.model.catalogue import Names
from whyso.model.purchases import Purchase, rest_of_order
from whyso.model.trail import CONTEXT, Trail, Visit

FINGERPRINTS = (1 << 15) - 1
"""The number of people's fingerprints: enough to tell three apart, too few to tell who they are."""
ORDER_WINDOW = 50
"""How many earlier lines of its order a purchase is paired with."""
_FILTER_BYTES = 2048


class Sighting(Struct, frozen=True, array_like=True, gc=False, tag=0):
    """A user's first view, cart or purchase of an item, among the items around it in their trail."""

    person: int
    is_new_viewer: bool
    place: int
    """The index of this item in `item_ids`, `actions` and `times`."""
    item_ids: list[str]
    actions: bytes
    """What was done with each: a bit for each cause."""
    times: Sequence[int]


class OrderLine(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """A purchase, with the latest of the lines that its order already held."""

    person: int
    item_id: str
    time: int
    others: list[str]
    size: int
    """How many lines that order held."""
    is_sale: bool = True
    """Whether it counts among the item's orders. A browser's repeated claims do not."""


class Login(Struct, frozen=True, array_like=True, gc=False, tag=2):
    """A visitor who clicked these items has turned out to be the holder of an account."""

    visitor: int
    account: int
    item_ids: list[str]


Evidence = Sighting | OrderLine | Login


def fingerprint_of(user_id: str) -> int:
    return crc32(user_id.encode()) % FINGERPRINTS + 1


def sighting_of(
    trail: Trail, place: int, departed: bytes, person: int, window: int, names: Names
) -> Sighting | None:
    """What the click at this place in a trail teaches, with its neighbours among the clicks that teach.

    None if the user has done the same with this item before.
    """
    item_ids = names.resolve_all(trail.starts)
    actions = trail.actions
    item_id = item_ids[place]
    action = actions[place]
    earlier = _departed_actions(departed, item_id) if departed else 0
    if not earlier and 0 not in actions and len(set(item_ids)) == len(item_ids):
        # With nothing to pass over, the neighbours are a slice.
        first = max(place - window, 0)
        end = min(place + window + 1, len(item_ids))
        return Sighting(
            person, True, place - first, item_ids[first:end], actions[first:end], trail.times(first, end)
        )
    done: dict[str, int] = {}
    for other, did in zip(item_ids, actions[:place] + b"\0" + actions[place + 1 :], strict=True):
        done[other] = done.get(other, 0) | did
    if (earlier := earlier | done[item_id]) & action:
        return None
    done[item_id] = earlier | action
    seen = {item_id}
    before = _nearest(range(place - 1, -1, -1), item_ids, actions, seen, window)
    after = _nearest(range(place + 1, len(item_ids)), item_ids, actions, seen, window)
    places = [*reversed(before), place, *after]
    times = trail.times(0, len(item_ids))
    around = [item_ids[at] for at in places]
    all_done = bytes(map(done.__getitem__, around))
    return Sighting(person, not earlier, len(before), around, all_done, [times[at] for at in places])


def _nearest(places: range, item_ids: list[str], actions: bytes, seen: set[str], window: int) -> list[int]:
    """The first of these places that teach of an item not yet seen, which is then noted as seen."""
    found: list[int] = []
    for at in places:
        if len(found) == window:
            break
        if actions[at] and item_ids[at] not in seen:
            seen.add(item_ids[at])
            found.append(at)
    return found


def order_line_of(purchase: Purchase, history: list[Purchase], person: int, names: Names) -> OrderLine | None:
    """What a line that has just joined a history teaches. None if its order already held the item."""
    item_id = names.resolve(purchase.start)
    others = names.resolve_all([line.start for line in rest_of_order(history, purchase) if line.teaches])
    if item_id in others:
        return None
    is_sale = purchase.is_verified or sum(line.start == purchase.start for line in history) == 1
    latest = list(dict.fromkeys(others[-ORDER_WINDOW:]))
    return OrderLine(person, item_id, purchase.time, latest, len(others), is_sale)


def with_departed(departed: bytes, visit: Visit, names: Names) -> bytes:
    """Adds a click that has left a trail to a Bloom filter of them, so that doing it again teaches nothing.

    The filter fills up after some thousands of items, and a user who has clicked so many teaches little more.
    """
    if visit.cause is CONTEXT or not visit.teaches:
        return departed
    bits = bytearray(departed or _FILTER_BYTES)
    for byte, bit in _bits(names.resolve(visit.start), visit.cause):
        bits[byte] |= 1 << bit
    return bytes(bits)


def _departed_actions(departed: bytes, item_id: str) -> int:
    causes = (c for c in range(CONTEXT) if all(departed[byte] >> bit & 1 for byte, bit in _bits(item_id, c)))
    return sum(1 << cause for cause in causes)


def _bits(item_id: str, cause: int) -> tuple[tuple[int, int], tuple[int, int]]:
    mixed = crc32(item_id.encode(), cause) * 0x9E3779B97F4A7C15 >> 32
    return divmod(mixed % (8 * _FILTER_BYTES), 8), divmod((mixed >> 16) % (8 * _FILTER_BYTES), 8)
