"""Ids of anonymous visitors, whose prefix keeps them from being mistaken for an account's, and of nobody."""

import secrets
from hashlib import sha256

PREFIX = "anon:"
BY_EMAIL = "email:"
BY_ORDER = "order:"
"""This and `BY_EMAIL` begin the ids that an import gives to buyers who have none."""
_NOBODY = frozenset(
    {"undefined", "null", "none", "nil", "nan", "(not set)", "[object object]"}
    | {"00000000-0000-0000-0000-000000000000"}
)
_ANY_GUEST = frozenset({"0", "-1", "guest", "anonymous", "anon", "unknown", "false", "n/a"})


def is_nobody(user_id: str) -> bool:
    """Whether an id is what a script writes for a missing one. It would pool strangers into one user."""
    return user_id.removeprefix(PREFIX).strip().lower() in _NOBODY


def is_any_guest(user_id: str) -> bool:
    """Whether an id may be what a site gives to everyone who is not logged in."""
    return user_id.strip().lower() in _ANY_GUEST


def is_anonymous(user_id: str) -> bool:
    return user_id.startswith(PREFIX)


def as_anonymous(visitor_id: str) -> str:
    """The user id of a visitor whom an analytics library has named."""
    return visitor_id if is_anonymous(visitor_id) else PREFIX + visitor_id


def id_of_email(email: str) -> str:
    """The id of a buyer who is known only by their email address."""
    return BY_EMAIL + sha256(email.strip().lower().encode()).hexdigest()


def new_anonymous_id() -> str:
    return PREFIX + secrets.token_hex(16)
