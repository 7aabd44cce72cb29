"""A command starts quickly because it loads only what it uses."""

import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.site import WHYSO

HEAVY = {"fastapi", "faust", "kafka", "matplotlib", "numba", "numpy", "redis", "scipy", "spacy"}


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        (["--help"], {"httpx", "pydantic_settings"}),
        (["init", "items.csv"], {"httpx", "pydantic_settings"}),
        (["import", "items", "items.csv", "--dry-run", "--domain", "products"], set()),
    ],
    ids=["help", "init", "import"],
)
def test_a_command_loads_no_library_that_it_does_not_use(words, unused, tmp_path):
    (tmp_path / "items.csv").write_text(
        "id,title,brand\n" + "".join(f"{n},Mug {n},B{n % 2}\n" for n in range(9))
    )
    command = [sys.executable, "-X", "importtime", WHYSO, *words]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in loaded and not loaded & (HEAVY | unused)


def test_version_prints_the_installed_release():
    ran = subprocess.run([WHYSO, "--version"], capture_output=True, text=True, check=True)
    assert ran.stdout == f"whyso {version('whyso')}\n"
