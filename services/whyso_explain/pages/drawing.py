"""The paths of an answer as a drawing: starts on the left, recommendations on the right."""

from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING

from msgspec import Struct

from whyso_explain.answers import Answer

if TYPE_CHECKING:
    from networkx import DiGraph

Place = tuple[int, str]
"""A column and a node's name. A recommendation may also be a step to another, and is then drawn twice."""


class DrawnNode(Struct):
    name: str
    label: str
    column: int
    row: float
    """In rows from the top. Nodes of one column are at least one row apart."""
    leads_to: list[str]
    """The recommendations whose paths pass here."""


class DrawnLink(Struct):
    source: int
    """A place in the list of nodes."""
    target: int
    relation: str
    leads_to: list[str]


class Drawing(Struct):
    nodes: list[DrawnNode]
    links: list[DrawnLink]


def drawing_of(answer: Answer) -> Drawing:
    import networkx  # slow to load, and only the console draws

    paths = [(item.item_id, path) for item in answer.items for r in item.reasons for path in r.paths]
    if not paths:
        return Drawing([], [])
    last = max(1, *(path.length for _, path in paths))
    graph: DiGraph[Place] = networkx.DiGraph()
    for item_id, path in paths:
        places = [*enumerate(path.nodes[:-1]), (last, path.nodes[-1])]
        for place, label in zip(places, path.labels, strict=True):
            graph.add_node(place, label=label)
            graph.nodes[place].setdefault("leads_to", set()).add(item_id)
        for link, relation in zip(pairwise(places), path.relations, strict=True):
            graph.add_edge(*link, relation=relation)
            graph.edges[link].setdefault("leads_to", set()).add(item_id)

    columns = _untangled(graph, last)
    positions = networkx.multipartite_layout(graph, columns)
    tallest = max(map(len, columns.values()))
    heights = {place: float(y) for place, (_, y) in positions.items()}
    top, span = min(heights.values()), max(heights.values()) - min(heights.values()) or 1
    numbers = {place: number for number, place in enumerate(graph)}
    return Drawing(
        [
            DrawnNode(
                place[1],
                node["label"],
                place[0],
                round((heights[place] - top) / span * (tallest - 1), 2),
                sorted(node["leads_to"]),
            )
            for place, node in graph.nodes.items()
        ],
        [
            DrawnLink(numbers[source], numbers[target], link["relation"], sorted(link["leads_to"]))
            for (source, target), link in graph.edges.items()
        ],
    )


def _untangled(graph: "DiGraph[Place]", last: int) -> dict[int, list[Place]]:
    """Recommendations stay in their ranking; every other node goes level with those it leads to."""
    columns: dict[int, list[Place]] = {}
    level: dict[Place, float] = {}
    for column in range(last, -1, -1):
        places = [place for place in graph if place[0] == column]
        if column < last:
            places.sort(key=lambda place: fmean(level[ahead] for ahead in graph.successors(place)))
        level |= {place: row - len(places) / 2 for row, place in enumerate(places)}
        columns[column] = places
    return columns
