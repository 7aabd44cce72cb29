"""The words of every item, and the items that have each word. An edit shows in both at once."""

from array import array
from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from whyso.graph.compiling import compiled
from whyso.graph.rows import Csr, Floats, Mask, Nodes, Records, Rows, grown
from whyso.graph.semantics import ITEM
from whyso.graph.words import is_word, opening_of, tokens_of
from whyso.model.catalogue import Attributes
from whyso.model.domain import MOST_TEXTS, Domain

NAME = 0
"""The number of the field that holds an item's name."""
UNCOUNTED = MOST_TEXTS + 2
"""Added to the field of a token that is no word, or that the item has had before."""
_DESCRIPTION_WEIGHT = 0.3
_FEW_EDITS = 500

TOKEN = np.dtype([("word", np.int32), ("field", np.uint8)])
WORD = np.dtype(
    [
        ("rarity", np.float32),  # ln(1 + items / items with it)
        ("own", np.float32),  # room for one item's weights while others are compared with it; 0 otherwise
    ]
)


class Field(NamedTuple):
    """A part of an item's text."""

    attributes: tuple[str, ...]
    weight: float
    """How much its words count in links. With 0 they are only found by searches."""
    is_public: bool


class Postings(NamedTuple):
    """The items that have word w are `items[starts[w] : starts[w + 1]]`. Later words have none."""

    starts: NDArray[np.int32]
    items: NDArray[np.int32]


class Texts(NamedTuple):
    """Each item's tokens, as compiled code reads them."""

    rows: Csr
    words: Records
    weights: Floats
    """By a token's `field`."""


class Holders(NamedTuple):
    """The items that have each word, as compiled code reads them."""

    settled: Postings
    """As of the last time that all were listed. It is wrong about the items that were edited since."""
    edited: Postings
    is_edited: Mask


def fields_of(domain: Domain) -> list[Field]:
    """The name, the public texts, the values of linked attributes, and the private texts, in this order.

    A word counts in the first field that has it.
    """
    others = [name for name in dict.fromkeys(domain.text) if name != "label"]
    public = domain.public_attributes
    linked = [name for name, each in domain.relations.items() if not each.bands and each.type != ITEM]
    return [
        Field(("label",), float("label" in domain.text), True),
        *(Field((name,), _DESCRIPTION_WEIGHT, True) for name in others if name in public),
        Field(tuple(linked), 0.0, True),
        *(Field((name,), _DESCRIPTION_WEIGHT, False) for name in others if name not in public),
    ]


def text_of(field: Field, attributes: Attributes) -> str:
    texts = [opening_of(attributes[name]) for name in field.attributes if name in attributes]
    return texts[0] if len(texts) == 1 else "; ".join(texts)


def _signature(texts: list[str]) -> int:
    """A hash that is the same in every process, and 0 for no text at all."""
    digest = blake2b("\0".join(texts).encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest) if any(texts) else 0


