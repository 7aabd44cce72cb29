"""The relevance feedback form, made from an item's own paths (Hussein and Neuhaus, figure 4)."""

from collections.abc import Iterator, Sequence

from whyso.events import Stop
from whyso.graph.semantics import ITEM, item_id_of, item_node
from whyso_explain.answers import FeedbackOption, Reason
from whyso_explain.wording.stops import stop_text


def feedback_form(
    item_id: str, label: str, item_type: str | None, reasons: Sequence[Reason]
) -> list[FeedbackOption]:
    """Narrow stops first. `item_type` is given only where the catalogue has items of other types."""
    labels = {item_node(item_id): label}
    for reason in reasons:
        for path in reason.paths:
            labels.update(zip(path.nodes, path.labels, strict=True))
    stops = dict.fromkeys(_stops(item_node(item_id), item_type, reasons))
    return [FeedbackOption(stop_text(stop, labels.__getitem__), stop) for stop in stops]


def _stops(item: str, item_type: str | None, reasons: Sequence[Reason]) -> Iterator[Stop]:
    paths = [path for reason in reasons for path in reason.paths if path.length]
    yield Stop(node=item)
    yield from (Stop(node=reason.start) for reason in reasons)
    yield from (Stop(node=node) for path in paths for node in path.nodes[1:-1])
    if paths:
        one, other = sorted(paths[0].nodes[:2])
        yield Stop(link=(one, other))
    attributes = list(dict.fromkeys(path.nodes[-2] for path in paths if item_id_of(path.nodes[-2]) is None))
    if len(attributes) >= 2:
        yield Stop(all=tuple(sorted(attributes[:2])))
    yield from (Stop(relation=relation) for path in paths for relation in path.relations)
    if item_type not in (None, ITEM):
        yield Stop(type=item_type)
