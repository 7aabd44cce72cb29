"""Small rules of English."""

import re
from collections.abc import Sequence
from functools import lru_cache

_BAND = re.compile(r"(?!item:)([^:]+):[-\d.]*\.\.[-\d.]*")


def listed(parts: Sequence[str]) -> str:
    """A, B and C. A comma comes before the last if the parts hold an "and" of their own."""
    if len(parts) <= 1:
        return "".join(parts)
    comma = "," if " and " in "\0".join(parts) else ""
    return f"{', '.join(parts[:-1])}{comma} and {parts[-1]}"


def sentence(text: str) -> str:
    """Ends with one stop. The first letter is left alone, since it may be a name's."""
    return text if text.endswith((".", "!", "?")) else f"{text}."


def phrase(wording: str, value: str) -> str:
    """A relation's wording with its value: where `{}` stands, or else at the end."""
    return wording.replace("{}", value, 1) if "{}" in wording else f"{wording} {value}"


def standing_alone(node: str, label: str) -> str:
    """A node's label where no relation's wording comes before it: "under 100" needs its "price"."""
    band = ".." in node and _BAND.fullmatch(node)
    return f"{band[1].replace('_', ' ')} {label}" if band else label


@lru_cache(1_000)
def mid_sentence(label: str) -> str:
    """A label without the capitals that only a heading needs: Bar/Lounge, but not Wi-Fi or TV."""
    words = label.replace("/", "/\0").replace(" ", " \0").split("\0")
    return "".join(word.lower() if word[1:] == word[1:].lower() else word for word in words)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
