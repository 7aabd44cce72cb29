"""`whyso evaluate`: measures quality on a site's own files."""

import gc
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, echo

from whyso.errors import InvalidError
from whyso_cli.file_options import pairs
from whyso_cli.options import DomainOption, MethodOption

if TYPE_CHECKING:
    from whyso.events import Review
    from whyso_eval.offline import OfflineSite
    from whyso_eval.report import Table

evaluate = Typer(help="Measure quality on your own files. Needs no server.", no_args_is_help=True)

File = Annotated[Path, Argument(help="In any format that `whyso import` reads.", exists=True, dir_okay=False)]
Out = Annotated[Path | None, Option(help="A folder for the tables, as CSV files and plots.", file_okay=False)]
Within = Annotated[str | None, Option(help="An attribute that alternatives share, such as city.")]
Near = Annotated[
    str | None,
    Option(
        help="A number that alternatives are nearest in, such as price.", show_default="those recommended"
    ),
]
MinReviews = Annotated[int, Option(min=0, help="Leave out items with fewer reviews.")]


@evaluate.callback()
def collect_garbage_seldom() -> None:
    # A whole history stays in memory, and Python's default would search it for cycles again and again.
    gc.set_threshold(100_000)


@evaluate.command()
def clicks(
    items: File,
    clicks: File,
    domain: DomainOption = None,
    method: MethodOption = None,
    sample: Annotated[
        int | None,
        Option(min=1, help="The most clicks to predict in each split.", show_default="1000; 5000 to tune"),
    ] = None,
    tune: Annotated[
        bool, Option("--tune", help="Search the settings that matter, and print the clear gains.")
    ] = False,
    out: Out = None,
) -> None:
    """Predict held-back clicks and orders, beside the paper's method, co-visitation and popularity."""
    from whyso.model.domain import load_domain
    from whyso.settings import load_settings
    from whyso_eval.clicks import score_clicks
    from whyso_import import read_clicks, read_items

    settings = load_settings(domain=domain, method=method)
    methods = {"Whyso": settings} if settings.service.method != "paper" else {}
    methods["The paper"] = load_settings(domain=domain, method="paper")
    loaded = load_domain(settings.service.domain)
    catalogue = list(read_items(items, loaded))
    history = list(read_clicks(clicks))
    if tune:
        from whyso_eval import tuning

        tuned = tuning.tune(
            loaded,
            settings,
            catalogue,
            history,
            sample or 5000,
            lambda name: echo(f"Trying {name}", err=True),
        )
        echo("\n".join(tuned.lines()))
    else:
        _report(score_clicks(loaded, methods, catalogue, history, sample or 1000), out)


@evaluate.command()
def opinions(
    labelled: File,
    domain: DomainOption = None,
    method: MethodOption = None,
    category: Annotated[
        list[str] | None,
        Option(metavar="NAME=ASPECT,ASPECT", help="A label that stands for several aspects."),
    ] = None,
    out: Out = None,
) -> None:
    """Score the miner against reviews whose `gold` column holds the right opinions."""
    from whyso.model.domain import load_domain
    from whyso.settings import load_settings
    from whyso_eval.answer_keys import read_labelled
    from whyso_eval.opinions import categories_of, score_opinions
    from whyso_reviews.miners import miner_for

    settings = load_settings(domain=domain, method=method)
    loaded = load_domain(settings.service.domain)
    categories = categories_of(loaded, pairs(category, "--category"))
    gold = list(read_labelled(labelled, loaded))
    _report([score_opinions(miner_for(loaded, settings.opinions), gold, categories)], out)


@evaluate.command()
def claims(
    items: File,
    reviews: File,
    stars: Annotated[
        Path | None,
        Option(help="Stars for aspects, if the reviews hold no aspect_ratings.", exists=True, dir_okay=False),
    ] = None,
    within: Within = None,
    near: Near = None,
    min_reviews: MinReviews = 0,
    domain: DomainOption = None,
    method: MethodOption = None,
    out: Out = None,
) -> None:
    """Check claims that come from reviews' words against the stars given to each aspect."""
    from msgspec.structs import replace

    from whyso_eval.alternatives import Likeness, comparison_sets
    from whyso_eval.answer_keys import read_stars
    from whyso_eval.claims import mean_stars, score_claims

    site, written = _site(items, reviews, domain, method)
    key = mean_stars(read_stars(stars, site.snapshot.domain) if stars else written, site)
    site.mine([replace(review, aspect_ratings={}) for review in written])
    _report(
        [score_claims(site, comparison_sets(site.snapshot, Likeness(within, near, min_reviews)), key)], out
    )


@evaluate.command()
def explanations(
    items: File,
    reviews: File,
    within: Within = None,
    near: Near = None,
    min_reviews: MinReviews = 0,
    domain: DomainOption = None,
    method: MethodOption = None,
    out: Out = None,
) -> None:
    """Count what explanations hold, and compare their order with that of the items' ratings."""
    from msgspec.structs import replace

    from whyso_eval.alternatives import Likeness, comparison_sets
    from whyso_eval.explanations import coverage, mean_ratings, section_5, sessions_of

    site, written = _site(items, reviews, domain, method)
    site.mine([replace(review, rating=None, aspect_ratings={}) for review in written])
    sets = comparison_sets(site.snapshot, Likeness(within, near, min_reviews))
    _report([coverage(site, sets), *section_5(site, sessions_of(written, sets), mean_ratings(written))], out)


def _site(
    items: Path, reviews: Path, domain: str | None, method: str | None
) -> tuple["OfflineSite", list["Review"]]:
    """A site with its catalogue, and the reviews that it has yet to mine."""
    from whyso.model.domain import load_domain
    from whyso.settings import load_settings
    from whyso_eval.offline import OfflineSite
    from whyso_import import read_items, read_reviews

    settings = load_settings(domain=domain, method=method)
    loaded = load_domain(settings.service.domain)
    site = OfflineSite(loaded, settings, read_items(items, loaded))
    latest = {review.review_id: review for review in read_reviews(reviews, loaded)}
    return site, site.on_catalogue(list(latest.values()))


def _report(tables: Iterable["Table"], out: Path | None) -> None:
    from whyso_eval.report import save, show

    for table in tables:
        show(table)
        if out:
            try:
                out.mkdir(parents=True, exist_ok=True)
                save(table, out)
            except OSError as error:
                raise InvalidError(f"cannot write to {out}: {error.strerror}") from None
