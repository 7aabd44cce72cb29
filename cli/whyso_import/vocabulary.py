"""Reads vocabulary.toml, which has the words that shops write in their exports."""

import re
import tomllib
from pathlib import Path

from whyso_import.headers import squashed

VOCABULARY = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def words(*lists: str) -> list[str]:
    """The squashed words of these lists."""
    return [squashed(word) for name in lists for word in VOCABULARY["words"][name].split(",")]


def pattern(name: str) -> re.Pattern[str]:
    return re.compile(VOCABULARY["patterns"][name], re.VERBOSE)
