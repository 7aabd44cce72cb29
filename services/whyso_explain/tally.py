"""Counting answers for the quality dashboard."""

from whyso.metrics import ANSWERS, ITEMS_SERVED
from whyso_explain.answers import Answer

# A series that starts at zero shows its first answer, and a share of none is 0, not unknown.
for _source in ("activation", "mixed", "fallback", "given", "empty"):
    ANSWERS.labels(_source)


def tallied(answer: Answer) -> Answer:
    sources = {item.source for item in answer.items}
    ANSWERS.labels("mixed" if len(sources) > 1 else next(iter(sources), "empty")).inc()
    compared = sum(bool(item.pros or item.cons) for item in answer.items)
    ITEMS_SERVED.labels("yes").inc(compared)
    ITEMS_SERVED.labels("no").inc(len(answer.items) - compared)
    return answer
