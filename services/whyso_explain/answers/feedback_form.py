"""The stops that a feedback form offers, from an item's own paths (Hussein and Neuhaus, figure 4).

The paper's form offers a stop on every part of a path. Most of those leave the list as it was, because the
energy finds another way. So the default form offers the stops that remove the item, and a stop on each kind
of learned link that led to it.
"""

from collections.abc import Sequence
from functools import lru_cache

from whyso.events import Stop
from whyso.graph.counts import LINK_KINDS
from whyso.graph.paths import Path
from whyso.model.domain import LEARNED_RELATIONS
from whyso_explain.retrieval.activation import Share
from whyso_explain.schema.answers import FeedbackOption
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording.language import Language
from whyso_explain.wording.paths import relations_of
from whyso_explain.wording.stops import stop_text

_VALUES_OFFERED = 4
_OPTIONS_KEPT = 20_000


class FeedbackForms:
    """Makes forms in one language. It remembers labels, so it holds only until the snapshot is patched."""

    def __init__(self, snapshot: Snapshot, language: Language) -> None:
        self._snapshot = snapshot
        self._language = language
        self._names = snapshot.index.node_names
        self._is_papers = snapshot.settings.spreading.spreading == "paper"
        self._option = lru_cache(_OPTIONS_KEPT)(self._worded)
        self._own_values = lru_cache(_OPTIONS_KEPT)(self._first_values)

    def not_interested(self, item: int) -> FeedbackOption:
        return self._option(Stop(node=self._names[item]))

    def form_for(self, item: int, shares: Sequence[Share]) -> list[FeedbackOption]:
        """The choices for an item that these shares led to, the narrowest first."""
        graph = self._snapshot.graph
        paths = [path for share in shares for path in share.paths]
        # The values from which paths enter the item.
        entries = [path.nodes[-2] for path in paths if path.codes and not graph.is_item[path.nodes[-2]]]
        entry_names = [self._names[node] for node in dict.fromkeys(entries)]
        stops = [Stop(node=self._names[item])]
        if not self._is_papers:
            own = self._own_values(item)
            values = list(dict.fromkeys([*own[:1], *entry_names, *own[1:]]))
            stops += [Stop(all=(value,)) for value in values[:_VALUES_OFFERED]]
        if paths and all(share.paths for share in shares):
            # An item that the site named as the start is not the user's to stop.
            stops += self._items_on_every_path(paths, with_start=shares[0].origin != "like")
        learned = dict.fromkeys(
            [LINK_KINDS[~code].relation for path in paths for code in path.codes if code < 0]
        )
        stops += [Stop(relation=relation) for relation in learned if relation in LEARNED_RELATIONS]
        if len(entry_names) > 1:
            stops.append(Stop(all=tuple(sorted(entry_names[:2]))))
        item_type = self._snapshot.index.attributes_of(item).get("type")
        if item_type and item_type.casefold() != "item" and len(self._snapshot.index.types) > 1:
            stops.append(Stop(type=item_type))
        form = [self._option(stop) for stop in stops]
        if self._is_papers:
            mild = dict.fromkeys(
                stop for share in shares if share.paths for stop in self._parts_of(share.paths)
            )
            form += [self._option(stop, True) for stop in mild if stop not in stops]
        return form

    def _items_on_every_path(self, paths: list[Path], with_start: bool) -> list[Stop]:
        first = 0 if with_start else 1
        common = paths[0].nodes[first:-1]
        for path in paths[1:]:
            common = tuple([node for node in common if node in path.nodes[first:-1]])
            if not common:
                break
        listed = self._snapshot.index.listed
        return [Stop(node=self._names[node]) for node in common if listed[node]]

    def _parts_of(self, paths: Sequence[Path]) -> list[Stop]:
        """The paper's stops on one reason: its first link, the nodes on its paths, and their relations."""
        first_link = sorted(self._names[node] for node in paths[0].nodes[:2])
        stops = [Stop(link=(first_link[0], first_link[1]))] if paths[0].codes else []
        stops += [Stop(node=self._names[node]) for path in paths for node in path.nodes[:-1]]
        model = self._snapshot.graph.model
        return stops + [Stop(relation=name) for path in paths for name in relations_of(path, model)]

    def _first_values(self, item: int) -> list[str]:
        graph = self._snapshot.graph
        values = graph.model.first_values(self._snapshot.index.attributes_of(item), 2)
        return [graph.node_names[graph.own_node(value)] if graph.holds(value) else value for value in values]

    def _worded(self, stop: Stop, is_mild: bool = False) -> FeedbackOption:
        return FeedbackOption(stop_text(self._language, stop, self._snapshot.index.label_of), stop, is_mild)
