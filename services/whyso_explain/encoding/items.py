"""Writes an answer's items from fragments. Compiled by numba; `fragments.py` makes what it asks for."""

from enum import IntEnum
from typing import NamedTuple, get_args

import numpy as np

from whyso.graph.compiling import compiled, compiled_in_place, int64
from whyso.graph.paths import BEGIN
from whyso.graph.rows import Floats, Keys, Nodes, Records
from whyso.model.cases import NEGATIVE, POSITIVE, Votes
from whyso_explain.encoding.buffer import (
    COMMA,
    EMPTY,
    FALSE,
    NULL,
    SPACE,
    TRUE,
    Page,
    Recipe,
    Text,
    appended,
    blank,
    filled,
    fragment,
    joined,
    mixed,
    precedes,
    recipe,
    split,
    text_of,
)
from whyso_explain.opinions.comparing import Thresholds
from whyso_explain.opinions.findings import BETTER, CON, COUNT, PRO, Findings
from whyso_explain.retrieval.activation import LIKE, Shares
from whyso_explain.retrieval.feedback_form import (
    ON_BOTH,
    ON_LINK,
    ON_NODE,
    ON_VALUE,
    STOP,
    FormRules,
    form_of,
)
from whyso_explain.schema.answers import Source
from whyso_explain.snapshot.case_base import SINCE


class Part(IntEnum):
    """The first number of a recipe. The method of `Fragments` with the same name makes it."""

    ITEM, INTEGER, RATIO = range(3)
    REASON, BECAUSE, FALLBACK, PROMOTION = range(3, 7)
    FINDING, SHARE, CLAIM, SENTENCE, VERDICT, COMPARISON = range(7, 13)
    STOP, BROAD_STOP = range(13, 15)


CARD = np.dtype(
    [
        ("edition", np.int64),  # the node's, when the card was made
        ("traits", np.int64),
        *((text, np.int64) for text in ("name", "label", "alone")),
        *((text, np.int64) for text in ("item_id", "attributes", "reviews", "rating")),
        ("stop", np.int64),  # a value's feedback option
        ("first_value", np.int64),  # the nodes of an item's first two values, or -1
        ("second_value", np.int64),
        ("has_claims", np.bool_),  # whether they have been asked for ahead of time
    ],
    align=True,
)
"""A node's texts. Those of a name and labels lack their quotation marks."""
SOURCES: tuple[Source, ...] = get_args(Source)
_FROM_FALLBACK, _PINNED = SOURCES.index("fallback"), SOURCES.index("pinned")
ROUTE_TEXTS = 3
"""A reason's holes are its age, its energy and its start's label, and then each node's name and label."""


class Chosen(NamedTuple):
    """An answer's items, in the order of their choice."""

    nodes: Nodes
    sources: bytes
    """Places in `SOURCES`."""
    boosts: Floats
    told: Keys
    """For an item whose kind of list gave its reason: the texts of that, and of its summary's opening."""
    order: Nodes
    """Their places, as they are ranked."""
    are_explained: bool


class _Context(NamedTuple):
    """What all the items of an answer are written with."""

    page: Page
    cards: Records
    energies: Keys
    importances: Keys
    """Like the energies, texts."""
    shapes: Keys
    nodes: Keys
    texts: Keys
    """Two lists to work in."""


@compiled
def write_items(
    page: Page,
    cards: Records,
    chosen: Chosen,
    figures: Text,
    shares: Shares,
    findings: Findings,
    shapes: Keys,
    rules: FormRules,
) -> Text:
    """Writes the items, with commas between them.

    `figures` is one array: the items' scores, activations, strengths and other energies, the shares'
    energies, and the aspects' importances. `shapes` gets the hash by which each reason names its paths.
    """
    numbers, size, room = (
        split(page, figures),
        len(chosen.nodes),
        2 * len(shares.steps) + len(chosen.nodes) + 16,
    )
    energies, importances = numbers[4 * size :], numbers[4 * size + len(shares.energies) :]
    lists, stops = np.empty((2, room), np.int64), np.empty(room, STOP)
    context, items = _Context(page, cards, energies, importances, shapes, lists[0], lists[1]), blank(page)
    for i in chosen.order:
        item = _item(context, chosen, i, numbers[i::size], shares, findings, rules, stops)
        items = appended(page, items, int64(COMMA), item)
    return items


@compiled
def lacking(cards: Records, editions: Keys, items: Nodes, steps: Keys, rival: int) -> Nodes:
    """Those of an answer's nodes whose cards are missing or out of date."""
    found, count = np.empty(len(items) + len(steps) + (rival >= 0), np.intp), 0
    for n in range(len(found)):
        node = (
            items[n] if n < len(items) else steps[n - len(items), 1] if n < len(items) + len(steps) else rival
        )
        found[count], count = node, count + (cards[node].edition != editions[node])
    return found[:count]


