"""Has an answer's items written, making whatever fragments they turn out to lack."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from msgspec import Raw
from msgspec.json import encode

from whyso.graph.paths import Steps
from whyso.graph.rows import Floats, Keys
from whyso_explain.encoding.fragments import Fragments, inner
from whyso_explain.encoding.items import Chosen, lacking, write_items
from whyso_explain.opinions.findings import Findings
from whyso_explain.retrieval.activation import Shares
from whyso_explain.retrieval.feedback_form import FormRules
from whyso_explain.schema.answers import Reason
from whyso_explain.snapshot.snapshot import Snapshot


def encoded_items(
    fragments: Fragments,
    chosen: Chosen,
    figures: Floats,
    shares: Shares,
    findings: Findings,
    told: Mapping[int, Reason],
) -> Raw:
    """The members of the answer's `items`, which last until the next are written.

    `figures` are as `write_items` wants them. `told` has, by place, the reasons that a kind of list gave.
    """
    snapshot, buffer = fragments.snapshot, fragments.buffer
    stale = lacking(fragments.cards, snapshot.editions, chosen.nodes, shares.steps, findings.rival)
    for node in {*stale.tolist()}:
        fragments.make_card(node)
    texts = [encode(figures.tolist())]
    for reason in told.values():
        texts += encode(reason), inner(reason.text)
    rules, shapes = _form_rules(snapshot), np.empty(len(shares.energies), np.int64)
    while True:
        numbers, *others = buffer.begin(texts)
        if told:
            chosen.told[list(told)] = np.reshape(others, (-1, 2))
        written = write_items(buffer.page, fragments.cards, chosen, numbers, shares, findings, shapes, rules)
        if (items := buffer.finish(written)) is not None:
            return items
        fragments.make_missing(partial(_steps, shares, shapes))


def _steps(shares: Shares, shapes: Keys, shape: int) -> Steps:
    number = shapes.tolist().index(shape)
    return shares.steps[shares.ends[number] : shares.ends[number + 1]]


def _form_rules(snapshot: Snapshot) -> FormRules:
    graph = snapshot.graph
    plain_type = graph.type_numbers["item"] if len(snapshot.index.types) > 1 else -1
    return FormRules(
        graph.settings.spreading == "paper", graph.model.kind_of + 1, graph.is_item, graph.types, plain_type
    )
