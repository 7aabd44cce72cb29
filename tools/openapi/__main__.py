"""`make openapi` writes the document that Whyso serves, with a small site's real answers as examples.

It is written ahead of time because it covers both web services, and neither may import the other.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.support.events import click, item, review
from tests.support.servers import Up
from tests.support.site import Site
from tools.openapi.document import document
from tools.openapi.operations import OPERATIONS
from whyso.web.app import OPENAPI_FILE

DOMAIN = """
[aspects.breakfast]
[relations.city]
singular = "is in"
"""
HOTELS = {"quay": "Quay Hotel", "harbour": "Harbour House", "mill": "The Old Mill"}
SAID = {"harbour": "The breakfast was superb.", "mill": "The breakfast was awful."}


def real_answers(site: Site) -> dict[str, Any]:
    site.send(
        *(item(item_id, label=label, city="Dublin") for item_id, label in HOTELS.items()),
        *(review(f"{hotel}-{n}", hotel, text=text) for hotel, text in SAID.items() for n in range(8)),
        click("ann", "quay", timestamp="2024-03-01T04:00:00Z"),
    )
    site.settle()
    answers = {}
    for name, operation in OPERATIONS.items():
        answers[name] = operation.shown
        if operation.shown is None:
            answer = site.http.request(*name.split(), params=operation.query, json=operation.body)
            answers[name] = json.loads(answer.raise_for_status().text, object_hook=_steady)
    return answers


def _steady(fields: dict[str, Any]) -> dict[str, Any]:
    """Keeps a random id from changing the file at every run."""
    return (
        fields | {"recommendation_id": "4f1c9a7e02b85d36c1e07a94"}
        if "recommendation_id" in fields
        else fields
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        (domain := Path(folder, "domain.toml")).write_text(DOMAIN)
        with Up(Path(folder), "--domain", str(domain)) as site:
            OPENAPI_FILE.write_text(json.dumps(document(real_answers(site)), indent=2) + "\n")
