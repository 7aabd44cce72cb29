"""Writes what was found as TOML that people can read and edit."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from whyso.model.domain import BUILT_IN, DOMAIN_FILE, SHOP, built_in_names
from whyso_reviews.discovery.aspects import Found
from whyso_reviews.text import ENGLISH

_WORDS_A_LINE = 6
_WEIGHTS_A_LINE = 12
_PROPOSED = """\
# Reviews often judge these too, and no aspect covers them. To add one, take the # from its table.
# Leave out any that names your products themselves, since it would collect every opinion."""
_POLARITY = (
    "# Which wording is praise and which a complaint, fitted to your reviews' stars. It is not for editing."
)
_LINKS_OF_ANY_SITE = ("category", "brand")


def aspect_tables(found: Found) -> str:
    """The `[aspects.NAME]` tables, each under its counts, then the proposed ones and the fitted polarity."""
    parts = [f"# What reviews talk about, chosen from {found.read:,} of yours, those with low stars first."]
    for name, aspect in found.aspects.items():
        table = {key: _wrapped(value) for key, value in msgspec.to_builtins(aspect).items()}
        praise, faults = found.votes[name]
        own = ", ".join(found.own_words.get(name, ()))
        comment = f"# Praised in {praise:,}, faulted in {faults:,}" + (own and f". Their own words: {own}")
        parts.append(f"{comment}\n{tomlkit.dumps({'aspects': {name: table}}).strip()}")
    if proposed := {phrase: n for phrase, n in found.proposed.items() if phrase not in found.aspects}:
        parts.append(_PROPOSED)
        parts += [_proposal(phrase, reviews) for phrase, reviews in proposed.items()]
    if found.polarity:
        fitted = {"model": found.polarity.model, "weights": _wrapped(found.polarity.weights, _WEIGHTS_A_LINE)}
        parts.append(f"{_POLARITY}\n{tomlkit.dumps({'polarity': fitted}).strip()}")
    return "\n\n".join(parts) + "\n"


def _proposal(phrase: str, reviews: int) -> str:
    table = {phrase.replace(" ", "_"): {"label": phrase.capitalize(), "words": [phrase]}}
    return textwrap.indent(f"In {reviews:,} reviews\n{tomlkit.dumps({'aspects': table}).strip()}", "# ")


def file_of(source: str) -> str:
    """The file of a domain that `load_domain` accepts."""
    path = BUILT_IN / f"{source}.toml" if source in built_in_names() else Path(source)
    return (path / DOMAIN_FILE if path.is_dir() else path).read_text(encoding="utf-8-sig")


def with_aspects(source: str, found: Found) -> str:
    """A domain's file with these aspects for its own. A built-in one also links by category and brand."""
    document: Any = tomlkit.parse(file_of(source))
    document.pop("aspects", None)
    document.pop("polarity", None)
    if found.language != ENGLISH:
        document["language"] = found.language
    shop: Mapping[str, Any] = tomlkit.parse(file_of(SHOP)).unwrap()["relations"]
    lacking = [n for n in _LINKS_OF_ANY_SITE if source in built_in_names() and n not in document["relations"]]
    links = [tomlkit.dumps({"relations": {name: shop[name]}}) for name in lacking]
    parts = [tomlkit.dumps(document), *links, aspect_tables(found)]
    return "\n\n".join(filter(None, map(str.strip, parts))) + "\n"


def _wrapped(value: Sequence[str] | Sequence[float], per_line: int = _WORDS_A_LINE) -> object:
    if isinstance(value, str) or len(value) <= per_line:
        return value
    array = tomlkit.array()
    for start in range(0, len(value), per_line):
        array.add_line(*value[start : start + per_line], indent="  ")
    array.add_line(indent="")
    return array
