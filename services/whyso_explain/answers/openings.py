"""The first sentence of an item's summary: what led to it, as a merchant would print it."""

from collections.abc import Sequence
from functools import lru_cache

from whyso.graph.counts import BY_WORDS, LINK_KINDS
from whyso.graph.paths import Path
from whyso.graph.words import is_word, tokens_of
from whyso_explain.answers.reasons import ReasonWriter
from whyso_explain.retrieval.activation import Share
from whyso_explain.schema.answers import Origin
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording import summary
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.language import KEPT_TEXTS, Language
from whyso_explain.wording.paths import turns_at_value

_LEAST_SHARE = 0.1
"""A summary names no start that gave an item less of its activation than this."""
_NEARLY_ALL = 0.8
"""A value that a greater share of the items has tells a shopper nothing."""


class OpeningWriter:
    """Words openings in one language. It holds only until the snapshot is patched."""

    def __init__(self, snapshot: Snapshot, language: Language) -> None:
        self._snapshot = snapshot
        self._language = language
        self._reasons = snapshot.derived(ReasonWriter, language)
        self._because = lru_cache(KEPT_TEXTS)(self._because_of_nodes)

    def opening(self, shares: Sequence[Share], activation: float) -> str:
        if not shares:
            return ""
        first = shares[0]
        least = _LEAST_SHARE * activation
        if first.energy < least:
            return self._language.say(
                "related_to_several" if first.origin == "like" else "because_of_several"
            )
        if first.origin == "like":
            return sentence(self._strongest_link(first))
        second = shares[1] if len(shares) > 1 and shares[1].energy >= least else None
        if first.search or (second and second.search):
            return self._with_search(first, second)
        if second is None:
            return self._because((first.start, first.origin))
        return self._because((first.start, first.origin), (second.start, second.origin))

    def _because_of_nodes(self, *starts: tuple[int, Origin]) -> str:
        labels = [(origin, self._reasons.node_start(node, origin).label) for node, origin in starts]
        return summary.because(self._language, labels)

    def _with_search(self, first: Share, second: Share | None) -> str:
        """An item that only follows from a match must not read as if it matched."""
        if first.search and first.start >= 0:
            return self._reasons.start_of(first).brief
        named = [first] if second is None or (second.search and second.start >= 0) else [first, second]
        labels = [(share.origin, self._reasons.start_of(share).label) for share in named]
        return summary.because(self._language, labels)

    def _strongest_link(self, share: Share) -> str:
        """Says the strongest link that is worth a sentence, from an item that the request named."""
        start = self._reasons.start_of(share).label
        is_item = self._snapshot.graph.is_item
        weaker = None
        for path in share.paths:
            between = [node for node in path.nodes[1:-1] if is_item[node]]
            if between:
                via = self._reasons.label(between[0])
                weaker = weaker or self._language.fill("summary_through", start=start, via=via)
            elif len(path.codes) == 1:
                if direct := self._direct_link(path, start):
                    return direct
            elif (
                len(path.codes) != 2 or not turns_at_value(*path.codes) or self._is_everywhere(path.nodes[1])
            ):
                continue
            elif self._language.lacks_currency(self._snapshot.graph.node_names[path.nodes[1]]):
                weaker = weaker or self._language.fill("summary_price", start=start)
            else:
                fact = self._reasons.paths.predicate(path.codes[0], path.nodes[1])
                return self._language.template("summary_fact")(start=start, fact=fact)
        return weaker or self._language.fill("related", items=start)

    def _direct_link(self, path: Path, start: str) -> str | None:
        [code] = path.codes
        if code >= 0:
            return self._reasons.paths.text(path)
        if ~code != BY_WORDS:
            return self._language.template(f"summary_{LINK_KINDS[~code].name}")(start=start)
        phrase = self._reasons.shared_phrase(*path.nodes)
        if phrase is None:
            return self._language.template("summary_words")(start=start)
        if self._is_in_nearly_every_item(phrase.text):
            return None
        message = "summary_words_in_names" if phrase.is_in_names else "summary_words_quoted"
        return self._language.template(message)(start=start, words=phrase.text)

    def _is_everywhere(self, value: int) -> bool:
        graph = self._snapshot.graph
        return len(graph.catalogue.row(value)) > _NEARLY_ALL * graph.open_item_count

    def _is_in_nearly_every_item(self, phrase: str) -> bool:
        graph = self._snapshot.graph
        numbers = [graph.words.vocabulary.get(word) for word in tokens_of(phrase) if is_word(word)]
        holders = [0 if number is None else graph.words.public_counts[number] for number in numbers]
        return bool(min(holders, default=0) > _NEARLY_ALL * graph.open_item_count)
