"""Turns text into sentences of words with their parts of speech. spaCy loads on first use."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from whyso.downloads import from_conda_forge
from whyso.errors import InvalidError
from whyso_reviews.text import sentences

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "spacy-model-en_core_web_sm 3.8.*"

# spaCy's own tokenizer is quadratic in a run of marks (40 seconds for 20,000 "!"), and splits "check-in".
_WORD = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\w+(?:-\w+)*|(\S)\1*", re.I)
_BATCH = 256


class Word(NamedTuple):
    text: str
    """In lower case."""
    lemma: str
    """The singular of a noun; any other word as it stands."""
    tag: str
    """Its Penn Treebank part of speech."""
    start: int
    end: int

    @property
    def is_noun(self) -> bool:
        return self.tag in ("NN", "NNS")

    @property
    def is_adjective(self) -> bool:
        return self.tag in ("JJ", "JJR", "JJS")


Sentence = list[Word]


def split_words(text: str) -> list[str]:
    """The words of a phrase, as `Word.text` would have them."""
    return [_spelling(found).lower() for found in _WORD.finditer(text)]


def tag(text: str, model: Path | None) -> Iterator[Sentence]:
    """The sentences of a text without markup."""
    split = [list(_WORD.finditer(text, *span)) for span in sentences(text)]
    if split := [words for words in split if words]:
        yield from _tagged(split, _pipeline(model))


def tag_sentences(texts: Sequence[str], model: Path | None) -> list[Sentence]:
    """Texts that are one sentence each, and have a word."""
    return _tagged([list(_WORD.finditer(text)) for text in texts], _pipeline(model))


def model_identity(model: Path | None) -> list[str]:
    """What decides the tags, found without loading or fetching anything."""
    if model is None:
        return [version("spacy"), MODEL]
    files = sorted(path for path in model_folder(model).rglob("*") if path.is_file())
    return [version("spacy"), *(blake2b(path.read_bytes()).hexdigest() for path in files)]


def model_folder(model: Path | None) -> Path:
    """The folder of the model that a setting names, or of the default one, which is downloaded once."""
    if model is None:
        cure = "Or set WHYSO_SPACY_MODEL to the folder of an English spaCy model"
        prefix = from_conda_forge(MODEL, dependencies=False, cure=cure)
        return next(prefix.glob("**/en_core_web_sm-*/config.cfg")).parent
    # An installed model's package holds the model one folder down.
    for config in (*model.glob("config.cfg"), *model.glob("*/config.cfg")):
        return config.parent
    raise InvalidError(
        f"{model} is not a spaCy model, since it has no config.cfg. Set WHYSO_SPACY_MODEL to a model's "
        "folder, or unset it to fetch en_core_web_sm"
    )


@cache
def _pipeline(model: Path | None) -> "Language":
    import spacy

    folder = model_folder(model)
    try:
        pipeline = spacy.load(folder, exclude=["parser", "senter", "ner"])
    except (OSError, ValueError) as error:
        raise InvalidError(f"cannot load the spaCy model {folder}: {error}") from None
    if "tagger" not in pipeline.pipe_names:
        raise InvalidError(f"the spaCy model {folder} has no tagger: use one such as en_core_web_sm")
    return pipeline


def _tagged(split: Sequence[Sequence[re.Match[str]]], pipeline: "Language") -> list[Sentence]:
    from spacy.tokens import Doc

    with pipeline.memory_zone():  # or spaCy remembers every word it has ever seen
        docs = (Doc(pipeline.vocab, words=[_spelling(found) for found in words]) for words in split)
        return [
            [_word(found, token.lemma_, token.tag_) for found, token in zip(words, doc, strict=True)]
            for words, doc in zip(split, pipeline.pipe(docs, batch_size=_BATCH), strict=True)
        ]


def _word(found: re.Match[str], lemma: str, tag: str) -> Word:
    text = _spelling(found).lower()
    return Word(text, (lemma.lower() or text) if tag == "NNS" else text, tag, *found.span())


def _spelling(found: re.Match[str]) -> str:
    """spaCy raises on a lone surrogate, which JSON can carry."""
    return found[0].replace("’", "'").encode(errors="replace").decode()
