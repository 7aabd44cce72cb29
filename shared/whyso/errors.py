"""Errors whose message is meant for a person: it gives the value, the reason and the cure."""


class WhysoError(Exception):
    """Shown as it is, without a traceback."""


class InvalidError(WhysoError):
    """The input is at fault, so sending it again cannot help."""


class UnavailableError(WhysoError):
    """Something Whyso depends on is down or full, so the same input may succeed later."""


def shown(value: object) -> str:
    """A value as an error message quotes it: escaped, and cut short if long."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
