"""One user's profile: all that is held on them."""

from whyso.events import Review
from whyso.events.stamps import as_datetime
from whyso.model.cases import NEGATIVE, POSITIVE, Contribution
from whyso.model.purchases import Purchase
from whyso.model.trail import Cause, Visit
from whyso_explain.opinions.profiles import importance_for
from whyso_explain.schema.answers import (
    Profile,
    ProfileClick,
    ProfileContext,
    ProfileListClick,
    ProfilePurchase,
    ProfileReview,
)
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.visitor import Visitor
from whyso_explain.wording.language import Language
from whyso_explain.wording.stops import stop_text

_EXCERPT = 200


def profile_of(
    visitor: Visitor,
    reviews_written: list[str],
    reviews: list[tuple[Review, int, Contribution]],
    language: Language,
    snapshot: Snapshot,
) -> Profile:
    own = set(reviews_written)
    newest_first = list(reversed(visitor.trail))
    of_aspects, sources = importance_for(snapshot.resolve(visitor), snapshot)
    # The crowd's importance alone says nothing about this user.
    is_personal = sources != ["crowd"]
    shares = sorted(zip(snapshot.cases.aspects, of_aspects.tolist(), strict=True), key=lambda pair: -pair[1])
    return Profile(
        clicks=[_click(visit, snapshot) for visit in newest_first if visit.cause is not Cause.CONTEXT],
        purchases=[_purchase(line, snapshot) for line in reversed(visitor.purchases)],
        contexts=[_context(v) for v in newest_first if v.cause is Cause.CONTEXT],
        lists_seen=[
            as_datetime(time) for each in visitor.exposures for time, _ in reversed(each.impressions)
        ],
        list_clicks=[
            ProfileListClick(click.item_id, click.placement, as_datetime(click.time))
            for each in visitor.exposures
            for click in reversed(each.clicks)
        ],
        arms={joined.experiment: joined.arm for each in visitor.exposures for joined in each.enrolments},
        importance={aspect: share for aspect, share in shares if share and is_personal},
        aspect_labels={name: aspect.label for name, aspect in language.aspects.items() if is_personal},
        importance_sources=sources if is_personal else [],
        stops=list(visitor.steering.stops),
        stop_texts=[stop_text(language, stop, snapshot.index.label_of) for stop in visitor.steering.stops],
        weights=list(visitor.steering.weights),
        reviews_written=reviews_written,
        reviews_read=visitor.reviews_read,
        # Anyone can claim to have read a review, which must tell them nothing of an item that does not show.
        reviews=[
            _review(review, time, added, review.review_id in own, language, snapshot)
            for review, time, added in reviews
            if review.review_id in own or snapshot.graph.find_item(review.item_id) is not None
        ],
        previous_ids=visitor.previous_ids,
    )


def _context(visit: Visit) -> ProfileContext:
    if visit.query is None:
        return ProfileContext(visit.start, as_datetime(visit.time))
    return ProfileContext(None, as_datetime(visit.time), visit.query)


def _click(visit: Visit, snapshot: Snapshot) -> ProfileClick:
    return ProfileClick(
        visit.start, _label(visit.start, snapshot), visit.cause.name.lower(), as_datetime(visit.time)
    )


def _purchase(line: Purchase, snapshot: Snapshot) -> ProfilePurchase:
    return ProfilePurchase(
        item_id=line.start,
        label=_label(line.start, snapshot),
        timestamp=as_datetime(line.time),
        order_id=line.order_id,
        price=line.price,
        quantity=line.quantity,
        currency=None if line.market is None else snapshot.currencies.get(line.market) or None,
    )


def _review(
    review: Review, time: int, added: Contribution, is_own: bool, language: Language, snapshot: Snapshot
) -> ProfileReview:
    """Anyone can claim to have read any review, so only its author gets its text."""
    shown = ProfileReview(
        review.review_id, review.item_id, _label(review.item_id, snapshot), as_datetime(time)
    )
    if is_own:
        aspects = language.aspects
        text = review.text or review.title
        shown.rating = review.rating
        shown.excerpt = text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"
        shown.praises, shown.criticises = (
            [aspects[name].label for name, votes in added.votes.items() if votes[side] and name in aspects]
            for side in (POSITIVE, NEGATIVE)
        )
    return shown


def _label(item_id: str, snapshot: Snapshot) -> str | None:
    node = snapshot.graph.find_item(item_id)
    return None if node is None or snapshot.index.is_elsewhere(node) else snapshot.index.label(node)
