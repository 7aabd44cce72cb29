"""The published limits. Input past one is refused, never cut short."""

HEADER_BYTES = 128 * 1024
"""Of a request's line and headers, give or take one read from the socket."""
TOKEN_BYTES = 8 * 1024
REQUEST_BYTES = 5 * 1024 * 1024
VISITOR_BYTES = 256 * 1024
"""Of a body that is sent with a user token, with a write key in pages, or with no credential."""
REQUEST_EVENTS = 5_000
EVENT_BYTES = 256 * 1024
EVENT_DEPTH = 8
REVIEW_CHARACTERS = 100_000
ID_CHARACTERS = 256
NODE_CHARACTERS = 2 * ID_CHARACTERS
AMOUNT = 10**12
"""Of a price, a quantity, or all of an order."""
ORDER_LINES = 2_000
ORDER_REFUNDS = 100
NAME_BYTES = 64
"""Of a placement or an experiment, in UTF-8."""
PLACEMENTS = 100
USER_CHOICES = 200
USER_CHOICE_BYTES = 16 * 1024
SITE_CHOICES = 5_000
SITE_CHOICE_BYTES = 512 * 1024
"""The stops and weights in force, and their names in UTF-8."""

RECOMMENDATIONS = 100
OFFSET = 500
QUERY_CHARACTERS = 200
EXPLANATIONS = 200
CANDIDATES = 5_000
UNDATED_CLICKS = 10_000
"""How many of a user's imported clicks without a time are recognised when they are imported again."""

FULL_AT = 0.8
"""The share of Redis's memory at which events are refused: draining the log needs room."""
FULL_FOR_VISITORS_AT = 0.75
"""The same for all but the secret key, which keeps the rest."""
