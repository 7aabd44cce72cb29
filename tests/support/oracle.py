"""Spreading activation written plainly, with networkx and heapq: what the kernel must agree with."""

import heapq
from collections import Counter

import networkx

from whyso.graph.semantics import SemanticModel, key_of

LEARNED = "viewed_together"


def plain_graph(domain, settings, items, learned):
    """`items` maps ids to attributes, and `learned` ids to what was learned of them."""
    model, graph = SemanticModel(domain), networkx.MultiDiGraph()
    shown = {
        f"item:{item_id}": attributes for item_id, attributes in items.items() if not attributes.get("hidden")
    }
    graph.add_nodes_from(shown, viewers=0)
    facts = [(member, "kind_of", name) for member, name in model.class_links()]
    facts += [
        (node, model.relation_names[relation], target)
        for node, attributes in shown.items()
        for relation, target in model.links_of(attributes)
        if target != node
    ]
    for subject, relation, target in facts:
        graph.add_edge(subject, target, (relation, False))
        graph.add_edge(target, subject, (relation, True))
    for node, data in graph.nodes(data=True):
        data["is_open"] = node in shown or not node.startswith("item:")
        _weigh_catalogue_links(graph, node, model, settings)
    for item_id, counts in learned.items():
        if f"item:{item_id}" in shown:
            graph.nodes[f"item:{item_id}"]["viewers"] = counts.viewers
    by_key = {key_of(f"item:{item_id}"): f"item:{item_id}" for item_id in {*items, *learned}}
    for item_id, counts in learned.items():
        if f"item:{item_id}" in shown:
            strengths = {by_key[key]: strength for key, strength, *_ in counts.shown().tolist()}
            _add_learned_links(
                graph, f"item:{item_id}", {n: s for n, s in strengths.items() if n in shown}, settings
            )
    return graph


def _weigh_catalogue_links(graph, node, model, settings):
    links = list(graph.out_edges(node, keys=True, data=True))
    degrees = Counter(kind for _, _, kind, _ in links)
    total = sum(model.relations[relation].weight for relation, _ in degrees) or 1
    for _, _, kind, link in links:
        link["weight"] = model.relations[kind[0]].weight
        if settings.divide_by_degree:
            link["weight"] /= degrees[kind] * total
        if node.startswith("item:"):
            link["weight"] *= 1 - settings.learned_share


def _add_learned_links(graph, node, strengths, settings):
    damped = {
        target: strength * max(graph.nodes[target]["viewers"], 1) ** -settings.popularity_damping
        for target, strength in strengths.items()
    }
    total = sum(damped.values(), settings.half_trust)
    for target, strength in damped.items():
        graph.add_edge(node, target, (LEARNED, False), weight=strength * (settings.learned_share / total))


def plain_run(graph, start, settings, allows=lambda source, relation, target: 1):
    """Each reached item's energy, and its strongest path. `allows` gives each link's factor."""
    energy, strongest = {start: settings.injected}, {start: (settings.injected, (start,))}
    queue, processed = [(-settings.injected, key_of(start), start)], {}
    while queue and len(processed) < settings.max_processed and len(energy) < settings.max_activated:
        _, _, node = heapq.heappop(queue)
        if node in processed:
            continue
        carried, path = processed[node] = strongest[node]
        output = energy[node]
        if settings.activation_function == "parabolic":
            output = min(output, 1) * (2 - min(output, 1))
        for _, target, (relation, _), weight in graph.out_edges(node, keys=True, data="weight"):
            share = weight * allows(node, relation, target) * settings.attenuation
            if share > 0 and graph.nodes[target]["is_open"]:
                energy[target] = energy.get(target, 0) + output * share
                if carried * share > strongest.get(target, (0,))[0] and target not in path:
                    strongest[target] = carried * share, (*path, target)
                if target not in processed:
                    heapq.heappush(queue, (-energy[target], key_of(target), target))
    return {node: (energy[node], strongest[node][1]) for node in energy if node.startswith("item:")}