@compiled
def ask_for_claims(
    page: Page, cards: Records, node: int, votes: Votes, thresholds: Thresholds, may_criticise: bool
) -> None:
    """Notes as missing what the pros and cons that an item may have would lack."""
    cards[node].has_claims = True
    for aspect in range(len(votes)):
        positive, negative = votes[aspect, POSITIVE], votes[aspect, NEGATIVE]
        kind = int64(PRO if positive > thresholds.pro_above * (positive + negative) else CON)
        if positive + negative >= thresholds.min_votes and (kind == PRO or may_criticise):
            fragment(page, _about(cards, Part.FINDING, node, aspect, kind, node))
            fragment(page, recipe(Part.SHARE, positive, negative, votes[aspect, SINCE]))


@compiled_in_place
def _item(
    context: _Context,
    chosen: Chosen,
    i: int,
    figures: Keys,
    shares: Shares,
    findings: Findings,
    rules: FormRules,
    stops: Records,
) -> Text:
    page, node, source = context.page, chosen.nodes[i], chosen.sources[i]
    card, first, last = context.cards[node], shares.firsts[i], shares.firsts[i + 1]
    is_given, values = (
        first < last and shares.parts[first].origin == LIKE,
        (card.first_value, card.second_value),
    )
    offered = form_of(node, values, shares.steps, shares.ends[first : last + 1], is_given, rules, stops)
    reasons = pros = cons = counts = summary = int64(EMPTY)
    better_at = int64(NULL)
    if chosen.are_explained:
        own = findings.rows[findings.firsts[i] : findings.firsts[i + 1]]
        reasons = chosen.told[i, 0] or _reasons(context, shares, first, last)
        pros = _findings(context, chosen.nodes, findings, node, own, int64(PRO))
        cons = _findings(context, chosen.nodes, findings, node, own, int64(CON))
        counts = _findings(context, chosen.nodes, findings, node, own, int64(COUNT))
        if findings.rival >= 0:
            better_at = _findings(context, chosen.nodes, findings, node, own, int64(BETTER))
        if source == _FROM_FALLBACK:
            opening = text_of(page, recipe(Part.FALLBACK, node, card.edition))
        else:
            opening = chosen.told[i, 1] or _because(context, shares, first, last)
        summary = _summary(context, node, opening, own, findings.rival, len(chosen.nodes) - 1)
    # Promotion is disclosed even in an arm that is told nothing else.
    promoted = int64(TRUE if source == _PINNED or chosen.boosts[i] > 1 else FALSE)
    if promoted == TRUE:
        summary = joined(page, (text_of(page, recipe(Part.PROMOTION)), summary), int64(2), int64(SPACE))
    feedback = _feedback(context, stops, offered if chosen.are_explained else 1)
    facts = card.item_id, card.label, card.attributes, card.reviews, card.rating
    explanation = summary, reasons, pros, cons, counts, better_at, feedback, promoted
    numbers = figures[0], figures[1], figures[2], figures[3]
    return filled(page, recipe(Part.ITEM, source), facts + numbers + explanation)


@compiled_in_place
def _reasons(context: _Context, shares: Shares, first: int, last: int) -> Text:
    page, cards, nodes, texts = context.page, context.cards, context.nodes, context.texts
    reasons = blank(page)
    for n in range(first, last):
        shape, count = int64(0), 0
        for step in range(shares.ends[n], shares.ends[n + 1]):
            code, nodes[count], place = shares.steps[step, 0], shares.steps[step, 1], 0
            while nodes[place] != nodes[count]:
                place += 1
            card, count = cards[nodes[place]], max(count, place + 1)
            texts[ROUTE_TEXTS + 2 * place], texts[ROUTE_TEXTS + 2 * place + 1] = card.name, card.label
            shape = mixed(shape, (code - BEGIN) << 32 | place << 8 | card.traits)
        part, context.shapes[n] = shares.parts[n], shape
        texts[0], texts[1] = text_of(page, recipe(Part.INTEGER, part.age)), context.energies[n]
        texts[2] = cards[nodes[0]].alone
        reasons = appended(
            page, reasons, int64(COMMA), filled(page, recipe(Part.REASON, shape, part.origin), texts)
        )
    return reasons


