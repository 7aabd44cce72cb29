"""What is held on a user, and what is left when they are erased."""

from datetime import datetime
from math import ceil

from msgspec import Struct, field

from whyso import limits
from whyso.events.stamps import LIVE_MS, Stamp, append_time, was_ahead
from whyso.model.feedback import Choice
from whyso.model.trail import TRAIL_LENGTH, Trail, Visit

PREVIOUS_IDS = 100
"""How many earlier ids an account keeps. Past that, the oldest that wrote no review is deleted."""
_IMPORTED_BYTES = 4 * limits.UNDATED_CLICKS


class User(Struct, array_like=True, omit_defaults=True):
    trail: Trail = field(default_factory=Trail)
    feedback: list[Choice] = []
    previous_ids: dict[str, Stamp] = {}
    """The ids that were joined to this one, each with the stamp of its alias."""
    account: tuple[str, Stamp] | None = None
    """The id that this one was joined to. Only the account reads both."""
    departed: bytes = b""
    """A Bloom filter of the clicks that have left the trail."""
    imported: bytes = b""
    """The packed fingerprints of imported clicks without a time: age cannot tell their copies apart."""

    def note_imported(self, visit: Visit) -> bool:
        """Remembers such a click, and returns whether it is new."""
        if _packed(visit) in self.imported:
            return False
        self.imported = (self.imported + _packed(visit))[-_IMPORTED_BYTES:]
        return True

    def after(self, erasure: "Tombstone") -> "User | None":
        """What the user did after an erasure that is applied late, or None if that is nothing."""
        stamp = erasure.stamp
        later = User(
            trail=Trail(visit for visit in self.trail if not erasure.covers(visit)),
            feedback=[choice for choice in self.feedback if choice.stamp > stamp],
            previous_ids={name: joined for name, joined in self.previous_ids.items() if joined > stamp},
            account=self.account if self.account and self.account[1] >= stamp else None,
        )
        return None if later == User() else later


def _packed(visit: Visit) -> bytes:
    return visit.fingerprint.to_bytes(4)


class Tombstone(Struct, frozen=True, array_like=True):
    """Keeps out whatever a user did before their erasure, however late it arrives."""

    stamp: Stamp
    fingerprints: list[int] = []
    """The fingerprints of the erased clicks, since a copy without a timestamp looks new."""
    imported: bytes = b""
    """The erased user's `User.imported`."""

    def noting(self, fingerprints: list[int], imported: bytes = b"") -> "Tombstone":
        latest = [*self.fingerprints, *fingerprints][-2 * TRAIL_LENGTH :]
        return Tombstone(self.stamp, latest, (self.imported + imported)[-_IMPORTED_BYTES:])

    def covers_time(self, time: int, stamp: Stamp) -> bool:
        """Whether something of this time, which the log took with this stamp, is from before the erasure."""
        return stamp < self.stamp or time <= self._time(stamp)

    def covers_order(self, time: int, stamp: Stamp) -> bool:
        """Whether an order is from before the erasure. Within the same millisecond, the stamp decides."""
        return self.covers_time(time + 1, stamp)

    def outlasting(self, timestamp: datetime | None) -> int:
        """A time that covers every copy of an erased review, even of one that was dated in the future."""
        return max(append_time(self.stamp), ceil(timestamp.timestamp() * 1000) if timestamp else 0)

    def covers(self, visit: Visit) -> bool:
        before = visit.stamp < self.stamp or visit.time < self._time(visit.stamp)
        return before or visit.fingerprint in self.fingerprints or _packed(visit) in self.imported

    def _time(self, later: Stamp) -> int:
        """When the erasure was. If its own time is known to be wrong, it still keeps out histories."""
        return append_time(later) - LIVE_MS if was_ahead(self.stamp, later) else append_time(self.stamp)
