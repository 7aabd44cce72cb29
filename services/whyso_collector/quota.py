"""Which clicks may teach. Any other still joins its user's trail, but moves nobody else's answers."""

import time
from collections.abc import Callable, Container, Sequence
from functools import partial

from msgspec.structs import replace
from redis import Redis

from whyso.events import Click, Event, Order
from whyso.events.anonymous import is_anonymous
from whyso.model.catalogue import Names
from whyso.store import keys
from whyso.store.items import ITEMS_FEED
from whyso.store.outages import CircuitBreaker
from whyso_collector.names import SharedNames
from whyso_collector.sent import Sent

_DAY_SECONDS = 86_400

# Each click has two keys, which may be the same hash, a field of each, and who sent it. The last key is the
# versions: if the catalogue's is given and is no longer true, nothing is spent and the reply is empty.
_SPEND = b"""#!lua
local allowed, seconds, feed, version = unpack(ARGV, #ARGV - 3)
local granted = {}
if version ~= '' and version ~= (redis.call('HGET', KEYS[#KEYS], feed) or '0') then
  return granted
end
for click = 0, (#KEYS - 1) / 2 - 1 do
  local teaches, sender = true, ARGV[3 * click + 3]
  for n = 1, 2 do
    local key = KEYS[2 * click + n]
    local holder = redis.call('HGET', key, ARGV[3 * click + n])
    teaches = teaches and (holder == sender or not holder and redis.call('HLEN', key) < tonumber(allowed))
  end
  for n = 1, teaches and 2 or 0 do
    redis.call('HSET', KEYS[2 * click + n], ARGV[3 * click + n], sender)
    redis.call('EXPIRE', KEYS[2 * click + n], seconds)
  end
  granted[#granted + 1] = teaches and 1 or 0
end
return granted
"""


class Quota:
    """Each visitor teaches a few items a day, and each address teaches an item for one visitor only.

    A visitor's further clicks on such an item cost nothing, so a retry, a cart and a purchase teach too.
    """

    def __init__(
        self,
        redis: Redis,
        names: SharedNames,
        breaker: CircuitBreaker,
        per_day: int,
        pseudonym: Callable[[str], bytes],
    ) -> None:
        self._spend = redis.register_script(_SPEND)
        self._per_day = per_day
        self._pseudonym = pseudonym
        self._names = names
        self._breaker = breaker

    def applied(
        self, sent: Sequence[Sent], are_accounts_vouched: bool, are_times_vouched: bool
    ) -> list[Event]:
        """The events, with `teaches` cleared on the clicks and lines that are over the quota. May block.

        An id that costs nothing to make up also spends its address's quota. A pipeline's click spends that
        of its own day, so a backfill teaches as the live clicks would have.
        """
        now = time.time()
        claims: dict[tuple[int, str], tuple[str, str, str]] = {}
        for place, (event, _, address, _) in enumerate(sent):
            if isinstance(event, Click | Order) and event.teaches:
                when = min(event.timestamp.timestamp(), now) if are_times_vouched and event.timestamp else now
                user = f"{when // _DAY_SECONDS} user {event.user_id}"
                is_vouched = address is None or (are_accounts_vouched and not is_anonymous(event.user_id))
                source = user if is_vouched else f"{when // _DAY_SECONDS} address {address}"
                for each in event.lines if isinstance(event, Order) else (event,):
                    if each.teaches:
                        claims[place, each.item_id] = user, source, each.item_id
        ask = partial(self._granted, list(claims.values()), _DAY_SECONDS - int(now) % _DAY_SECONDS)
        # While Redis is down, clicks teach nothing.
        granted = self._breaker.call(ask, otherwise=[0] * len(claims)) if claims else []
        refused: dict[int, set[str]] = {}
        for (place, item_id), teaches in zip(claims, granted, strict=True):
            if not teaches:
                refused.setdefault(place, set()).add(item_id)
        return [
            not_teaching(each.event, refused[place]) if place in refused else each.event
            for place, each in enumerate(sent)
        ]

    def known_ids(self) -> Container[str]:
        """The ids that name an item, or none while Redis is down. May block."""
        return self._breaker.call(self._current_names, otherwise=Names())

    def _granted(self, claims: list[tuple[str, str, str]], seconds: int) -> list[int]:
        # The aliases are nearly always as they were, which saves asking first.
        if granted := self._spent(claims, seconds, checks_names=True):
            return granted
        self._current_names()
        return self._spent(claims, seconds, checks_names=False)

    def _spent(self, claims: list[tuple[str, str, str]], seconds: int, checks_names: bool) -> list[int]:
        item_ids, known_version = self._names.last_known([item_id for _, _, item_id in claims])
        version = known_version if checks_names else ""
        hashes = list[str]()
        words = list[bytes]()
        for (user, source, _), item_id in zip(claims, item_ids, strict=True):
            hashes += [keys.taught(self._pseudonym(who).hex()) for who in (user, source)]
            words += map(self._pseudonym, (f"{user}\0{item_id}", f"{source}\0{item_id}", f"sent by {user}"))
        return list(
            self._spend([*hashes, keys.VERSIONS], [*words, self._per_day, seconds, ITEMS_FEED, version])
        )

    def _current_names(self) -> Names:
        with self._names.current() as names:
            return names


def not_teaching(event: Event, item_ids: Container[str] | None = None) -> Event:
    """The event with `teaches` cleared: in an order, on the lines of these items only, if any are given."""
    if isinstance(event, Order) and item_ids is not None:
        lines = [replace(line, teaches=False) if line.item_id in item_ids else line for line in event.lines]
        return replace(event, lines=lines)
    return replace(event, teaches=False) if isinstance(event, Click | Order) else event
