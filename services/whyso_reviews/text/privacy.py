"""Finds people's names and contact details, which no quote may hold.

No list holds every name, so a capitalised word is taken for one unless it is a common word.
That also leaves out most places and brands, which costs little: other reviews supply the quote.
"""

import re
import unicodedata
from collections.abc import Collection
from itertools import pairwise

from whyso_reviews.text.language import ENGLISH
from whyso_reviews.text.markup import marks
from whyso_reviews.text.phrases import Phrases, folded_words, words_in
from whyso_reviews.text.word_lists import common_words, function_words, personal_names

_FORBIDDEN = re.compile(r"[@＠<>\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffd]")
_GARBLED = re.compile(r"â€|Â€|Ã[\x80-\xbf]|ã[\x80-\xbf]")
"""UTF-8 that was read as Latin-1."""
# Each part starts with a mark and looks back from it, so that the search skips all letters.
_WEB_ADDRESS = re.compile(
    r""":(?: (?<=\bhttp:) | (?<=\bhttps:) )
    | \.(?: (?<=\bwww\.) | (?<=\w\.)\ ?(?:com|net|org)\b | (?<=\w\w\.)[a-z]{2,4}\b )
    | \((?:at|dot)[)\]] | \[(?:at|dot)[)\]]""",
    re.VERBOSE,
)
_SPELLED_ADDRESS = Phrases(
    [
        f"{dot} {end}"
        for dot in ("dot", "punto", "ponto", "point", "punkt", "punt")
        for end in ("com", "net", "org")
    ]
)
_CONTACT_WORDS = folded_words(
    "gmail hotmail yahoo gmx whatsapp wechat telegram instagram facebook skype arroba arobase chiocciola"
)
_DIGIT = re.compile(r"\d")
_PHONE_OR_STREET = re.compile(
    r"""\d(?:[\s()./-]{0,3}\d){6}
    | (?:stra(?:ß|ss)e|straat|weg|platz|gasse)\ \d | \b(?:rue|calle|rua|avenida)\b.{0,30}\d | \d,?\ rue\b""",
    re.VERBOSE,
)
_ACRONYM = 3
_BEFORE_A_NAME = frozenset(
    ["", "and", "by", "concierge", "from", "host", "manager", "owner", "thanks", "to", "waiter", "with"]
)
"""After these, or first, an uncommon word in a text about people may be a name even in lower case."""
_PEOPLE = re.compile(
    r"\b(?:staff|host|owner|manager|concierge|wait|serv|seller|support|thank|help|friendly|kind|rude|polite|nice"
    r"|welcom|respon|greet|met|ask|s?he\b|his\b|her\b|him\b)",
    re.IGNORECASE,
)
_NAME_AS_SUBJECT = re.compile(
    r"(?!(?:He|She|It|This|That|There|Host|Owner|Staff)\b)[A-Z]\w+ (?:is|was) (?:such )?(?:an?|the|our) "
    r"(?:\w+ ){0,3}(?:host|hostess|owner|guy|lady|person|man|woman)\b"
)
"""A name that is also a common word: "Happy was a great host"."""
_INFLECTED = re.compile(r"(\w{4,}?)(?:s|es|ed|ing|ly|able|ful|less|ness)")
_DERIVED = re.compile(r"\w{3}(?:mente?|ción|ção|zione|tion|ung|ungen|keit|heit|ität|lich|ig)$")
"""Endings of adverbs and abstract nouns."""
_GERMAN_DETERMINER = re.compile(r"d(?:as|es)|(?:k?ein|mein|dies|jed)(?:e[mnrs]?)?|[aiz]u?m|beim|vom|zur")
"""The determiners that seldom stand before a name, as "der" and "die" do in speech."""


def is_safe(text: str, language: str = ENGLISH, known: Collection[str] = ()) -> bool:
    """Whether a text holds no name, contact detail or markup. `known` are more words that are no names.

    No text is safe in a language without word lists.
    """
    words = function_words(language)
    if words is None:
        return False
    common = common_words(language)
    for before, word in pairwise(["", *words_in(text)]):
        if word not in common and _may_be_name(word, before.lower(), text, language, known):
            return False
    for title in words.before_name.finditer(text):
        following = words_in(text[title.end() :])
        if not following or language == ENGLISH or following[0] not in common:
            return False
    if language == ENGLISH and _NAME_AS_SUBJECT.match(text):
        return False
    return not (_FORBIDDEN.search(text) or _GARBLED.search(text) or any(marks(text)) or _has_contact(text))


def _has_contact(text: str) -> bool:
    lower = text.lower()
    return bool(
        _WEB_ADDRESS.search(lower)
        or _SPELLED_ADDRESS.search(text)
        or not _CONTACT_WORDS.isdisjoint(folded_words(text))
        or (_DIGIT.search(text) and _PHONE_OR_STREET.search(lower))
    )


def _may_be_name(word: str, before: str, text: str, language: str, known: Collection[str]) -> bool:
    lower = word.lower()
    listed = (lower if lower.isascii() else _unaccented(lower)) in personal_names()
    stem = lower.removesuffix("nya") if language == "id" else lower  # Indonesian's "its" or "the"
    is_common = lower in common_words(language) or stem in common_words(language)
    if is_common or stem in known or lower.removesuffix("s") in known:
        return listed and word != lower
    if listed or word.upper() == lower:  # a script without capitals hides its names
        return True
    if language == ENGLISH and (word == lower or not before) and _is_inflected(lower):
        return False
    if word == lower or (word.isupper() and len(word) <= _ACRONYM):
        return language == ENGLISH and before in _BEFORE_A_NAME and _PEOPLE.search(text) is not None
    if language == ENGLISH:
        return True
    is_german_noun = language == "de" and _GERMAN_DETERMINER.fullmatch(before)
    return not (is_german_noun or _DERIVED.search(lower) or _is_compound(lower, language))


def _is_inflected(word: str) -> bool:
    """Whether an English word is a common one with an ending, as "Zipped" is."""
    found = _INFLECTED.fullmatch(word)
    return found is not None and not common_words().isdisjoint([found[1], found[1] + "e", found[1][:-1]])


def _is_compound(word: str, language: str) -> bool:
    """Whether a German word ends in a common noun, as "Hotelzimmer" does."""
    return language == "de" and any(word[cut:] in common_words("de") for cut in range(3, len(word) - 5))


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
