"""Splits text into sentences, as (start, end) offsets."""

import re

Span = tuple[int, int]

_END = re.compile(
    r"""[.!?…。！\n\r•|A-Z](?:
      (?<=[!?…。！\n\r•|]) [.!?\ ]*
    | (?<=\.) (?!(?<=\d\.)\ ?\d) (?!(?:com|net|org)\b) (?<!\b[A-Za-z]\.)(?<!approx\.)
      (?<!\b(?:[Ss]t|Mr|Ms|Dr|vs|Mt)\.)(?<!\b(?:Mrs|min|Ave)\.) [.!?\ ]*
    | (?P<glued> (?<=[a-z]{3}[A-Z]) (?=[a-z]|(?<=[AI])\ )     # "comfortableThe staff"
      | (?<=[a-z]\ [A-Z]) (?=[a-z]+\ [a-z])                   # a title run into its text: "Lovely We stayed"
        (?:(?<=T)(?=(?:he|his|hey|here)\ )|(?<=W)(?=e\ )|(?<=M)(?=y\ )|(?<=O)(?=ur\ )|(?<=I)(?=[tf]\ )|(?<=S)(?=tayed\ ))
      )
    )""",
    re.VERBOSE,
)


def sentences(text: str) -> list[Span]:
    """Each sentence with its closing marks, also where no space follows them ("bed.Staff")."""
    ends = [found.end() if found["glued"] is None else found.start() for found in _END.finditer(text)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if rest := text[start:end].lstrip():
            spans.append((end - len(rest), end - len(rest) + len(rest.rstrip())))
    return spans
