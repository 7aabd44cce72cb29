"""Small rules of writing that need no catalogue."""

import re

_DOUBLE_STOPS = "..", "!.", "?."


def sentence(text: str) -> str:
    """Drops a sentence's full stop where it follows a name that ends in punctuation: "Related to Wow!"."""
    return text[:-1] if text.endswith(_DOUBLE_STOPS) else text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def phrase(wording: str, value: str) -> str:
    """A relation's wording with its value: where `{}` stands, or else at the end."""
    return wording.replace("{}", value, 1) if "{}" in wording else f"{wording} {value}"


def mid_sentence(label: str) -> str:
    """A label without the capitals that only a heading needs: Bar/Lounge, but not Wi-Fi or TV."""
    words = re.split("(?<=[/ ])", label)
    return "".join(word.lower() if word[1:] == word[1:].lower() else word for word in words)
