"""The steps of `whyso learn`, in order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from whyso.errors import InvalidError
from whyso.events import Review
from whyso.model.domain import DOMAIN_FILE, built_in_names, load_domain, parse_domain
from whyso.settings import Opinions
from whyso_reviews.discovery.aspects import Found, TooFewReviewsError, find_aspects
from whyso_reviews.discovery.domain_file import file_of, with_aspects
from whyso_reviews.discovery.folder import require_unused, staged
from whyso_reviews.discovery.sample import draw
from whyso_reviews.miners.lexicon import load_lexicon
from whyso_reviews.miners.paper.fitting import Fitted, fit, write_fitted
from whyso_reviews.miners.paper.tagging import tag_sentences


@dataclass(frozen=True)
class Learned:
    total: int
    """The reviews in the file."""
    found: Found
    paper: Fitted | None
    """None if no review is in English, the one language that the paper's miner reads."""


def learn(
    reviews: Iterable[Review],
    out: Path,
    given: str | None,
    settings: Opinions,
    translations: Mapping[str, Mapping[str, str]] = {},
) -> Learned:
    """Writes a domain folder. A given domain is kept as it is; if it has no aspects, they are chosen."""
    require_unused(out)
    kept = load_domain(given) if given else None
    sample = draw(reviews)
    with staged(out) as folder:
        try:
            found = find_aspects(sample, settings, given=kept, translations=translations)
        except TooFewReviewsError as error:
            raise InvalidError(
                f"{error}. Until there are more, use a built-in domain ({', '.join(built_in_names())}) or "
                "write a domain file"
            ) from None
        text = file_of(given) if given and kept and kept.aspects else with_aspects(given or found.base, found)
        (folder / DOMAIN_FILE).write_text(text, encoding="utf-8")
        paper = None
        if found.english:
            sentences = tag_sentences([text for text, _ in found.english], settings.spacy_model)
            topics = [aspects for _, aspects in found.english]
            paper = fit(sentences, topics, parse_domain(text), load_lexicon(settings))
            write_fitted(paper, folder)
    return Learned(sample.total, found, paper)
