"""An import's requests to a running Whyso: reads its ids, sends events, and waits until they are applied."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from more_itertools import constrained_batches

from whyso import limits
from whyso.errors import InvalidError, UnavailableError
from whyso.events import Event, codec
from whyso_import.on_disk import DiskCounter, DiskMap
from whyso_import.outcomes import Rejected
from whyso_runtime.client import PATIENCE_SECONDS, Client

# Well under the limit, so that the services start early and no request holds the collector for long.
BATCH_BYTES = limits.REQUEST_BYTES // 5
POLL_SECONDS = 0.1

Encoded = tuple[int, bytes]
"""A line number and the JSON of its event."""


def live_ids(client: Client, kind: str, market: str | None = None) -> Iterator[str]:
    """The ids of a kind that /v1/ids has. One may come twice."""
    return (id_ for page in _pages(client, kind, market) for id_ in page["ids"])


def _pages(client: Client, kind: str, market: str | None) -> Iterator[Any]:
    cursor = None
    while True:
        page = client.get("/v1/ids", kind=kind, market=market, cursor=cursor)
        yield page
        if (cursor := page["cursor"]) is None:
            return


class LiveIds:
    """The ids of some kinds in a running Whyso, which are fetched when the first is looked up."""

    def __init__(self, client: Client, *kinds: str, market: str | None = None) -> None:
        ids = cache(lambda: DiskCounter(id_ for kind in kinds for id_ in live_ids(client, kind, market)))
        self._has = lru_cache(20_000)(lambda id_: id_ in ids())

    def __contains__(self, id_: object) -> bool:
        return self._has(id_)


class LiveCatalogue(LiveIds):
    """The names in a running Whyso's catalogue, as one market's file means them."""

    def __init__(self, client: Client, market: str | None) -> None:
        super().__init__(client, "items", "aliases")
        self._client = client
        self.market = market
        self.is_item = LiveIds(client, "items").__contains__
        self.is_listed = LiveIds(client, "listed", market=market).__contains__
        """Whether the market has an item."""
        self.is_variant = LiveIds(client, "variants", market=market).__contains__
        self._is_at_home = LiveIds(client, "listed").__contains__

    def is_only_elsewhere(self, item_id: str) -> bool:
        """Whether this market has an item that the home market lacks."""
        return self.is_listed(item_id) and not self._is_at_home(item_id)

    def items_named(self, name: str) -> list[str]:
        """The items with the best claim to a name."""
        return [name] if self.is_item(name) else self._owners.get(name) or []

    def as_market_means(self, name: str) -> str:
        """The item that the market's store means by a name, since two stores may give one id to two products.

        A name that the market's entries do not give stays as it is.
        """
        owners = self._owners_in_market.get(name) if self.market else None
        return min(owners) if owners else name

    @cached_property
    def _owners(self) -> DiskMap:
        return self._owners_of_aliases(None)

    @cached_property
    def _owners_in_market(self) -> DiskMap:
        return self._owners_of_aliases(self.market)

    def _owners_of_aliases(self, market: str | None) -> DiskMap:
        owners = DiskMap()
        for page in _pages(self._client, "aliases", market):
            pairs = groupby(zip(page["ids"], page["items"], strict=True), itemgetter(0))
            for alias, claims in pairs:
                owners.put(alias, [item_id for _, item_id in claims])
        return owners


def batches(events: Iterable[Encoded]) -> Iterator[tuple[Encoded, ...]]:
    """Groups events into requests that keep within the collector's limits."""
    return constrained_batches(events, BATCH_BYTES, limits.REQUEST_EVENTS, lambda event: len(event[1]) + 1)


def send(client: Client, events: Iterable[Encoded]) -> Iterator[Rejected]:
    """Sends every event, and yields those that the collector refuses.

    The next batch is read while one is in flight. Only one is at a time, because order is
    promised only for a request that is sent after the one before was acknowledged.
    """

    def post(batch: tuple[Encoded, ...]) -> list[Rejected]:
        receipt = client.send([json for _, json in batch])
        return [Rejected(batch[fault["index"]][0], fault["detail"]) for fault in receipt["rejected"]]

    sender = ThreadPoolExecutor(1)
    in_flight: Future[list[Rejected]] = sender.submit(list)
    try:
        for batch in batches(events):
            yield from in_flight.result()
            in_flight = sender.submit(post, batch)
        yield from in_flight.result()
    finally:
        sender.shutdown(wait=False)


def wait_until_applied(client: Client, show: Callable[[int, int], None]) -> None:
    """Returns once all that the log holds now shows in reads; later traffic does not delay it."""
    status = client.get("/v1/status")
    ends = status["ends"]
    total = _behind(status, ends)
    least = total
    moved = time.monotonic()
    while behind := _behind(status, ends):
        show(total - behind, total)
        if behind < least:
            least = behind
            moved = time.monotonic()
        elif time.monotonic() - moved > PATIENCE_SECONDS:
            raise UnavailableError(
                f"the rows are safe in the log, but none was applied for {PATIENCE_SECONDS} seconds. "
                "`whyso status` shows which service is behind"
            )
        time.sleep(POLL_SECONDS)
        status = client.get("/v1/status")


def latest_dead_letter(client: Client) -> str:
    """The id of the newest dead letter, or one that is before every letter's."""
    letters = client.get("/v1/dead-letters", limit=1)["dead_letters"]
    return str(letters[0]["id"]) if letters else "0-0"


def refused_since(client: Client, letter_id: str) -> Iterator[tuple[Event, str]]:
    """The events that have become dead letters after the given one, newest first, each with the reason."""
    before = None
    while page := client.get("/v1/dead-letters", before=before)["dead_letters"]:
        for letter in page:
            if _sort_key(letter["id"]) <= _sort_key(letter_id):
                return
            with suppress(InvalidError):  # a letter that cannot be read is not from an import
                yield codec.decode(letter["value"].encode()), letter["reason"]
        before = page[-1]["id"]


def _sort_key(letter_id: str) -> list[int]:
    return [int(part) for part in letter_id.split("-")]


def _behind(status: Any, ends: dict[str, int]) -> int:
    return sum(max(0, end - status["checkpoints"].get(partition, 0)) for partition, end in ends.items())
