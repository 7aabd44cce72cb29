"""`whyso import`, which loads a file, and `whyso init`, which proposes a domain from one."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option, echo, prompt

from whyso.errors import InvalidError, shown
from whyso_cli.file_options import FOR_IMPORT, FOR_ITEMS, FOR_REVIEWS, FileArgument, with_file_options
from whyso_cli.options import DataOption, client_for

if TYPE_CHECKING:
    from whyso.events import Review
    from whyso_import import Options
    from whyso_reviews.discovery import Found


@with_file_options(FOR_IMPORT)
def import_(
    kind: Annotated[Literal["items", "reviews", "clicks"], Argument(help="What the file holds.")],
    file: FileArgument,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what is understood, and send nothing.")] = False,
    domain: Annotated[str | None, Option(help="With --dry-run: use this domain, and no server.")] = None,
    *,
    options: "Options",
    data: DataOption = None,
) -> None:
    """Load a file of items, reviews or clicks, and wait until it is applied."""
    from whyso.model.domain import load_domain
    from whyso_import import run

    if domain and not dry_run:
        raise BadParameter("an import uses the domain that Whyso runs with", param_hint="--domain")
    if domain:
        run.dry_run(None, load_domain(domain), kind, file, options)
        return
    client = client_for(data, is_bulk=True)
    if dry_run:
        run.dry_run(client, run.running_domain(client), kind, file, options)
    else:
        run.import_file(client, kind, file, options)


@with_file_options(FOR_ITEMS | FOR_REVIEWS)
def init(
    file: FileArgument,
    reviews: Annotated[
        Path | None, Option(help="Reviews to choose the aspects from.", exists=True, dir_okay=False)
    ] = None,
    out: Annotated[Path | None, Option(help="A new file to write.", show_default="standard output")] = None,
    like: Annotated[
        str | None, Option(help="The built-in domain that the site is like.", show_default="the closest")
    ] = None,
    currency: Annotated[
        str | None, Option(help="The prices' currency, such as EUR.", show_default="the file's, or asked for")
    ] = None,
    *,
    options: "Options",
) -> None:
    """Propose a domain file from a catalogue and its reviews, for you to edit."""
    from whyso.model.domain import built_in_names, parse_domain
    from whyso_import.proposal import propose, what_links
    from whyso_import.survey import for_each_file, readable_reviews, survey_catalogue

    if like and like not in built_in_names():
        raise InvalidError(f"--like is {shown(like)}: give one of {', '.join(built_in_names())}")
    if out and out.exists():
        raise InvalidError(f"{out} already exists, and may hold someone's edits. Give another --out")
    of_items, of_reviews = for_each_file(options) if reviews else (options, options)
    survey = survey_catalogue(file, of_items)
    if currency:
        survey.currency = _currency_code(currency)
    elif "price" in survey.attributes and not survey.currency:
        survey.currency = _ask_for_currency()
    if reviews and (found := _found(readable_reviews(reviews, of_reviews, survey), survey.categories, like)):
        from whyso_cli.learn_report import print_found
        from whyso_reviews.discovery import aspect_tables

        text = propose(survey, found.base, aspect_tables(found), found.language)
        if out:
            print_found(found)
    else:
        text = propose(survey, like)
    for line in what_links(survey.sample, parse_domain(text)):
        print(line, file=sys.stderr)
    if out is None:
        echo(text.encode(), nl=False)  # a domain file is UTF-8, whatever the terminal is
        return
    try:
        with out.open("x", encoding="utf-8") as domain:
            domain.write(text)
    except OSError as error:
        raise InvalidError(f"cannot write {out}: {error.strerror}. Give another --out") from None
    print(f"Wrote {out}. Read it, since visitors will see what it links, then run: whyso up --domain {out}")


def _currency_code(given: str) -> str:
    from babel.numbers import is_currency

    code = given.strip().upper()
    if code and not is_currency(code):
        raise BadParameter(
            f"{shown(given)} is no currency's code, such as EUR or USD", param_hint="--currency"
        )
    return code


def _ask_for_currency() -> str:
    """The code that the owner types at a terminal. A script is told what it lacks, and is never held up."""
    if sys.stdin.isatty() and sys.stderr.isatty():
        question = "The currency of the prices, such as EUR or USD"
        return str(prompt(question, default="", show_default=False, value_proc=_currency_code, err=True))
    print("The file names no one currency for its prices. Give it, as in --currency EUR.", file=sys.stderr)
    return ""


def _found(reviews: Iterable["Review"], categories: dict[str, list[str]], like: str | None) -> "Found | None":
    """The aspects that the reviews judge. None, and a word on why, if they say too little."""
    from whyso.settings import load_settings
    from whyso_cli.labels import label_translations
    from whyso_reviews.discovery import TooFewReviewsError, draw, find_aspects

    print("Reading the reviews, which takes a few minutes", file=sys.stderr)
    try:
        settings = load_settings().opinions
        return find_aspects(draw(reviews), settings, categories, like, translations=label_translations())
    except TooFewReviewsError as error:
        print(f"The aspects are a built-in domain's, since {error}.", file=sys.stderr)
        return None
