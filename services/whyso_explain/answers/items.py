"""Builds the items of an answer. A new field of `ExplainedItem` gets its value here."""

from typing import Any, NamedTuple

from msgspec import UNSET

from whyso.graph.semantics import values_of
from whyso_explain.answers.feedback_form import FeedbackForms
from whyso_explain.answers.findings import FindingWriter
from whyso_explain.answers.openings import OpeningWriter
from whyso_explain.answers.reasons import ReasonWriter
from whyso_explain.opinions.findings import Findings
from whyso_explain.retrieval.activation import Shares
from whyso_explain.retrieval.recommender import Retrieved
from whyso_explain.retrieval.rules import Rival
from whyso_explain.schema.answers import ExplainedItem
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visibility import for_browser, for_owner
from whyso_explain.wording import summary
from whyso_explain.wording.language import Language


class Figures(NamedTuple):
    """The numbers that ranked an answer's items. Each list is in the order in which they were chosen."""

    scores: list[float]
    activations: list[float]
    strengths: list[float]
    boosts: list[float]


class ItemWriter:
    """Builds the items of one answer, in the order in which they were chosen."""

    def __init__(self, snapshot: Snapshot, language: Language, is_owner: bool, is_brief: bool) -> None:
        self._snapshot = snapshot
        self._language = language
        self._is_owner = is_owner
        self._is_brief = is_brief
        self._forms = snapshot.derived(FeedbackForms, language)

    def items(self, retrieved: Retrieved, figures: Figures) -> list[ExplainedItem]:
        """The items with their facts and figures, as an experiment's arm without explanations gets them."""
        snapshot = self._snapshot
        items = []
        for place, (node, source) in enumerate(retrieved.chosen.items()):
            item_id = snapshot.graph.item_id(node)
            attributes = snapshot.index.attributes_of(node)
            reviewed = snapshot.cases.reviewed(node)
            is_promoted = source == "pinned" or figures.boosts[place] > 1
            item = ExplainedItem(
                item_id=item_id,
                label=str(attributes.get("label", item_id)),
                attributes=self._shown(attributes),
                source=source,
                score=figures.scores[place],
                activation=figures.activations[place],
                strength=figures.strengths[place],
                # Promotion is disclosed even in an arm that is told nothing else.
                summary=self._language.say("promoted") if is_promoted else "",
                other_energy=figures.activations[place],
                reviews=reviewed.reviews,
                rating=reviewed.rating,
                feedback=UNSET if self._is_brief else [self._forms.not_interested(node)],
                promoted=is_promoted,
            )
            items.append(item)
        return items

    def explain(
        self,
        items: list[ExplainedItem],
        retrieved: Retrieved,
        shares: Shares,
        findings: Findings,
        rival: Rival | None,
    ) -> None:
        """Adds to each item its reasons, pros, cons, summary and feedback form."""
        snapshot = self._snapshot
        reasons = snapshot.derived(ReasonWriter, self._language)
        openings = snapshot.derived(OpeningWriter, self._language)
        writer = snapshot.derived(FindingWriter, self._language, self._is_owner)
        verdicts = writer.add_findings(items, findings, rival, self._is_brief)
        for item, node, own_shares, other_energy, verdict in zip(
            items, retrieved.chosen, shares.by_item, shares.others, verdicts, strict=True
        ):
            if node in retrieved.listed:
                item.reasons = [reasons.of_listed(retrieved.listed[node], self._is_brief)]
                item.other_energy = 0.0
                opening = item.reasons[0].text
            elif self._is_brief:
                item.reasons = [reasons.without_paths(own_shares[0], node)] if own_shares else []
                item.other_energy = max(0.0, item.activation - own_shares[0].energy) if own_shares else 0.0
                opening = openings.opening(own_shares, item.activation)
            else:
                item.reasons = [reasons.with_paths(share, node) for share in own_shares]
                item.other_energy = other_energy
                opening = openings.opening(own_shares, item.activation)
            if own_shares and own_shares[0].origin == "like":
                item.strongest_link = opening
            if item.better_at:
                opening = self._language.fill("sentence", text=item.better_at.text)
            elif item.source == "fallback":
                opening = summary.fallback(self._language, item.rating, snapshot.cases.reviewed(node).ratings)
            item.summary = " ".join(filter(None, (item.summary, opening, verdict)))
            if not self._is_brief:
                item.feedback = self._forms.form_for(node, own_shares)

    def _shown(self, attributes: dict[str, Any]) -> dict[str, Any]:
        """The attributes that the caller may see."""
        if self._is_owner:
            return for_owner(attributes)
        snapshot = self._snapshot
        shown = for_browser(attributes, snapshot.public_attributes)
        for name in snapshot.links_to_items:
            item_ids = values_of(shown.get(name))
            if any(map(snapshot.is_hidden, item_ids)):
                shown[name] = [item_id for item_id in item_ids if not snapshot.is_hidden(item_id)]
        return shown
