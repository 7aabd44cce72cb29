"""The types of the fields that events and the options of requests share."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from whyso import limits

Id = Annotated[
    str,
    Meta(min_length=1, max_length=limits.ID_CHARACTERS, extra_json_schema={"type": ["string", "integer"]}),
]
Stars = Annotated[float, Meta(ge=1, le=5, extra_json_schema={"type": ["number", "string"]})]
Timestamp = Annotated[
    datetime,
    Meta(
        description="ISO 8601, or Unix seconds or milliseconds",
        extra_json_schema={"type": ["string", "number"]},
    ),
]
