"""What the site's owner lets explanations show."""

from typing import Annotated, Literal

from pydantic import Field

from whyso.settings.base import CommaSeparated, FromEnvironment


class Showing(FromEnvironment):
    quotes: Annotated[int, Field(ge=0, le=10)] = 2
    """How many quotes a pro or a con shows."""
    blocked_words: CommaSeparated = ()
    """Words and phrases, separated by commas. A quote that holds one is never shown."""
    browser_cons: Literal["quotes", "counts", "hidden"] = "quotes"
    """Whether browsers see cons with their quotes, as counts only, or not at all."""
