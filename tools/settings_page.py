"""`make docs` writes the page of settings from the declarations, so that the two cannot differ."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from whyso.settings import Settings, load_settings
from whyso.settings.base import PREFIX

PAGE = Path(__file__).parents[1] / "docs/settings.md"
_OPENING = """\
# Settings

Each setting is an environment variable. An option on the command line beats its variable, and a variable
beats what `--method paper` sets. An empty variable counts as unset. Give every service the same values.

`make docs` writes this page from the declarations in `shared/whyso/settings/`.
"""


def page() -> str:
    return "\n".join([_OPENING, *_sections(load_settings(method="paper"))])


def _sections(paper: Settings) -> Iterator[str]:
    for group in fields(paper):
        values = getattr(paper, group.name)
        yield f"## {group.name.capitalize()}\n\n| Variable | Default | Meaning |\n|---|---|---|"
        for name, field in type(values).model_fields.items():
            default = _written(field.default)
            if name != "method" and getattr(values, name) != field.default:
                default += f" (paper: {_written(getattr(values, name))})"
            yield f"| `{PREFIX}{name.upper()}` | {default} | {' '.join(field.description.split())} |"
        yield ""


def _written(value: Any) -> str:
    value = value.get_secret_value() if hasattr(value, "get_secret_value") else value
    text = value if isinstance(value, str) else str(value).lower().removesuffix(".0")
    return "" if value in (None, ()) else f"`{text}`"


if __name__ == "__main__":
    PAGE.write_text(page())
