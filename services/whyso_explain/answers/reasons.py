"""Turns the shares of an item's activation into its reasons, and into the opening of its summary."""

from collections.abc import Sequence
from functools import cache

from msgspec import UNSET

from whyso.events.stamps import as_datetime
from whyso_explain.retrieval.activation import Share
from whyso_explain.retrieval.lists import Listed
from whyso_explain.schema.answers import Reason, WordedPath
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording import summary
from whyso_explain.wording.language import Language
from whyso_explain.wording.paths import PathWording, relations_of

REASONS_SHOWN = {"brief": 2, "compelling": 3, "full": 10}
"""How many shares each level of detail reads. A brief answer lists one, but its summary may name two."""


class ReasonWriter:
    """Words reasons in one language. It remembers labels, so it holds only until the snapshot is patched."""

    def __init__(self, snapshot: Snapshot, language: Language) -> None:
        self._snapshot = snapshot
        self._language = language
        self._label = cache(self._label_in_sentence)
        self._name = cache(self._label_standing_alone)
        self._paths = PathWording(language, snapshot.graph.model, self._label)

    def without_paths(self, share: Share) -> Reason:
        label = self._name(share.start)
        return Reason(
            start=self._snapshot.graph.node_names[share.start],
            label=label,
            action=share.origin,
            exogenous=share.origin == "context",
            age=share.age,
            energy=share.energy,
            brief=summary.brief(self._language, share.origin, label),
            text=self._paths.merged_text(share.paths),
        )

    def with_paths(self, share: Share) -> Reason:
        graph = self._snapshot.graph
        reason = self.without_paths(share)
        reason.paths = [
            WordedPath(
                nodes=[graph.node_names[node] for node in path.nodes],
                labels=[self._label(node) for node in path.nodes],
                relations=relations_of(path, graph.model),
                length=len(path.codes),
                text=reason.text if len(share.paths) == 1 else self._paths.text(path),
            )
            for path in share.paths
        ]
        return reason

    def of_listed(self, listed: Listed, is_brief: bool) -> Reason:
        """The one reason of an item in a kind of list that spreads no activation."""
        day = self._language.date(as_datetime(listed.time).date())
        text = self._language.say(listed.message, date=day, **listed.figures)
        return Reason(
            start=self._snapshot.graph.node_names[listed.node],
            label=self._label(listed.node),
            action=listed.origin,
            exogenous=False,
            age=listed.age,
            energy=listed.level,
            brief=text,
            text=text,
            paths=UNSET if is_brief else [],
        )

    def opening(self, shares: Sequence[Share], activation: float) -> str:
        """The first sentence of a summary: what led to the item."""
        starts = tuple([(share.origin, self._name(share.start)) for share in shares[:2]])
        return summary.because(self._language, starts)

    def _label_in_sentence(self, node: int) -> str:
        return self._language.band(self._snapshot.graph.node_names[node]) or self._snapshot.index.label(node)

    def _label_standing_alone(self, node: int) -> str:
        return self._language.standing_alone(self._snapshot.graph.node_names[node], self._label(node))
