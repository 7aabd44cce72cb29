"""The written catalogue of aspects, by kind of product."""

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from whyso.model.domain import Aspect


class Catalogue(Struct, frozen=True, forbid_unknown_fields=True):
    """The tables of catalogue.toml, which explains each."""

    general: list[str]
    common: list[str]
    parts: list[str]
    demonstratives: list[str]
    built_in: dict[str, list[str]]
    kinds: dict[str, list[str]]
    aspects: dict[str, Aspect]


@cache
def load_catalogue() -> Catalogue:
    return msgspec.toml.decode(Path(__file__).with_name("catalogue.toml").read_bytes(), type=Catalogue)
