"""Reads a visitor from Redis, together with the versions that say how new the snapshot must be."""

from whyso.model.feedback import latest, steering
from whyso.model.trail import by_time, merged
from whyso.model.users import PREVIOUS_IDS, User
from whyso.store import keys
from whyso.store.per_user import UserRows, keys_of, rows_of
from whyso.store.reports import EXPOSURES
from whyso.store.reviews import READS, READS_KEPT
from whyso.store.round_trips import Command, RoundTrip
from whyso.store.users import PURCHASES, USERS
from whyso_explain.snapshot.visitor import Visitor

_VERSIONS = "HGETALL", keys.VERSIONS
_NOBODY = Visitor()


def read_visitor(trip: RoundTrip, user_id: str | None) -> tuple[Visitor, list[bytes]]:
    """Reads all that is held on a user and their earlier ids, and the feeds' versions.

    An account reads its earlier ids, but an earlier id never reads the account.
    """
    versions, *replies = trip([_VERSIONS, *_commands(user_id)] if user_id else [_VERSIONS])
    if not user_id:
        return _NOBODY, versions
    rows = [rows_of(user_id, replies[0])]
    profiles = [replies[1]]
    users = {user_id: rows[0].get(USERS) or User()}
    joined = list(users[user_id].previous_ids)
    while waiting := [name for name in dict.fromkeys(joined) if name not in users][
        : PREVIOUS_IDS + 1 - len(users)
    ]:
        replies = trip([command for name in waiting for command in _commands(name)])
        more = list(map(rows_of, waiting, replies[::2]))
        rows += more
        profiles += replies[1::2]
        users |= {each.user_id: each.get(USERS) or User() for each in more}
        joined = [earlier for name in waiting for earlier in users[name].previous_ids]
    return _visitor(users, rows, profiles), versions


def _commands(name: str) -> tuple[Command, Command]:
    return ("MGET", *keys_of(name)), ("HGETALL", keys.profile(name))


def _visitor(users: dict[str, User], rows: list[UserRows], profiles: list[list[bytes]]) -> Visitor:
    """Merges the rows of one person's ids. Most have one id and only a trail, which costs least."""
    first, *others = users.values()
    trail = merged(user.trail for user in users.values()) if others else first.trail
    visitor = Visitor(trail, previous_ids=list(users)[1:])
    reads: dict[str, bytes] = {}
    if choices := [choice for user in users.values() for choice in user.feedback]:
        visitor.steering = steering(latest(choices))
    for own, mentions in zip(rows, profiles, strict=True):
        reads |= own.get(READS) or {}
        if bought := own.get(PURCHASES):
            visitor.purchases += [line for line in bought if not line.is_returned]
        if exposure := own.get(EXPOSURES):
            visitor.exposures.append(exposure)
        for aspect, count in zip(mentions[::2], mentions[1::2], strict=True) if mentions else ():
            visitor.own_mentions[aspect.decode()] = visitor.own_mentions.get(aspect.decode(), 0) + int(count)
    if others:
        visitor.purchases.sort(key=by_time)
    if reads:
        visitor.reviews_read = sorted(reads, key=reads.__getitem__, reverse=True)[:READS_KEPT]
    return visitor
