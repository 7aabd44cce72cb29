"""The commands that run Whyso: `up`, `serve` and `demo`, and `fetch`, which gets what they need."""

import json
import shlex
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from whyso_cli.options import DataOption, DomainOption, HostOption, MethodOption, PortOption
from whyso_cli.terminal import print_answer

if TYPE_CHECKING:
    from whyso.settings import Settings
    from whyso_runtime.client import Client

Service = Literal["collector", "reviews", "clicks", "explain", "backup"]
ShownData = Annotated[
    Path | None,
    Option(help="Show the catalogue in this data folder, and not the sample.", show_default=False),
]


def up(
    data: DataOption = None,
    port: PortOption = None,
    host: HostOption = None,
    domain: DomainOption = None,
    method: MethodOption = None,
) -> None:
    """Run everything on this machine, durably. Without --domain, the folder's last one, or products."""
    from whyso.observability.logging import start_logging
    from whyso.settings import load_settings
    from whyso_runtime.data_folder import KEY_FILE
    from whyso_runtime.up.supervisor import running

    start_logging("up")
    settings = load_settings(data=data, port=port, host=host, domain=domain, method=method)
    folder = settings.service.data
    with running(settings) as machine:
        key = "WHYSO_SECRET_KEY" if settings.access.secret_key else folder / KEY_FILE
        print(f"Whyso is serving {machine.url}. Ctrl-C stops it.")
        print(f"  domain      {machine.domain}\n  data        {folder}\n  secret key  in {key}")
        print(f"  console     {machine.url}/console")
        print(f"  write key   whyso write-key --data {shlex.quote(str(folder))}", flush=True)
        machine.serve_until_stopped()


def serve(
    service: Annotated[Service, Argument(help="The service to run.")],
    port: PortOption = None,
    host: HostOption = None,
    domain: DomainOption = None,
    method: MethodOption = None,
) -> None:
    """Run one service on Kafka and Redis, given by WHYSO_KAFKA_SERVERS and WHYSO_REDIS_URL."""
    from whyso.observability.logging import start_logging
    from whyso.settings import load_settings
    from whyso_runtime.serve import run_service

    start_logging(service)
    run_service(service, load_settings(port=port, host=host, domain=domain, method=method))


def fetch() -> None:
    """Download Redis and the language models now, so that Whyso later runs without a network."""
    from whyso.settings import load_settings
    from whyso_runtime.fetching import fetch_all

    for name, path in fetch_all(load_settings()):
        print(f"{name}: {path}", flush=True)


def demo(data: ShownData = None, port: PortOption = None, domain: DomainOption = None) -> None:
    """Run everything with a small fictional shop, to click, buy, refund and review in.

    With --data or --domain the sample is left out, so that you can see your own catalogue.
    """
    from whyso.observability.logging import start_logging
    from whyso.settings import load_settings
    from whyso_demo import sample
    from whyso_demo.sample.traffic import VIEWED, VISITOR
    from whyso_demo.storefront.service import own_origins
    from whyso_runtime.client import Client
    from whyso_runtime.up.supervisor import running

    start_logging("demo")
    is_sample = data is None and domain is None
    # What other commands will see: they look for the key in the usual data folder, not in a temporary one.
    default = load_settings(data=data)
    with tempfile.TemporaryDirectory(prefix="whyso-demo-") as folder:
        settings = load_settings(
            data=data or Path(folder),
            host="127.0.0.1",
            port=port,
            origins=[*default.access.origins, *own_origins(port or default.service.port)],
            domain=sample.DOMAIN if is_sample else domain,
            secret_key=None if data else _default_key(default),
        )
        with running(settings, web_role="demo") as machine:
            client = Client(machine.url, machine.key)
            if is_sample:
                _load_sample(client)
                print(f"\nFor {VISITOR}, who viewed {', '.join(VIEWED)}, the first 3 of 10:\n")
            visitor = VISITOR if is_sample else None
            print_answer(client.get("/v1/recommendations", user_id=visitor), shown=3)
            _print_directions(machine.url, default, visitor, data)
            machine.serve_until_stopped()


def _load_sample(client: "Client") -> None:
    from whyso_demo.sample import catalogue, reviews, today, traffic
    from whyso_demo.storefront.placements import PLACEMENTS

    def send(events: Iterable[catalogue.Event]) -> None:
        receipt = client.send([json.dumps(event).encode() for event in events], wait=True)
        assert not receipt["rejected"], receipt

    day = today()
    send(catalogue.item_events(day))
    send([*reviews.review_events(day), *traffic.shopping_events(day)])
    client.wait_until_settled()
    send({"event": "placement", "name": name, **options} for name, options in PLACEMENTS.items())
    send([traffic.experiment_start()])
    send(traffic.list_events(partial(client.get, "/v1/recommendations"), list(PLACEMENTS), day))
    send([traffic.experiment_end()])
    client.wait_until_settled()


def _default_key(default: "Settings") -> str:
    """The key that `whyso up` and `whyso import` would use here, made if there is none yet."""
    from whyso_runtime import data_folder

    if key := data_folder.key_in_use(default.access, default.service.data):
        return key
    with data_folder.lock(default.service.data):
        return data_folder.new_key(default.service.data)


def _print_directions(url: str, default: "Settings", visitor: str | None, data: Path | None) -> None:
    from whyso_runtime.data_folder import KEY_FILE

    key = "WHYSO_SECRET_KEY" if default.access.secret_key else default.service.data / KEY_FILE
    view = f"#user?id={visitor}" if visitor else ""
    where = "" if url == default.service.url else f"WHYSO_URL={url} "
    folder = f" --data {shlex.quote(str(data))}" if data else ""
    kept = f"What shoppers do here is kept in {data}." if data else "Its data goes when it stops."
    print(
        f"Whyso is serving {url}. Ctrl-C stops it. {kept}\n"
        f"  storefront  {url}/\n"
        f"  console     {url}/console{view}  (its key is in {key})\n"
        f"  add items   {where}whyso import items FILE{folder}",
        flush=True,
    )
