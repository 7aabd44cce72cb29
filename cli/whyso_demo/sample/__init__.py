"""The fictional outdoor shop that `whyso demo` loads. All of it is synthetic and model-written.

Any likeness to a real product or brand is chance. It shows what Whyso does, and is no evidence of how well.
Its dates are counted back from today, so that there are always bestsellers, new items and recent reports.
"""

from datetime import UTC, datetime
from pathlib import Path

DOMAIN = str(Path(__file__).with_name("domain.toml"))


def today() -> datetime:
    """The start of this day, in UTC."""
    return datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
