"""The commands that ask about a site: `recommend`, `status`, `doctor` and the keys."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from whyso.errors import InvalidError
from whyso_cli.options import DataOption, client_for
from whyso_cli.terminal import plain, print_answer, print_json, print_status

if TYPE_CHECKING:
    from whyso.web.credentials import Keyring


def recommend(
    user: Annotated[
        str | None, Argument(help="The user's id. Without one, nothing in the list is personal.")
    ] = None,
    users: Annotated[
        Path | None,
        Option(
            help="A file of many users' ids. Their lists are printed as JSON Lines.",
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    csv: Annotated[bool, Option("--csv", help="With --users, print CSV: a row for each item.")] = False,
    placement: Annotated[str | None, Option(help="The placement to apply.")] = None,
    kind: Annotated[
        str | None,
        Option(
            help="related, similar, bought_together, bestsellers, trending, new, "
            "buy_again or recently_viewed."
        ),
    ] = None,
    query: Annotated[str | None, Option(help="The items whose words match, and what they lead to.")] = None,
    limit: Annotated[
        int | None, Option(help="How many items to choose and compare.", show_default="10")
    ] = None,
    offset: Annotated[int | None, Option(help="Leave out so many items, for a further page.")] = None,
    language: Annotated[str | None, Option(help="The language of the wording.")] = None,
    market: Annotated[str | None, Option(help="The market whose items, names and prices to use.")] = None,
    filters: Annotated[
        list[str] | None, Option("--filter", help="Such as brand:Acme or price:50..120.")
    ] = None,
    like: Annotated[
        list[str] | None, Option(help="Start from this item, not from the user's clicks.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Show every reason, pro and con.")] = False,
    json: Annotated[bool, Option("--json", help="Print the answer as JSON.")] = False,
    data: DataOption = None,
) -> None:
    """Show a list of recommendations, with the reasons, pros and cons that ranked them."""
    if user is not None and users is not None:
        raise InvalidError("give one user's id or --users FILE, not both")
    if csv and users is None:
        raise InvalidError("--csv needs --users FILE")
    if not (user or users or like or query or kind or placement):
        raise InvalidError("give a user's id, --users FILE, --like, --query, --kind or --placement")
    client = client_for(data, is_bulk=users is not None)
    given = {
        "placement": placement,
        "kind": kind,
        "query": query,
        "limit": limit,
        "offset": offset,
        "language": language,
        "market": market,
        "filter": filters,
        "like": like,
    }
    options = {name: value for name, value in given.items() if value is not None} | (
        {"detail": "full"} if full else {}
    )
    if users:
        from whyso_cli.campaign import read_users, write_lists

        write_lists(client, read_users(users), options, csv, sys.stdout.buffer)
        return
    answer = client.get("/v1/recommendations", user_id=user, **options)
    if json:
        print_json(answer)
    else:
        print_answer(answer, full=full, first_rank=(offset or 0) + 1)


def status(
    json: Annotated[bool, Option("--json", help="Print the status as JSON.")] = False, data: DataOption = None
) -> None:
    """Show what Whyso holds, and what it has yet to apply."""
    (print_json if json else print_status)(client_for(data).get("/v1/status"))


def doctor(
    timeout: Annotated[float, Option(min=0, help="The seconds that the probe may take.")] = 20,
) -> None:
    """Send a probe through a running Whyso, check its Redis, and say what is wrong. Exits 1 on a fault."""
    from whyso_cli.doctor import diagnose

    levels = []
    for subject, level, detail in diagnose(client_for(), timeout):
        print(f"{level:<8} {subject:<20} {plain(detail)}", flush=True)
        levels.append(level)
    raise typer.Exit("fault" in levels)


def write_key(data: DataOption = None) -> None:
    """Print the write key, which lets an analytics pipeline send events and read nothing."""
    print(_keyring(data).write_key)


def viewer_key(data: DataOption = None) -> None:
    """Print the viewer key, which opens reports and items' cases, and no user's history."""
    print(_keyring(data).viewer_key)


def _keyring(data: Path | None) -> "Keyring":
    from whyso.settings import load_settings
    from whyso.web.credentials import Keyring
    from whyso_runtime.data_folder import stored_key

    settings = load_settings(data=data)
    if settings.access.secret_key is None:
        settings = load_settings(secret_key=stored_key(settings.service.data))
    return Keyring(settings.access)
