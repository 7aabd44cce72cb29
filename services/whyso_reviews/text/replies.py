"""Finds a shop's reply, which some exports append to the text of the review."""

import re
import tomllib
from functools import cache
from pathlib import Path


def reply_start(text: str) -> int:
    """Where the first sentence in a shop's voice starts, or the text's length if it has none."""
    found = _reply().search("\n" + text)
    return found.start("reply") - 1 if found else len(text)


@cache
def _reply() -> re.Pattern[str]:
    tables = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))
    openings = "|".join(opening for listed in tables["openings"].values() for opening in listed)
    return re.compile(rf"[.!?\n] {{0,3}}(?P<reply>(?:{tables['greeting']})?(?:{openings}))", re.IGNORECASE)
