"""Activation paths as sentences (Hussein and Neuhaus, figure 3)."""

from collections.abc import Callable, Sequence

from whyso.graph.counts import BY_WORDS, LINK_KINDS
from whyso.graph.paths import Path
from whyso.graph.phrases import SharedPhrase
from whyso.graph.semantics import SemanticModel
from whyso_explain.wording.grammar import phrase, sentence
from whyso_explain.wording.language import Language


def relations_of(path: Path, model: SemanticModel) -> list[str]:
    return [
        model.relation_names[code // 2] if code >= 0 else LINK_KINDS[~code].relation for code in path.codes
    ]


def turns_at_value(code_before: int, code: int) -> bool:
    """Whether two links in a row lead up to a value and back down from it, by the same relation."""
    return code > 0 and code % 2 == 1 and code_before == code - 1


class PathWording:
    """Words paths in one language. `label` gives a node's label, and `phrase_of` what two items both say."""

    def __init__(
        self,
        language: Language,
        model: SemanticModel,
        label: Callable[[int], str],
        phrase_of: Callable[[int, int], SharedPhrase | None],
    ) -> None:
        self._phrase_of = phrase_of
        self._language = language
        self._label = label
        self._relations = [language.relation(relation) for relation in model.relations]
        self._link_sentences = [language.template(f"link_{kind.name}") for kind in LINK_KINDS]
        self._in_names = language.template("link_words_in_names")
        self._in_texts = language.template("link_words_quoted")
        self._fact = language.template("fact")
        self._shared_fact = language.template("shared_fact")
        self._shared_facts = language.template("shared_facts")

    def text(self, path: Path) -> str:
        if not path.codes:
            return sentence(self._language.say("itself", item=self._label(path.nodes[0])))
        if len(path.codes) == 1 and ~BY_WORDS < path.codes[0] < 0:  # the commonest path by far
            start, item = path.nodes
            return sentence(
                self._link_sentences[~path.codes[0]](start=self._label(start), item=self._label(item))
            )
        return " ".join(self._sentences(path))

    def merged_text(self, paths: Sequence[Path]) -> str:
        """The text of several paths between two items. Values that the two share come in one sentence."""
        parallel = [path for path in paths if self._is_through_shared_value(path)]
        if len(parallel) < 2:
            parallel = []
        sentences = [text for path in paths if path not in parallel for text in self._sentences(path)]
        if parallel:
            sentences.append(self._in_common(parallel))
        return " ".join(dict.fromkeys(sentences))

    def predicate(self, code: int, value: int) -> str:
        """What a link says of an item: "is directed by Tim Burton"."""
        return phrase(self._relations[code // 2].singular, self._label(value))

    def _sentences(self, path: Path) -> list[str]:
        """A path in sentences, from the item back to the start: the order in which a reader asks why."""
        label = self._label
        nodes = path.nodes
        sentences = []
        link = len(path.codes) - 1
        while link >= 0:
            code = path.codes[link]
            source = nodes[link]
            target = nodes[link + 1]
            if code == ~BY_WORDS and (shared := self._phrase_of(source, target)):
                fill = self._in_names if shared.is_in_names else self._in_texts
                text = fill(start=label(source), item=label(target), words=shared.text)
            elif code < 0:
                text = self._link_sentences[~code](start=label(source), item=label(target))
            elif link > 0 and turns_at_value(path.codes[link - 1], code):
                link -= 1
                fact = self.predicate(code, source)
                text = self._shared_fact(subject=label(target), fact=fact, other=label(nodes[link]))
            elif code % 2 == 1:
                text = self._fact(subject=label(target), fact=self.predicate(code, source))
            else:
                text = self._fact(subject=label(source), fact=self.predicate(code, target))
            sentences.append(sentence(text))
            link -= 1
        return sentences

    def _is_through_shared_value(self, path: Path) -> bool:
        """Whether a path goes from one item to a value and on to the other, by a relation with a plural."""
        codes = path.codes
        return len(codes) == 2 and turns_at_value(*codes) and bool(self._relations[codes[0] // 2].plural)

    def _in_common(self, parallel: list[Path]) -> str:
        """One sentence for parallel paths, such as "Both A and B are directed by X and feature Y"."""
        listed = self._language.listed
        values_by_wording: dict[str, list[str]] = {}
        for path in sorted(parallel, key=lambda path: path.codes[0]):
            wording = self._relations[path.codes[0] // 2].plural
            values_by_wording.setdefault(wording, []).append(self._label(path.nodes[1]))
        facts = [phrase(wording, listed(_narrowest(values))) for wording, values in values_by_wording.items()]
        start, _, item = parallel[0].nodes
        return sentence(
            self._shared_facts(item=self._label(item), start=self._label(start), facts=listed(facts))
        )


def _narrowest(values: list[str]) -> list[str]:
    """Leaves out a category that another one names: Kitchen, beside Kitchen > Baking."""
    if len(values) == 1:
        return values
    levels = [f" > {value} > " for value in values]
    return [
        value for value, own in zip(values, levels, strict=True) if sum(own in each for each in levels) == 1
    ] or values
