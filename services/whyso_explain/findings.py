"""A comparison of a set of items, as the pros, cons and plain counts that each of them shows."""

from typing import Any, NamedTuple

import numpy as np

from whyso.cases import NEGATIVE, POSITIVE, Floats, Polarity
from whyso_explain.answers import Con, Finding, Pro
from whyso_explain.comparing import compare, compelling
from whyso_explain.knowledge import Knowledge
from whyso_explain.quotes import Subject
from whyso_explain.wording.claims import claim_text, count_text

_COUNTS_SHOWN = 3


class Findings(NamedTuple):
    strength: float
    pros: list[Pro]
    cons: list[Con]
    counts: list[Finding]
    """For an item with no pro or con: what its reviews say, without any comparison."""


def findings_of(
    nodes: list[int], importance: Floats, known: Knowledge, full: bool, is_owner: bool
) -> list[Findings]:
    """Each list is ordered by importance."""
    settings = known.settings
    votes = known.cases.votes(nodes)
    compared = compare(votes, importance, settings.opinions, only_compelling=not full)
    cons_shown = "quotes" if is_owner else settings.showing.browser_cons
    ids = [known.index.item_id(node) for node in nodes]
    aspects = list(known.domain.aspects.items())
    counts, weights = votes.tolist(), importance.tolist()
    findings = [Findings(strength, [], [], []) for strength in compared.strength.tolist()]
    quoted: list[tuple[Finding, Subject]] = []

    def measured(i: int, a: int) -> dict[str, Any]:
        positive, negative, _ = counts[i][a]
        return {
            "aspect": aspects[a][0],
            "label": aspects[a][1].label,
            "importance": weights[a],
            "sentiment": positive / (positive + negative),
            "positive": positive,
            "negative": negative,
        }

    def quote(finding: Finding, i: int, polarity: Polarity) -> None:
        if polarity == "positive" or cons_shown == "quotes":
            quoted.append((finding, Subject(ids[i], finding.aspect, polarity)))

    order = np.argsort(-importance, kind="stable")
    is_compelling = compelling(np.where(compared.pros, compared.better_than, compared.worse_than))
    for i, place in np.argwhere((compared.pros | compared.cons)[:, order]).tolist():
        a = int(order[place])
        is_pro = bool(compared.pros[i, a])
        others = [
            ids[j]
            for j in (compared.beats[i, :, a] if is_pro else compared.beats[:, i, a]).nonzero()[0].tolist()
        ]
        text = claim_text(is_pro, len(others), len(nodes) - 1, counts[i][a][POSITIVE], counts[i][a][NEGATIVE])
        share = len(others) / (len(nodes) - 1)
        claim: dict[str, Any] = measured(i, a) | {
            "text": text,
            "compelling": bool(is_compelling[i, a]),
            "alternatives": others,
        }
        if is_pro:
            findings[i].pros.append(Pro(better_than=share, **claim))
            quote(findings[i].pros[-1], i, "positive")
        elif cons_shown != "hidden":
            findings[i].cons.append(Con(worse_than=share, **claim))
            quote(findings[i].cons[-1], i, "negative")

    for i, found in enumerate(findings):
        if found.pros or found.cons:
            continue
        evidence = (votes[i, :, POSITIVE] + votes[i, :, NEGATIVE]) * np.sqrt(importance)
        for a in np.argsort(-evidence, kind="stable")[: None if full else _COUNTS_SHOWN].tolist():
            positive, negative, _ = counts[i][a]
            if evidence[a] and (positive >= negative or cons_shown != "hidden"):
                reviews = known.cases.reviews(nodes[i])
                text = count_text(
                    aspects[a][1].label, positive, negative, reviews, settings.opinions.one_vote
                )
                found.counts.append(Finding(text=text, **measured(i, a)))
                quote(found.counts[-1], i, "positive" if positive >= negative else "negative")

    for (finding, _), quotes in zip(
        quoted, known.quotes.quotes([subject for _, subject in quoted]), strict=True
    ):
        finding.quotes = quotes
    return findings
