"""What `whyso learn` and `whyso init --reviews` print."""

import shlex
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from whyso_import.report import printable
from whyso_reviews.discovery import Found, Learned

_SHOWN_CATEGORIES = 3


def print_found(found: Found) -> None:
    numbers = (Column(heading, justify="right") for heading in ("Praise", "Fault"))
    limited = ["Only for"] if any(aspect.categories for aspect in found.aspects.values()) else []
    table = Table("Aspect", *numbers, *limited, box=box.SIMPLE_HEAD)
    for name, aspect in found.aspects.items():
        categories = [_listed(aspect.categories)] if limited else []
        table.add_row(aspect.label, *(f"{count:,}" for count in found.votes[name]), *categories)
    print(f"Of {found.read:,} reviews, this many praise or fault each aspect:")
    Console(markup=False, highlight=False, emoji=False).print(table)
    if own := [word for name in found.aspects for word in found.own_words.get(name, ())]:
        print(f"Your reviews' own words for them: {printable(', '.join(own))}.")
    if found.proposed:
        print(f"Proposed as further aspects, in comments: {printable(', '.join(found.proposed))}.")
    if found.polarity:
        print("Praise and complaints are fitted to your reviews' stars.")


def print_learned(learned: Learned, out: Path) -> None:
    print(f"Read {learned.total:,} reviews.")
    print_found(learned.found)
    if suggested := learned.found.suggested:
        print(f"Often judged, but in no aspect (add those you want): {', '.join(suggested)}.")
    if paper := learned.paper:
        clustered = sum(map(len, paper.clusters.values()))
        print(
            f"For --method paper: {len(paper.features):,} review features, {clustered:,} of them mapped to "
            f"aspects by k-means, and {len(paper.patterns):,} opinion patterns."
        )
    else:
        print("Nothing was fitted for --method paper, which reads only English.")
    print(f"\nRead and edit {out / 'domain.toml'}, then start Whyso with --domain {_argument(out)}.")
    print("Stored reviews are mined again by themselves; `whyso status` shows settled when that is done.")


def _listed(categories: list[str]) -> str:
    more = len(categories) - _SHOWN_CATEGORIES
    return printable(", ".join(categories[:_SHOWN_CATEGORIES])) + (f" and {more:,} more" if more > 0 else "")


def _argument(out: Path) -> str:
    """The folder as a `--domain`, with ./ since a bare `hotels` would mean the built-in one."""
    return shlex.quote(str(out) if out.is_absolute() else f"./{out}")
