"""Makes the fragments of answers: each is worded and encoded like any answer, but with holes in it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
from msgspec.json import encode

from whyso.events import Stop
from whyso.graph.paths import Steps, paths_of
from whyso.graph.rows import grown
from whyso.graph.semantics import values_of
from whyso.model.cases import Polarity
from whyso.model.periods import first_day
from whyso_explain.encoding.buffer import Buffer, hole
from whyso_explain.encoding.items import CARD, ROUTE_TEXTS, SOURCES, Part
from whyso_explain.opinions.findings import BETTER, CON, COUNT, PRO
from whyso_explain.retrieval.activation import ORIGINS
from whyso_explain.retrieval.feedback_form import ON_LINK, ON_NODE, ON_RELATION
from whyso_explain.schema.answers import (
    Con,
    ExplainedItem,
    FeedbackOption,
    Finding,
    Pro,
    Reason,
    WordedPath,
)
from whyso_explain.snapshot.quotes import Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording import claims, stops, summary
from whyso_explain.wording.language import Language
from whyso_explain.wording.paths import PathWording, relations_of
from whyso_explain.wording.stand_ins import IS_ITEM, stand_ins, traits_of

_NOT_ATTRIBUTES = frozenset({"label", "aliases", "hidden"})
_BYTES_KEPT, _BYTES_A_NODE = 48 << 20, 512


class Fragments:
    """Those of one language, for the owner or for browsers. A method's arguments are a recipe's numbers."""

    def __init__(self, snapshot: Snapshot, language: Language, is_owner: bool) -> None:
        self.snapshot, self._language, self._is_owner = snapshot, language, is_owner
        self._cons_shown, self._public = snapshot.cons_shown(is_owner), snapshot.domain.public_attributes
        self._makers: list[Callable[..., bytes]] = [getattr(self, f"_{part.name.lower()}") for part in Part]
        self._steps_of: Callable[[int], Steps] | None = None
        self.buffer, self.cards = Buffer(), np.zeros(0, CARD)

    @property
    def fullness(self) -> float:
        """Past 1 it is time to start afresh, which frees the fragments that are out of date."""
        return self.buffer.size / (_BYTES_KEPT + _BYTES_A_NODE * len(self.cards))

    def make_card(self, node: int) -> None:
        snapshot, language, graph = self.snapshot, self._language, self.snapshot.graph
        name, is_item = graph.node_names[node], graph.is_item.item(node)
        label = (not is_item and language.band(name)) or snapshot.index.label(node)
        alone = label if is_item else language.standing_alone(name, label)
        texts, values = [inner(name), inner(label), inner(alone)], []
        if is_item and graph.is_open[node]:
            attributes, reviews = snapshot.index.attributes[node], snapshot.cases.reviews(node)
            texts += map(
                encode, (graph.item_id(node), self._shown(attributes), reviews, self._stars(node)[0])
            )
            values = [*map(graph.own_node, graph.model.first_values(attributes, 2))]
            for value in values:
                if not self.cards[value]["edition"]:
                    self.make_card(value)
        else:
            texts += [b""] * 4
        texts.append(b"" if is_item else self._option(Stop(all=(name,))))
        head = snapshot.editions.item(node), traits_of(language, label, is_item)
        self.cards[node] = *head, *map(self.buffer.keep, texts), *[*values, -1, -1][:2], False

    def make_missing(self, steps_of: Callable[[int], Steps] | None = None) -> None:
        """Makes what the last writing lacked. `steps_of` gives the paths of a shape that it met."""
        misses, self._steps_of = self.buffer.misses(), steps_of
        subjects = (self._subject(*numbers[:3]) for kind, *numbers in misses.values() if kind == Part.FINDING)
        self.snapshot.quotes.quotes([*filter(None, subjects)])  # all in one go
        for key, (kind, *numbers) in misses.items():
            self.buffer.keep_fragment(key, self._makers[kind](*numbers))

    def _item(self, source: int, *_: int) -> bytes:
        return encode(
            ExplainedItem(
                item_id=hole(0),
                label=hole(1, quoted=True),
                attributes=hole(2),
                reviews=hole(3),
                rating=hole(4),
                source=SOURCES[source],
                score=hole(5),
                activation=hole(6),
                strength=hole(7),
                other_energy=hole(8),
                summary=hole(9, quoted=True),
                reasons=[hole(10)],
                pros=[hole(11)],
                cons=[hole(12)],
                counts=[hole(13)],
                better_at=hole(14),
                feedback=[hole(15)],
                promoted=hole(16),
            )
        )

    def _integer(self, number: int, *_: int) -> bytes:
        return encode(number)

    def _ratio(self, part: int, whole: int, *_: int) -> bytes:
        return encode(part / whole)

    # Reasons.

    def _reason(self, shape: int, origin_number: int, *_: int) -> bytes:
        language, model, origin = self._language, self.snapshot.graph.model, ORIGINS[origin_number]
        assert self._steps_of
        paths, nodes = paths_of(self._steps_of(shape))
        *labels, alone = stand_ins(language, self.cards["traits"][[*nodes, nodes[0]]].tolist())
        names = [hole(ROUTE_TEXTS + 2 * place, quoted=True) for place in range(len(nodes))]
        texts, text = PathWording(language, model, labels).worded(paths)
        worded = [
            WordedPath(
                [names[place] for place in path.nodes],
                [labels[place] for place in path.nodes],
                relations_of(path, model),
                len(path.codes),
                words,
            )
            for path, words in zip(paths, texts, strict=True)
        ]
        brief = summary.brief(language, origin, alone)
        reason = Reason(names[0], alone, origin, origin == "context", hole(0), hole(1), brief, text, worded)
        holes = {label: ROUTE_TEXTS + 2 * n + 1 for n, label in enumerate(labels)}
        return _with_holes(encode(reason), holes | {alone: 2})

    def _because(
        self, starts: int, origin: int, traits: int, others_origin: int, others_traits: int
    ) -> bytes:
        labels = stand_ins(self._language, [traits, others_traits])
        named = [(ORIGINS[origin], labels[0]), (ORIGINS[others_origin], labels[1])][:starts]
        return _with_holes(inner(summary.because(self._language, named)), _numbered(labels))

    def _fallback(self, node: int, *_: int) -> bytes:
        return inner(summary.fallback(self._language, *self._stars(node)))

    def _promotion(self, *_: int) -> bytes:
        return inner(self._language.say("promoted"))

    # Findings.

    def _finding(self, node: int, aspect: int, kind: int, rival: int, *_: int) -> bytes:
        positive, negative, _reviews, since = self._votes(node, aspect)
        subject = self._subject(node, aspect, kind)
        quotes = self.snapshot.quotes.quotes([subject])[0] if subject else []
        name = self.snapshot.cases.aspects[aspect]
        label = self._language.aspects[name].label
        measured = name, label, hole(0), positive / (positive + negative), positive, negative, since
        if kind in (COUNT, BETTER):
            return encode(Finding(*measured, self._plain_text(node, aspect, kind, rival), quotes))
        claim = Pro if kind == PRO else Con
        return encode(claim(*measured, hole(1, quoted=True), quotes, hole(2), hole(3), [hole(4)]))

    def _share(self, positive: int, negative: int, month: int, *_: int) -> bytes:
        return inner(
            claims.share_text(self._language, positive, negative, first_day(month) if month else None)
        )

    def _claim(self, kind: int, beaten: int, alternatives: int, *_: int) -> bytes:
        [share] = stand_ins(self._language, [0])
        text = claims.claim_text(self._language, kind == PRO, beaten, alternatives, share)
        return _with_holes(inner(text), {share: 0})

    def _sentence(self, node: int, aspect: int, kind: int, rival: int, *_: int) -> bytes:
        return inner(self._language.fill("sentence", text=self._plain_text(node, aspect, kind, rival)))

    def _verdict(self, has_pro: int, has_con: int, *_: int) -> bytes:
        higher, lower = parts = stand_ins(self._language, [0, 0])
        text = claims.verdict(self._language, higher * has_pro, lower * has_con)
        return _with_holes(inner(text), _numbered(parts))

    def _comparison(self, kind: int, aspect: int, beaten: int, alternatives: int, has_other: int) -> bytes:
        [share], name = stand_ins(self._language, [0]), self.snapshot.cases.aspects[aspect]
        text = claims.comparison(
            self._language, kind == PRO, bool(has_other), name, beaten, alternatives, share
        )
        return _with_holes(inner(text), {share: 0})

    def _plain_text(self, node: int, aspect: int, kind: int, rival: int) -> str:
        snapshot, (positive, negative, reviews, since) = self.snapshot, self._votes(node, aspect)
        name, one_vote = snapshot.cases.aspects[aspect], snapshot.settings.opinions.one_vote
        if kind == COUNT:
            return claims.count_text(self._language, name, positive, negative, reviews, since, one_vote)
        theirs = None if self._cons_shown == "hidden" else self._votes(rival, aspect)[:2]
        votes = positive, negative, since
        return claims.better_text(self._language, name, snapshot.index.label(rival), votes, theirs)

    def _subject(self, node: int, aspect: int, kind: int) -> Subject | None:
        """What a finding quotes, unless that would be a complaint which may not be quoted."""
        (positive, negative, _, since), snapshot = self._votes(node, aspect), self.snapshot
        side: Polarity = "negative" if kind == CON or (kind == COUNT and negative > positive) else "positive"
        if side == "negative" and self._cons_shown != "quotes":
            return None
        item_id, name = snapshot.graph.item_id(node), snapshot.cases.aspects[aspect]
        return Subject(item_id, name, side, kind != COUNT, since, self._language.iso_code)

    def _votes(self, node: int, aspect: int) -> tuple[int, int, int, date | None]:
        positive, negative, reviews, month = self.snapshot.cases.recent_votes[node, aspect].tolist()
        return positive, negative, reviews, first_day(month) if month else None

    # Feedback.

    def _stop(self, kind: int, traits: int, others_traits: int, is_mild: int, *_: int) -> bytes:
        language, one, other = self._language, hole(2, quoted=True), hole(3, quoted=True)
        labels = stand_ins(language, [traits, others_traits])
        if kind == ON_NODE:
            stop, text = (
                Stop(one),
                (stops.on_item if traits & IS_ITEM else stops.on_value)(language, labels[0]),
            )
        elif kind == ON_LINK:
            is_reversed = others_traits & IS_ITEM > traits & IS_ITEM
            stop, text = (
                Stop(link=(one, other)),
                stops.on_link(language, *labels[:: -1 if is_reversed else 1]),
            )
        else:
            stop, text = Stop(all=(one, other)), stops.on_all(language, *labels)
        return _with_holes(encode(FeedbackOption(text, stop, bool(is_mild))), _numbered(labels))

    def _broad_stop(self, kind: int, number: int, is_mild: int, *_: int) -> bytes:
        graph = self.snapshot.graph
        if kind == ON_RELATION:
            return self._option(Stop(relation=graph.model.relation_names[number]), bool(is_mild))
        names = (name for name in self.snapshot.index.types if name and graph.type_number(name) == number)
        return self._option(Stop(type=next(names)))

    def _option(self, stop: Stop, is_mild: bool = False) -> bytes:
        text = stops.stop_text(self._language, stop, self.snapshot.index.label_of)
        return encode(FeedbackOption(text, stop, is_mild))

    # Cards.

    def _stars(self, node: int) -> tuple[float | None, int]:
        return self.snapshot.cases.rating(node) or (None, 0)

    def _shown(self, attributes: dict[str, Any]) -> dict[str, Any]:
        """A shop's export also holds its purchase costs, so browsers see only what the domain names."""
        if self._is_owner:
            return {name: value for name, value in attributes.items() if name not in _NOT_ATTRIBUTES}
        shown = {name: value for name, value in attributes.items() if name in self._public}
        is_hidden = self.snapshot.is_hidden
        for name in self.snapshot.links_to_items:
            if any(map(is_hidden, ids := values_of(shown.get(name)))):
                shown[name] = [item_id for item_id in ids if not is_hidden(item_id)]
        return shown


def fragments_of(snapshot: Snapshot, language: Language, is_owner: bool) -> Fragments:
    fragments: Fragments | None = snapshot.encoded.get((language, is_owner))
    if fragments is None or fragments.fullness > 1:
        fragments = snapshot.encoded[language, is_owner] = Fragments(snapshot, language, is_owner)
    fragments.cards = grown(fragments.cards, len(snapshot.editions))
    return fragments


def inner(text: str) -> bytes:
    """A text as it stands between JSON's quotation marks."""
    return encode(text)[1:-1]


def _numbered(labels: Sequence[str]) -> dict[str, int]:
    return {label: number for number, label in enumerate(labels)}


def _with_holes(encoded: bytes, holes: Mapping[str, int]) -> bytes:
    """Puts holes in place of stand-ins. Give it nothing that holds a label or a quote."""
    for stand_in, number in holes.items():
        encoded = encoded.replace(inner(stand_in), bytes(hole(number)))
    return encoded
