"""Chooses items one place after another, so that a longer list begins with the shorter one.

For each place the candidates are the few items with the most activation, once near-copies of what is already
chosen have been weakened. Reviews decide only among those few. Otherwise the same few best-rated items would
head every list, and the rest of a catalogue would never be seen.
"""

from typing import NamedTuple

import numpy as np

from whyso.graph.compiling import compiled, compiled_in_place
from whyso.graph.newness import NewItems, newness
from whyso.graph.rows import Csr, Floats, Keys, Mask, Nodes, Records, best
from whyso.graph.word_index import NAME, Texts
from whyso_explain.schema.answers import Source
from whyso_explain.snapshot.rankings import Leaders
from whyso_explain.snapshot.snapshot import Snapshot

_LOOKED_AHEAD = 200
"""No place goes to an item that has more than this many others waiting before it."""
_PLACES_A_CANDIDATE = 4
"""A place has two candidates, and one more for so many places before it."""
_FREE_COPIES = 3
"""People often want a variant of what they saw, so a few near-copies cost nothing."""
_MOST_NAMESAKES = 7
"""An item waits until nothing else is left, once so many chosen items have nearly its name."""
_SHARED_LINKS = 0.8
"""Two items are near-copies if they have this share of their links in common, and two at least."""
_NAME_COSINE = 0.7
"""They are also near-copies if their names are as alike as this."""
_SHARED_FOR_ONE_OTHER = 2
"""And so they are if they share this many words for each word in which they differ, such as a rare colour."""


class Preferences(NamedTuple):
    """What counts beside activation when items are chosen."""

    rating_power: float
    variety: float
    new_share: float
    """The share of the places that are open to a new item with a lift."""
    new_lift: float

    @classmethod
    def of(cls, snapshot: Snapshot, lifts_new_items: bool) -> "Preferences":
        ranking = snapshot.settings.ranking
        spreading = snapshot.settings.spreading
        new_share = spreading.newcomer_share if lifts_new_items else 0.0
        return cls(ranking.rating_power, ranking.variety, new_share, spreading.newcomer_lift)


class Chooser:
    """Fills the places of one list from one group of items after another."""

    def __init__(
        self, snapshot: Snapshot, chosen: dict[int, Source], places: int, boosts: Floats | None
    ) -> None:
        self._snapshot = snapshot
        self._chosen = chosen
        self._places = places
        self._boosts = boosts
        self._groups: list[tuple[Nodes, Floats, Preferences, Source]] = []

    @property
    def places_left(self) -> int:
        return self._places - len(self._chosen)

    def take(self, items: Nodes, levels: Floats, preferences: Preferences, source: Source) -> None:
        """Chooses among a group, but passes over items whose namesakes already fill much of the list."""
        if self._boosts is not None:
            levels = levels * self._boosts[items]
        self._groups.append((items, levels, preferences, source))
        self._choose(items, levels, preferences, source, _MOST_NAMESAKES)

    def take_popular(self, popular: Leaders, eligible: Mask, variety: float) -> None:
        """Fills places with the fallback, whose order has already weighed the reviews."""
        if self._boosts is None:
            items = popular.among(eligible, self._places + _LOOKED_AHEAD)
        else:
            items = np.flatnonzero(eligible)
        self.take(items, popular.levels[items], Preferences(0.0, variety, 0.0, 1.0), "fallback")

    def take_passed_over(self) -> None:
        """Gives the places that are left to the items that were passed over, so that no list is cut short."""
        for group in self._groups:
            self._choose(*group, most_namesakes=self._places)
        self._groups.clear()

    def _choose(
        self, items: Nodes, levels: Floats, preferences: Preferences, source: Source, most_namesakes: int
    ) -> None:
        if self.places_left <= 0 or not len(items):
            return
        graph = self._snapshot.graph
        chosen = _choose(
            items,
            levels,
            np.array(list(self._chosen), np.intp),
            self.places_left,
            most_namesakes,
            preferences,
            self._snapshot.cases.smoothed_rating,
            graph.keys,
            graph.nodes,
            graph.popularity.levels,
            graph.new_items(),
            graph.catalogue.csr,
            graph.words.texts,
            graph.slots,
        )
        self._chosen |= dict.fromkeys(chosen.tolist(), source)


