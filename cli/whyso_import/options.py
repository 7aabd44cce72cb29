"""What the owner may say about a file. The defaults leave everything to be recognised."""

from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class Options:
    """Each field is the option of `whyso import` with that name, whose help describes it."""

    map: list[tuple[str, str]] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    split: list[tuple[str, str]] = field(default_factory=list)
    action: list[tuple[str, str]] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    sold: list[str] = field(default_factory=list)
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    rating_scale: str | None = None
    url_template: str | None = None
    market: str | None = None
    update: bool = False
    sync: bool = False
    max_removed: int | None = None
    max_rejected: int = 0

    @property
    def interprets(self) -> bool:
        """Whether an option says how to read the columns, even those of Whyso's own events."""
        return any((self.map, self.ignore, self.split, self.published, self.url_template, self.update))
