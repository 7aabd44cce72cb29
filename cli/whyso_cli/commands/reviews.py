"""The commands that read a file of reviews with no server: `mine` and `learn`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from more_itertools import chunked
from typer import Option

from whyso_cli.file_options import FOR_REVIEWS, ReviewsArgument, with_file_options
from whyso_cli.options import DomainOption, MethodOption

if TYPE_CHECKING:
    from whyso_import import Options

_BATCH = 200


@with_file_options(FOR_REVIEWS)
def mine(
    file: ReviewsArgument,
    domain: DomainOption = None,
    method: MethodOption = None,
    *,
    options: "Options",
) -> None:
    """Print the opinions in each review, one JSON line a review. Needs no server."""
    from whyso.model.domain import load_domain
    from whyso.settings import load_settings
    from whyso_import import read_reviews
    from whyso_reviews.miners import miner_for

    settings = load_settings(domain=domain, method=method)
    loaded = load_domain(settings.service.domain)
    miner = miner_for(loaded, settings.opinions)
    unread = 0
    for batch in chunked(read_reviews(file, loaded, options), _BATCH):
        for review, mined in zip(batch, miner.mine(batch), strict=True):
            opinions = [
                {
                    "aspect": o.aspect,
                    "polarity": o.polarity,
                    "quote": o.quote,
                    "confidence": round(o.confidence, 2),
                }
                for o in mined.opinions
            ]
            # Escaping all but ASCII keeps a review's control characters away from the terminal.
            print(json.dumps({"review_id": review.review_id, "opinions": opinions, "foreign": mined.foreign}))
            unread += mined.foreign and settings.opinions.miner == "paper"
    if unread:
        print(f"Reviews left unread because they are not in English: {unread:,}", file=sys.stderr)


@with_file_options(FOR_REVIEWS)
def learn(
    file: ReviewsArgument,
    out: Annotated[Path, Option(help="A new or empty folder to write the domain to.")],
    domain: Annotated[
        str | None,
        Option(help="Keep this domain: a built-in name, a TOML file or a learned folder."),
    ] = None,
    *,
    options: "Options",
) -> None:
    """Learn what a site's reviews talk about, as a domain you can read and edit. Needs no server."""
    from whyso.settings import load_settings
    from whyso_cli.labels import label_translations
    from whyso_cli.learn_report import print_learned
    from whyso_import import read_reviews
    from whyso_reviews import discovery

    settings = load_settings(domain=domain)
    given = settings.service.domain if "domain" in settings.service.model_fields_set else None
    print("Learning, which takes a few minutes", file=sys.stderr)
    reviews = read_reviews(file, options=options)
    learned = discovery.learn(reviews, out, given, settings.opinions, label_translations())
    print_learned(learned, out)
