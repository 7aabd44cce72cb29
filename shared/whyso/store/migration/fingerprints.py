"""Gives the people in pairs from format 1 the fingerprints that their later clicks carry.

Format 1 hashed an id differently, and format 2 kept those hashes, so one person could count twice towards
the three that a link needs. Such a person is recognised by having no action, and is looked up among the
users who have clicked both items. One who is not found stops counting, since they might come back.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from zlib import crc32

import msgspec
import numpy as np
from more_itertools import chunked
from msgspec.structs import replace
from redis import Redis

from whyso.graph.counts import MIN_USERS, PAIR, VIEWED, Counts
from whyso.graph.semantics import item_node, key_of
from whyso.model.catalogue import Names
from whyso.model.sightings import FINGERPRINTS, Evidence, Sighting, fingerprint_of
from whyso.model.trail import CONTEXT
from whyso.store import keys
from whyso.store.items import ITEMS, read_items
from whyso.store.links import COUNTS, COUNTS_AT_ONCE, COUNTS_FEED, RUNS_FEED, queue_evidence
from whyso.store.transaction import Transaction
from whyso.store.users import USERS

# A person in a pair of format 2: a fingerprint, the actions on the source, and those on the target.
_ACTION_BITS = 3
_BOTH_ACTIONS = (1 << 2 * _ACTION_BITS) - 1
_FINGERPRINT_BITS = 15
_PERSON_BITS = _FINGERPRINT_BITS + 2 * _ACTION_BITS
_PLACES = np.arange(MIN_USERS) * _PERSON_BITS


def mend_fingerprints(
    redis: Redis, begin: Callable[[], Transaction], commit: Callable[[Transaction], None]
) -> None:
    clicks = _Clicks(redis)
    for page in COUNTS.pages(redis):
        for item_ids in chunked(page, COUNTS_AT_ONCE):
            transaction = begin()
            if _mend_counts(transaction, item_ids, clicks):
                commit(transaction)
    # A round that is half counted numbers its items by their place in its entries, so those must stay.
    after = b"(" + (redis.get(keys.COUNTING) or b"0-0").split()[0]
    while entries := redis.xrange(keys.EVIDENCE, after, count=1):
        [(entry_id, fields)] = entries
        after = b"(" + entry_id
        evidence = msgspec.msgpack.decode(fields[b"evidence"], type=list[Evidence])
        mended = [_mended_sighting(each, clicks) if isinstance(each, Sighting) else each for each in evidence]
        if mended != evidence:
            transaction = begin()
            transaction.expect(1, "XRANGE", keys.EVIDENCE, entry_id, entry_id)
            transaction.write("XDEL", keys.EVIDENCE, entry_id)
            queue_evidence(transaction, mended)
            commit(transaction)


class _Clicks:
    """Who has clicked each item, by their old fingerprint. The trails are read only if it is asked."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def actions(self, item_key: int, old_fingerprint: int) -> dict[int, int]:
        """What each user with this old fingerprint did with the item, by their present fingerprint."""
        clicks = self._by_item.get(item_key, ())
        shift = _FINGERPRINT_BITS + _ACTION_BITS
        first = bisect_left(clicks, old_fingerprint << shift)
        end = bisect_left(clicks, old_fingerprint + 1 << shift)
        found: dict[int, int] = {}
        for click in clicks[first:end]:
            fingerprint, action = divmod(click % (1 << shift), 1 << _ACTION_BITS)
            found[fingerprint] = found.get(fingerprint, 0) | action
        return found

    @cached_property
    def _by_item(self) -> dict[int, Sequence[int]]:
        """Each click as one number, to save memory: old fingerprint, present fingerprint and action."""
        names = Names()
        for item_ids in ITEMS.pages(self._redis):
            names.patch(read_items(self._redis, item_ids))
        by_id: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        for user_ids in USERS.pages(self._redis):
            for user_id, user in zip(user_ids, USERS.read(self._redis, user_ids), strict=True):
                if user is None:
                    continue
                account = user.account[0] if user.account else user_id
                # Format 1 knew a visitor by their own id until they logged in.
                people = [
                    _old_fingerprint(each) << _FINGERPRINT_BITS | fingerprint_of(account)
                    for each in {user_id, account}
                ]
                for visit in user.trail:
                    if visit.cause is not CONTEXT:
                        clicks = [person << _ACTION_BITS | 1 << visit.cause for person in people]
                        for item_id in {visit.start, names.resolve(visit.start)}:
                            by_id[item_id].extend(clicks)
        return {key_of(item_node(item_id)): array("q", sorted(clicks)) for item_id, clicks in by_id.items()}