class Vocabulary(dict[str, int]):
    """Each token's number. Looking up a new token numbers it."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.is_word = bytearray()

    def __missing__(self, token: str) -> int:
        self[token] = len(self.tokens)
        self.tokens.append(token)
        self.is_word.append(is_word(token))
        return self[token]


class WordIndex:
    def __init__(self, domain: Domain) -> None:
        self.fields = fields_of(domain)
        self.vocabulary = Vocabulary()
        self.holder_counts = np.zeros(0, np.int32)
        """By word, how many items have it."""
        self.public_counts = np.zeros(0, np.int32)
        """The same, among the texts that browsers may see."""
        self.is_public = np.zeros(2 * UNCOUNTED, np.bool_)
        """By a token's `field`."""
        self._weights = np.zeros(2 * UNCOUNTED)
        for number, field in enumerate(self.fields):
            self._weights[number] = field.weight
            self.is_public[[number, number + UNCOUNTED]] = field.is_public
        self._rows = Rows(TOKEN)
        self._words = np.zeros(0, WORD)
        self._signatures = np.zeros(0, np.int64)
        """By node, a hash of its texts, so that an edit of its stock or price reads none of them again."""
        self._is_edited = np.zeros(0, np.bool_)
        self._settled = Postings(np.zeros(1, np.int32), np.zeros(0, np.int32))
        self._holders: Holders | None = None
        self.catalogue_size = 0.0

    @property
    def texts(self) -> Texts:
        return Texts(self._rows.csr, self._words, self._weights)

    @property
    def holders(self) -> Holders:
        """Lists the edited items anew, or all items once the edited ones are many."""
        if self._holders is None:
            edited = np.flatnonzero(self._is_edited)
            if len(edited) > _FEW_EDITS + len(self._is_edited) // 100:
                self._settled = self._postings(np.arange(len(self._is_edited)))
                self._is_edited[:] = False
                edited = edited[:0]
            self._holders = Holders(self._settled, self._postings(edited), self._is_edited)
        return self._holders

    def make_room(self, nodes: int) -> None:
        self._rows.make_room(nodes)
        self._signatures = grown(self._signatures, nodes)
        self._is_edited = grown(self._is_edited, nodes)
        self._holders = None

    def patch(self, items: Mapping[int, Attributes | None], catalogue_size: float) -> list[int]:
        """Takes these items' present texts. Returns for each a checksum of the texts that link it."""
        checksums = []
        changed: dict[int, list[str]] = {}
        for node, attributes in items.items():
            texts = [text_of(field, attributes or {}) for field in self.fields]
            linking = [text for text, field in zip(texts, self.fields, strict=True) if field.weight]
            checksums.append(crc32("\0".join(linking).encode(errors="replace")))
            signature = _signature(texts)
            if signature != self._signatures[node]:
                self._signatures[node] = signature
                changed[node] = texts
        if changed:
            self._replace(changed)
        if changed or catalogue_size != self.catalogue_size:
            self.catalogue_size = catalogue_size
            counts = self.holder_counts
            self._words["rarity"] = np.log1p(catalogue_size / np.maximum(counts, 1)) * (counts > 0)
        return checksums

    def _replace(self, items: Mapping[int, list[str]]) -> None:
        number_of = self.vocabulary.__getitem__
        words = array("i")
        field_lengths = []
        for texts in items.values():
            for field, text in zip(self.fields, texts, strict=True):
                tokens = tokens_of(text) if text else ()
                # Only what may be quoted needs its order and its repeats.
                kept = tokens if field.is_public and field.weight else dict.fromkeys(tokens)
                words.extend(map(number_of, kept))
                field_lengths.append(len(kept))
        lengths = np.array(field_lengths, np.intp).reshape(len(items), -1).sum(axis=1)
        rows = np.empty(len(words), TOKEN)
        rows["word"] = words
        rows["field"] = np.tile(np.arange(len(self.fields)), len(items)).repeat(field_lengths)
        _mark_uncounted(rows, lengths, np.frombuffer(bytes(self.vocabulary.is_word), np.bool_))

        if len(self.vocabulary) > len(self._words):
            size = len(self.vocabulary) * 5 // 4
            self._words = grown(self._words, size)
            self.holder_counts = grown(self.holder_counts, size)
            self.public_counts = grown(self.public_counts, size)
        nodes = np.array(list(items), np.intp)
        self._count(self._rows.rows(nodes), -1)
        self._count(rows, +1)
        self._rows.replace(nodes, rows, lengths)
        self._is_edited[nodes] = True
        self._holders = None

    def _count(self, tokens: Records, change: int) -> None:
        counted = tokens[tokens["field"] < UNCOUNTED]
        np.add.at(self.holder_counts, counted["word"], np.int32(change))
        np.add.at(self.public_counts, counted["word"][self.is_public[counted["field"]]], np.int32(change))

    def _postings(self, items: Nodes) -> Postings:
        return Postings(*_invert(self._rows.csr, items, len(self.vocabulary)))


@compiled
def _mark_uncounted(rows: Records, lengths: Nodes, is_a_word: Mask) -> None:
    last_row = np.full(len(is_a_word), -1, np.int32)
    first = 0
    for row in range(len(lengths)):
        for token in rows[first : first + lengths[row]]:
            if last_row[token.word] == row or not is_a_word[token.word]:
                token.field += UNCOUNTED
            last_row[token.word] = row
        first += lengths[row]


@compiled
def _invert(rows: Csr, items: Nodes, word_count: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The postings of these items, by a counting sort."""
    starts = np.zeros(word_count + 1, np.int32)
    for item in items:
        for token in rows.data[rows.bounds[item, 0] : rows.bounds[item, 1]]:
            starts[token.word + 1] += token.field < UNCOUNTED
    for word in range(word_count):
        starts[word + 1] += starts[word]
    holders = np.empty(starts[word_count], np.int32)
    ends = starts.copy()
    for item in items:
        for token in rows.data[rows.bounds[item, 0] : rows.bounds[item, 1]]:
            if token.field < UNCOUNTED:
                holders[ends[token.word]] = item
                ends[token.word] += 1
    return starts, holders
