"""The options of the commands that read a site's files, each declared once."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from whyso.errors import InvalidError

Command = Callable[..., None]

FileArgument = Annotated[
    Path,
    Argument(
        help="CSV, TSV, xlsx, JSON, Parquet or a product feed, gzipped or not; - is standard input.",
        exists=True,
        dir_okay=False,
        allow_dash=True,
    ),
]
ReviewsArgument = Annotated[Path, Argument(help="Reviews, in any format that `whyso import` reads.")]

_SYNC = "Keeping in sync"
_PASTE = "Nothing was changed. This command takes the first answer to each doubt, so check those:"
_PAIRS = ("map", "split", "action")


def _option(
    name: str, kind: Any, help: str, default: Any = None, panel: str | None = "Reading the file", **more: Any
) -> Parameter:
    option = Option(f"--{name.replace('_', '-')}", help=help, rich_help_panel=panel, **more)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


# One for each field of whyso_import.Options, in the order of --help.
_OPTIONS = (
    _option("max_rejected", int, "Exit with 1 if more rows are rejected.", 0, None, min=0),
    _option(
        "url_template", str, "For items without an address: https://shop.example/products/{id}", panel=None
    ),
    _option("market", str, "The market whose store the items, clicks or orders are from.", panel=None),
    _option("sync", bool, "Remove what the file no longer has.", False, _SYNC),
    _option(
        "max_removed", int, "The most that --sync may remove.", None, _SYNC, min=0, show_default="a fifth"
    ),
    _option("update", bool, "Change only the file's columns: stock, prices.", False, _SYNC),
    _option("map", list[str], "The column of a field.", metavar="FIELD=COLUMN"),
    _option("ignore", list[str], "A column to leave out.", metavar="COLUMN"),
    _option(
        "split",
        list[str],
        "What separates a column's values; nothing after = keeps cells whole.",
        metavar="COLUMN=MARK",
    ),
    _option("published", list[str], "A status that means published.", metavar="WORD"),
    _option("sold", list[str], "A status of an order that means sold.", metavar="WORD"),
    _option(
        "action", list[str], "An event that is a view, cart or purchase, or to skip.", metavar="NAME=ACTION"
    ),
    _option("rating_scale", str, "The lowest and highest rating.", show_default="1-5"),
    _option("date_order", Literal["dmy", "mdy", "ymd"], "How to read 01/02/03."),
    _option("decimal", Literal["point", "comma"], "How to read 1.234."),
    _option("separator", str, "One character, or tab."),
    _option("encoding", str, "For text that is not Unicode, such as cp1252."),
    _option("sheet", str, "The sheet of a workbook."),
)
_ANY_FILE = {"map", "ignore", "published", "separator", "encoding", "sheet"}
FOR_ITEMS = _ANY_FILE | {"split", "decimal", "date_order"}
FOR_REVIEWS = _ANY_FILE | {"rating_scale", "date_order"}
FOR_IMPORT = {option.name for option in _OPTIONS}


def with_file_options(names: set[str]) -> Callable[[Command], Command]:
    """Gives a command these options, which it receives together as its keyword argument `options`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(*positional: Any, **given: Any) -> None:
            from whyso_import import Options
            from whyso_import.stops import StopError, arguments, command_line

            chosen = {name: value for name in names if (value := given.pop(name, None)) is not None}
            chosen |= {name: pairs(chosen[name], f"--{name}") for name in _PAIRS if name in chosen}
            try:
                command(*positional, **given, options=Options(**chosen))
            except StopError as stop:
                answers = [doubt.answer for doubt in stop.doubts]
                if not all(answer and answer.keys() <= names for answer in answers):
                    raise
                words = ["whyso", *sys.argv[1:], *(word for answer in answers for word in arguments(answer))]
                raise InvalidError(f"{stop}\n{_PASTE}\n{command_line(words)}") from None

        # Typer reads a command's options from its signature and annotations.
        parameters = list(signature(command).parameters.values())
        at = [parameter.name for parameter in parameters].index("options")
        parameters[at : at + 1] = [option for option in _OPTIONS if option.name in names]
        vars(run)["__signature__"] = signature(command).replace(parameters=parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def pairs(given: list[str] | None, option: str) -> list[tuple[str, str]]:
    """Splits each NAME=VALUE of a repeated option."""
    for text in given or []:
        if "=" not in text:
            raise BadParameter(f"{text!r} needs an =, as --help shows", param_hint=option)
    return [(name.strip(), value) for name, _, value in (text.partition("=") for text in given or [])]