def _old_fingerprint(user_id: str) -> int:
    return (crc32(user_id.encode()) & 0xFFFF) % FINGERPRINTS + 1


def _mend_counts(transaction: Transaction, item_ids: Sequence[str], clicks: _Clicks) -> bool:
    """Returns whether any of the items had a pair to mend."""
    transaction.fetch(COUNTS, item_ids)
    has_changed = False
    for item_id in item_ids:
        counts = transaction.get(COUNTS, item_id) or Counts()
        pairs = np.frombuffer(counts.pairs, PAIR).copy()
        people = pairs["people"][:, None] >> _PLACES & (1 << _PERSON_BITS) - 1
        outdated = np.flatnonzero(((people != 0) & (people & _BOTH_ACTIONS == 0)).any(axis=1))
        if not len(outdated):
            continue
        source = key_of(item_node(item_id))
        for place in outdated:
            _mend_pair(pairs[place], [*filter(None, people[place].tolist())], source, clicks)
        transaction.put(COUNTS, item_id, replace(counts, pairs=pairs[pairs["users"] > 0].tobytes()))
        transaction.touch(COUNTS_FEED, item_id)
        has_changed = True
    if has_changed:
        # A stored run may follow a link that is now too weak to show.
        for key in (keys.RUNS, keys.SWEPT, keys.feed(RUNS_FEED)):
            transaction.write("DEL", key)
    return has_changed


def _mend_pair(pair: np.void, people: list[int], source: int, clicks: _Clicks) -> None:
    """Renames a pair's people, who come latest first, and counts them again."""
    actions: dict[int, int] = {}
    for person in people:
        fingerprint, done = divmod(person, _BOTH_ACTIONS + 1)
        if not done:
            with_source = clicks.actions(source, fingerprint)
            with_target = clicks.actions(int(pair["target"]), fingerprint)
            candidates = with_source.keys() & with_target.keys()
            if len(candidates) != 1:
                continue
            [fingerprint] = candidates
            done = with_source[fingerprint] << _ACTION_BITS | with_target[fingerprint]
        actions[fingerprint] = actions.get(fingerprint, 0) | done
    pair["people"] = sum(
        (fingerprint << 2 * _ACTION_BITS | done) << _PERSON_BITS * place
        for place, (fingerprint, done) in enumerate(actions.items())
    )
    # All whom the pair no longer remembers came before those that it does, and so are from format 1 too.
    from_format_1 = int(pair["users"]) - sum(bool(person & _BOTH_ACTIONS) for person in people)
    if from_format_1 < MIN_USERS:
        share = len(actions) / pair["users"]
        pair["strength"] = pair["error"] + (pair["strength"] - pair["error"]) * share
        pair["users"] = len(actions)


def _mended_sighting(sighting: Sighting, clicks: _Clicks) -> Sighting:
    """A click of format 1 that is yet to be counted. If its user is not found, it only adds a viewer."""
    if any(sighting.actions):
        return sighting
    found = [clicks.actions(key_of(item_node(item_id)), sighting.person) for item_id in sighting.item_ids]
    own = sighting.place
    if len(found[own]) != 1:
        alone = [sighting.item_ids[own]]
        return Sighting(sighting.person, True, 0, alone, bytes([VIEWED]), [sighting.times[own]])
    [person] = found[own]
    return replace(sighting, person=person, actions=bytes(each.get(person, 0) for each in found))
