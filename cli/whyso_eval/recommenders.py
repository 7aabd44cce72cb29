"""Whyso, and the baselines that it is measured beside."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import Protocol

from whyso import limits
from whyso.events import Click, Item
from whyso.model.domain import Domain
from whyso.settings import Settings
from whyso_eval.offline import OfflineSite
from whyso_explain.answers.lists import recommend
from whyso_explain.schema.queries import RecommendationQuery


class Recommender(Protocol):
    def top(self, user_id: str, history: list[str], count: int) -> list[str]:
        """Items that are not in the user's history, best first."""

    def note(self, click: Click) -> None:
        """Takes a click after training, without learning from it for other users."""


class Whyso:
    def __init__(
        self, domain: Domain, settings: Settings, items: Sequence[Item], clicks: Sequence[Click]
    ) -> None:
        self._site = OfflineSite(domain, settings, items)
        self._site.learn_from(clicks)

    def top(self, user_id: str, history: list[str], count: int) -> list[str]:
        query = RecommendationQuery(limit=count, exclude=history[-limits.CANDIDATES :])
        return [
            item.item_id for item in recommend(query, self._site.visitor(user_id), self._site.snapshot).items
        ]

    def note(self, click: Click) -> None:
        self._site.record(click)


class Popularity:
    def __init__(self, clicks: Sequence[Click]) -> None:
        self._ranked = [item_id for item_id, _ in Counter(click.item_id for click in clicks).most_common()]

    def top(self, user_id: str, history: list[str], count: int) -> list[str]:
        seen = set(history)
        return [item_id for item_id in self._ranked[: len(seen) + count] if item_id not in seen][:count]

    def note(self, click: Click) -> None:
        """The history is all that it needs."""


class CoVisitation(Popularity):
    """Counts pairs within ten clicks, both ways, over the root of the target's popularity, with decay."""

    WINDOW = 10
    DECAY = 0.3
    CLICKS_USED = 20

    def __init__(self, clicks: Sequence[Click]) -> None:
        super().__init__(clicks)
        histories: defaultdict[str, list[str]] = defaultdict(list)
        pairs: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for click in clicks:
            for earlier in histories[click.user_id][-self.WINDOW :]:
                pairs[earlier][click.item_id] += 1
                pairs[click.item_id][earlier] += 1
            histories[click.user_id].append(click.item_id)
        popularity = Counter(click.item_id for click in clicks)
        self._links: dict[str, dict[str, float]] = {}
        for item_id, together in pairs.items():
            weights = {other: count / sqrt(popularity[other]) for other, count in together.items()}
            strongest = sorted(weights, key=weights.__getitem__, reverse=True)[:100]
            total = sum(weights[other] for other in strongest)
            self._links[item_id] = {other: weights[other] / total for other in strongest}

    def top(self, user_id: str, history: list[str], count: int) -> list[str]:
        scores: defaultdict[str, float] = defaultdict(float)
        for age, item_id in enumerate(reversed(history[-self.CLICKS_USED :])):
            for other, weight in self._links.get(item_id, {}).items():
                scores[other] += weight * (1 - self.DECAY) ** age
        for seen in history:
            scores.pop(seen, None)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
        return best + super().top(user_id, history + best, count - len(best))
