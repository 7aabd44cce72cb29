"""`whyso import`: loads a file of items, reviews or clicks."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from whyso_cli.options import DataOption


def import_(
    kind: Annotated[Literal["items", "reviews", "clicks"], Argument(help="What the file holds.")],
    file: Annotated[Path, Argument(help="JSON Lines, gzipped or not.", exists=True, dir_okay=False)],
    max_rejected: Annotated[int, Option(min=0, help="Exit with 1 if more rows are rejected.")] = 0,
    data: DataOption = None,
) -> None:
    """Load a file, and wait until it is applied."""
    from whyso.settings import load_settings
    from whyso_cli.client import Client
    from whyso_cli.importing import import_file

    import_file(Client.from_settings(load_settings(data=data)), kind, file, max_rejected)
