"""Every word and phrase that the rule miner knows, and what each one does."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from sys import intern

from whyso.model.domain import Domain
from whyso_reviews.miners.lexicon import read_phrases
from whyso_reviews.miners.rules.tokens import DASH, EMOJI, runs, skeleton, spelling
from whyso_reviews.text.word_lists import common_words

GRAMMAR = Path(__file__).with_name("grammar.toml")
NAME = "name"
HINT = "hint"
CUE = "cue"
"""How a term stands for its aspect: by naming it, by suggesting it, or by also judging it ("rude")."""
_PLAIN = 1.2
_FAILURE = 0.9
_FAINT = 0.5
_PRAISE = 0.75
"""The strength of praise that the lexicon lacks.

"Five minutes from" is often a mere fact, so it is doubtful.
"""
_CORRECTABLE = 7
"""The letters that a word needs before a misspelling of it can be told from another word."""
_INFLECTED = 4
"""The most words in a phrase that is also known with plurals."""
_NEGATORS = frozenset({"not", "never", "hardly", "barely", "nobody"})
_PUNCTUATION = {",": "join", "(": "pause", ")": "pause", DASH: "pause", ":": "pause", ";": "stop"}


@dataclass(slots=True)
class Term:
    """What a word or phrase does: its role in the grammar, its aspect and its sentiment."""

    role: str = ""
    """A key of grammar.toml."""
    aspect: str = ""
    naming: str = ""
    """How it stands for its aspect: as a name, a hint or a cue."""
    strength: float = 0.0
    strength_for: dict[str, float] = field(default_factory=dict)
    """Its strength when said of certain aspects."""
    negates: bool = False
    """Whether it is a complaint that holds a negation, which then covers what follows: "not last"."""
    may_stress: bool = False
    """Whether it is mere stress when it stands before a verdict: "insanely"."""
    may_request: bool = False
    """Whether it is a verb of repair, and so a complaint when it is asked for: "improve"."""
    is_emoji: bool = False
    is_verdict: bool = False


@dataclass(slots=True)
class _Node:
    term: Term | None = None
    next: dict[str, "_Node"] = field(default_factory=dict)


class Vocabulary:
    """A trie of the phrases of the lexicon, the grammar and a domain."""

    def __init__(self, domain: Domain, lexicon: dict[str, float]) -> None:
        terms = _terms(domain, lexicon)
        self._root = _Node()
        for phrase, term in terms.items():
            self._node(phrase).term = term
        # A plural means what its singular does, unless it has an entry of its own.
        for phrase, term in terms.items():
            if len(phrase) <= _INFLECTED and term.role in ("", "thing", "complaint") and not term.is_emoji:
                for other in runs(" ".join(phrase), inflect=True):
                    node = self._node(other)
                    node.term = node.term or replace(term, may_request=False)

        self._known = {word for phrase in terms for word in phrase} | self._root.next.keys()
        self._known |= set(map(spelling, common_words()))
        self._alike = defaultdict(list)
        for (word, *rest), term in terms.items():
            if not rest and len(word) >= _CORRECTABLE and (term.aspect or abs(term.strength) >= _PLAIN):
                self._alike[skeleton(word)].append(word)
        self.word = lru_cache(maxsize=50_000)(self._word)

    def _word(self, token: str) -> str:
        """A token's spelling, corrected if only its vowels keep it from being known: "freindly"."""
        word = intern(spelling(token))  # so that a look-up compares no letters
        if len(word) < _CORRECTABLE or word in self._known or word.endswith(("ing", "ed")):
            return word
        return next(iter(get_close_matches(word, self._alike.get(skeleton(word), ()), 1, 0.85)), word)

    def _node(self, phrase: tuple[str, ...]) -> _Node:
        node = self._root
        for word in phrase:
            node = node.next.setdefault(intern(word), _Node())
        return node

    def find(self, words: list[str]) -> list[tuple[int, int, Term]]:
        """The start, end and meaning of each known phrase, taking the longest at each place."""
        count = len(words)
        done = 0
        found = []
        for start, node in enumerate(map(self._root.next.get, words)):
            if node is None or start < done:
                continue
            term = node.term
            place = start + 1
            end = place
            while node.next and place < count:
                if words[place] == DASH and place + 1 < count:  # "run - down"
                    place += 1
                if (node := node.next.get(words[place])) is None:
                    break
                place += 1
                if node.term is not None:
                    term = node.term
                    end = place
            if term is not None:
                done = end
                found.append((start, end, term))
        return found


