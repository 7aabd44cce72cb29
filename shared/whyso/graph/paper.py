"""Branch-and-bound spreading activation over the catalogue, as Hussein and Neuhaus published it."""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_helper
from whyso.graph.constraints import Constraints, is_cut
from whyso.graph.network import Network
from whyso.graph.paths import CATALOGUE_PATHS, Path
from whyso.graph.rows import Floats, Nodes, Records
from whyso.settings import Spreading

_ACTIVATED = np.dtype(
    [
        ("node", np.int64),
        ("energy", np.float64),  # all that it received in this run
        ("strongest", np.float64),  # the energy of the strongest path that reached it in time to go on
        ("sender", np.int64),  # the place of the node before it on that path
        ("code", np.int64),
    ]
)
_TRANSFER = np.dtype(
    [("receiver", np.int64), ("sender", np.int64), ("code", np.int64), ("energy", np.float64)]
)


class _Controls(NamedTuple):
    injected: float
    attenuation: float
    is_parabolic: bool
    max_processed: int
    max_activated: int
    max_fan_out: int


class PaperRun:
    """Spreads activation from one start, as the paper does.

    `total` holds each node's activation from earlier runs. It decides which node is processed next, and this
    run's energy is added to it.
    """

    def __init__(
        self, net: Network, settings: Spreading, constraints: Constraints, start: int, total: Floats
    ) -> None:
        is_parabolic = settings.activation_function == "parabolic"
        limits = settings.max_processed, settings.max_activated, settings.max_fan_out
        controls = _Controls(settings.injected, settings.attenuation, is_parabolic, *limits)
        self._activated, self._transfers = _spread(net, controls, constraints, start, total)
        self.nodes: Nodes = self._activated["node"]
        self.energies: Floats = self._activated["energy"]
        total[self.nodes] += self.energies

    def paths(self, place: int) -> tuple[Path, ...]:
        """The strongest path to `nodes[place]`, and then other paths to it that have no more links."""
        node = self.nodes.item(place)
        transfers = self._transfers
        received = sorted(transfers[transfers["receiver"] == place].tolist(), key=lambda each: -each[3])
        paths = [self._path(node, sender, code) for _, sender, code, _ in received]
        paths = [path for path in paths if node not in path.nodes[:-1]] or [Path((node,), ())]
        return tuple(path for path in paths if len(path.nodes) <= len(paths[0].nodes))[:CATALOGUE_PATHS]

    def _path(self, node: int, sender: int, code: int) -> Path:
        nodes = [node]
        codes = []
        while sender >= 0:
            codes.append(code)
            node, _, _, sender, code = self._activated.item(sender)
            nodes.append(node)
        return Path(tuple(nodes[::-1]), tuple(codes[::-1]))


@compiled
def _spread(
    net: Network, controls: _Controls, constraints: Constraints, start: int, total: Floats
) -> tuple[Records, Records]:
    bounds, links = net.catalogue.links
    slots = net.slots
    keys = net.keys
    capacity = min(len(slots), controls.max_activated + controls.max_fan_out)
    activated = np.zeros(capacity, _ACTIVATED)
    transfers = np.empty(controls.max_fan_out, _TRANSFER)
    priorities = np.zeros(capacity)  # -1 once a node has been processed
    activated[0].node = start
    activated[0].sender = -1
    slots[start] = 0
    activated[0].energy = controls.injected
    activated[0].strongest = controls.injected
    count = int(net.is_open[start])
    sent = 0
    for _turn in range(controls.max_processed):
        sender = _next(priorities[:count], activated, keys)
        if sender < 0 or count >= controls.max_activated:
            break
        i = activated[sender]
        priorities[sender] = -1.0
        output = min(i.energy, 1.0) * (2 - min(i.energy, 1.0)) if controls.is_parabolic else i.energy
        first = bounds[i.node, 0]
        length = bounds[i.node, 1] - bounds[i.node, 0]
        if sent + controls.max_fan_out > len(transfers):
            transfers = np.concatenate((transfers, transfers))
        for n in range(min(length, controls.max_fan_out)):
            link = links[first + (keys[start] % length + n) % length]
            share = net.catalogue.weights[link.code // 2] * constraints.factors[link.code // 2]
            share *= controls.attenuation
            is_stopped = not constraints.is_offered[link.target] or is_cut(
                constraints.cuts, i.node, link.target
            )
            if share <= 0 or link.via >= 0 or is_stopped:
                continue
            if slots[link.target] < 0:
                activated[count].node = link.target
                priorities[count] = total[link.target]
                slots[link.target] = count
                count += 1
            receiver = slots[link.target]
            j = activated[receiver]
            transfer = transfers[sent]
            sent += 1
            j.energy += output * share  # A_j += O_i * w_ij * attenuation
            transfer.receiver = receiver
            transfer.sender = sender
            transfer.code = link.code
            transfer.energy = i.strongest * share
            if priorities[receiver] >= 0:
                priorities[receiver] += output * share
                if transfer.energy > j.strongest:
                    j.strongest = transfer.energy
                    j.sender = sender
                    j.code = link.code
    for place in range(max(count, 1)):
        slots[activated[place].node] = -1
    return activated[:count], transfers[:sent]


@compiled_helper
def _next(priorities: Floats, activated: Records, keys: Nodes) -> int:
    """The waiting node with the most activation, or -1. The lower key wins a tie."""
    chosen = -1
    most = 0.0
    for place in range(len(priorities)):
        if priorities[place] > most or (
            priorities[place] == most
            and (chosen < 0 or keys[activated[place].node] < keys[activated[chosen].node])
        ):
            chosen = place
            most = priorities[place]
    return chosen
