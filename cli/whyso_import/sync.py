"""`--sync`: removes from Whyso what the file no longer has."""

from collections.abc import Iterable

from whyso.errors import InvalidError
from whyso.events import DeleteItem, DeleteReview, UpdateItem
from whyso.model.products import removal_of
from whyso_import.on_disk import DiskCounter
from whyso_import.outcomes import Accepted, Outcome, Rejected, key_of
from whyso_import.stops import StopError, doubt


def usual_removals(live: int) -> int:
    """The default limit on removals: a fifth, or three if that is more, but never over half."""
    return min(live // 2, max(3, live // 5))


def missing(
    live: DiskCounter, outcomes: Iterable[Outcome], max_removed: int | None, unit: str
) -> DiskCounter:
    """The live ids that the file does not have. Raises InvalidError if the file cannot be trusted."""
    present = DiskCounter()
    for outcome in outcomes:
        if isinstance(outcome, Rejected) and outcome.id is None:
            raise InvalidError(
                f"{unit} {outcome.line}: {outcome.detail}. Without that row's id, --sync cannot tell what "
                "is gone, so nothing was changed. Correct the row, or import without --sync"
            )
        if isinstance(outcome, Rejected):
            present.add(outcome.id or "")
        elif event := outcome.event if isinstance(outcome, Accepted) else outcome.removal:
            present.add(key_of(event))
    gone = DiskCounter(id_ for id_ in live if id_ not in present)
    if len(gone) > (usual_removals(len(live)) if max_removed is None else max_removed):
        text = f"--sync would remove {len(gone):,} of {len(live):,}, so the file is probably cut short"
        raise StopError(
            doubt(f"{text} and nothing was changed. Check that they are gone", {"max_removed": len(gone)})
        )
    return gone


def removal(kind: str, id_: str, market: str | None) -> DeleteItem | UpdateItem | DeleteReview:
    return removal_of(id_, market) if kind == "items" else DeleteReview(id_)
