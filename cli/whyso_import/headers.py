"""Compares headers however they are spelt. headers.toml has the usual ones of each field."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from more_itertools import collapse

from whyso_import.outcomes import Kind

_HEADERS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
KEY_FIELD: dict[Kind, str] = {"items": "id", "reviews": "item_id", "clicks": "item_id"}
"""The field without which a row means nothing."""

# What a header says of its format or its namespace: `Created (UTC)`, `Tags (x,y,z...)`, `g:id`, `id:token`.
_HINT = re.compile(
    r"[(\[]\s*(utc|gmt|[01] ?[/=].*|x,y,z.*|non editable|\d ?- ?\d+|yyyy.*|y/n|yes/no|optional|required"
    r"|[a-z]{2}[-_][a-z]{2}|usd|eur|gbp|[$€£])\s*[)\]]|^g:|:(token|float)(_seq)?$",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"((?<=brand)name|(?<=category)names?|list|utc|gmt|(?<=stamp)ms)$")


@lru_cache(4096)
def squashed(name: str) -> str:
    """A header or a word without its case, spacing and punctuation, or the `#2` of a repeat."""
    return re.sub(r" #\d+$|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


_ENGLISH = {
    squashed(other): squashed(name)
    for name, others in _HEADERS["synonyms"].items()
    for other in others.split(",")
}


@lru_cache(4096)
def in_english(header: str) -> str:
    """A squashed header without its hints, and translated if it is a known one."""
    key = squashed(_HINT.sub("", header))
    return _ENGLISH.get(key, key)


def singular(key: str) -> str:
    """A form that the singular and the plural of a word share."""
    return (
        re.sub(r"ies?$", "y", key)
        if key.endswith(("ie", "ies"))
        else re.sub(r"(?<![su])s$|(?<=sku)s$", "", key)
    )


@lru_cache(4096)
def stems(header: str, kind: Kind) -> frozenset[str]:
    """What a header may be a longer or a plural form of: `Review Stars` of `star`."""
    keys = [in_english(header)]
    while prefix := re.match(_HEADERS["prefixes"][kind], keys[-1]):
        keys.append(keys[-1][prefix.end() :])
    return frozenset(singular(form) for key in keys for form in (key, _SUFFIX.sub("", key)) if form)


USUAL: dict[Kind, dict[str, list[list[str]]]] = {
    kind: {
        field: [[squashed(header) for header in rank.split(",")] for rank in ranks.split(";") if rank]
        for field, ranks in fields.items()
    }
    for kind, fields in _HEADERS["usual"].items()
}
KNOWN = {kind: set(collapse(fields.values())) for kind, fields in USUAL.items()}


class HeaderDetector:
    """Tells a header from the titles above it."""

    def __init__(self, kind: Kind, mapped: Iterable[str]) -> None:
        given = {in_english(name) for name in mapped}
        self._keys = given.union(*USUAL[kind][KEY_FIELD[kind]])
        self._known = given | KNOWN[kind]
        self._kind = kind

    def score(self, cells: Iterable[object]) -> tuple[bool, int, int]:
        """Greater for a row that is more like a header. Among equals, the first is the header."""
        names = {in_english(str(cell)[:200]) for cell in cells if cell is not None} - {""}
        has_key = any(stems(name, self._kind) & self._keys for name in names)
        known = len(names & self._known)
        return has_key, min(known, 2), 0 if has_key and known > 1 else len(names)
