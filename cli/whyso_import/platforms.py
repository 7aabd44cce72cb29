"""Recognises the shop platform that wrote a table, from the layouts in platforms.toml."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from whyso_import.columns import Columns
from whyso_import.outcomes import Kind


class Platform(Struct, frozen=True, forbid_unknown_fields=True):
    """One platform's layout. The defaults are those of a plain table."""

    name: str = ""
    signs: list[list[str]] = []
    """A file fits if, for one of these lists, it has a header of each entry, and none of a `not` entry."""
    fields: dict[str, str] = {}
    """Each field's headers, best first, in place of the usual ones."""
    split: dict[str, str] = {}
    """What separates the values in a column, as with `--split`."""
    category_path: str = " > "
    """What separates a category from its parent."""
    has_root_category: bool = False
    """Whether every category's path starts with one that holds the whole shop."""
    stand_ins: list[str] = []
    """Categories that say nothing of a product."""
    blank_is_untracked: bool = False
    """Whether an empty `tracked` cell means that stock is not counted."""
    blank_id_continues: bool = False
    """Whether a row without an id belongs to the product above it."""
    rows_share_id: bool = False
    """Whether the rows of variants and pictures have their product's id."""
    image_folder: str = ""
    """The address of the pictures that the export names by their files alone."""
    option_separator: str = ""
    """What separates an option's values, where a product's row lists them all."""


@cache
def _platforms() -> dict[Kind, list[Platform]]:
    layouts = Path(__file__).with_suffix(".toml").read_bytes()
    return msgspec.toml.decode(layouts, type=dict[Kind, list[Platform]])


def recognise(columns: Columns, kind: Kind) -> Platform:
    """The platform that wrote a table with these columns, which then go by its headers."""

    def holds(sign: str) -> bool:
        return bool(columns.named(*sign.removeprefix("not ").split(","))) != sign.startswith("not ")

    for platform in _platforms().get(kind, []):
        if any(all(map(holds, signs)) for signs in platform.signs):
            columns.prefer(
                {field: names.split(",") if names else [] for field, names in platform.fields.items()}
            )
            return platform
    return Platform()
