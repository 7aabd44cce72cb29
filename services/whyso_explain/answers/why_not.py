"""For the site's owner: why an item is not among a user's recommendations."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from whyso.events import Stop
from whyso.graph.constraints import unconstrained
from whyso.graph.paths import Path
from whyso_explain.retrieval.activation import Activation
from whyso_explain.retrieval.kinds import KINDS, check_kind
from whyso_explain.retrieval.placements import Placed, placed
from whyso_explain.retrieval.recommender import Retrieved, activate, retrieve
from whyso_explain.retrieval.rules import better_than_rival, is_search, rules_of
from whyso_explain.retrieval.selection import Preferences
from whyso_explain.schema.answers import Verdict, WhyNot
from whyso_explain.schema.queries import WhyNotQuery
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import ResolvedVisitor, Visitor
from whyso_explain.wording.grammar import sentence
from whyso_explain.wording.paths import relations_of
from whyso_explain.wording.stops import stop_text

_PREFERENCES = {
    "why_new_item": "new_share",
    "why_better_reviewed": "rating_power",
    "why_near_copy": "variety",
}
"""The message for an item that would have been chosen but for this field of `Preferences`."""


def why_not(query: WhyNotQuery, visitor: Visitor, snapshot: Snapshot) -> WhyNot:
    check_kind(query)
    query, placement, snapshot = placed(query, visitor, snapshot)
    node = snapshot.graph.find_item(query.item_id)
    if node is None:
        verdict: Verdict = "hidden" if snapshot.is_hidden(query.item_id) else "unknown"
        text = snapshot.languages.nearest(query.language).say(f"why_{verdict}")
        return WhyNot(query.item_id, verdict, text)
    retrieved = retrieve(query, visitor, snapshot, placement)
    inquiry = _Inquiry(node, query, placement, retrieved.resolved, snapshot)
    if node not in retrieved.chosen and (ruled_out := inquiry.ruled_out()):
        return WhyNot(query.item_id, *ruled_out)
    level = retrieved.level(node) or inquiry.activation(retrieved.resolved).level(node)
    verdict, text = inquiry.weighed(retrieved, level)
    return WhyNot(query.item_id, verdict, " ".join([text, *inquiry.promotion(retrieved)]).strip(), level)


class _Inquiry:
    """The questions about one item that is in the catalogue, in the order in which they are asked."""

    def __init__(
        self, node: int, query: WhyNotQuery, placement: Placed, resolved: ResolvedVisitor, snapshot: Snapshot
    ) -> None:
        self._node = node
        self._query = query
        self._placement = placement
        self._resolved = resolved
        self._snapshot = snapshot
        self._alone = snapshot.marked([node])
        self._language = snapshot.languages.nearest(query.language)

    def ruled_out(self) -> tuple[Verdict, str] | None:
        """The rule that keeps the item out whatever its activation, if there is one."""
        node = self._node
        placement = self._placement
        say = self._language.say
        rules = rules_of(self._query, self._resolved, self._snapshot, placement.names_items)
        if self._snapshot.index.is_elsewhere(node):
            return "unavailable", say("why_elsewhere")
        if not rules.available[node]:
            return "unavailable", say("why_unavailable")
        if not rules.passes_filters(node):
            return "filtered", self._failed_filter()
        for who, stop in self._stops():
            if node in self._snapshot.stopped_by(stop):
                return "stopped", self._choice(who, stop)
        if node in rules.seen:
            return "seen", say("why_seen")
        if placement.allowed is not None and not placement.allowed[node]:
            return "filtered", say("why_placement", name=placement.name)
        return None if rules.offered[node] else ("poorly_reviewed", say("why_poorly_reviewed"))

    def weighed(self, retrieved: Retrieved, level: float) -> tuple[Verdict, str]:
        """The verdict on an item that no rule keeps out."""
        kind = self._query.kind
        say = self._language.say
        if self._node in retrieved.chosen:
            return "recommended", say("why_recommended")
        if self._node in retrieved.on_earlier_pages:
            return "recommended", say("why_earlier_page")
        if self._placement.arm in ("bestsellers", "none"):
            return "outscored" if level else "unreached", ""  # the arm is the cause, and `promotion` names it
        if lister := KINDS[kind].lister:
            if lister(self._alone, 1, self._resolved.visitor, self._snapshot):
                return "outscored", say("why_further_down")
            return "unreached", say(f"why_not_{kind}")
        if level:
            return "outscored", self._outscored(retrieved, level)
        if stopped := self._stopped_paths():
            return "stopped", stopped
        return "unreached", say("why_no_match" if is_search(self._query) else "why_unreached")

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

    def activation(self, resolved: ResolvedVisitor) -> Activation:
        """The activation of this item alone, even where runs would have cut it."""
        activation = activate(self._query, resolved, self._snapshot, self._alone)
        activation.look_further(from_every_term=True)
        return activation

    def _outscored(self, retrieved: Retrieved, level: float) -> str:
        """Makes the list again without one preference after another, to find the one that cost its place."""
        say = self._language.say
        if not retrieved.activation.level(self._node):
            return say("why_further_down" if self._node in retrieved.activation.matched else "why_cut")
        usual = Preferences.of(
            self._snapshot, KINDS[self._query.kind].lifts_new_items and not self._query.query
        )
        for message, field in _PREFERENCES.items():
            if self._is_chosen(usual._replace(**{field: 0.0}), self._placement):
                return say(message)
        # Where it takes several, the last of them is what still keeps the item out without the others.
        plain = usual
        for message, field in _PREFERENCES.items():
            plain = plain._replace(**{field: 0.0})
            if self._is_chosen(plain, self._placement):
                return say(message)
        if self._is_chosen(plain, self._placement._replace(pins=(), boosts=None)):
            return say("why_promotion")
        levels = [
            retrieved.activation.level(node) for node in (*retrieved.on_earlier_pages, *retrieved.chosen)
        ]
        weakest_better = min((other for other in levels if other >= level), default=level)
        if weakest_better == level:
            return say("why_passed_over")
        percent = min(max(round(100 * level / weakest_better), 1), 99)
        return say("why_weaker", percent=say("percent", number=percent))

    def _is_chosen(self, preferences: Preferences, placement: Placed) -> bool:
        retrieved = retrieve(
            self._query, self._resolved.visitor, self._snapshot, placement, preferences=preferences
        )
        return self._node in retrieved.chosen or self._node in retrieved.on_earlier_pages

    def _stopped_paths(self) -> str | None:
        """If the item would have activation without any steering, the stop that cuts its strongest path."""
        unsteered = replace(self._resolved, constraints=unconstrained(self._snapshot.graph))
        [shares] = self.activation(unsteered).shares(np.array([self._node]), 1).by_item
        if not shares:
            return None
        for who, stop in self._stops():
            if any(self._cuts(stop, path) for path in shares[0].paths):
                return f"{self._language.say('why_links_stopped')} {self._choice(who, stop)}"
        for_strangers = replace(self._resolved, constraints=self._snapshot.runs.spreader.site)
        is_users_doing = self.activation(for_strangers).level(self._node) > 0
        return self._language.say("why_paths_stopped" if is_users_doing else "why_links_stopped")

    def _cuts(self, stop: Stop, path: Path) -> bool:
        graph = self._snapshot.graph
        if stop.relation:
            return stop.relation in relations_of(path, graph.model)
        if stop.link:
            ends = set(map(graph.find, stop.link))
            return any(ends == set(link) for link in pairwise(path.nodes))
        closed = self._snapshot.stopped_by(stop)
        return bool(np.isin(path.nodes, closed if stop.node else closed[~graph.is_item[closed]]).any())

    def _stops(self) -> Iterator[tuple[str, Stop]]:
        yield from (("site", stop) for stop in self._snapshot.runs.site.stops)
        yield from (("user", stop) for stop in self._resolved.visitor.steering.stops)

    def _choice(self, who: str, stop: Stop) -> str:
        choice = stop_text(self._language, stop, self._snapshot.index.label_of)
        return sentence(self._language.say(f"why_{who}_stop", choice=choice))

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
        if query.query and not is_search(query) and node not in snapshot.search_for(query.query, True).items:
            return say("why_no_match")
        passes = snapshot.index.matching(query.filter, query.without)[node]
        return say("why_excluded" if passes else "why_filtered")