@compiled_in_place
def _because(context: _Context, shares: Shares, first: int, last: int) -> Text:
    """What led to an item: the starts of its two greatest shares."""
    page, cards = context.page, context.cards
    if first == last:
        return EMPTY
    second = min(first + 1, last - 1)
    one, other = cards[shares.steps[shares.ends[first], 1]], cards[shares.steps[shares.ends[second], 1]]
    origin, others_origin = shares.parts[first].origin, shares.parts[second].origin
    wanted = recipe(Part.BECAUSE, 1 + second - first, origin, one.traits, others_origin, other.traits)
    return filled(page, wanted, (one.alone, other.alone))


@compiled_in_place
def _findings(
    context: _Context, items: Nodes, findings: Findings, node: int, own: Records, kind: int
) -> Text:
    page, cards, others = context.page, context.cards, len(items) - 1
    rival = findings.rival if kind == BETTER else node
    written = blank(page)
    for n in range(len(own)):
        row = own[n]
        if row.kind != kind:
            continue
        text = ratio = named = compelling = int64(EMPTY)
        if kind in (PRO, CON):
            beaten, compelling = row.last - row.first, TRUE if row.is_compelling else FALSE
            for place in range(beaten):
                context.texts[place] = cards[items[findings.alternatives[row.first + place]]].item_id
            named, ratio = (
                joined(page, context.texts, beaten, int64(COMMA)),
                text_of(page, recipe(Part.RATIO, beaten, others)),
            )
            text = filled(page, recipe(Part.CLAIM, kind, beaten, others), (_share(page, row), int64(EMPTY)))
        wanted = _about(cards, Part.FINDING, node, row.aspect, kind, rival)
        finding = filled(
            page, wanted, (context.importances[row.aspect], text, ratio, int64(compelling), named)
        )
        written = appended(page, written, int64(COMMA), finding)
    return written


@compiled_in_place
def _summary(context: _Context, node: int, opening: Text, own: Records, rival: int, others: int) -> Text:
    """Its opening, its first plain count, and the pro and the con that matter most."""
    page, cards = context.page, context.cards
    count, pro, con = int64(EMPTY), -1, -1
    for n in range(len(own) - 1, -1, -1):
        row = own[n]
        pro, con = n if row.kind == PRO else pro, n if row.kind == CON else con
        if row.kind == BETTER:
            opening = text_of(page, _about(cards, Part.SENTENCE, node, row.aspect, row.kind, rival))
        elif row.kind == COUNT and (n == 0 or own[n - 1].kind != COUNT):
            count = text_of(page, _about(cards, Part.SENTENCE, node, row.aspect, row.kind, node))
    verdict = int64(EMPTY)
    if max(pro, con) >= 0:
        parts = _comparison(page, own, pro, others, con >= 0), _comparison(page, own, con, others, pro >= 0)
        verdict = filled(page, recipe(Part.VERDICT, pro >= 0, con >= 0), parts)
    return joined(page, (opening, count, verdict), int64(3), int64(SPACE))


@compiled_in_place
def _comparison(page: Page, own: Records, n: int, others: int, has_other: bool) -> Text:
    if n < 0:
        return EMPTY
    wanted = recipe(
        Part.COMPARISON, own[n].kind, own[n].aspect, own[n].last - own[n].first, others, has_other
    )
    return filled(page, wanted, (_share(page, own[n]), int64(EMPTY)))


@compiled_in_place
def _about(cards: Records, part: Part, node: int, aspect: int, kind: int, rival: int) -> Recipe:
    """The recipe of what is said of a finding, which a change to either item outdates."""
    return recipe(part, node, aspect, kind, rival, cards[node].edition + cards[rival].edition)


@compiled_in_place
def _share(page: Page, row: np.record) -> Text:
    return text_of(page, recipe(Part.SHARE, row.positive, row.negative, row.since))


@compiled_in_place
def _feedback(context: _Context, stops: Records, count: int) -> Text:
    page, cards = context.page, context.cards
    options = blank(page)
    for n in range(count):
        stop = stops[n]
        if stop.kind in (ON_NODE, ON_LINK, ON_BOTH):
            one, other = stop.one, stop.one if stop.other < 0 else stop.other
            if precedes(page, cards[other].name, cards[one].name):
                one, other = other, one
            wanted = recipe(Part.STOP, stop.kind, cards[one].traits, cards[other].traits, stop.is_mild)
            option = filled(
                page, wanted, (cards[one].alone, cards[other].alone, cards[one].name, cards[other].name)
            )
        elif stop.kind == ON_VALUE:
            option = cards[stop.one].stop
        else:
            option = text_of(page, recipe(Part.BROAD_STOP, stop.kind, stop.one, stop.is_mild))
        options = appended(page, options, int64(COMMA), option)
    return options
