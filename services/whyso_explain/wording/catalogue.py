"""Message catalogues: the built-in ones, and a site's own, which are checked and laid over them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

import msgspec
from msgspec import Struct

from whyso.errors import InvalidError, choose_from, shown

BUILT_IN = Path(__file__).with_name("catalogues")
ENGLISH = "en"
"""The English catalogue has every message, and stands in for those that another catalogue lacks."""
_PLURAL_FORMS = "zero", "one", "two", "few", "many", "other"
_ALSO = {
    "aspect": {"the_aspect", "label"},
    "the_aspect": {"aspect", "label"},
    "predicate": {"value"},
}
"""The placeholders that a translation may use wherever English uses another."""


class AspectWords(Struct, forbid_unknown_fields=True):
    label: str
    object: str = ""
    """The aspect's name as the object of "praise", with its article: "den Service"."""


class RelationWords(Struct, forbid_unknown_fields=True):
    singular: str = ""
    plural: str = ""
    nothing: str = ""
    """The stop on all items with a value: "Nothing in {}"."""


class Catalogue(Struct, forbid_unknown_fields=True):
    """One language's words: Whyso's own `messages`, and translations of a domain's words, keyed by those."""

    messages: dict[str, str | dict[str, str]] = {}
    """By name, each message's text, or a text for each plural form or exact value of its `count`."""
    aspects: dict[str, AspectWords] = {}
    relations: dict[str, RelationWords] = {}
    words: dict[str, str] = {}
    """What reviewers are called, and the names of attributes and types."""

    def over(self, base: "Catalogue") -> "Catalogue":
        return Catalogue(
            base.messages | self.messages,
            base.aspects | self.aspects,
            base.relations | self.relations,
            base.words | self.words,
        )

    def forms(self) -> dict[str, dict[str, str]]:
        """Each message's text in each of its plural forms."""
        return {name: _forms(message) for name, message in self.messages.items()}


@cache
def built_in() -> dict[str, Catalogue]:
    return {
        path.stem: msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Catalogue)
        for path in sorted(BUILT_IN.glob("*.toml"))
    }


def checked(tables: Mapping[str, Any], where: str) -> Catalogue:
    """Reads a site's own catalogue, and refuses at once any message that would fail in an answer."""
    try:
        catalogue = msgspec.convert(tables, Catalogue)
        for name, message in catalogue.messages.items():
            _check(name, _forms(message))
    except (msgspec.ValidationError, InvalidError) as error:
        raise InvalidError(f"{where}: {error}") from None
    return catalogue


def _check(name: str, forms: dict[str, str]) -> None:
    english = built_in()[ENGLISH].messages
    if name not in english:
        raise InvalidError(f"there is no message {shown(name)}: {choose_from(name, english)}")
    known = {field for text in _forms(english[name]).values() for field in _placeholders(name, text)}
    known = known.union(*(_ALSO.get(field, ()) for field in known))
    known |= set() if isinstance(english[name], str) else {"count"}
    if "other" not in forms or not all(form in _PLURAL_FORMS or form.isdecimal() for form in forms):
        raise InvalidError(
            f"{name} needs the form other, beside any of {', '.join(_PLURAL_FORMS[:-1])} or a number"
        )
    if len(forms) > 1 and "count" not in known:
        raise InvalidError(f"{name} has no count to choose a form by: give it one text")
    for field in {field for text in forms.values() for field in _placeholders(name, text)} - known:
        raise InvalidError(
            f"{name} has no placeholder {shown(field)}: it has {', '.join(sorted(known)) or 'none'}"
        )


def _placeholders(name: str, text: str) -> set[str]:
    """The placeholders of a text, with any format or conversion, so that those are refused as unknown."""
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        raise InvalidError(f"{name} has a brace without its partner: write one twice to show it") from None
    return {
        field + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
        for _, field, spec, conversion in parts
        if field is not None
    }


def _forms(message: str | dict[str, str]) -> dict[str, str]:
    return {"other": message} if isinstance(message, str) else message
