"""Splits a catalogue's texts into tokens, in any language and without a dictionary.

A *token* is a word, a decimal number with any unit that is joined to it ("1.5kg"), or any other single
character. Only words link items. The others are kept so that a quoted phrase is spelt in both texts as it
is quoted.
"""

import re
import unicodedata
from functools import lru_cache

from whyso.graph.semantics import values_of

WORDS_READ = 100
"""Only so many of a text's first words count."""
_MOST_TOKENS = 3 * WORDS_READ
_MOST_CHARACTERS = 20 * WORDS_READ

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese leave no spaces, so each two characters count as a word."""
_MARKS = "".join(chr(code) for code in range(0x300, 0xE00) if unicodedata.category(chr(code))[0] == "M")
"""Accents, and the vowel signs of Hebrew, Arabic and Indian scripts, which `\\w` does not match."""
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
_TOKEN = re.compile(
    rf"(?=([{_UNSPACED}]{{2}})).|(\d+[.,]\d+{_LETTER}*|{_LETTER}{{2,}}|[^\s{_UNSPACED}]|(?<![{_UNSPACED}])\S)"
)
_ASCII_TOKEN = re.compile(r"\d+[.,]\d+[a-zA-Z0-9]*|[a-zA-Z0-9]{2,}|\S")
"""Finds the same tokens in a text that is all ASCII, in a third of the time."""
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_RAGGED_ENDS = re.compile(r"^(?:[^\w\s]\w\b)?\W*|(?:\s+\w)?[^\w%\u0300-\u1fff]*$")


def opening_of(attribute: object) -> str:
    """The part of an attribute's value whose words count."""
    text = attribute if type(attribute) is str else "; ".join(values_of(attribute))
    if "<" in text:
        text = _TAG.sub(" | ", text[: 10 * _MOST_CHARACTERS])
    if len(text) <= 2 * WORDS_READ:
        return text
    return " ".join(text[:_MOST_CHARACTERS].split(maxsplit=WORDS_READ)[:WORDS_READ])


def tokens_of(text: str) -> list[str]:
    """A text's tokens in order, without case or accents."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())[:_MOST_TOKENS]
    return [_folded(pair or token) for pair, token in _TOKEN.findall(text)[:_MOST_TOKENS]]


def is_word(token: str) -> bool:
    return (len(token) > 1 and token[0].isalnum()) or is_unspaced(token)


def is_unspaced(token: str) -> bool:
    """Whether a token is of a script that leaves no spaces between its words."""
    return _UNSPACED_CHARACTER.match(token) is not None


def spelt(text: str, first: int, count: int) -> str:
    """So many of a text's tokens from the `first` on, as the text spells them, without stray punctuation."""
    start = 0
    end = 0
    for place, match in enumerate((_ASCII_TOKEN if text.isascii() else _TOKEN).finditer(text)):
        if place == first:
            start = match.start()
        if place == first + count - 1:
            end = match.end(match.lastindex or 0)
            break
    phrase = text[start:end]
    return phrase if phrase.replace(" ", "").isalnum() else _RAGGED_ENDS.sub("", phrase) or phrase


@lru_cache(1 << 16)
def _folded(token: str) -> str:
    if len(token) == 1 or is_unspaced(token):  # or ™ would become the word "tm"
        return token.lower()[0] if len(token) == 1 else token
    decomposed = unicodedata.normalize("NFKD", token.casefold())
    plain = "".join(character for character in decomposed if not unicodedata.combining(character))
    # Composed again, so that a Korean syllable stays one character.
    return unicodedata.normalize("NFC", plain).casefold() or token
