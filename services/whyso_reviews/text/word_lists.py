"""The lists of words that ship beside this module."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path

from whyso_reviews.text.phrases import Phrases, any_of, words_in

COMMON_WORDS = Path(__file__).with_name("common-words.txt")


@dataclass(frozen=True, slots=True)
class FunctionWords:
    """A language's lists in languages.toml: phrases to search for, and patterns to match at one place."""

    contrast: Phrases
    """Concessions too."""
    condition: Phrases
    """Other products too: after either, nothing is stated of this one."""
    wish: Phrases
    no_praise: Phrases | None
    negation: Phrases
    before_name: Phrases
    concession: re.Pattern[str]
    articles: re.Pattern[str]
    links: re.Pattern[str]
    unfinished: re.Pattern[str]
    """Articles and links too."""


def languages() -> list[str]:
    """The languages that have lists."""
    return list(_lists())


@cache
def function_words(language: str) -> FunctionWords | None:
    """None for a language that has no lists, and so is never quoted."""
    if (lists := _lists().get(language)) is None:
        return None
    return FunctionWords(
        contrast=Phrases(lists["contrast"] + lists["concession"]),
        condition=Phrases(lists["condition"] + lists["other"]),
        wish=Phrases(lists["wish"]),
        no_praise=Phrases(lists["no_praise"]) if "no_praise" in lists else None,
        negation=Phrases(lists["negation"]),
        before_name=Phrases(lists["before_name"]),
        concession=any_of(lists["concession"]),
        articles=any_of(lists["articles"]),
        links=any_of(lists["links"]),
        unfinished=any_of(lists["unfinished"] + lists["articles"] + lists["links"]),
    )


@cache
def common_words(language: str = "en") -> frozenset[str]:
    """Words of a language that people mostly write in lower case, or that are nouns in German."""
    if language == "en":
        return _read(COMMON_WORDS.name)
    ours = {word for phrases in _lists()[language].values() for word in words_in(" ".join(phrases))}
    return frozenset(ours | stop_words(language))


@cache
def stop_words(language: str) -> frozenset[str]:
    """spaCy's list, for a language that has lists here."""
    if language not in _lists():
        return frozenset()
    # Only the list's own file is run: to import it with its package takes up to two seconds.
    path = distribution("spacy").locate_file(f"spacy/lang/{language}/stop_words.py")
    return frozenset(run_path(str(path))["STOP_WORDS"])


@cache
def personal_names() -> frozenset[str]:
    """Given names and surnames, in lower case and without accents."""
    return _read("names.txt")


@cache
def _lists() -> dict[str, dict[str, list[str]]]:
    tables = tomllib.loads(COMMON_WORDS.with_name("languages.toml").read_text(encoding="utf-8"))
    return {
        language: {name: [phrase.strip() for phrase in words.split(",")] for name, words in lists.items()}
        for language, lists in tables.items()
    }


def _read(name: str) -> frozenset[str]:
    lines = COMMON_WORDS.with_name(name).read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
