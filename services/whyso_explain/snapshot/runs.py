"""Runs under the site's steering and a user's."""

import numpy as np

from whyso.graph.constraints import Constraints, constrained
from whyso.graph.graph import Graph
from whyso.graph.paper import PaperRun
from whyso.graph.rows import Mask, Nodes, Records, best
from whyso.graph.run import REACHED
from whyso.graph.spreader import Room, Spreader
from whyso.limits import EXPLANATIONS
from whyso.model.feedback import Steering


class Runs:
    def __init__(self, graph: Graph, room: Room | None) -> None:
        self._graph = graph
        self.spreader = Spreader(graph, room)
        self.site = Steering()
        """The site's stops and weights, with those of aspects, which the spreader has no use for."""

    def steer_site(self, steering: Steering) -> None:
        self.site = steering
        self.spreader.steer(steering)

    def constraints(self, steering: Steering) -> Constraints:
        """What the site's steering and a user's allow together."""
        return constrained(self._graph, steering, self.spreader.site)

    def replay(
        self, starts: Nodes, ages: Nodes, wanted: Mask, constraints: Constraints
    ) -> tuple[Records, Nodes, list[PaperRun]]:
        """Spreads as the paper does: one run after another, oldest first, each on the activation that is
        left.

        Returns the runs' entries, their counts, and the runs. An entry's `via` is its index in its
        `PaperRun`.
        """
        graph = self._graph
        total = np.zeros(len(wanted))
        last_age = ages.max(initial=0)
        reached = np.zeros((len(starts), EXPLANATIONS), REACHED)
        counts = np.zeros(len(starts), np.intp)
        runs = []
        for n, (start, age) in enumerate(zip(starts.tolist(), ages.tolist(), strict=True)):
            total *= (1 - graph.settings.decay) ** (last_age - age)
            runs.append(run := PaperRun(self.spreader.network, graph.settings, constraints, start, total))
            kept = best(run.energies * wanted[run.nodes], graph.keys[run.nodes], EXPLANATIONS)
            entries = reached[n, : len(kept)]
            counts[n] = len(kept)
            last_age = age
            entries["target"] = run.nodes[kept]
            entries["energy"] = run.energies[kept]
            entries["via"] = kept
        return reached, counts, runs
