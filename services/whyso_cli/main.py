"""The entry point: lists the commands, and shows Whyso's own errors without a traceback."""

import sys

import typer

from whyso.errors import WhysoError
from whyso_cli.commands.import_ import import_
from whyso_cli.commands.mine import mine

app = typer.Typer(
    help="A self-hosted recommender that says why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("import")(import_)
app.command()(mine)


def main() -> None:
    try:
        app()
    except WhysoError as error:
        sys.exit(f"whyso: {error}")
