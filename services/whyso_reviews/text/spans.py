"""Splits text into sentences, as (start, end) offsets."""

import re

Span = tuple[int, int]

_LONGEST = 500
"""Longer sentences are cut, which bounds the work on each one."""
_EMOJI_RUN = 12
_WORD = re.compile(r"\w")

_END = re.compile(
    r"""[.!?…。！\n\r•|A-Z](?:
      (?<=[!?…。！\n\r•|]) [.!?\ ]*
    | (?<=\.) (?!(?<=\d\.)\ ?\d) (?!(?:com|net|org|co\.\w\w)\b) (?<!\b[A-Za-z]\.)(?<!approx\.)
      (?<!\b(?:[Ss]t|Mr|Ms|Dr|vs|Mt)\.)(?<!\b(?:Mrs|min|Ave|www)\.) [.!?\ ]*
    | (?P<glued> (?<=[a-z]{3}[A-Z]) (?=[a-z]|(?<=[AI])\ )     # "comfortableThe staff"
      | (?<=[a-z]\ [A-Z]) (?=[a-z]+\ [a-z])                   # a title run into its text: "Lovely We stayed"
        (?<=(?=(?:The|This|They|There|We|My|Our|It|If|Stayed)\ ).)
      )
    )""",
    re.VERBOSE,
)


def sentences(text: str) -> list[Span]:
    """Each sentence with its closing marks, also where no space follows them ("bed.Staff")."""
    ends = [found.end() if found["glued"] is None else found.start() for found in _END.finditer(text)]
    spans: list[Span] = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        while start < end:
            cut = end if end - start <= _LONGEST else _cut(text, start)
            if rest := text[start:cut].lstrip():
                first = cut - len(rest)
                last = first + len(rest.rstrip())
                if (
                    spans
                    and len(rest) <= _EMOJI_RUN
                    and last - spans[-1][0] <= _LONGEST
                    and not _WORD.search(rest)
                ):
                    first = spans.pop()[0]  # an emoji after the full stop
                spans.append((first, last))
            start = cut
    return spans


def _cut(text: str, start: int) -> int:
    """Where to end an overlong sentence: after a comma, or else a space."""
    low = start + _LONGEST // 2
    high = start + _LONGEST
    return text.rfind(", ", low, high) + 1 or text.rfind(" ", low, high) + 1 or high
