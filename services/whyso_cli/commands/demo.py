"""`whyso demo`."""

from pathlib import Path

from whyso_cli.options import DataOption, PortOption


def demo(data: DataOption = None, port: PortOption = None) -> None:
    """Run everything on a sample of fictional hotels, and explain one visitor's recommendations."""
    import tempfile

    from whyso.logs import start_logging
    from whyso.settings import load_settings
    from whyso_cli import sample
    from whyso_cli.client import Client
    from whyso_cli.importing import import_file
    from whyso_cli.machine.supervisor import running
    from whyso_cli.terminal import print_answer

    start_logging("demo")
    with tempfile.TemporaryDirectory(prefix="whyso-demo-") as scratch:
        settings = load_settings(data=data or Path(scratch), port=port, domain="hotels")
        with running(settings) as machine:
            client = Client(machine.url, machine.key)
            for kind in ("items", "reviews", "clicks"):
                import_file(client, kind, sample.FOLDER / f"{kind}.jsonl")
            client.wait_until_settled()
            print_answer(client.get("/v1/recommendations", user_id=sample.VISITOR), shown=3)
            print(f"Whyso is serving {machine.url}. Ctrl-C stops it.", flush=True)
            machine.serve_until_stopped()
