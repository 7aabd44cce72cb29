"""Training examples: the written clauses, and the joins and templates that are made from them."""

import re
from pathlib import Path
from random import Random
from typing import NamedTuple

CLAUSES = Path(__file__).with_name("clauses")
TEMPLATES = Path(__file__).with_name("templates.txt")
POLARITY_OF = {"+": "positive", "-": "negative", "=": "neutral"}
OVERALL = "overall"
_ITEM = re.compile(r"\b(?:[Ii]tem|[Pp]roduct|device)\b")
_ITEMS = """phone mobile smartphone tablet laptop watch printer router console keyboard guitar pedal kettle
blender vacuum heater drill lamp chair bag toy bike model unit machine set""".split()  # noqa: SIM905
_CHOICE = re.compile(r"\[([^][]*\|[^][]*)\]")


class Aspect(NamedTuple):
    label: str
    words: tuple[str, ...]


class Clause(NamedTuple):
    text: str
    opinions: dict[str, str]
    """Polarities by the aspect's key. `overall` is the item as a whole."""


Sentence = list[Clause]
"""Clauses that are read as one text. Each but the first starts with what joins it to the one before."""


class Product(NamedTuple):
    """Sentences that are labelled for all these aspects, so that an aspect without a label is absent."""

    aspects: dict[str, Aspect]
    sentences: list[Sentence]


def written() -> list[Product]:
    """Reads the files in `clauses/`, whose format is in README.md."""
    products: list[Product] = []
    for path in sorted(CLAUSES.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith("# product:"):
                products.append(Product({}, []))
            elif line.startswith("@"):
                key, label, words = (field.strip() for field in line[1:].split("|"))
                products[-1].aspects[key] = Aspect(label, tuple(word.strip() for word in words.split(",")))
            elif line and not line.startswith("#"):
                labels, _, text = line.partition(" ")
                signs = {} if labels == "none" else {label[:-1]: label[-1] for label in labels.split(",")}
                if signs.keys() - {OVERALL, *products[-1].aspects} or set(signs.values()) - set(POLARITY_OF):
                    raise ValueError(f"{path.name}:{number}: {labels} is no label of this product")
                opinions = {key: POLARITY_OF[sign] for key, sign in signs.items()}
                products[-1].sentences.append([Clause(text.strip(), opinions)])
    return products


def augmented(product: Product, random: Random) -> Product:
    """The product's clauses and some templates as people type them: alone or joined, and with slips."""
    clauses = [
        clause._replace(text=_worded(clause.text, random))
        for (clause,) in product.sentences
        for _ in range(_draws(clause.text))
    ]
    templated = [_templated(product, clauses, random) for _ in range(len(clauses) // 4)]
    mixed = random.sample(clauses + templated, len(clauses) + len(templated))
    sentences = []
    while mixed:
        count = random.choice([1, 1, 1, 2, 2, 2, 3])
        sentences.append(_joined(mixed[:count], random))
        del mixed[:count]
    return Product(product.aspects, [_mistyped(sentence, random) for sentence in sentences])


def _worded(text: str, random: Random) -> str:
    """One of a line's wordings. It often names a kind of item, which must not change what is found."""
    text = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), text)
    return _ITEM.sub(lambda item: random.choice(_ITEMS) if random.random() < 0.6 else item[0], text)


def _draws(text: str) -> int:
    """How often a line is used in one pass: more often, the more wordings it stands for."""
    return min(12, 1 + text.count("|") * 2 // 3)


_TEMPLATES = [
    line
    for line in TEMPLATES.read_text(encoding="utf-8").splitlines()
    if line[:1] in POLARITY_OF
    for _ in range(_draws(line))
]


def _templated(product: Product, clauses: list[Clause], random: Random) -> Clause:
    template = _worded(random.choice(_TEMPLATES), random)
    polarity, text = POLARITY_OF[template[0]], template[2:]
    if slot := re.search(r"\{([+-])\}", text):
        fitting = [c for c in clauses if list(c.opinions.values()) == [POLARITY_OF[slot[1]]]]
        inner = random.choice(fitting)
        return Clause(
            text.replace(slot[0], _uncapitalised(inner.text)), dict.fromkeys(inner.opinions, polarity)
        )
    key = random.choice(list(product.aspects))
    label, words = product.aspects[key]
    name = random.choice([label.lower(), words[0], random.choice(words)])
    return Clause(text.replace("{}", name), {key: polarity})


def _joined(clauses: list[Clause], random: Random) -> Sentence:
    sentence = [clauses[0]]
    for clause in clauses[1:]:
        before = sentence.pop()
        joints = [", ", ", ", ", ", " ", " ", ",", " - "]
        if before.text.isascii() and clause.text.isascii():
            contrast = {*before.opinions.values(), *clause.opinions.values()} >= {"positive", "negative"}
            joints += [" but ", ", but ", ", though ", " however "] if contrast else [" and ", ", and "]
        text = _uncapitalised(clause.text) if random.random() < 0.75 else clause.text
        sentence.append(before._replace(text=before.text.rstrip(".!。")))
        sentence.append(clause._replace(text=random.choice(joints) + text))
    return sentence


def _uncapitalised(text: str) -> str:
    return text if re.match(r"I\b|\w[A-Z]", text) else text[:1].lower() + text[1:]


def _mistyped(sentence: Sentence, random: Random) -> Sentence:
    texts, draw = [clause.text for clause in sentence], random.random()
    if draw < 0.1:
        texts = [text.lower() for text in texts]
    elif draw < 0.2:
        apostrophe = random.choice(["", " ", "’"])
        texts = [text.replace("'", apostrophe) for text in texts]
    elif draw < 0.24:
        texts = [text.title() for text in texts]
    texts = [_misspelt(text, random) if random.random() < 0.12 else text for text in texts]
    if random.random() < 0.7:
        texts[0] = texts[0][:1].upper() + texts[0][1:]
    texts[-1] = texts[-1].rstrip(".") + (
        random.choice(["", ".", ".", "!"]) if texts[-1][-1] not in "!?。" else ""
    )
    return [clause._replace(text=text) for clause, text in zip(sentence, texts, strict=True)]


def _misspelt(text: str, random: Random) -> str:
    """The text with one letter lost, doubled or swapped, in a word that is long enough to survive it."""
    places = [found.start() for found in re.finditer(r"(?<=[a-z]{2})[a-z](?=[a-z]{2})", text)]
    if not places:
        return text
    at = random.choice(places)
    first, second = text[at : at + 2]
    return text[:at] + random.choice([second, first * 2 + second, second + first]) + text[at + 2 :]
