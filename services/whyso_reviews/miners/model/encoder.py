"""Runs the tuned encoder: how surely each sentence praises, faults or only mentions each aspect."""

import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from whyso.model.cases import NEGATIVE, POSITIVE
from whyso.model.domain import Aspect
from whyso_reviews.miners.model.download import TOKENIZER, TUNING

Floats = NDArray[np.float32]

SHARPNESS = 20
"""Turns a cosine into a logit."""
_MIDPOINT = 0.6
"""The cosine between a token and an aspect's name at which the aspect is as likely present as not."""
_MOST_SHIFT = 2
"""How far a site's own weights may move the log-odds of praise: too little to reverse clear wording."""
_LONGEST = 192
_TOKENS_A_BATCH = 256
"""A larger batch no longer fits the processor's cache, and is slower."""


class Queries(NamedTuple):
    """The unit vectors that stand for some aspects."""

    vectors: Floats
    starts: list[int]
    """The first row of each aspect."""


class Scores(NamedTuple):
    confidence: Floats
    """From 0 to 1, by sentence, aspect and polarity, in the order of `POLARITIES`."""
    places: NDArray[np.int32]
    """By sentence and aspect, the last character of the token that matches best."""
    tones: Floats
    """By sentence, from -1 for a complaint about anything to 1 for praise."""


class Match(NamedTuple):
    """How the tokens of one sentence match some aspects."""

    sentence: int
    """Its place among the sentences that were given."""
    tokens: Floats
    ends: NDArray[np.int32]
    """Where each token ends in the sentence."""
    cosines: Floats
    """By aspect and token."""

    def presence(self) -> Floats:
        """For each aspect, how likely the sentence is about it."""
        likelihoods: Floats = 1 / (1 + np.exp(SHARPNESS * (_MIDPOINT - self.cosines.max(1))))
        return likelihoods

    def pooled(self) -> Floats:
        """For each aspect, the mean of the tokens that match it, from which its polarity is read."""
        return _softmax(SHARPNESS * self.cosines) @ self.tokens


class _Tokens(NamedTuple):
    """A text's tokens, with the marks of its start and end."""

    vectors: NDArray[np.floating]
    ends: NDArray[np.int32]
    """Where each ends in the text."""


class Encoder:
    """Thread-safe. It computes on one core."""

    def __init__(self, folder: Path) -> None:
        # CTranslate2 leaves AVX-512 off, which slowed the first processors that had it. Later ones gain.
        if "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get("found", ()):
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
        self._model = ctranslate2.Encoder(str(folder), compute_type="auto", intra_threads=1)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        with np.load(TUNING) as tuning:
            self._projection = tuning["projection"]
            self._polarity = tuning["polarity.weight"].T, tuning["polarity.bias"]
        self._remembered: dict[str, _Tokens] | None = None

    def remembering(self) -> "Encoder":
        """The same encoder, for a job that scores its texts again. It keeps 768 bytes for each token."""
        twin = copy(self)
        twin._remembered = {}
        return twin

    def queries(self, aspects: Iterable[Aspect]) -> Queries:
        """A vector for each aspect's label, for each of its words, and for their centroid."""
        rows: list[Floats] = []
        starts = []
        for aspect in aspects:
            names = list(dict.fromkeys([aspect.label.lower(), *aspect.words]))
            means = _unit(np.array([tokens.vectors.mean(0) for _, tokens in self._encoded(names)]))
            starts.append(len(rows))
            rows += [*means, _unit(means.mean(0))]
        return Queries(np.array(rows), starts)

    def similarities(self, word: str, queries: Queries) -> Floats:
        """For each aspect, the greatest cosine between its vectors and the one that a word would have."""
        vector = self.queries([Aspect(word)]).vectors[0]
        return np.maximum.reduceat(queries.vectors @ vector, queries.starts)

    def score(
        self,
        sentences: Sequence[str],
        queries: Queries,
        compete: bool = True,
        site_weights: Sequence[float] = (),
    ) -> Scores:
        """Scores every sentence on every aspect. More aspects add little to the cost."""
        shape = len(sentences), len(queries.starts)
        scores = Scores(
            confidence=np.zeros((*shape, 3), np.float32),
            places=np.zeros(shape, np.int32),
            tones=np.zeros(len(sentences), np.float32),
        )
        weights = np.array(site_weights, np.float32) if site_weights else None
        for match in self.matches(sentences, queries, compete):
            overall = self.polarities(match.tokens.mean(0, keepdims=True), weights)[0]
            polarities = self.polarities(match.pooled(), weights)
            scores.confidence[match.sentence] = match.presence()[:, None] * polarities
            scores.places[match.sentence] = match.ends[match.cosines.argmax(1)] - 1
            scores.tones[match.sentence] = overall[POSITIVE] - overall[NEGATIVE]
        return scores

    def matches(self, sentences: Sequence[str], queries: Queries, compete: bool = True) -> Iterator[Match]:
        """Matches each sentence that has a token, in no set order."""
        for number, (vectors, ends) in self._recalled(sentences):
            if len(tokens := vectors[1:-1].astype(np.float32, copy=False)):
                keys = _unit(tokens + tokens @ self._projection)
                cosines = np.maximum.reduceat(keys @ queries.vectors.T, queries.starts, axis=1).T
                # A token that matches another aspect better counts for less: "pool" is no "pool bar".
                if compete:
                    cosines -= cosines.max(0) - cosines
                yield Match(number, tokens, ends[1:-1], cosines)

    def polarities(self, vectors: Floats, site_weights: Floats | None = None) -> Floats:
        """For each mean of tokens, how likely each of `POLARITIES` is.

        A site's own weights only move likelihood between praise and complaint, so they make no opinion of a
        passing mention.
        """
        weight, bias = self._polarity
        likelihoods = _softmax(vectors @ weight + bias)
        if site_weights is not None:
            opinion = likelihoods[:, POSITIVE] + likelihoods[:, NEGATIVE]
            shift = np.clip(vectors @ site_weights, -_MOST_SHIFT, _MOST_SHIFT)
            praise = likelihoods[:, POSITIVE] * np.exp(shift)
            likelihoods[:, POSITIVE] = opinion * praise / (praise + likelihoods[:, NEGATIVE])
            likelihoods[:, NEGATIVE] = opinion - likelihoods[:, POSITIVE]
        return likelihoods

    def _recalled(self, texts: Sequence[str]) -> Iterator[tuple[int, _Tokens]]:
        """Each text's number and tokens, which are encoded unless they are remembered."""
        if self._remembered is None:
            return self._encoded(texts)
        new = [text for text in dict.fromkeys(texts) if text not in self._remembered]
        for number, (vectors, ends) in self._encoded(new):
            self._remembered[new[number]] = _Tokens(vectors.astype(np.float16), ends)
        return enumerate(map(self._remembered.__getitem__, texts))

    def _encoded(self, texts: Sequence[str]) -> Iterator[tuple[int, _Tokens]]:
        """Each text's number and tokens, shortest first, so that batches need no padding."""
        # The encoder has seen few words in capitals.
        encodings = [self._tokenizer.encode(text.lower() if text.isupper() else text) for text in texts]
        for batch in _batches(list(map(len, encodings))):
            output = self._model.forward_batch([encodings[number].ids for number in batch])
            for number, states in zip(batch, np.asarray(output.last_hidden_state), strict=True):
                ends = np.array(encodings[number].offsets, np.int32)[:, 1]
                yield number, _Tokens(states[: len(ends)].copy(), ends)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[number] > _TOKENS_A_BATCH:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units


def _softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Floats = powers / powers.sum(-1, keepdims=True)
    return shares
