"""For the site's owner: why an item is not among a user's recommendations."""

from collections.abc import Iterator

from msgspec.structs import replace

from whyso.graph.constraints import stopped_nodes
from whyso.model.feedback import Steering
from whyso_explain.retrieval.kinds import KINDS, check_kind
from whyso_explain.retrieval.placements import Placed, placed
from whyso_explain.retrieval.recommender import Retrieved, activate, retrieve
from whyso_explain.retrieval.rules import better_than_rival, rules_of
from whyso_explain.schema.answers import Verdict, WhyNot
from whyso_explain.schema.queries import WhyNotQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.stops import stop_text


def why_not(query: WhyNotQuery, visitor: Visitor, snapshot: Snapshot) -> WhyNot:
    check_kind(query)
    query, placement = placed(query, visitor, snapshot)
    if (node := snapshot.graph.find_item(query.item_id)) is None:
        verdict: Verdict = "hidden" if snapshot.is_hidden(query.item_id) else "unknown"
        return WhyNot(
            query.item_id, verdict, snapshot.languages.nearest(query.language).say(f"why_{verdict}")
        )
    retrieved = retrieve(query, visitor, snapshot, placement)
    inquiry = _Inquiry(node, query, placement, visitor, snapshot)
    if node not in retrieved.chosen and (ruled_out := inquiry.ruled_out()):
        return WhyNot(query.item_id, *ruled_out)
    level = retrieved.level(node) or inquiry.level(visitor)
    verdict, text = inquiry.weighed(retrieved, level)
    return WhyNot(query.item_id, verdict, " ".join([text, *inquiry.promotion(retrieved)]), level)


class _Inquiry:
    """The questions about one item that is in the catalogue, in the order in which they are asked."""

    def __init__(
        self, node: int, query: WhyNotQuery, placement: Placed, visitor: Visitor, snapshot: Snapshot
    ) -> None:
        self._node = node
        self._query = query
        self._placement = placement
        self._visitor = visitor
        self._snapshot = snapshot
        self._alone = snapshot.marked([node])
        self._language = snapshot.languages.nearest(query.language)

    def ruled_out(self) -> tuple[Verdict, str] | None:
        node = self._node
        placement = self._placement
        snapshot = self._snapshot
        say = self._language.say
        rules = rules_of(self._query, snapshot.resolve(self._visitor), snapshot, placement.names_items)
        if not rules.available[node]:
            return "unavailable", say("why_unavailable")
        if not rules.passes_filters(node):
            return "filtered", self._failed_filter()
        for who, steering in (("site", snapshot.runs.site), ("user", self._visitor.steering)):
            for stop in steering.stops:
                if node in stopped_nodes(snapshot.graph, stop):
                    choice = stop_text(self._language, stop, snapshot.index.label_of)
                    return "stopped", sentence(say(f"why_{who}_stop", choice=choice))
        if node in rules.seen:
            return "seen", say("why_seen")
        if placement.allowed is not None and not placement.allowed[node]:
            return "filtered", say("why_placement", name=placement.name)
        return None if rules.offered[node] else ("poorly_reviewed", say("why_poorly_reviewed"))

    def weighed(self, retrieved: Retrieved, level: float) -> tuple[Verdict, str]:
        """The verdict on an item that no rule keeps out."""
        chosen = retrieved.chosen
        activation = retrieved.activation
        kind = self._query.kind
        say = self._language.say
        if self._node in chosen:
            return "recommended", say("why_recommended")
        if lister := KINDS[kind].lister:
            if lister(self._alone, 1, self._visitor, self._snapshot):
                return "outscored", say("why_further_down")
            return "unreached", say(f"why_not_{kind}")
        if level:
            if level < (lowest := min(map(activation.level, chosen), default=0)):
                percent = say("percent", number=min(max(round(100 * level / lowest), 1), 99))
                return "outscored", say("why_weaker", percent=percent)
            return "outscored", say("why_passed_over" if activation.level(self._node) else "why_cut")
        if self.level(replace(self._visitor, steering=Steering())):
            return "stopped", say("why_paths_stopped")
        return "unreached", say("why_unreached")

    def promotion(self, retrieved: Retrieved) -> Iterator[str]:
        """What the shop's own choices did to the item's chances."""
        placement = self._placement
        chosen = retrieved.chosen
        language = self._language
        if placement.arm in ("bestsellers", "none"):
            yield language.say(f"why_arm_{placement.arm}")
        if chosen.get(self._node) == "pinned":
            yield language.say("why_pinned")
        elif (boost := placement.boost(self._node)) != 1:
            yield language.say("why_boosted" if boost > 1 else "why_demoted", factor=language.number(boost))
        promoted = [
            node for node, source in chosen.items() if source == "pinned" or placement.boost(node) > 1
        ]
        if promoted and self._node not in chosen:
            labels = language.listed([*map(self._snapshot.index.label, promoted)])
            yield sentence(language.say("why_others_promoted", items=labels))

    def level(self, visitor: Visitor) -> float:
        """The item's activation, even where runs would have cut it."""
        resolved = self._snapshot.resolve(visitor)
        return activate(self._query, resolved, self._snapshot, self._alone, 1).level(self._node)

    def _failed_filter(self) -> str:
        node = self._node
        query = self._query
        snapshot = self._snapshot
        say = self._language.say
        if node in snapshot.find_items(query.like):
            return say("why_liked")
        if query.min_rating is not None and not snapshot.cases.rated_at_least(query.min_rating)[node]:
            return say("why_rating", stars=self._language.number(query.min_rating))
        if query.better_at is not None and not better_than_rival(query, snapshot)[node]:
            aspect = self._language.aspects[snapshot.domain.aspect_named(query.better_at)]
            return say("why_not_better", **aspect._asdict())
        return say(
            "why_excluded" if snapshot.index.matching(query.filter, query.without)[node] else "why_filtered"
        )
