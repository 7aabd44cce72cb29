"""A language: its messages, its way with numbers, dates and lists, and a domain's words in it."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from whyso.errors import InvalidError, shown
from whyso.model.domain import Domain, Relation
from whyso_explain.wording.catalogue import ENGLISH, AspectWords, Catalogue, RelationWords, built_in, checked
from whyso_explain.wording.grammar import mid_sentence

KEPT_TEXTS = 20_000
"""How many texts a cache of wording holds."""
_BAND = re.compile(r"([^:]+):(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?")
_PRICE = "price"


class NamedAspect(NamedTuple):
    """The ways in which a message may name an aspect."""

    label: str
    aspect: str
    the_aspect: str


class Language:
    def __init__(self, code: str, catalogue: Catalogue, domain: Domain) -> None:
        try:
            self._locale = Locale.parse(code, sep="-")
        except (ValueError, UnknownLocaleError):
            raise InvalidError(f"{shown(code)} is no language: give a code such as it or pt-BR") from None
        self.code = code
        self.iso_code = code.partition("-")[0]
        self._catalogue = catalogue
        self._messages = catalogue.forms()
        self._domain = domain
        self._banded = {relation.type for relation in domain.relations.values() if relation.bands}
        self.say = lru_cache(KEPT_TEXTS)(self.fill)
        """`fill` with a cache, for words that recur. Give it no text that a visitor wrote."""
        self.number = lru_cache(KEPT_TEXTS)(self._number)
        self.date = lru_cache(KEPT_TEXTS)(self._date)
        self._conjunction = self.say("and", first="", last="")
        self._comma = self.say("comma")
        self._and = self.template("and")
        self._and_after_and = self.template("and_after_and")
        self.reviewers = self.word(domain.reviewers)
        self.aspects = {name: self._aspect(aspect.label) for name, aspect in domain.aspects.items()}

    def __reduce__(self) -> tuple[type["Language"], tuple[str, Catalogue, Domain]]:
        """A saved snapshot makes its languages anew, since their templates cannot be pickled."""
        return Language, (self.code, self._catalogue, self._domain)

    def listed(self, parts: Sequence[str]) -> str:
        """Joins parts as "A, B and C", with a comma before the last if a part holds an "and" itself."""
        if len(parts) <= 1:
            return "".join(parts)
        join = self._and_after_and if self._conjunction in "\0".join(parts) else self._and
        return join(first=self._comma.join(parts[:-1]), last=parts[-1])

    def word(self, name: str) -> str:
        """Translates the name of an attribute, of a type or of the reviewers."""
        return self._catalogue.words.get(name, name.replace("_", " "))

    def relation(self, relation: Relation) -> RelationWords:
        words = self._catalogue.relations.get(relation.singular, RelationWords())
        if words.singular:
            return words
        if (name := relation.singular.removeprefix("has the ")) != relation.singular and "{}" not in name:
            singular = self.say("has", name=self.word(name))
            plural = self.say("have", name=self.word(name))
            return RelationWords(singular, plural, words.nothing)
        return RelationWords(relation.singular, relation.plural, words.nothing)

    def relation_to(self, node: str) -> RelationWords | None:
        """The wording of the links to a node, if all the relations that lead to its type share one."""
        node_type = node.partition(":")[0]
        leading = {r.singular: r for r in self._domain.relations.values() if r.type == node_type}
        return self.relation(*leading.values()) if len(leading) == 1 else None

    def band(self, node: str) -> str | None:
        """The label of a node that is a band of numbers: "between 50 and 100"."""
        if ".." not in node or not (band := _BAND.fullmatch(node)) or band[1] not in self._banded:
            return None
        low = band[2] and self._amount(float(band[2]), band[1])
        high = band[3] and self._amount(float(band[3]), band[1])
        return self.say("between" if low and high else "at_least" if low else "under", low=low, high=high)

    def lacks_currency(self, node: str) -> bool:
        """Whether a node is a band of prices that would be shown as bare numbers."""
        return _PRICE in self._banded and node.startswith(f"{_PRICE}:") and not self._domain.currency

    def standing_alone(self, node: str, label: str) -> str:
        """A node's label where no relation's wording comes before it: "under 100" needs its "price"."""
        band = self.band(node)
        return self.say("named_band", name=self.word(node.partition(":")[0]), band=band) if band else label

    def template(self, message: str) -> Callable[..., str]:
        """A function that fills a message whose placeholders are all texts. It costs less than `fill`."""
        return self._messages[message]["other"].format

    def fill(self, message: str, /, **values: object) -> str:
        """A message with its placeholders filled."""
        forms = self._messages[message]
        template = forms["other"]
        if len(forms) > 1:
            count = values["count"]
            template = forms.get(str(count)) or forms.get(self._locale.plural_form(count), template)  # type: ignore[arg-type]
        for name, value in values.items():
            if isinstance(value, int | float):
                values[name] = self.number(value)
        return template.format_map(values)

    def _number(self, number: float, pattern: str | None = None) -> str:
        return format_decimal(number, pattern, self._locale)

    def _date(self, day: date, pattern: str = "date_pattern") -> str:
        return format_date(day, self.say(pattern), self._locale)

    def _amount(self, number: float, node_type: str) -> str:
        if node_type != _PRICE or not self._domain.currency:
            return self.number(number, "0.######")
        pattern = self._locale.currency_formats["standard"].pattern
        whole = pattern.replace(".00", "") if number.is_integer() else pattern
        return format_currency(number, self._domain.currency, whole, self._locale, currency_digits=False)

    def _in_english(self, label: str) -> str:
        """The English for a label that a built-in catalogue has in the domain's language. Others stay."""
        own = built_in().get(self._domain.language.lower().partition("-")[0])
        translated = own.aspects.items() if own else ()
        return next((english for english, words in translated if words.label == label), label)

    def _aspect(self, source: str) -> NamedAspect:
        known = self._catalogue.aspects
        english = self._in_english(source)
        words = known.get(source) or known.get(english) or AspectWords(english)
        plain = mid_sentence(words.label)
        return NamedAspect(
            words.label, plain, words.object or self.say("the", aspect=plain, label=words.label)
        )


class Languages:
    """The built-in languages and a domain's own. Raises InvalidError if one of those has a fault."""

    def __init__(self, domain: Domain) -> None:
        catalogues = {code: each.over(built_in()[ENGLISH]) for code, each in built_in().items()}
        codes = {code: code for code in catalogues}
        for code in sorted(domain.languages, key=len):
            base = catalogues.get(code.lower().partition("-")[0], catalogues[ENGLISH])
            catalogues[code.lower()] = checked(domain.languages[code], f"[languages.{code}]").over(base)
            codes[code.lower()] = code
        self._by_code = {key: Language(codes[key], each, domain) for key, each in catalogues.items()}
        if (default := self._find(domain.language)) is None:
            raise InvalidError(
                f"the domain's language is {shown(domain.language)}: give one of "
                f"{', '.join(codes.values())}, or add [languages.{domain.language}.messages]"
            )
        self.default = default

    def nearest(self, code: str | None) -> Language:
        """The language for a code such as de-AT: that one, or else de, or else the domain's own."""
        return (code and self._find(code)) or self.default

    def _find(self, code: str) -> Language | None:
        folded = code.lower().replace("_", "-")
        return self._by_code.get(folded) or self._by_code.get(folded.partition("-")[0])
