"""The entry point: lists the commands, and shows Whyso's own errors without a traceback."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from whyso.errors import WhysoError
from whyso_cli.commands.backups import backup, export, restore
from whyso_cli.commands.dead_letters import dead_letters
from whyso_cli.commands.evaluate import evaluate
from whyso_cli.commands.importing import import_, init
from whyso_cli.commands.queries import doctor, recommend, status, viewer_key, write_key
from whyso_cli.commands.reviews import learn, mine
from whyso_cli.commands.running import demo, fetch, serve, up

_IS_WINDOWS = sys.platform == "win32"
_NEED_UNIX = ("up", "demo", "serve", "backup", "restore", "export")
"""They run Redis or Faust, or promise files that only their owner can read."""

app = typer.Typer(
    help="A self-hosted recommender that says why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo,
    up,
    serve,
    fetch,
    recommend,
    status,
    doctor,
    write_key,
    viewer_key,
    backup,
    restore,
    export,
):
    app.command()(command)
app.command("import")(import_)
for command in (init, mine, learn):
    app.command()(command)
app.add_typer(dead_letters, name="dead-letters")
app.add_typer(evaluate, name="evaluate")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"whyso {version('whyso')}")
        raise typer.Exit


_VERSION = typer.Option("--version", help="Print the release and exit.", callback=_print_version)


@app.callback()
def _check_platform(context: typer.Context, _version: Annotated[bool, _VERSION] = False) -> None:
    if _IS_WINDOWS and (name := context.invoked_subcommand) in _NEED_UNIX:
        raise WhysoError(f"`whyso {name}` does not run on Windows: run it under WSL 2, or in Docker")


def main() -> None:
    # Our matrices are small. Threads that spin between them would take the other processes' cores.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(pool, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a site's text may not fit the output's encoding
    try:
        app()
    except WhysoError as error:
        sys.exit(f"whyso: {error}")
