"""The texts that the shipped files are made from."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from whyso_reviews.mining.text import is_foreign, sentences, strip_markup

WRITTEN = Path(__file__).with_name("sentences")


def written() -> Iterator[tuple[str, frozenset[str]]]:
    """Each model-written sentence with its labels, such as `rooms+` and `wifi-`."""
    labels: frozenset[str] = frozenset()
    for path in sorted(WRITTEN.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                labels = frozenset(line.strip("[]").split())
            elif line and not line.startswith("#"):
                yield line, labels


def public(path: Path) -> list[str]:
    """The distinct English sentences in gzipped JSON Lines whose rows have a `text`."""
    with gzip.open(path) as lines:
        texts = [strip_markup(json.loads(line).get("text", "")).text for line in lines]
    found = (text[start:end] for text in texts if not is_foreign(text) for start, end in sentences(text))
    return list(dict.fromkeys(found))