def _terms(domain: Domain, lexicon: dict[str, float]) -> dict[tuple[str, ...], Term]:
    """Grammar overrides the lexicon, and the domain overrides both."""
    terms: defaultdict[tuple[str, ...], Term] = defaultdict(Term)

    def each(phrases: list[str]) -> list[Term]:
        return [terms[run] for phrase in phrases for run in runs(phrase)]

    for phrase, strength in lexicon.items():
        for term in each([phrase]):
            term.strength = strength
    grammar = read_phrases(GRAMMAR)
    for term in each(grammar.pop("expletive")):
        term.may_stress = True
    for term in each(grammar.pop("repair")):
        term.may_request = True
    for term in each(grammar.pop("failure")):
        term.strength = term.strength or -_FAILURE
        term.negates = True
    figurative = {run for phrase in grammar.pop("figurative") for run in runs(phrase)}
    for role, phrases in (grammar | {"idiom": grammar["idiom"] + domain.neutral}).items():
        for term in each(phrases):
            term.role = intern(role)
            term.strength = 0.0
    for mark, role in _PUNCTUATION.items():
        terms[mark,].role = role
    for name, aspect in domain.aspects.items():
        for sign, phrases in (1, aspect.good), (-1, aspect.bad):
            for term in each(phrases):
                term.strength_for[name] = sign * _PLAIN
        for term in each(aspect.hints):
            term.aspect = name
            term.naming = HINT
    for name, aspect in domain.aspects.items():
        for word in aspect.words:
            for term in each([word.replace("/", " ")]):  # "a/c" is one name
                term.role = ""
                term.aspect = name
                term.naming = NAME
                if abs(term.strength) <= _FAINT:
                    term.strength = 0.0
                elif word.lower() == name.lower():  # "poor comfort" must outweigh "comfort"
                    term.strength = math.copysign(_FAINT, term.strength)
                else:
                    term.naming = CUE
        for strength, phrases in (_PRAISE, aspect.praise), (-_PLAIN, aspect.complaints):
            for term in each(phrases):
                term.role = ""
                term.aspect = name
                term.naming = CUE
                if term.strength * strength <= 0 or abs(term.strength) < _FAINT:
                    term.strength = strength
    literal = {run: term for run, term in terms.items() if len(run) > 1 and run not in figurative}
    terms.update(_naming_verdicts(literal, domain))
    for run, term in terms.items():
        term.is_verdict = bool(term.strength or term.strength_for)
        term.is_emoji = term.is_verdict and EMOJI.match(run[0]) is not None
        term.negates |= term.strength < 0 and len(run) > 1 and run[0] in _NEGATORS
    return terms


def _naming_verdicts(phrases: dict[tuple[str, ...], Term], domain: Domain) -> dict[tuple[str, ...], Term]:
    """Makes each verdict that holds an aspect's name or hint, such as "good value", stand for that aspect.

    The longest phrase is taken at each place, so the name would otherwise not be found. A name may also begin
    in the phrase and go on after it, which gives a longer phrase: "long wait time".
    """
    names = _names(domain)
    by_first_word = defaultdict(list)
    for name in sorted(names, key=len):
        by_first_word[name[0]].append(name)

    verdicts = {}
    for phrase, term in phrases.items():
        if term.aspect or term.role:
            continue
        # Of several names in one phrase, the last and longest wins, as it does in "bar staff".
        for start, word in enumerate(phrase):
            for name in by_first_word.get(word, ()):
                whole = phrase + name[len(phrase) - start :]
                holds_name = whole[start : start + len(name)] == name
                has_own_entry = whole != phrase and whole in phrases
                strength = term.strength_for.get(names[name].aspect, term.strength)
                if holds_name and strength and not has_own_entry:
                    verdicts[whole] = replace(term, aspect=names[name].aspect, naming=names[name].naming)
    return verdicts


def _names(domain: Domain) -> dict[tuple[str, ...], Term]:
    """The aspect that each of a domain's words and hints stands for, in the singular and in the plural."""
    names = {}
    for name, aspect in domain.aspects.items():
        for hint in aspect.hints:
            names[hint] = Term(aspect=name, naming=HINT)
    for name, aspect in domain.aspects.items():
        for word in aspect.words:
            names[word.replace("/", " ")] = Term(aspect=name, naming=NAME)
    # The forms as they were written come last, so that they override another name's plural.
    return {
        run: term
        for inflect in (True, False)
        for phrase, term in names.items()
        for run in runs(phrase, inflect and len(phrase.split()) <= _INFLECTED)
    }
