"""The sentiment lexicon: each word's signed strength, where 1 is plainly positive ("good")."""

import json
import re
import tomllib
import unicodedata
from importlib.resources import files
from itertools import product
from pathlib import Path

from whyso.errors import InvalidError, shown
from whyso.settings import Opinions

_VADER_GOOD = 1.9
_VADER_FAINT = 0.75
"""VADER's fainter entries are mostly nouns that only look like sentiment words."""
_ENTRY = re.compile(r"(?P<word>.+?)[\s,;]+(?P<strength>[-+]?(?:\d*[.,])?\d+(?:e[-+]\d\d?)?)(?:[\t,;]|$)")
_HEADER = re.compile(
    r"(word|term|token|phrase)s?[\s,;]+\w*[ _]?(score|strength|weight|value|valence|polarity)"
)


def load_lexicon(settings: Opinions) -> dict[str, float]:
    """Words and phrases in lower case: the `lexicon` setting's, or VADER's and our review vocabulary."""
    path = settings.lexicon
    if path is None:
        vader = _read_strengths(Path(str(files("vaderSentiment") / "vader_lexicon.txt")))
        lexicon = {
            word: strength / _VADER_GOOD
            for word, strength in vader.items()
            if word.isalpha() and len(word) > 2 and abs(strength) >= _VADER_FAINT
        }
        for strength, phrases in read_phrases(Path(__file__).with_name("sentiment.toml")).items():
            lexicon |= dict.fromkeys(phrases, float(strength))
        return {phrase: strength for phrase, strength in lexicon.items() if strength}
    if path.is_dir():
        positive = _read_strengths(path / "positive-words.txt", 1.0)
        return positive | _read_strengths(path / "negative-words.txt", -1.0)
    return _read_strengths(path)


def read_phrases(path: Path) -> dict[str, list[str]]:
    """A shipped TOML file of phrase lists, with each `a/b` written out."""
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    return {
        key: [
            " ".join(words)
            for phrase in phrases.split(",")
            for words in product(*(place.split("/") for place in phrase.split()))
        ]
        for key, phrases in lists.items()
    }


def _read_strengths(path: Path, strength: float | None = None) -> dict[str, float]:
    """One word a line, followed by its strength unless the whole file has the same one."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InvalidError(
            f"cannot read the lexicon {path}: {error.strerror}. Set WHYSO_LEXICON to a file of words and "
            "strengths, or to a folder with positive-words.txt and negative-words.txt"
        ) from None
    lexicon: dict[str, float] = {}
    has_header = False
    # Hu and Liu's own files hold a byte that is not UTF-8.
    for number, line in enumerate(content.decode(json.detect_encoding(content), "replace").splitlines(), 1):
        entry = unicodedata.normalize("NFKC", line).replace('"', "").replace("\u2212", "-").strip().lower()
        if not entry or entry[0] in "#;,":
            continue
        if strength:
            lexicon[entry] = strength
        elif found := _ENTRY.match(entry):
            lexicon[found["word"]] = float(found["strength"].replace(",", "."))
        elif not has_header and len(lexicon) < 2 and _HEADER.match(entry):
            has_header = True  # a title such as "Lexicon 2024" only looks like a word
            lexicon = {}
        elif lexicon or has_header:  # other lines above the first word are a heading
            raise InvalidError(
                f"line {number} of the lexicon {path} is {shown(line)}: write a word and a number"
            )
    if not lexicon:
        raise InvalidError(f"the lexicon {path} holds no words: write one a line, such as `grubby -1.5`")
    return lexicon