@compiled
def _choose(
    items: Nodes,
    levels: Floats,
    earlier: Nodes,
    count: int,
    most_namesakes: int,
    preferences: Preferences,
    ratings: Floats,
    keys: Keys,
    nodes: Records,
    popularity: Records,
    new_items: NewItems,
    catalogue: Csr,
    texts: Texts,
    slots: Nodes,
) -> Nodes:
    """Up to `count` of the items, for the places after those of the `earlier` ones."""
    order = np.zeros(len(items))
    ties = np.empty(len(items), np.int64)
    for item in earlier:
        slots[item] = 0
    for n, item in enumerate(items):
        ties[n] = keys[item]
        if slots[item] < 0:
            # Of items with just the same activation, the better reviewed comes first.
            order[n] = levels[n] * (1 + 1e-9 * ratings[item] * (preferences.rating_power > 0))
    for item in earlier:
        slots[item] = -1
    queue = best(order, ties, count + _LOOKED_AHEAD)

    is_taken = np.zeros(len(items), np.bool_)
    copies = np.zeros(len(queue), np.intp)
    namesakes = np.zeros(len(queue), np.intp)
    compared = np.zeros(len(queue), np.intp)  # with how many of the chosen items each has been compared
    candidates = np.empty(_LOOKED_AHEAD, np.intp)
    candidate_levels = np.empty(_LOOKED_AHEAD)
    chosen = np.empty(len(earlier) + min(count, len(queue)), np.intp)
    for place, item in enumerate(earlier):
        chosen[place] = item
    for place in range(len(earlier), len(chosen)):
        wanted = 2 + place // _PLACES_A_CANDIDATE if preferences.rating_power else 1
        found = 0
        looked_at = 0
        for turn, n in enumerate(queue):
            if is_taken[n]:
                continue
            if looked_at == _LOOKED_AHEAD or (found == wanted and order[n] <= candidate_levels[found - 1]):
                break
            looked_at += 1
            if place > _FREE_COPIES and preferences.variety:
                new_others = chosen[compared[turn] : place]
                more_copies, more_namesakes = _copies_among(catalogue, texts, slots, items[n], new_others)
                copies[turn] += more_copies
                namesakes[turn] += more_namesakes
                compared[turn] = place
            if namesakes[turn] >= most_namesakes:
                continue
            level = order[n] * (1 - preferences.variety) ** (max(0, copies[turn] - _FREE_COPIES) ** 2)
            found = _insert(candidates[:wanted], candidate_levels[:wanted], found, n, level)
        if not found:
            return chosen[len(earlier) : place]

        winner = -1
        winning_score = -1.0
        for k in range(found):
            score = candidate_levels[k] * ratings[items[candidates[k]]] ** preferences.rating_power
            if score > winning_score:
                winner = candidates[k]
                winning_score = score
        if int((place + 1) * preferences.new_share + 1e-9) > int(place * preferences.new_share + 1e-9):
            for n, item in enumerate(items):
                lift = preferences.new_lift * newness(new_items, nodes[item], popularity[item].viewers)
                if lift > 1 and order[n] > 0 and not is_taken[n]:
                    score = order[n] * lift * ratings[item] ** preferences.rating_power
                    if score > winning_score or (score == winning_score and ties[n] < ties[winner]):
                        winner = n
                        winning_score = score
        is_taken[winner] = True
        chosen[place] = items[winner]
    return chosen[len(earlier) :]


@compiled_in_place
def _insert(candidates: Nodes, levels: Floats, size: int, candidate: int, level: float) -> int:
    """Puts a candidate among the best so far, unless it falls off their end. Returns their number."""
    at = size
    while at > 0 and levels[at - 1] < level:
        if at < len(levels):
            candidates[at] = candidates[at - 1]
            levels[at] = levels[at - 1]
        at -= 1
    if at < len(levels):
        candidates[at] = candidate
        levels[at] = level
    return min(size + 1, len(levels))


@compiled_in_place
def _copies_among(catalogue: Csr, texts: Texts, slots: Nodes, item: int, others: Nodes) -> tuple[int, int]:
    """How many of the others are near-copies of an item, and how many of those have nearly its name."""
    bounds, links = catalogue
    token_bounds, tokens = texts.rows
    own_links = 0
    for link in links[bounds[item, 0] : bounds[item, 1]]:
        if link.via < 0:
            slots[link.target] = 0
            own_links += 1
    own_norm = 0.0
    own_words = 0
    for token in tokens[token_bounds[item, 0] : token_bounds[item, 1]]:
        if token.field == NAME:
            texts.words[token.word].own = texts.words[token.word].rarity * texts.weights[NAME]
            own_norm += texts.words[token.word].own ** 2
            own_words += 1

    copies = 0
    namesakes = 0
    for other in others:
        shared_links = 0
        their_links = 0
        for at in range(bounds[other, 0], bounds[other, 1]):
            if links[at].via < 0:
                shared_links += slots[links[at].target] == 0
                their_links += 1
        dot = 0.0
        their_norm = 0.0
        shared_words = 0
        their_words = 0
        for at in range(token_bounds[other, 0], token_bounds[other, 1] if own_norm else 0):
            if tokens[at].field == NAME:
                word = texts.words[tokens[at].word]
                dot += word.rarity * word.own
                their_norm += word.rarity**2
                shared_words += word.own > 0
                their_words += 1
        has_like_links = shared_links >= max(2, _SHARED_LINKS * max(own_links, their_links))
        other_words = max(own_words, their_words) - shared_words
        has_like_name = dot > 0 and (
            dot**2 >= _NAME_COSINE**2 * own_norm * their_norm
            or shared_words >= _SHARED_FOR_ONE_OTHER * other_words
        )
        copies += has_like_links or has_like_name
        namesakes += has_like_name

    for link in links[bounds[item, 0] : bounds[item, 1]]:
        slots[link.target] = -1
    for token in tokens[token_bounds[item, 0] : token_bounds[item, 1]]:
        texts.words[token.word].own = 0.0
    return copies, namesakes
