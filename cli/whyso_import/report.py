"""What an import prints: progress, columns and totals. A file's text is always printed as plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from whyso.errors import shown
from whyso.events import Order, Refund
from whyso.model.attribute_names import attribute_name
from whyso_import.figures import Figures
from whyso_import.outcomes import IdCount, Kind
from whyso_import.rows.reader import Reader
from whyso_import.statements import Statement

SHOWN_OF_A_CAUSE = 10
_PARTICULARS = re.compile(
    r"""(?<!\w)(['"]).*?(\1(?!\w)|\.\.\.)|(?:(?<=has )|(?<=have ))[\d,]+|(?<=byte )\d+"""
)
_REASONS = 20


@dataclass
class Totals:
    """Counts what became of a file's rows."""

    kind: Kind
    accepted: int = 0
    rejected: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    """The rejections, by their messages without the rows' own values."""
    repeated: IdCount = field(default_factory=IdCount)
    unjoined: IdCount = field(default_factory=IdCount)
    """Another market's products that join no item."""
    removed: IdCount | None = None
    unknown: IdCount | None = None
    """Rows that name an item which the catalogue lacks; None if that was not looked up."""
    figures: Figures = field(default_factory=Figures)
    withdrawn: int = 0
    """The unpublished rows, which are understood although they are skipped."""
    lone_returns: IdCount = field(default_factory=IdCount)
    shared_ids: IdCount = field(default_factory=IdCount)
    changed_buyers: IdCount = field(default_factory=IdCount)

    def count_order(self, statement: Statement) -> None:
        if statement.fault:
            self.accepted -= statement.sold_rows
            for _ in range(statement.sold_rows):
                self.skip(statement.fault)
        for event in statement.events:
            self.figures.add(event)
        if statement.events and not isinstance(event := statement.events[0], Order):
            (self.lone_returns if isinstance(event, Refund) else self.shared_ids).add(statement.order_id)

    @property
    def understood_none(self) -> bool:
        is_any_read = self.accepted or self.withdrawn or self.figures.counts or self.lone_returns.count
        return bool(self.rejected or self.skipped) and not is_any_read

    def skip(self, why: str) -> None:
        _count(self.skipped, why)

    def reject(self, detail: str) -> int:
        """Counts a rejection, and returns how many have had its cause."""
        self.rejected += 1
        return _count(self.causes, _PARTICULARS.sub("...", detail))

    def lines(self, is_dry: bool) -> Iterator[str]:
        did = "Would import" if is_dry else "Imported"
        what = self.kind.removesuffix("s") if self.accepted == 1 else self.kind
        yield f"{did} {self.accepted:,} {what}; skipped {self.skipped.total():,}; rejected {self.rejected:,}."
        yield from self.figures.lines()
        for why, count in self.skipped.most_common():
            yield f"  Skipped {count:,}: {why}"
        if self.rejected > 1:
            for cause, count in self.causes.most_common():
                yield f"  Rejected {count:,}: {cause}"
        if self.lone_returns.count:
            yield f"  Returns without their order: {self.lone_returns.count:,}{self.lone_returns}"
            yield "  They take back revenue only if an order has the same id."
        if self.shared_ids.count:
            yield f"  Order ids that several buyers share: {self.shared_ids.count:,}{self.shared_ids}"
            yield "  Their lines are purchase clicks, without discounts or refunds."
        if self.changed_buyers.count:
            yield f"  Orders whose buyer changed: {self.changed_buyers.count:,}{self.changed_buyers}"
            yield "  If two stores share order ids, import both again, with --market for the second."
        if self.repeated.count:
            yield f"  Rows that replace one with the same id: {self.repeated.count:,}{self.repeated}"
        if self.unjoined.count:
            yield f"  New items, which the home market lacks: {self.unjoined.count:,}{self.unjoined}"
        if self.removed:
            did = "Would remove" if is_dry else "Removed"
            yield f"  {did} {self.removed.count:,} that the file no longer has{self.removed}"
        if self.unknown:
            yield f"  Events that name unknown items: {self.unknown.count:,}{self.unknown}"
            if self.unknown.count and self.kind != "items":
                yield "  They count once the catalogue has those ids, as items or as aliases."


def _count(reasons: Counter[str], why: str) -> int:
    why = why if why in reasons or len(reasons) < _REASONS else "other reasons"
    reasons[why] += 1
    return reasons[why]


class ShowProgress(Protocol):
    def __call__(self, step: str, done: int = 0, total: int | None = None) -> None: ...


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    console = Console(stderr=True)
    parts = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *parts,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=Console().is_terminal,
    ) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda step, done=0, total=None: bar.update(task, description=step, completed=done, total=total)


def how_it_is_read(reader: Reader) -> Iterator[str]:
    """Says which column becomes what, which stay private, and which are left out."""
    columns = reader.columns
    yield f"Read as {reader.description}."
    lists: dict[str, list[str]] = {"Columns": [], "Private attributes": [], "Left out": []}
    for name in reader.source.names:
        role = columns.roles.get(name, "not read")
        is_empty = name in columns.samples and not columns.samples[name].is_filled
        if is_empty and role.startswith(("private", "not read")):
            continue
        if role == "not read":
            lists["Left out"].append(name)
        elif role == f"private: {attribute_name(name)}" != "private: description":
            lists["Private attributes"].append(name)
        else:
            lists["Columns"].append(f"{name} -> {role}")
    yield from (f"  {heading}: {'; '.join(names)}" for heading, names in lists.items() if names)
    if reader.stand_ins:
        yield f"  User ids that guests share: {', '.join(map(shown, sorted(reader.stand_ins)))}"
