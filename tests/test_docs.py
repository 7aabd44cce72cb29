"""The docs against what they describe."""

import re
from functools import cache
from pathlib import Path

import pytest

from tools.settings_page import PAGE, page

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
BESIDE_THE_CODE = [
    ROOT / folder / "README.md" for folder in ("shared/whyso/store", "tests", "tools/training")
]
PAGES = [ROOT / "README.md", *MANUAL, *BESIDE_THE_CODE]
SOURCES = ["services", "shared", "cli", "web", "deploy", "tests", "tools", "examples"]
# What `whyso learn` writes, in a folder that is named like one of the source.
USERS_FILES = {"paper/features.toml", "paper/clusters.toml", "paper/patterns.toml"}
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def test_the_page_of_settings_is_current(monkeypatch):
    for program in ("WHYSO_ENCODER", "WHYSO_REDIS_SERVER", "WHYSO_SPACY_MODEL"):
        monkeypatch.delenv(program, raising=False)
    assert PAGE.read_text() == page(), "run `make docs`"


@pytest.mark.parametrize(
    "path", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: str(path.relative_to(ROOT))
)
def test_links_lead_somewhere(path):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        assert not heading or heading in _anchors(linked), f"{target}#{heading}"


@each_page
def test_every_variable_that_a_page_names_exists(path):
    text = path.read_text()
    declared = PAGE.read_text() + (ROOT / "docker-compose.yml").read_text()
    assert {name for name in re.findall(r"WHYSO_[A-Z_]*[A-Z]\b", text) if name not in declared} == set()


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in readme] == []


@each_page
def test_every_source_path_that_a_page_names_exists(path):
    """A page may leave out a path's first folders, as in `whyso/graph/kernel.py`."""
    folders = {part for source in _source_paths() for part in source.split("/")[:-1]}
    words = {word for code in re.findall(r"`([^`\n]+)`", path.read_text()) for word in code.split()}
    named = [
        word
        for word in words
        if re.fullmatch(r"\w[\w./-]*", word)
        and (word.endswith((".py", ".js", ".lua")) or ("/" in word and word.split("/")[0] in folders))
        and word not in USERS_FILES
    ]
    assert [word for word in named if not _exists(word)] == []


@each_page
def test_every_test_that_a_page_names_exists(path):
    for place, word in re.findall(r"(tests/[\w./]+) -k (\w+)", path.read_text()):
        files = [ROOT / place] if place.endswith(".py") else (ROOT / place).rglob("test_*.py")
        found = any(re.search(rf"^def test_\w*{word}", file.read_text(), re.M) for file in files)
        assert found, f"{place} -k {word}"


def test_every_guarantee_has_a_row_that_names_its_test():
    promised = _rows("docs/guarantees.md", "| Promise | Limits |")
    held = _rows("tests/README.md", "| Promise | Test |")
    assert len(held) >= len(promised) > 20
    assert [row for row in held if "`tests/" not in row] == []


def _exists(name):
    return any(path.endswith((f"/{name}", f"/{name}/")) for path in _source_paths())


def _rows(name, header):
    tables = re.findall(rf"{re.escape(header)}\n.*\n((?:\|.*\n)+)", (ROOT / name).read_text())
    return [row for table in tables for row in table.splitlines()]


@cache
def _source_paths():
    """Every source file, and every folder that holds one, as `/shared/whyso/` or `/tools/screenshots.py`."""
    files = [
        file.relative_to(ROOT)
        for source in SOURCES
        for file in (ROOT / source).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    ]
    return {f"/{file}" for file in files} | {f"/{folder}/" for file in files for folder in file.parents}


def _anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
