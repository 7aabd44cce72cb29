"""One import, from opening the file to the totals."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import msgspec

from whyso import limits
from whyso.errors import InvalidError, shown
from whyso.events import Click, Item, MarketEntry, Order, Refund, Review, UpdateItem, codec
from whyso.events.fields import read_market
from whyso.model.domain import Domain
from whyso_import import sync
from whyso_import.files.source import Source
from whyso_import.joining import as_entries, as_updates
from whyso_import.on_disk import DiskCounter, DiskMap, TimeOrder
from whyso_import.options import Options
from whyso_import.outcomes import Accepted, IdCount, Imported, Kind, Outcome, Rejected, Skipped, key_of
from whyso_import.report import (
    SHOWN_OF_A_CAUSE,
    ShowProgress,
    Totals,
    how_it_is_read,
    print_lines,
    progress_bar,
)
from whyso_import.rows import open_reader, reader_of
from whyso_import.rows.reader import Reader
from whyso_import.server import (
    Encoded,
    LiveCatalogue,
    LiveIds,
    latest_dead_letter,
    live_ids,
    refused_since,
    send,
    wait_until_applied,
)
from whyso_import.statements import OrderRows
from whyso_runtime.client import Client

PREVIEWED = 3
_ROWS_PER_REFRESH = 500


def import_file(client: Client, kind: Kind, path: Path, options: Options | None = None) -> Totals:
    """Sends a file, waits until it is applied, and prints the first rejected rows and the totals.

    Raises InvalidError if the file is ambiguous, before anything is sent, or if too many rows were
    rejected, after the others were applied.
    """
    options = options or Options()
    _check(kind, options)
    with progress_bar() as show, _opened(path, kind, options, running_domain(client), client) as reader:
        totals = Totals(kind)
        changed_before = client.get("/v1/status")["changed_buyers"]["orders"]
        last_letter = latest_dead_letter(client)
        lines = DiskMap()
        for row in send(client, _events(reader, client, totals, lines, show)):
            _reject_sent(row, reader, totals)
        wait_until_applied(client, partial(show, "Applying"))
        for row in _refused_when_applied(client, last_letter, lines):
            _reject_sent(row, reader, totals)
    status = client.get("/v1/status")
    if kind == "clicks" and (changed := status["changed_buyers"]["orders"] - changed_before) > 0:
        totals.changed_buyers = IdCount(changed, status["changed_buyers"]["examples"][:changed])
    if totals.unknown is None:
        # A catalogue names no items itself, but it may be what earlier reviews and clicks waited for.
        waiting = status["unknown_items"]
        totals.unknown = IdCount(waiting["events"], waiting["examples"])
    return _conclude(totals, reader, is_dry=False)


def dry_run(client: Client | None, domain: Domain, kind: Kind, path: Path, options: Options) -> Totals:
    """Prints what an import would make of the file. Only reads from the server, if there is one."""
    _check(kind, options)
    if client is None and (options.sync or (options.market and kind == "items")):
        option = "--sync" if options.sync else "--market"
        raise InvalidError(f"{option} compares the file with a running Whyso: leave out --domain")
    with progress_bar() as show, _opened(path, kind, options, domain, client) as reader:
        totals = Totals(kind)
        for number, (line, json) in enumerate(_events(reader, client, totals, DiskMap(), show)):
            if number < PREVIEWED and line:
                text = json.decode()
                print_lines(
                    [f"{reader.source.unit} {line} becomes {text[:600]}{'...' if text[600:] else ''}"]
                )
    return _conclude(totals, reader, is_dry=True)


def running_domain(client: Client) -> Domain:
    return msgspec.convert(client.get("/v1/domain"), Domain)


def _opened(
    path: Path, kind: Kind, options: Options, domain: Domain, client: Client | None
) -> AbstractContextManager[Reader]:
    if options.market and kind == "items":
        domain.market_named(options.market)
    catalogue = None
    if client and (kind != "items" or options.update or options.market):
        catalogue = LiveCatalogue(client, options.market)
    reviews = LiveIds(client, "reviews") if client else ()

    def make(source: Source, options: Options) -> Reader:
        reader = reader_of(source)(source, options, domain, catalogue, reviews)
        if catalogue and options.market:
            reader.meant_item = catalogue.as_market_means
        return reader

    return open_reader(path, kind, options, make, is_import=True)


def _outcomes(reader: Reader) -> Iterator[Outcome]:
    catalogue = reader.catalogue
    if reader.kind != "items" or not isinstance(catalogue, LiveCatalogue):
        return reader.outcomes()
    return (as_updates if reader.options.update else as_entries)(reader.outcomes(), catalogue)


def _events(
    reader: Reader, client: Client | None, totals: Totals, lines: DiskMap, show: ShowProgress
) -> Iterator[Encoded]:
    """Every event of the import, counted as it passes. `lines` gains the line of each event, by its key."""
    print_lines(how_it_is_read(reader))
    content = reader.source.content
    market = reader.options.market
    gone = None
    if client and reader.options.sync:
        show("Comparing")
        live = DiskCounter(live_ids(client, "listed" if reader.kind == "items" else reader.kind, market))
        gone = sync.missing(live, _outcomes(reader), reader.options.max_removed, reader.source.unit)
    content.unreadable.clear()  # of the earlier passes over the file
    clicks = TimeOrder()
    orders = OrderRows(market)
    totals.unknown = None if reader.catalogue is None or reader.kind == "items" else IdCount()
    for number, outcome in enumerate(_outcomes(reader)):
        if number % _ROWS_PER_REFRESH == 0:
            show(f"Importing {reader.kind}", content.position, content.size)
        if outcome.part:
            orders.add(outcome.part)
        match outcome:
            case Rejected():
                _reject(outcome, reader, totals)
            case Skipped(line, why, removal):
                totals.skip(why)
                if removal:
                    totals.withdrawn += 1
                    yield line, codec.encode(removal)
            case Accepted(line, event, part):
                json = b"" if part else codec.encode(event)
                if len(json) > limits.EVENT_BYTES:
                    detail = f"the row has {len(json):,} bytes; the limit is {limits.EVENT_BYTES:,}"
                    _reject(Rejected(line, detail), reader, totals)
                    continue
                totals.accepted += 1
                if not part:
                    totals.figures.add(event)
                _count_unknown_items(event, reader, totals)
                if not isinstance(event, Click | Order | Refund):
                    if not lines.put(key_of(event), line):
                        totals.repeated.add(key_of(event))
                        lines.put(key_of(event), line, replacing=True)
                    if isinstance(event, MarketEntry) and event.id not in (reader.catalogue or ()):
                        totals.unjoined.add(event.id)
                    yield line, json
                    for further in outcome.more:
                        lines.put(key_of(further), line)
                        yield line, codec.encode(further)
                elif not part:
                    _add_by_time(clicks, event, line, json, lines)
    for statement in orders:
        totals.count_order(statement)
        for each in statement.events:
            _add_by_time(clicks, each, statement.line, codec.encode(each), lines)
    yield from clicks
    if gone is not None:
        totals.removed = IdCount()
        for id_ in gone:
            totals.removed.add(id_)
            yield 0, codec.encode(sync.removal(reader.kind, id_, market))


def _refused_when_applied(client: Client, last_letter: str, lines: DiskMap) -> list[Rejected]:
    """The rows that passed the collector, but would have taken a stored item or order past a limit."""
    reasons: dict[int, str] = {}
    for event, reason in refused_since(client, last_letter):
        if isinstance(event, Item | UpdateItem | MarketEntry | Refund) and (line := lines.get(key_of(event))):
            reasons[line] = reason
    return [Rejected(line, reason) for line, reason in sorted(reasons.items())]


def _count_unknown_items(event: Imported, reader: Reader, totals: Totals) -> None:
    if totals.unknown is None or reader.catalogue is None:
        return
    for item_id in _items_named(event):
        if item_id not in reader.catalogue:
            totals.unknown.add(item_id)


def _items_named(event: Imported) -> list[str]:
    if isinstance(event, Order | Refund):
        return [line.item_id for line in event.lines or ()]
    return [event.item_id] if isinstance(event, Review | Click) else []


def _add_by_time(
    clicks: TimeOrder, event: Click | Order | Refund, line: int, json: bytes, lines: DiskMap
) -> None:
    if isinstance(event, Refund):
        lines.put(key_of(event), line, replacing=True)
        clicks.add("", None, line, json)
    else:
        clicks.add(event.user_id, event.timestamp, line, json)


def _reject(row: Rejected, reader: Reader, totals: Totals) -> None:
    if totals.reject(row.detail) <= SHOWN_OF_A_CAUSE:
        print_lines([f"{reader.source.unit} {row.line} rejected: {row.detail}"])


def _reject_sent(row: Rejected, reader: Reader, totals: Totals) -> None:
    """Counts as rejected a row that had been counted as accepted."""
    totals.accepted -= 1
    _reject(row, reader, totals)


def _check(kind: Kind, options: Options) -> None:
    if options.sync and (kind == "clicks" or options.update):
        raise InvalidError("--sync needs a file of all the items or all the reviews: leave it out")
    if kind != "items" and (options.update or options.url_template):
        raise InvalidError(f"--update and --url-template are for items, not {kind}: leave them out")
    if options.market is not None:
        if kind == "reviews":
            raise InvalidError("--market is for items and clicks, since markets share reviews: leave it out")
        codec.read_field("--market", options.market, read_market)


def _conclude(totals: Totals, reader: Reader, is_dry: bool) -> Totals:
    print_lines(totals.lines(is_dry))
    for name, values in reader.columns.unreadable.items():
        print_lines([f"  Values of {shown(name)} that could not be read: {values.count:,}{values}"])
    if totals.understood_none:
        raise InvalidError("none of the file's rows was understood. The lines above say how it was read")
    if totals.rejected > reader.options.max_rejected:
        raise InvalidError(
            f"rows rejected: {totals.rejected:,}. Correct them and import the file again, "
            "or allow them with --max-rejected"
        )
    return totals
