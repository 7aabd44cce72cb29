"""Turns the shares of an item's activation into its reasons."""

from functools import cache, lru_cache, partial
from typing import NamedTuple

from msgspec import UNSET

from whyso.events.stamps import as_datetime
from whyso.graph.counts import BY_WORDS
from whyso.graph.paths import Path
from whyso.model.domain import SHARED_WORDS
from whyso_explain.retrieval.activation import Share
from whyso_explain.retrieval.lists import Listed
from whyso_explain.schema.answers import Origin, Reason, WordedPath
from whyso_explain.snapshot.search import Matches
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording import summary
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.language import KEPT_TEXTS, Language
from whyso_explain.wording.paths import PathWording, relations_of

_PATHS_KEPT = 5_000
REASONS_SHOWN = {"brief": 2, "compelling": 3, "full": 10}
"""How many shares each level of detail reads. A brief answer lists one, but its summary may name two."""


class Start(NamedTuple):
    """What a reason says of where its energy came from."""

    name: str
    label: str
    brief: str


class ReasonWriter:
    """Words reasons in one language. It remembers labels, so it holds only until the snapshot is patched."""

    def __init__(self, snapshot: Snapshot, language: Language) -> None:
        self._snapshot = snapshot
        self._language = language
        self._names = snapshot.index.node_names
        self.label = cache(partial(snapshot.index.label_in_sentence, language=language))
        self.node_start = cache(self._node_start)
        self.shared_phrase = lru_cache(KEPT_TEXTS)(snapshot.index.shared_phrase)
        self.paths = PathWording(language, snapshot.graph.model, self.label, self.shared_phrase)
        # Many users click the same items, and so are given the same paths.
        self._text = lru_cache(_PATHS_KEPT)(self.paths.text)
        self._explained = lru_cache(_PATHS_KEPT)(self._explain)

    def without_paths(self, share: Share, item: int) -> Reason:
        """The reason of a brief answer, whose text is that of its strongest path."""
        if share.search and share.start < 0:
            return self._reason(share, self._match(share.search, item).text)
        return self._reason(share, self._text(share.paths[0]))

    def with_paths(self, share: Share, item: int) -> Reason:
        if share.search and share.start < 0:
            paths = [self._match(share.search, item)]
            text = paths[0].text
        else:
            text, paths = self._explained(share.paths)
        reason = self._reason(share, text)
        reason.paths = paths
        return reason

    def of_listed(self, listed: Listed, is_brief: bool) -> Reason:
        """The one reason of an item in a kind of list that spreads no activation."""
        day = self._language.date(as_datetime(listed.time).date())
        text = self._language.say(listed.message, date=day, **listed.figures)
        return Reason(
            start=self._names[listed.node],
            label=self.label(listed.node),
            action=listed.origin,
            exogenous=False,
            age=listed.age,
            energy=listed.level,
            brief=text,
            text=text,
            paths=UNSET if is_brief else [],
        )

    def start_of(self, share: Share) -> Start:
        if share.search is None:
            return self.node_start(share.start, share.origin)
        query = share.search.query
        if share.start < 0:
            return Start(_name_of(share.search), query, summary.brief(self._language, "search", query))
        label = self.label(share.start)
        brief = sentence(self._language.fill("related_to_match", item=label, query=query))
        return Start(self._names[share.start], label, brief)

    def _node_start(self, node: int, origin: Origin) -> Start:
        label = self._language.standing_alone(self._names[node], self.label(node))
        return Start(self._names[node], label, summary.brief(self._language, origin, label))

    def _reason(self, share: Share, text: str) -> Reason:
        name, label, brief = self.start_of(share)
        is_exogenous = share.origin in ("context", "search")
        return Reason(name, label, share.origin, is_exogenous, share.age, share.energy, brief, text)

    def _explain(self, paths: tuple[Path, ...]) -> tuple[str, list[WordedPath]]:
        """The text of a reason's paths together, and each of them worded."""
        worded = [self._worded(path) for path in paths]
        return worded[0].text if len(paths) == 1 else self.paths.merged_text(paths), worded

    def _worded(self, path: Path) -> WordedPath:
        worded = WordedPath(
            nodes=[self._names[node] for node in path.nodes],
            labels=[self.label(node) for node in path.nodes],
            relations=relations_of(path, self._snapshot.graph.model),
            length=len(path.codes),
            text=self.paths.text(path),
        )
        if ~BY_WORDS in path.codes:
            link = path.codes.index(~BY_WORDS)
            phrase = self.shared_phrase(path.nodes[link], path.nodes[link + 1])
            worded.words = [phrase.text] if phrase else []
        return worded

    def _match(self, search: Matches, item: int) -> WordedPath:
        """The one step from a search to an item that matches it."""
        language = self._language
        index = self._snapshot.index
        label = self.label(item)
        words = index.search.quoted(search, index.attributes_of(item))
        if words:
            quoted = language.listed([language.fill("quoted", words=each) for each in words])
            text = language.fill("match_quoted", item=label, words=quoted)
        else:
            text = language.fill("match", item=label)
        nodes = [_name_of(search), self._names[item]]
        return WordedPath(nodes, [search.query, label], [SHARED_WORDS], 1, sentence(text), words)


def _name_of(search: Matches) -> str:
    return f"query:{search.query}"
