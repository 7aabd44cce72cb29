"""Splits text into sentences and clauses, as (start, end) offsets."""

import re

Span = tuple[int, int]

_SENTENCE_END = re.compile(
    r"""[.!?…。！\n\r•|a-z](?:
      (?<=[a-z])(?=[A-Z][a-z]|[AI]\ )(?<=[a-z]{3})           # glued: "comfortableThe staff"
    | (?<=[!?…。！\n\r•|])[.!?\ ]*
    | (?<=\.)(?!(?<=\d\.)\ ?\d)(?!com\b)
      (?<!\b[A-Za-z]\.)(?<!\b(?:[Ss]t|Mr|Ms|Dr|vs|Mt)\.)(?<!\b(?:Mrs|min|Ave)\.)(?<!approx\.)[.!?\ ]*
    )""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(
    r"[,;:()]|\s[-–—]+\s|\b(?:but|however|although|though|except|whereas|while|yet)\b", re.IGNORECASE
)


def sentences(text: str) -> list[Span]:
    """Each sentence with its closing marks, also where no space follows them ("bed.Staff")."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    return _trimmed(text, [0, *ends], [*ends, len(text)])


def clauses(text: str, sentence: Span) -> list[Span]:
    """The parts of a sentence between its punctuation and its words of contrast."""
    marks = list(_CLAUSE_END.finditer(text, *sentence))
    starts = [sentence[0], *(mark.end() for mark in marks)]
    return _trimmed(text, starts, [*(mark.start() for mark in marks), sentence[1]])


def _trimmed(text: str, starts: list[int], ends: list[int]) -> list[Span]:
    spans = []
    for start, end in zip(starts, ends, strict=True):
        if rest := text[start:end].lstrip():
            spans.append((end - len(rest), end - len(rest) + len(rest.rstrip())))
    return spans
