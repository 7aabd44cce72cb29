"""The paths of an answer as a drawing: starts on the left, recommendations on the right."""

from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from whyso_explain.schema.answers import Answer, WordedPath

if TYPE_CHECKING:
    from networkx import DiGraph


class Place(NamedTuple):
    """A node in a column. A recommendation may also be a step to another, and is then drawn twice."""

    column: int
    name: str
    label: str
    lane: str | None = None
    """Set if no node is drawn here, and a link only passes through this column: that link's relation."""


class DrawnNode(Struct):
    column: int
    name: str
    label: str
    lane: str | None
    row: float
    """Its height, in rows from the top. The nodes of one column are a row apart."""
    leads_to: list[str]
    """The recommendations whose paths pass here."""


class DrawnLink(Struct):
    source: int
    """The index of its first end in `Drawing.nodes`."""
    target: int
    relation: str
    leads_to: list[str]


class Drawing(Struct):
    nodes: list[DrawnNode]
    links: list[DrawnLink]


def drawing_of(answer: Answer) -> Drawing:
    import networkx  # slow to load, and only the console draws

    paths = [(item.item_id, path) for item in answer.items for r in item.reasons for path in r.paths or ()]
    if not paths:
        return Drawing([], [])
    last = max(1, *(path.length for _, path in paths))
    graph: DiGraph[Place] = networkx.DiGraph()
    for item_id, path in paths:
        places = _places(path, last)
        graph.add_nodes_from(places)
        for step, link in enumerate(pairwise(places)):
            graph.add_edge(*link, relation=link[0].lane or path.relations[step])
            graph.edges[link].setdefault("leads_to", set()).add(item_id)
        for place in places:
            graph.nodes[place].setdefault("leads_to", set()).add(item_id)

    columns = _untangled(graph, last)
    heights = {place: float(y) for place, (_, y) in networkx.multipartite_layout(graph, columns).items()}
    top = min(heights.values())
    span = max(heights.values()) - min(heights.values()) or 1
    rows = max(map(len, columns.values())) - 1
    numbers = {place: number for number, place in enumerate(graph)}
    return Drawing(
        [
            DrawnNode(*place, round((heights[place] - top) / span * rows, 2), sorted(node["leads_to"]))
            for place, node in graph.nodes.items()
        ],
        [
            DrawnLink(numbers[source], numbers[target], link["relation"], sorted(link["leads_to"]))
            for (source, target), link in graph.edges.items()
        ],
    )


def _places(path: WordedPath, last: int) -> list[Place]:
    """Where a path is drawn in each column.

    A short path gets empty places up to the last column, or its line would seem to pass through other nodes.
    """
    *steps, end = (Place(n, *node) for n, node in enumerate(zip(path.nodes, path.labels, strict=True)))
    lanes = [
        steps[-1]._replace(column=column, lane=path.relations[-1])
        for column in range(len(steps), last)
        if steps
    ]
    return [*steps, *lanes, end._replace(column=last)]


def _untangled(graph: "DiGraph[Place]", last: int) -> dict[int, list[Place]]:
    """Orders each column so that few lines cross.

    The recommendations keep their ranking, and every other node goes level with those that it leads to.
    """
    columns: dict[int, list[Place]] = {}
    level: dict[Place, float] = {}
    for column in range(last, -1, -1):
        places = [place for place in graph if place.column == column]
        if column < last:
            places.sort(key=lambda place: fmean(level[ahead] for ahead in graph.successors(place)))
        level |= {place: row for row, place in enumerate(places)}
        columns[column] = places
    return columns
