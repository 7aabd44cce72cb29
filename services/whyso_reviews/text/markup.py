"""Takes markup out of a review, and remembers where the remaining words stood."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

# No part can run past the next opening bracket, so the search stays linear.
# Each starts with a plain character, so that the search skips all others.
_MARKUP = re.compile(
    r"""<(?: (?:script|style)\b[^<>]*>[^<]* | !--[^<]*?--> | /?(?P<tag>[a-z][a-z0-9]*)(?:\s[^<>]*|/)?> )
    | &(?P<entity> (?:amp;)?(?:\#\d{1,7}|\#x[0-9a-f]{1,6}|[a-z]{2,8}); )
    | \[(?: /?(?:b|i|u|url|quote|color|size)(?:=[^\[\]]*)?\] | (?=[^\[\]]*\]\(https?:) )
    | \]\(https?:[^()\s]*\)
    | \*\*+ | __+""",
    re.IGNORECASE | re.VERBOSE,
)
# What exports and keyboards make of the apostrophe in "wasn't": a space, another mark, or garbled bytes.
_BROKEN_NOT = re.compile(r"n(?:(?!['’]t)[^a-zA-Z]{1,10}t(?![\w-])|(?<=\Wn)['’]?t\b|鈥檛)|N[^a-zA-Z'’]T\b")
_AUXILIARY = re.compile(
    r"\b(?:is|was|are|were|do|does|did|ca|wo|ai|could|would|should|must|has|have|had)(?P<gap>\W{0,2})$", re.I
)
_INLINE_TAGS = frozenset({"a", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup", "u"})


@dataclass(frozen=True, slots=True)
class Plain:
    """A text without its markup, which can map any part of itself back to the raw text."""

    text: str
    raw: str
    _starts: list[int]
    """Where each piece of `text` starts."""
    _raw_starts: list[int]

    def verbatim(self, start: int, end: int) -> str:
        """The part of the raw text that `text[start:end]` came from."""
        if len(self._starts) == 1:
            return self.raw[start:end]
        first = bisect_right(self._starts, start) - 1
        last = bisect_right(self._starts, end - 1) - 1
        raw_end = self._raw_starts[last] + end - self._starts[last]
        if last % 2:  # odd pieces stand for markup, which is taken whole
            raw_end = self._raw_starts[last + 1]
        return self.raw[self._raw_starts[first] + start - self._starts[first] : raw_end]


def strip_markup(raw: str) -> Plain:
    """Drops HTML, BBCode and Markdown, reads entities and mends "n't". A block tag becomes a line break."""
    pieces = []
    starts = [0]
    raw_starts = [0]
    for start, end, meaning in sorted(marks(raw)):
        if start < raw_starts[-1]:
            continue
        for piece, raw_end in (raw[raw_starts[-1] : start], start), (meaning, end):
            pieces.append(piece)
            starts.append(starts[-1] + len(piece))
            raw_starts.append(raw_end)
    return Plain("".join(pieces) + raw[raw_starts[-1] :], raw, starts, raw_starts)


def marks(raw: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and plain meaning of each piece of markup, and of each "n't" that is broken."""
    for mark in _MARKUP.finditer(raw):
        yield mark.start(), mark.end(), _meaning(mark)
    for mark in _BROKEN_NOT.finditer(raw):
        if verb := _AUXILIARY.search(raw, max(0, mark.start() - 9), mark.start()):
            yield verb.start("gap"), mark.end(), "n't"


def _meaning(mark: re.Match[str]) -> str:
    if mark["entity"]:
        return html.unescape(html.unescape(mark[0]))  # exports often escape twice
    return "\n" if mark["tag"] and mark["tag"].lower() not in _INLINE_TAGS else ""
